"""Which search runs next. Owners take turns, and within an owner, submissions do."""

from itertools import accumulate
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    ScalarSelect,
    Text,
    bindparam,
    func,
    insert,
    select,
    text,
    tuple_,
    update,
)

from wolfsift_services.database import Now
from wolfsift_services.schema import JOB_FORMAT, jobs, owners, searches

SMALL = 10
"""A submission with no more searches than this runs them all in one turn."""

_other = searches.alias("other")
_is_waiting = _other.c.state == "queued"
_its_job = jobs.alias("its_job")
# As a join, PostgreSQL may sort the whole queue, if that has grown since it last looked.
_is_known = select(_its_job.c.format).where(_its_job.c.id == _other.c.job_id).scalar_subquery() <= JOB_FORMAT
ANY_WAITING = select(_other.c.number).where(_is_waiting, _is_known).exists()


def _first_waiting(column: ColumnElement[Any], *conditions: ColumnElement[bool]) -> ScalarSelect[Any]:
    """One step into the index. For min(), PostgreSQL reads every row if its statistics date from an empty queue."""
    query = select(column).where(_is_waiting, *conditions).order_by(column).limit(1)
    return query.correlate_except(_other).scalar_subquery()


def current_turn(owner: ColumnElement[str]) -> ColumnElement[int]:
    return func.coalesce(_first_waiting(_other.c.turn, _other.c.owner == owner), 0)


# Each step leaps through the index to the next owner who has a search waiting, however many each has.
_waiting = select(_first_waiting(_other.c.owner).label("name")).cte("waiting", recursive=True)
_is_owner = _waiting.c.name.is_not(None)
_waiting = _waiting.union_all(select(_first_waiting(_other.c.owner, _other.c.owner > _waiting.c.name)).where(_is_owner))
_running = select(func.count()).where(_other.c.owner == _waiting.c.name, _other.c.state == "running").scalar_subquery()
_served = select(owners.c.served_at).where(owners.c.name == _waiting.c.name).scalar_subquery()
_IN_TURN = select(_waiting.c.name).where(_waiting.c.name.is_not(None)).order_by(_running, _served.nulls_first())

_the_owner = select(owners.c.name).where(owners.c.name == bindparam("whose"))
_REGISTER = insert(owners).from_select(["name"], select(bindparam("whose", type_=Text)).where(~_the_owner.exists()))
# Whoever has the row locked is writing the same time into it.
_unlocked = _the_owner.with_for_update(skip_locked=True).correlate(None).scalar_subquery()
_SERVE = update(owners).where(owners.c.name == _unlocked).values(served_at=Now())

_next = (
    select(_other.c.job_id, _other.c.number)
    .where(_is_waiting, _other.c.owner == bindparam("whose"), _is_known)
    .order_by(_other.c.turn, _other.c.job_id, _other.c.number)
    .limit(1)
    .with_for_update(skip_locked=True)
)
_TAKE = (
    update(searches)
    .where(tuple_(searches.c.job_id, searches.c.number) == _next.scalar_subquery())
    .values(state="running", attempt=searches.c.attempt + 1, lease_until=Now() + bindparam("lease"))
    .returning(searches.c.job_id, searches.c.number, searches.c.attempt, searches.c.outcome)
)
_CURRENT_TURN = select(current_turn(bindparam("whose")))
# The database counts out the rows. Sending a large study's would keep SQLite's other writers waiting for a second.
_INSERT = text(
    "INSERT INTO searches (job_id, number, owner, state, turn) "
    "WITH RECURSIVE counted (number) AS (SELECT 0 UNION ALL SELECT number + 1 FROM counted WHERE number + 1 < :count) "
    "SELECT :job, number, :owner, 'queued', CAST(:first AS BIGINT) + :step * number FROM counted"
)


def enqueue(sql: Connection, owner: str, counts: dict[str, int]) -> None:
    """Queue the searches of one submission's jobs, from its owner's next turn on. They must have been admitted.

    A large submission gets one search a turn, so it shares evenly with the owner's others, and a small one that
    arrives later waits only for the turn in progress.
    """
    sql.execute(_REGISTER, {"whose": owner})
    first = sql.execute(_CURRENT_TURN, {"whose": owner}).scalar_one() + 1
    step = int(sum(counts.values()) > SMALL)
    rows = [
        {"job": job_id, "count": count, "owner": owner, "first": first + step * before, "step": step}
        for (job_id, count), before in zip(counts.items(), accumulate(counts.values(), initial=0), strict=False)
    ]
    sql.execute(_INSERT, rows)


def take_next(sql: Connection, worker: str, lease_seconds: float) -> Row[*tuple[Any, ...]] | None:
    """Lease a search of the owner who has the fewest running, or of several, the one served longest ago.

    Plain rotation would leave every worker in the end with whoever has the slowest searches.
    """
    for owner in sql.scalars(_IN_TURN).all():
        if search := sql.execute(_TAKE, {"whose": owner, "worker": worker, "lease": lease_seconds}).first():
            sql.execute(_SERVE, {"whose": owner})
            return search
    return None
