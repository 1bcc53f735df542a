"""Reading, cancelling and deleting jobs."""

import json
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, delete, func, select

from wolfsift_contract.resources import UNFINISHED, Dataset, Features, Job, JobPage, Progress, Status
from wolfsift_contract.results import Report, Result
from wolfsift_services import callbacks, datasets, files, labels, listing, logs, models, quotas, schema
from wolfsift_services.backend import Backend
from wolfsift_services.endings import Ending, end
from wolfsift_services.errors import Conflict
from wolfsift_services.owned import Lookup
from wolfsift_services.schema import jobs, searches

_partial = select(func.sum(searches.c.progress)).where(searches.c.job_id == jobs.c.id, searches.c.state != "done")
PARTIAL = func.coalesce(case((jobs.c.status == "running", _partial.scalar_subquery())), 0.0).label("partial")
"""How many searches' worth of iterations the unfinished ones have behind them."""

_RESOURCE = callbacks.shown_with(select(*(column for column in jobs.c if column is not jobs.c.report), PARTIAL), jobs)
_find = Lookup("job", jobs, _RESOURCE)
_find_report = Lookup("job", jobs, select(jobs.c.status, jobs.c.error, jobs.c.report))
find_state = Lookup("job", jobs, select(jobs.c.status, jobs.c.error, jobs.c.study_id))


def get(backend: Backend, owner: str, job_id: str) -> Job:
    with backend.database.connect() as sql:
        return read(sql, owner, job_id)


def read(sql: Connection, owner: str, job_id: str) -> Job:
    return _present(_find(sql, owner, job_id))


def list_(backend: Backend, owner: str, filters: listing.Filters, limit: int, cursor: str | None) -> JobPage:
    query = _RESOURCE
    if filters.status:
        query = query.where(jobs.c.status == filters.status)
    if filters.dataset:
        query = query.where(jobs.c.dataset_id == filters.dataset)
    if filters.study is not None:
        query = query.where(jobs.c.study_id == (filters.study or None))
    if filters.name:
        query = query.where(listing.named(jobs.c.file_name, filters.name))
    with backend.database.connect() as sql:
        items, following = listing.page(sql, jobs, query, owner, filters.labels, limit, cursor, _present)
    return JobPage(items=items, next=following)


def report_json(backend: Backend, owner: str, job_id: str) -> str:
    with backend.database.connect() as sql:
        row = _find_report(sql, owner, job_id)
    require_success("job", row.status, row.error)
    return row.report


def features(backend: Backend, owner: str, job_id: str) -> Features:
    report = Report.model_validate_json(report_json(backend, owner, job_id))
    return Features(indices=report.indices, names=report.names, mask=report.mask)


def require_success(kind: str, status: Status, error: str | None) -> None:
    if status in UNFINISHED:
        raise Conflict(f"The {kind} is {status}, and has no result yet. Wait for it with `Prefer: wait=60`.")
    if status != "succeeded":
        raise Conflict(f"The {kind} failed: {error}" if error else f"The {kind} was cancelled, and has no result.")


def cancel(backend: Backend, owner: str, job_id: str) -> Job:
    def write(sql: Connection) -> tuple[Ending, Job]:
        find_state(sql, owner, job_id)
        return end(sql, [job_id], "cancelled"), read(sql, owner, job_id)

    ending, job = backend.reserve.commit(write)
    ending.announce(backend)
    return job


def remove(backend: Backend, owner: str, job_id: str) -> None:
    def write(sql: Connection) -> tuple[Ending, list[str]]:
        if study_id := find_state(sql, owner, job_id).study_id:
            raise Conflict(f"This job is part of study {study_id}. Delete the study instead.")
        return erase(sql, owner, jobs.c.id == job_id)

    ending, discarded = backend.reserve.commit(write)
    ending.announce(backend)
    files.erase_discarded(backend, discarded)
    backend.reserve.shrink()
    logs.info("job deleted", job=job_id)


def lock(sql: Connection, which: ColumnElement[bool]) -> list[str]:
    return list(sql.scalars(select(jobs.c.id).where(which).order_by(jobs.c.id).with_for_update()))


def erase(sql: Connection, owner: str, which: ColumnElement[bool]) -> tuple[Ending, list[str]]:
    """Cancel and delete jobs. Also gives the files to erase: their models, and the datasets that went with them."""
    job_ids = lock(sql, which)
    ending = end(sql, job_ids, "cancelled")
    gone = sql.execute(delete(jobs).where(which).returning(jobs.c.dataset_id, jobs.c.bytes)).all()
    quotas.charge(sql, owner, -sum(job.bytes for job in gone))
    labels.detach(sql, job_ids)
    callbacks.forget(sql, job_ids)
    tables = datasets.discard_unused(sql, owner, {job.dataset_id for job in gone})
    return ending, tables + models.discard(sql, owner, schema.models.c.job_id.in_(job_ids))


def progress(total: int, done: int, partial: float) -> Progress:
    # A search that has run all its iterations still has its subset to judge.
    return Progress(fraction=(done + 0.99 * partial) / total, searches=total, searches_done=done)


def _present(row: Any) -> Job:
    return Job(
        id=row.id,
        status=row.status,
        spec=json.loads(row.spec),
        progress=progress(row.searches, row.done, row.partial),
        error=row.error,
        created_at=row.created_at,
        started_at=row.started_at,
        finished_at=row.finished_at,
        labels=json.loads(row.labels),
        callback=callbacks.present(row),
        file_name=row.file_name,
        dataset=Dataset.model_validate_json(row.dataset),
        study=row.study_id,
        result=row.result and Result.model_validate_json(row.result),
    )
