"""Finding rows on behalf of their owner. To anyone else they do not exist."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, Select, Table, bindparam

from wolfsift_services.errors import NotFound

Resource = TypeVar("Resource")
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


def page(
    sql: Connection,
    table: Table,
    query: Select[*tuple[Any, ...]],
    owner: str,
    limit: int,
    cursor: str | None,
    present: Callable[[Any], Resource],
) -> tuple[list[Resource], str | None]:
    """The newest rows that come after `cursor`, and the cursor that follows them."""
    if cursor is not None:
        query = query.where(table.c.id < cursor)
    rows = sql.execute(query.where(table.c.owner == owner).order_by(table.c.id.desc()).limit(limit + 1)).all()
    return [present(row) for row in rows[:limit]], rows[limit - 1].id if len(rows) > limit else None
