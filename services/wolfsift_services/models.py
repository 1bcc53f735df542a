"""Stored models: at most one for each succeeded job."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select

from wolfsift_services import files, quotas
from wolfsift_services.backend import Backend
from wolfsift_services.schema import jobs, models, new_id

if TYPE_CHECKING:
    from wolfsift.model.fitted import Model

_INSERT = insert(models)
_OWNER = select(jobs.c.owner).where(jobs.c.id == bindparam("job"))


class NewModel(NamedTuple):
    """A model that has been fitted, and not yet stored."""

    content: bytes
    holds_rows: bool

    @classmethod
    def of(cls, model: "Model") -> Self:
        model.save(file := io.BytesIO())
        return cls(file.getvalue(), model.holds_rows)


@contextmanager
def storing(backend: Backend, job_id: str, dataset_id: str, model: NewModel) -> Iterator[Connection]:
    """The model is committed with what is written here, which must lock the job and keep the dataset in being."""
    name, size = f"{new_id()}.model", len(model.content)
    with files.storing(backend, name, model.content) as sql:
        yield sql
        row = {"job_id": job_id, "dataset_id": dataset_id, "file": name, "holds_rows": model.holds_rows, "bytes": size}
        sql.execute(_INSERT, row)
        quotas.charge(sql, sql.execute(_OWNER, {"job": job_id}).scalar_one(), size)


def discard(sql: Connection, owner: str, which: ColumnElement[bool]) -> list[str]:
    """Delete models, and give the files to erase."""
    gone = sql.execute(delete(models).where(which).returning(models.c.file, models.c.bytes)).all()
    quotas.charge(sql, owner, -sum(model.bytes for model in gone))
    return files.discard(sql, (model.file for model in gone))
