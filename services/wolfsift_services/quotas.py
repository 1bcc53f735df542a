"""Each owner's limits on unfinished work and stored bytes. No limit is shared, so none can be used up for another."""

import zlib

from sqlalchemy import Connection, bindparam, delete, func, insert, select, true

from wolfsift_contract.errors import TooLarge
from wolfsift_contract.resources import UNFINISHED
from wolfsift_services.errors import QueueFull
from wolfsift_services.schema import charges, jobs, new_id
from wolfsift_services.settings import PREFIX, Settings

LOCK_CLASS = int.from_bytes(b"wolf")
CHARGES_KEPT = 100
"""Past this, an owner's charges are replaced by their sum."""

_unfinished = (
    select(
        func.count().label("jobs"),
        func.coalesce(func.sum(jobs.c.searches), 0).label("searches"),
        func.coalesce(func.sum(jobs.c.reserved), 0).label("reserved"),
    )
    .where(jobs.c.owner == bindparam("owner"), jobs.c.status.in_(UNFINISHED))
    .subquery()
)
_own = charges.c.owner == bindparam("owner")
_charged = (
    select(func.count().label("charges"), func.coalesce(func.sum(charges.c.bytes), 0).label("stored"))
    .where(_own)
    .subquery()
)
# One statement, so that a job which ends meanwhile is counted exactly once.
_USAGE = select(_unfinished, _charged).join_from(_unfinished, _charged, true())
_CHARGE = insert(charges)
_SETTLE = delete(charges).where(_own).returning(charges.c.bytes)


def size(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts)


def charge(sql: Connection, owner: str, amount: int) -> None:
    """Count bytes as stored, or if the `amount` is negative, as freed."""
    if amount:
        sql.execute(_CHARGE, {"owner": owner, "id": new_id(), "bytes": amount})


def admit(sql: Connection, settings: Settings, owner: str, amount: int, jobs: int = 0, searches: int = 0) -> None:
    """Refuse what the owner has no room for. The room stays theirs until the transaction, which is to use it, ends."""
    if sql.dialect.name == "postgresql":  # SQLite has one writer anyway.
        sql.execute(select(func.pg_advisory_xact_lock(LOCK_CLASS, zlib.crc32(owner.encode()) >> 1)))
    if check(sql, settings, owner, amount, jobs, searches) > CHARGES_KEPT:
        charge(sql, owner, sum(sql.scalars(_SETTLE, {"owner": owner})))


def check(sql: Connection, settings: Settings, owner: str, amount: int, jobs: int = 0, searches: int = 0) -> int:
    """`admit` without its promise, for refusing before the effort is spent. Gives the number of charges."""
    used = sql.execute(_USAGE, {"owner": owner}).one()

    def refusal(limit: str, held: int, asked: int, unit: str, remedy: str) -> str:
        who = f"The owner {owner!r}" if settings.api_keys else "The service"
        return (
            f"{who} has {held:,} {unit}, this would add {asked:,}, and the limit for each owner is "
            f"{getattr(settings, limit):,}. {remedy}, or raise {limit} ({PREFIX}{limit.upper()})."
        )

    if used.stored + amount > settings.max_stored_bytes:
        remedy = "Delete datasets, jobs or studies"
        raise TooLarge(refusal("max_stored_bytes", used.stored, amount, "bytes stored", remedy))
    for limit, held, asked, unit in (
        ("max_queued_jobs", used.jobs, jobs, "unfinished jobs"),
        ("max_queued_searches", used.searches, searches, "searches in unfinished jobs"),
        ("max_stored_bytes", used.stored + used.reserved, amount, "bytes stored or set aside for unfinished jobs"),
    ):
        if asked and held + asked > getattr(settings, limit):
            remedy = "Try again when some jobs have ended, cancel some"
            raise QueueFull(f"Your queue is full. {refusal(limit, held, asked, unit, remedy)}")
    return used.charges
