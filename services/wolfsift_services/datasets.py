"""Stored tables."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from wolfsift.spec.envelope import Labelled
from wolfsift_contract.resources import UNFINISHED, Dataset, DatasetPage
from wolfsift_services import files, labels, listing, logs, models, quotas, schema
from wolfsift_services.backend import Backend
from wolfsift_services.errors import Conflict, NotFound, Unavailable
from wolfsift_services.intake import NewTable
from wolfsift_services.owned import Lookup
from wolfsift_services.schema import datasets, jobs, new_id
from wolfsift_services.storage import table_file

RACES = 10
Answer = TypeVar("Answer")

_RESOURCE = select(datasets.c.id, datasets.c.resource)
_find = Lookup("dataset", datasets, _RESOURCE)
_lock = Lookup("dataset", datasets, select(datasets.c.id).with_for_update())
_hold = Lookup("dataset", datasets, _RESOURCE.with_for_update(read=True, key_share=True))
_SAME = select(datasets.c.id).where(datasets.c.owner == bindparam("owner"), datasets.c.digest == bindparam("digest"))
_INSERT = insert(datasets)


def get(backend: Backend, owner: str, dataset_id: str) -> Dataset:
    with backend.database.connect() as sql:
        return _present(_find(sql, owner, dataset_id))


def hold(sql: Connection, owner: str, dataset_id: str) -> Dataset:
    """Keep a dataset from being deleted until the transaction ends."""
    return _present(_hold(sql, owner, dataset_id))


def list_(backend: Backend, owner: str, filters: listing.Filters, limit: int, cursor: str | None) -> DatasetPage:
    query = _RESOURCE.where(listing.named(datasets.c.name, filters.name)) if filters.name else _RESOURCE
    with backend.database.connect() as sql:
        items, following = listing.page(sql, datasets, query, owner, filters.labels, limit, cursor, _present)
    return DatasetPage(items=items, next=following)


def create(backend: Backend, owner: str, table: NewTable, new_labels: dict[str, str]) -> Dataset:
    """Labels are no part of a dataset's identity. Those of a repeated upload are added to the ones that it has."""

    def keep(sql: Connection, dataset: Dataset) -> Dataset:
        this = update(datasets).where(datasets.c.id == dataset.id)
        # Read again under the update's lock, so that the labels of two uploads at once are both kept.
        dataset = _present(sql.execute(this.values(kept=True).returning(datasets.c.resource)).one())
        if new_labels:
            dataset.labels = Labelled.parse({"labels": dataset.labels | new_labels}).labels
            sql.execute(this.values(resource=dataset.model_dump_json()))
            labels.detach(sql, [dataset.id])
            labels.attach(sql, datasets, owner, dataset.id, dataset.labels)
        return dataset

    dataset = despite_races(lambda: store(backend, owner, table, keep))
    logs.info("dataset stored", dataset=dataset.id, owner=owner)
    return dataset


def store(backend: Backend, owner: str, table: NewTable, use: Callable[[Connection, Dataset], Answer]) -> Answer:
    """Commit a table, unless its owner has it already, together with what `use` writes."""
    dataset = Dataset(
        **dict(table.summary),
        id=new_id(),
        name=table.name,
        spec=table.spec.model_dump(mode="json"),
        created_at=datetime.now(UTC),
    )
    resource = dataset.model_dump_json()
    size = table.path.stat().st_size + quotas.size(resource)
    with backend.database.connect() as sql:
        if not (same := sql.scalar(_SAME, {"owner": owner, "digest": table.digest})):
            quotas.check(sql, backend.settings, owner, size)
    if same:
        backend.storage.mend(table_file(same), table.path)
        with suppress(NotFound), backend.database.transaction() as sql:
            return use(sql, hold(sql, owner, same))
        backend.storage.erase(table_file(same))  # It was deleted meanwhile, perhaps before it was mended.
    row = {"id": dataset.id, "owner": owner, "digest": table.digest, "name": table.name, "resource": resource}
    with files.storing(backend, table_file(dataset.id), table.path) as sql:
        sql.execute(_INSERT, row | {"kept": False, "bytes": size})
        quotas.admit(sql, backend.settings, owner, size)
        quotas.charge(sql, owner, size)
        return use(sql, dataset)


def despite_races(write: Callable[[], Answer]) -> Answer:
    """Of two requests that insert the same thing at once, one breaks a unique index. Its next try finds the other's."""
    for _ in range(RACES):
        with suppress(IntegrityError):
            return write()
    raise Unavailable("Other requests keep creating and deleting the same thing. Try again shortly.")


def remove(backend: Backend, owner: str, dataset_id: str) -> None:
    def write(sql: Connection) -> list[str]:
        _lock(sql, owner, dataset_id)
        user = sql.scalar(select(jobs.c.id).where(jobs.c.dataset_id == dataset_id, jobs.c.status.in_(UNFINISHED)))
        if user:
            raise Conflict(f"Job {user} is using this dataset. Wait for it to end, or cancel it.")
        return _discard(sql, owner, datasets.c.id == dataset_id)

    files.erase_discarded(backend, backend.reserve.commit(write))
    backend.reserve.shrink()
    logs.info("dataset deleted", dataset=dataset_id)


def discard_unused(sql: Connection, owner: str, dataset_ids: Iterable[str]) -> list[str]:
    """Of these, delete the ones that arrived with a job and have none left. Gives the files to erase."""
    among = datasets.c.id.in_(list(dataset_ids)) & ~datasets.c.kept
    # The lock comes first, so that the next statement sees any job that was being added.
    sql.execute(select(datasets.c.id).where(among).order_by(datasets.c.id).with_for_update()).all()
    return _discard(sql, owner, among & ~exists().where(jobs.c.dataset_id == datasets.c.id))


def _discard(sql: Connection, owner: str, which: ColumnElement[bool]) -> list[str]:
    sizes = dict(sql.execute(delete(datasets).where(which).returning(datasets.c.id, datasets.c.bytes)).all())
    quotas.charge(sql, owner, -sum(sizes.values()))
    labels.detach(sql, sizes)
    holding_rows = schema.models.c.dataset_id.in_(list(sizes)) & schema.models.c.holds_rows
    return files.discard(sql, map(table_file, sizes)) + models.discard(sql, owner, holding_rows)


def _present(row: Any) -> Dataset:
    return Dataset.model_validate_json(row.resource)
