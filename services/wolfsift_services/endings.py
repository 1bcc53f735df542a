"""The one way that a job ends, and with its last job, a study."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from wolfsift_contract.resources import FINISHED, Status
from wolfsift_services import callbacks, logs, metrics, quotas
from wolfsift_services.backend import Backend
from wolfsift_services.database import Now
from wolfsift_services.schema import jobs, searches, studies
from wolfsift_services.statuses import STUDY_STATUS

_END = (
    update(jobs)
    .where(jobs.c.id.in_(bindparam("ids", expanding=True)), jobs.c.finished_at.is_(None))
    .values(finished_at=Now(), bytes=jobs.c.bytes + bindparam("added"))
    .returning(*jobs.c["id", "owner", "study_id", "bytes"], (jobs.c.finished_at - jobs.c.created_at).label("seconds"))
)
_DROP_SEARCHES = (
    delete(searches)
    .where(searches.c.job_id.in_(bindparam("ids", expanding=True)), searches.c.state != "done")
    .returning(searches.c.job_id, searches.c.number, searches.c.attempt)
)
_the_study = studies.c.id == bindparam("study")
_LOCK_STUDY = select(studies.c.id).where(_the_study).with_for_update(key_share=True)
_STUDY_STATUS = select(STUDY_STATUS).where(_the_study)


@dataclass(frozen=True)
class Ending:
    """What is left to do once the transaction that ended some jobs has been committed."""

    status: Status
    jobs: list[Any]
    streams: list[tuple[str, int]]
    calls_owed: bool

    def announce(self, backend: Backend) -> None:
        topics = {topic for job in self.jobs for topic in (job.id, job.study_id) if topic}
        backend.broker.announce(topics | {callbacks.TOPIC} if self.calls_owed else topics)
        backend.broker.drop_streams(self.streams)
        for job in self.jobs:
            logs.info(f"job {self.status}", job=job.id, seconds=round(job.seconds, 3))


def end(sql: Connection, job_ids: list[str], status: Status, added: int = 0, **values: Any) -> Ending:
    """End one job, or several of one study. Their unfinished searches go, which tells their workers to stop.

    `added` is the bytes that each stores in doing so.
    """
    ended = list(sql.execute(_END, {"ids": job_ids, "status": status, "added": added, **values}))
    if not ended:
        return Ending(status, [], [], False)
    dropped = [] if status == "succeeded" else sql.execute(_DROP_SEARCHES, {"ids": job_ids}).all()
    quotas.charge(sql, ended[0].owner, sum(job.bytes for job in ended))
    statuses: dict[str, str] = {job.id: status for job in ended if not job.study_id}
    if study_id := ended[0].study_id:
        # Of two last jobs that end at once, the second to get this lock sees the first.
        sql.execute(_LOCK_STUDY, {"study": study_id}).all()
        if (reached := sql.scalar(_STUDY_STATUS, {"study": study_id})) in FINISHED:
            statuses[study_id] = reached
    calls_owed = callbacks.owe(sql, statuses)
    metrics.tally(sql, status, (job.seconds for job in ended))
    return Ending(status, ended, [(search.job_id, search.number) for search in dropped if search.attempt], calls_owed)
