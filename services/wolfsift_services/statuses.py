"""Statuses, as SQL. A study has none of its own: it has that of its jobs."""

from sqlalchemy import ColumnElement, case, exists, or_

from wolfsift_contract.resources import UNFINISHED
from wolfsift_services.schema import jobs, studies

IS_UNFINISHED = or_(*(jobs.c.status == status for status in UNFINISHED))


def has_job(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(jobs.c.study_id == studies.c.id, condition)


STUDY_STATUS = case(
    (~has_job(jobs.c.status != "queued"), "queued"),
    (has_job(IS_UNFINISHED), "running"),
    (has_job(jobs.c.status == "failed"), "failed"),
    (has_job(jobs.c.status == "cancelled"), "cancelled"),
    else_="succeeded",
)
