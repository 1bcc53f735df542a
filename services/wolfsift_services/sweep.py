"""Mending what a crash or a lost message left undone. Any number of processes may sweep at once."""

import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import select, true

from wolfsift_contract.resources import FINISHED
from wolfsift_services import files, jobs, queue, schema, studies
from wolfsift_services.backend import Backend
from wolfsift_services.database import Now
from wolfsift_services.errors import NotFound, surviving_faults
from wolfsift_services.statuses import IS_UNFINISHED, has_job

DAY = 86400
EXPIRED_AT_ONCE = 500


def repeat(chore: Callable[[Backend], None], backend: Backend) -> None:
    """Do a chore now and at every sweep, on a thread of its own, for as long as the process lives."""

    def loop() -> None:
        while True:
            with surviving_faults():
                chore(backend)
            time.sleep(backend.settings.sweep_seconds)

    threading.Thread(target=loop, name=chore.__name__, daemon=True).start()


def resume_work(backend: Backend) -> None:
    queue.release(backend, schema.searches.c.lease_until < Now(), "its worker stopped answering")
    with backend.database.connect() as sql:
        if sql.scalar(select(queue.ANY_WAITING)):
            backend.broker.summon_worker()


def tidy(backend: Backend) -> None:
    backend.reserve.replenish()
    files.erase_leftovers(backend, schema.leftovers.c.due <= Now())
    _clear_spool(backend, DAY)
    if days := backend.settings.retention_days:
        _expire(backend, days * DAY)


def take_over(backend: Backend) -> None:
    """Mend at once, without waiting for anything to run out. Only for a process that knows it is the only one."""
    queue.release(backend, true(), "the service was killed")
    files.erase_leftovers(backend, true())
    _clear_spool(backend, 0)


def _clear_spool(backend: Backend, age: float) -> None:
    for folder in backend.settings.spool.glob("*"):
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime <= time.time() - age:
                shutil.rmtree(folder)


def _expire(backend: Backend, age: float) -> None:
    job = schema.jobs.c
    old = job.finished_at < Now() - age
    old_jobs = select(job.owner, job.id).where(job.status.in_(FINISHED), old, job.study_id.is_(None))
    old_studies = select(*schema.studies.c["owner", "id"]).where(~has_job(IS_UNFINISHED | ~old))
    for query, remove in ((old_jobs, jobs.remove), (old_studies, studies.remove)):
        with backend.database.connect() as sql:
            expired = sql.execute(query.limit(EXPIRED_AT_ONCE)).all()
        for owner, expired_id in expired:
            with suppress(NotFound):
                remove(backend, owner, expired_id)
