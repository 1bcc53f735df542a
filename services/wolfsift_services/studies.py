"""Studies. A study has no state of its own: its status and progress are those of its jobs."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from wolfsift.spec.study import StudySpec
from wolfsift_contract.errors import TooLarge
from wolfsift_contract.resources import UNFINISHED, Dataset, Study, StudyJob, StudyPage
from wolfsift_contract.results import Report
from wolfsift_services import callbacks, files, labels, listing, logs, quotas
from wolfsift_services import jobs as job_service
from wolfsift_services.backend import Backend
from wolfsift_services.endings import Ending, end
from wolfsift_services.errors import NotFound, QueueFull, Unavailable
from wolfsift_services.owned import Lookup
from wolfsift_services.schema import jobs, studies
from wolfsift_services.statuses import STUDY_STATUS, has_job

_RESOURCE = callbacks.shown_with(select(*studies.c["id", "spec", "labels"], STUDY_STATUS.label("status")), studies)
_find = Lookup("study", studies, _RESOURCE)
_find_report = Lookup("study", studies, _RESOURCE.add_columns(studies.c.report))
_JOBS = (
    select(
        *jobs.c["id", "dataset_id", "label", "status", "searches", "done", "error"],
        *jobs.c["created_at", "started_at", "finished_at"],
        job_service.PARTIAL,
    )
    .where(jobs.c.study_id == bindparam("study"))
    .order_by(jobs.c.id)
)
Reports = dict[tuple[str, str], str]


def get(backend: Backend, owner: str, study_id: str) -> Study:
    with backend.database.connect() as sql:
        return read(sql, owner, study_id)


def read(sql: Connection, owner: str, study_id: str) -> Study:
    if study := _present(sql, _find(sql, owner, study_id)):
        return study
    raise NotFound("study", study_id)


def list_(backend: Backend, owner: str, filters: listing.Filters, limit: int, cursor: str | None) -> StudyPage:
    query = _RESOURCE
    if filters.status:
        query = query.where(STUDY_STATUS.in_([filters.status]))
    if filters.dataset:
        query = query.where(has_job(jobs.c.dataset_id == filters.dataset))
    with backend.database.connect() as sql:
        present = partial(_present, sql)
        items, following = listing.page(sql, studies, query, owner, filters.labels, limit, cursor, present)
    return StudyPage(items=items, next=following)


def report_json(backend: Backend, owner: str, study_id: str, call: Callable[..., str]) -> str:
    """The report is worked out when first asked for, by `call(function, *arguments)`, and then stored."""
    with backend.database.connect() as sql:
        row = _find_report(sql, owner, study_id)
        if row.report:
            return row.report
        study = read(sql, owner, study_id)
        job_service.require_success("study", study.status, study.error)
        members = sql.execute(select(*jobs.c["dataset_id", "label", "report"]).where(jobs.c.study_id == study_id))
        reports = {(job.dataset_id, job.label): job.report for job in members}
    if not reports:
        raise NotFound("study", study_id)
    report = call(_compare, study.spec, reports)
    size = quotas.size(report)
    # With no room for it, it is worked out each time.
    with suppress(TooLarge, QueueFull, Unavailable), backend.database.transaction() as sql:
        unreported = update(studies).where(studies.c.id == study_id, studies.c.report.is_(None))
        if sql.execute(unreported.values(report=report, bytes=studies.c.bytes + size)).rowcount:
            quotas.admit(sql, backend.settings, owner, size)
            quotas.charge(sql, owner, size)
    return report


def _compare(spec: dict[str, Any], reports: Reports) -> str:
    from wolfsift.studies.compare import compare  # Brings scipy.stats.

    parsed = {job: Report.model_validate_json(report) for job, report in reports.items()}
    return compare(StudySpec.parse(spec), parsed).model_dump_json()


def dataset_names(backend: Backend, study: Study) -> dict[str, str | None]:
    one_each = {job.dataset: job.id for job in study.jobs}
    with backend.database.connect() as sql:
        described = sql.scalars(select(jobs.c.dataset).where(jobs.c.id.in_(one_each.values()))).all()
    return {dataset.id: dataset.name for dataset in map(Dataset.model_validate_json, described)}


def cancel(backend: Backend, owner: str, study_id: str) -> Study:
    def write(sql: Connection) -> tuple[Ending, Study]:
        _find(sql, owner, study_id)
        return end(sql, job_service.lock(sql, jobs.c.study_id == study_id), "cancelled"), read(sql, owner, study_id)

    ending, study = backend.reserve.commit(write)
    ending.announce(backend)
    return study


def remove(backend: Backend, owner: str, study_id: str) -> None:
    def write(sql: Connection) -> tuple[Ending, list[str]]:
        _find(sql, owner, study_id)
        erased = job_service.erase(sql, owner, jobs.c.study_id == study_id)
        freed = sql.scalars(delete(studies).where(studies.c.id == study_id).returning(studies.c.bytes))
        quotas.charge(sql, owner, -sum(freed))
        labels.detach(sql, [study_id])
        callbacks.forget(sql, [study_id])
        return erased

    ending, discarded = backend.reserve.commit(write)
    ending.announce(backend)
    files.erase_discarded(backend, discarded)
    backend.reserve.shrink()
    logs.info("study deleted", study=study_id)


def _present(sql: Connection, row: Any) -> Study | None:
    """None if it has been deleted since `row` was read."""
    members = sql.execute(_JOBS, {"study": row.id}).all()
    if not members:
        return None
    failures = (f"{job.label} on dataset {job.dataset_id}: {job.error}" for job in members if job.error)
    return Study(
        id=row.id,
        status=row.status,
        spec=json.loads(row.spec),
        progress=job_service.progress(
            sum(job.searches for job in members), sum(job.done for job in members), sum(job.partial for job in members)
        ),
        error=next(failures, None) if row.status == "failed" else None,
        created_at=members[0].created_at,
        started_at=min((job.started_at for job in members if job.started_at), default=None),
        finished_at=None if row.status in UNFINISHED else max(job.finished_at for job in members),
        labels=json.loads(row.labels),
        callback=callbacks.present(row),
        jobs=[StudyJob(id=job.id, dataset=job.dataset_id, label=job.label, status=job.status) for job in members],
    )
