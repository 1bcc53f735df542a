"""The labels that callers put on jobs, studies and datasets."""

from collections.abc import Iterable

from sqlalchemy import Connection, Table, bindparam, delete, insert

from wolfsift.spec.envelope import Labelled
from wolfsift_contract.errors import InvalidInput
from wolfsift_services.schema import labels

_INSERT = insert(labels)
_DELETE = delete(labels).where(labels.c.id.in_(bindparam("ids", expanding=True)))


def parse_filter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InvalidInput(f"label: write a name and a value, as in label=cohort=spring, and not {text[:100]!r}.")
    Labelled.parse({"labels": {name: value}})
    return name, value


def attach(sql: Connection, table: Table, owner: str, id_: str, given: dict[str, str]) -> None:
    if given:
        shared = {"id": id_, "owner": owner, "kind": table.name}
        sql.execute(_INSERT, [shared | {"name": name, "value": value} for name, value in given.items()])


def detach(sql: Connection, ids: Iterable[str]) -> None:
    sql.execute(_DELETE, {"ids": list(ids)})
