"""Finding rows on behalf of their owner. To anyone else they do not exist."""

import re
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, bindparam

from wolfsift_services.errors import NotFound

ID = re.compile("[0-9a-f]{32}")


class Lookup:
    """A query for one row by its id. It is built once, as building costs more than running it."""

    def __init__(self, kind: str, table: Table, query: Select[*tuple[Any, ...]]) -> None:
        self._kind = kind
        self._query = query.where(table.c.id == bindparam("id"), table.c.owner == bindparam("owner"))

    def __call__(self, sql: Connection, owner: str, id_: str) -> Row[*tuple[Any, ...]]:
        row = sql.execute(self._query, {"id": id_, "owner": owner}).first() if ID.fullmatch(id_) else None
        if row is None:
            raise NotFound(self._kind, id_)
        return row
