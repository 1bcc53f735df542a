"""The callbacks that are due, and what becomes of an attempt. Any number of processes may share them."""

import json
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import bindparam, select, tuple_, update

from wolfsift_contract.callbacks import CallbackEvent, EndedWork
from wolfsift_services import logs
from wolfsift_services.backend import Backend
from wolfsift_services.callbacks import DROP_ORPHANS
from wolfsift_services.database import Now
from wolfsift_services.schema import callbacks
from wolfsift_services.settings import Settings

ATTEMPT_SECONDS = 15
LEASE_SECONDS = 2 * ATTEMPT_SECONDS
"""An attempt that has not been settled after this long was lost with its process, and is made again."""
LONGEST_DELAY = 6 * 3600
CONNECTIONS = 512
"""For all owners together, well under a process's usual limit on open files."""
MOST_FOR_OWNER = 64

Lane = tuple[str, ...]
"""An owner, one of its receivers' origins, or one URL there. Each has a limit on attempts at once."""
_LANE_COLUMNS = tuple(callbacks.c["owner", "origin", "shown_url"])
_DEPTHS = (1, 2, 3)
_is_due = callbacks.c.due <= Now()
_NEXT = (
    select(callbacks.c.id, *_LANE_COLUMNS)
    .where(_is_due, callbacks.c.owner.not_in(bindparam("full_1", expanding=True)))
    .where(*(tuple_(*_LANE_COLUMNS[:depth]).not_in(bindparam(f"full_{depth}", expanding=True)) for depth in (2, 3)))
    .order_by(callbacks.c.due)
    .limit(MOST_FOR_OWNER)
)
_chosen = select(callbacks.c.id).where(callbacks.c.id.in_(bindparam("ids", expanding=True)), _is_due)
_CLAIM = (
    update(callbacks)
    .where(callbacks.c.id.in_(_chosen.with_for_update(skip_locked=True).correlate(None)))
    .values(attempts=callbacks.c.attempts + 1, attempted_at=Now(), due=Now() + LEASE_SECONDS)
    .returning(callbacks)
)
_pending = update(callbacks).where(callbacks.c.id == bindparam("work"), callbacks.c.state == "pending")
_CLOSE = _pending.values(url=None, secret=None, due=None)
_POSTPONE = _pending.where(callbacks.c.attempts == bindparam("own")).values(due=Now() + bindparam("delay"))


@dataclass(frozen=True)
class Attempt:
    """A process's right to send one callback once."""

    work_id: str
    owner: str
    lanes: list[Lane]
    number: int
    age: float
    """Seconds since the work ended."""
    body: str
    url: str = field(repr=False)
    secret: str = field(repr=False)

    @property
    def message_id(self) -> str:
        return f"msg_{self.work_id}"


@dataclass(frozen=True)
class Reply:
    error: str | None = None
    """None if it was delivered."""
    retry_after: float = 0
    final: bool = False
    """The receiver wants no more."""


def claim(backend: Backend, under_way: Iterable[Attempt]) -> tuple[list[Attempt], bool]:
    """The callbacks that are longest due, of those whose lanes have room. Also whether there may be more."""
    busy = Counter(lane for attempt in under_way for lane in attempt.lanes)

    def is_full(lane: Lane) -> bool:
        return busy[lane] >= _width(backend.settings, lane)

    full = {depth: [lane for lane in busy if len(lane) == depth and is_full(lane)] for depth in _DEPTHS}
    with backend.database.connect() as sql:
        left_out = {"full_1": [owner for (owner,) in full[1]], "full_2": full[2], "full_3": full[3]}
        due = sql.execute(_NEXT, left_out).all()
    chosen = []
    for row in due:
        if not any(map(is_full, _lanes(row))):
            busy.update(_lanes(row))
            chosen.append(row.id)
    if not chosen:
        return [], False
    with backend.database.transaction(durable=False) as sql:
        claimed = sql.execute(_CLAIM, {"ids": chosen}).all()
    return [_attempt(row) for row in claimed], bool(claimed) and len(due) == MOST_FOR_OWNER


def settle(backend: Backend, replies: Iterable[tuple[Attempt, Reply]]) -> None:
    """Record how attempts went. If this is lost, the worst that follows is a second delivery."""
    patience, closed = 3600 * backend.settings.callback_retry_hours, []
    with backend.database.transaction(durable=False) as sql:
        for attempt, reply in sorted(replies, key=lambda pair: pair[0].work_id):
            values = {"work": attempt.work_id, "error": reply.error}
            if reply.error and not reply.final and attempt.age < patience:
                delay = min(max(backoff(attempt.number), reply.retry_after), LONGEST_DELAY, patience - attempt.age)
                sql.execute(_POSTPONE, values | {"own": attempt.number, "delay": delay})
                logs.info("callback postponed", work=attempt.work_id, attempt=attempt.number, cause=reply.error)
            else:
                state = "failed" if reply.error else "delivered"
                sql.execute(_CLOSE, values | {"state": state})
                closed.append(attempt.work_id)
                logs.info(f"callback {state}", work=attempt.work_id, attempt=attempt.number, cause=reply.error)
        if closed:
            sql.execute(DROP_ORPHANS, {"ids": closed})


def backoff(failures: int) -> float:
    """It doubles from about a second. The jitter keeps calls that failed together from coming back together."""
    return min(2.0 ** min(failures, 32), LONGEST_DELAY) * random.uniform(0.5, 1)


def _width(settings: Settings, lane: Lane) -> int:
    """An owner's share is its own, and no one origin or URL can take all of it."""
    owners = len({name for name, _ in settings.api_keys}) or 1
    share = max(min(CONNECTIONS // owners, MOST_FOR_OWNER), 4)
    return share // 2 ** (len(lane) - 1)


def _lanes(row: Any) -> list[Lane]:
    return [(row.owner, row.origin, row.shown_url)[:depth] for depth in _DEPTHS]


def _attempt(row: Any) -> Attempt:
    work = EndedWork(id=row.id, status=row.status, labels=json.loads(row.labels))
    event = CallbackEvent(type=f"{row.kind}.{row.status}", timestamp=row.ended_at, data=work)
    age = row.attempted_at - row.ended_at
    return Attempt(row.id, row.owner, _lanes(row), row.attempts, age, event.model_dump_json(), row.url, row.secret)
