"""A job's events: every iteration of search 0, then of search 1, and so on.

The order is the same live and replayed, so a search and an iteration are all that it takes to resume. A finished
search's iterations come from its curve in SQL, and a running one's from its Redis Stream.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from sqlalchemy import bindparam, select

from wolfsift_contract.record import Record
from wolfsift_contract.resources import UNFINISHED, EndEvent, IterationEvent
from wolfsift_contract.results import Curve
from wolfsift_services import jobs
from wolfsift_services.backend import Backend
from wolfsift_services.broker import Point
from wolfsift_services.schema import searches

END_ID = "end"
ID_PATTERN = f"^(|{END_ID}|[0-9]{{1,9}}-[0-9]{{1,9}})$"
EVENTS_AT_ONCE = 1000
_NEXT_SEARCH = (
    select(searches.c.number, searches.c.outcome)
    .where(searches.c.job_id == bindparam("job"), searches.c.number >= bindparam("search"))
    .order_by(searches.c.number)
    .limit(1)
)


class _Outcome(Record):
    """The part that has had one shape in every release."""

    curve: Curve


class Position(NamedTuple):
    """The last event that a caller has seen."""

    search: int = 0
    iteration: int = 0
    ahead: Sequence[Point] = ()
    """The iterations after it that have been loaded already: one search's at most."""

    @classmethod
    def parse(cls, event_id: str | None) -> Self:
        """From an id that matches `ID_PATTERN`, and is not the end's."""
        search, iteration = map(int, (event_id or "0-0").split("-"))
        return cls(search, iteration)


@dataclass(frozen=True)
class Batch:
    events: list[IterationEvent]
    position: Position
    caught_up: bool
    end: EndEvent | None


def read(backend: Backend, owner: str, job_id: str, position: Position) -> Batch:
    """The next few events. However long the job was, a reader holds no more than one search's curve."""
    with backend.database.connect() as sql:
        # The status is read first: once it is final, so are the searches.
        job = jobs.find_state(sql, owner, job_id)
        if position.ahead:
            return _take(position)
        search = sql.execute(_NEXT_SEARCH, {"job": job_id, "search": position.search}).first()
    if search is None:
        end = None if job.status in UNFINISHED else EndEvent(status=job.status, error=job.error)
        return Batch([], position, True, end)
    seen = position.iteration if search.number == position.search else 0
    if search.outcome is None:
        batch = _take(Position(search.number, seen, backend.broker.streamed(job_id, search.number, seen)))
        return replace(batch, caught_up=not batch.position.ahead)
    curve = _Outcome.model_validate_json(search.outcome).curve
    batch = _take(Position(search.number, seen, list(zip(curve.fitness[seen:], curve.size[seen:], strict=True))))
    return batch if batch.position.ahead else replace(batch, position=Position(search.number + 1))


def _take(position: Position) -> Batch:
    search, seen, ahead = position
    events = [
        IterationEvent(search=search, iteration=iteration, fitness=fitness, size=size)
        for iteration, (fitness, size) in enumerate(ahead[:EVENTS_AT_ONCE], seen + 1)
    ]
    return Batch(events, Position(search, seen + len(events), ahead[EVENTS_AT_ONCE:]), False, None)
