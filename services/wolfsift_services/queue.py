"""The queue, in SQL. Each change of a search's state is one guarded update, so that a late writer changes nothing."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, case, select, update

from wolfsift.selection.outcome import Outcome
from wolfsift_contract.errors import Cancelled
from wolfsift_contract.resources import Status
from wolfsift_contract.results import Report, Result
from wolfsift_services import endings, logs, metrics, models, quotas, turns
from wolfsift_services.backend import Backend
from wolfsift_services.broker import events_topic
from wolfsift_services.database import Now
from wolfsift_services.schema import jobs, searches

ANY_WAITING = turns.ANY_WAITING
_the_job = jobs.c.id == bindparam("job")
_JOB = select(
    *jobs.c["status", "spec", "dataset_id", "file_name", "study_id", "searches", "done"], ANY_WAITING.label("more")
).where(_the_job)
# A claim already holds its search, so it must not wait for the job. Whoever has that is starting or ending it.
# Asked for the status, PostgreSQL might look through all the queued jobs.
_unstarted = (
    select(jobs.c.id)
    .where(_the_job, jobs.c.started_at.is_(None), jobs.c.finished_at.is_(None))
    .with_for_update(skip_locked=True, key_share=True)
)
_START = (
    update(jobs)
    .where(jobs.c.id == _unstarted.correlate(None).scalar_subquery())
    .values(status="running", started_at=Now())
)
_LOCK_JOB = select(jobs.c.searches, jobs.c.done).where(_the_job).with_for_update()
_COUNT_DONE = update(jobs).where(_the_job).values(done=jobs.c.done + 1, bytes=jobs.c.bytes + bindparam("added"))

_held = (
    (searches.c.job_id == bindparam("job"))
    & (searches.c.number == bindparam("search"))
    & (searches.c.attempt == bindparam("own"))
    & (searches.c.state == "running")
)
_IS_HELD = select(searches.c.number).where(_held)
_WRITE = update(searches).where(_held)
_reached = bindparam("reached", type_=searches.c.progress.type)
_RENEW = _WRITE.values(
    lease_until=Now() + bindparam("lease"),
    progress=case((searches.c.progress < _reached, _reached), else_=searches.c.progress),
)
_OUTCOMES = (
    select(searches.c.outcome)
    .where(searches.c.job_id == bindparam("job"), searches.c.state == "done")
    .order_by(searches.c.number)
)


@dataclass(frozen=True)
class Claim:
    """A worker's right to run one search."""

    job_id: str
    number: int
    attempt: int
    spec: str
    dataset_id: str
    file_name: str | None
    in_study: bool
    searches: int
    last: bool
    """Every other search of the job is done."""
    outcome: str | None
    """Left by an attempt that finished the search and was lost before the report."""
    more: bool
    """Other searches are waiting."""

    @property
    def key(self) -> dict[str, Any]:
        return {"job": self.job_id, "search": self.number, "own": self.attempt}


def claim(backend: Backend, worker: str) -> Claim | None:
    with backend.database.transaction(durable=False) as sql:
        search = turns.take_next(sql, worker, backend.settings.lease_seconds)
        if search is None:
            return None
        job = sql.execute(_JOB, {"job": search.job_id}).one()
        if job.status == "queued":
            sql.execute(_START, {"job": search.job_id})
    return Claim(
        job_id=search.job_id,
        number=search.number,
        attempt=search.attempt,
        spec=job.spec,
        dataset_id=job.dataset_id,
        file_name=job.file_name,
        in_study=job.study_id is not None,
        searches=job.searches,
        last=job.done == job.searches - 1,
        outcome=search.outcome,
        more=bool(job.more),
    )


def is_held(backend: Backend, claim: Claim) -> bool:
    with backend.database.connect() as sql:
        return sql.execute(_IS_HELD, claim.key).first() is not None


def renew(backend: Backend, claim: Claim, progress: float) -> bool:
    """Extend the lease. False if the search is no longer this worker's."""
    with backend.database.connect() as sql:
        values = {"lease": backend.settings.lease_seconds, "reached": progress}
        return bool(sql.execute(_RENEW, claim.key | values).rowcount)


def record(backend: Backend, claim: Claim, outcome: Outcome) -> bool:
    """Store an outcome. True if it was the job's last: then the lease goes on, until `conclude`."""
    stored = outcome.model_dump_json()
    with backend.database.transaction(durable=False) as sql:
        job = sql.execute(_LOCK_JOB, {"job": claim.job_id}).first()
        last = job is not None and job.done == job.searches - 1
        if not sql.execute(_WRITE, claim.key | {"outcome": stored, "state": "running" if last else "done"}).rowcount:
            return False
        if last:
            return True
        sql.execute(_COUNT_DONE, {"job": claim.job_id, "added": quotas.size(stored)})
    backend.broker.announce([events_topic(claim.job_id)])
    return False


def other_outcomes(backend: Backend, claim: Claim) -> list[Outcome]:
    if claim.searches == 1:
        return []
    with backend.database.connect() as sql:
        stored = stored_outcomes(sql, claim.job_id)
    return [Outcome.model_validate_json(outcome) for outcome in stored]


def stored_outcomes(sql: Connection, job_id: str) -> list[str]:
    return list(sql.scalars(_OUTCOMES, {"job": job_id}))


def conclude(backend: Backend, claim: Claim, outcome: Outcome, report: Report, model: models.NewModel | None) -> None:
    """Finish the last search, and with it the job."""
    results: dict[str, Any] = {
        "done": claim.searches,
        "result": report.result.model_dump_json(),
        "report": report.model_dump_json(),
    }
    Result.model_validate_json(results["result"])  # One that could not be read back would break every listing.
    stored = outcome.model_dump_json()
    results["added"] = quotas.size(stored, results["result"], results["report"])
    writing = (
        models.storing(backend, claim.job_id, claim.dataset_id, model) if model else backend.database.transaction()
    )
    _end_job(backend, writing, claim, {"state": "done", "outcome": stored}, "succeeded", results)


def fail(backend: Backend, claim: Claim, error: str) -> None:
    writing = backend.database.transaction()
    _end_job(backend, writing, claim, {"worker": None}, "failed", {"error": error.replace("\0", "")})


def _end_job(
    backend: Backend,
    writing: AbstractContextManager[Connection],
    claim: Claim,
    search: dict[str, Any],
    status: Status,
    values: dict[str, Any],
) -> None:
    with suppress(Cancelled):
        with writing as sql:
            sql.execute(_LOCK_JOB, {"job": claim.job_id}).all()
            if not sql.execute(_WRITE, claim.key | search).rowcount:
                raise Cancelled  # Undoes the writing, and so erases a model that came too late.
            ending = endings.end(sql, [claim.job_id], status, **values)
        ending.announce(backend)


def release(backend: Backend, which: ColumnElement[bool], failure: str | None, fatal: bool = False) -> None:
    """Put running searches back in the queue. A `failure` counts against their attempts, and says what happened.

    One that is `fatal` would only recur, and is their jobs' error at once.
    """
    running = which & (searches.c.state == "running")
    with backend.database.connect() as sql:
        found = sql.execute(select(searches.c.job_id, searches.c.number).where(running)).all()
    for job_id, number in found:
        requeue = update(searches).where(running, searches.c.job_id == job_id, searches.c.number == number)
        requeue = requeue.values(
            state="queued", turn=turns.current_turn(searches.c.owner), failures=searches.c.failures + int(bool(failure))
        )
        ending = None
        with backend.database.transaction() as sql:
            sql.execute(_LOCK_JOB, {"job": job_id}).all()
            failures = sql.scalar(requeue.returning(searches.c.failures))
            if failures is None:
                continue
            if fatal:
                ending = endings.end(sql, [job_id], "failed", error=failure)
            elif failure and failures >= backend.settings.max_attempts:
                error = f"Search {number} was interrupted {failures} times, and given up. The last time, {failure}."
                ending = endings.end(sql, [job_id], "failed", error=error)
            elif failure:
                metrics.tally(sql, metrics.RETRY, [0.0])
        logs.warning("search interrupted", job=job_id, search=number, cause=failure or "its worker was stopped")
        if ending:
            ending.announce(backend)
        else:
            backend.broker.summon_worker()


def release_worker(backend: Backend, worker: str, failure: str | None) -> None:
    release(backend, searches.c.worker == worker, failure)


def fail_worker(backend: Backend, worker: str, error: str) -> None:
    release(backend, searches.c.worker == worker, error, fatal=True)
