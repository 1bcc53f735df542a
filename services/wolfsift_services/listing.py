"""Pages of one owner's jobs, studies or datasets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, exists

from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.resources import Dataset, Job, Status, Study
from wolfsift_services import labels, schema

PAGE_BYTES = 8 * 2**20
"""A page ends with the item that takes it past this."""
ROWS_AT_ONCE = 17
"""Few, as one may be megabytes. Three reads fill the default page, and tell whether another follows."""
Resource = TypeVar("Resource", Job, Study, Dataset)


@dataclass(frozen=True)
class Filters:
    """All that are given must hold."""

    status: Status | None = None
    labels: Sequence[str] = ()
    """Each as name=value."""
    dataset: str | None = None
    study: str | Literal[False] | None = None
    """False leaves out the jobs of studies."""
    name: str | None = None
    """A part of the file's name, in either case."""


def named(column: ColumnElement[str], part: str) -> ColumnElement[bool]:
    if "\0" in part:
        raise InvalidInput("name: it has a NUL character, which no file's name does.")
    return column.icontains(part, autoescape=True)


def page(
    sql: Connection,
    table: Table,
    query: Select[*tuple[Any, ...]],
    owner: str,
    wanted_labels: Sequence[str],
    limit: int,
    cursor: str | None,
    present: Callable[[Any], Resource | None],
) -> tuple[list[Resource], str | None]:
    """The newest rows that come after `cursor`, and the cursor that follows them."""
    items: list[Resource] = []
    size = 0
    for row in _newest_first(sql, *_labelled(table, query, owner, wanted_labels), cursor):
        if len(items) == limit or size > PAGE_BYTES:
            return items, items[-1].id
        if item := present(row):
            items.append(item)
            size += len(item.model_dump_json())
    return items, None


def _labelled(
    table: Table, query: Select[*tuple[Any, ...]], owner: str, wanted: Sequence[str]
) -> tuple[Select[*tuple[Any, ...]], ColumnElement[str]]:
    """The query, narrowed, and the id to order it by. The first label's index has the ids in order."""
    query, order = query.where(table.c.owner == owner), table.c.id
    for place, (name, value) in enumerate(map(labels.parse_filter, wanted)):
        label = schema.labels.alias()
        matches = (label.c.id == table.c.id) & (label.c.name == name) & (label.c.value == value)
        if place:
            query = query.where(exists().where(matches))
        else:
            query = query.join_from(table, label, matches).where(label.c.owner == owner, label.c.kind == table.name)
            order = label.c.id
    return query, order


def _newest_first(
    sql: Connection, query: Select[*tuple[Any, ...]], order: ColumnElement[str], cursor: str | None
) -> Iterator[Row[*tuple[Any, ...]]]:
    query = query.order_by(order.desc()).limit(ROWS_AT_ONCE)
    while True:
        rows = sql.execute(query if cursor is None else query.where(order < cursor)).all()
        yield from rows
        if len(rows) < ROWS_AT_ONCE:
            return
        cursor = rows[-1].id
