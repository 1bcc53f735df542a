"""The verdict, from what was seen."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple


class Listed(NamedTuple):
    number: int
    id: str
    status: str


@dataclass(frozen=True)
class Seen:
    digests: list[str | None]
    """Of each job's answers, by its number. None if it gave none."""
    listed: list[Listed]
    endings: list[str]
    """The job of each ending in the logs."""
    callbacks: list[tuple[str, str]]
    forged_callbacks: int
    connections: list[int]
    """The server's count, ten times a second."""
    allowed_connections: int
    unfelt_faults: int

    @property
    def most_connections(self) -> int:
        """In two counts running: for an instant, a server that thaws still lists those that were closed meanwhile."""
        return max(map(min, pairwise(self.connections)))


def count_failures(seen: Seen, expected: list[str | None]) -> dict[str, int]:
    """All of them should be 0. `expected` has the undisturbed digests, which later jobs repeat."""
    succeeded = {job.number for job in seen.listed if job.status == "succeeded"}
    answered = {number: digest for number, digest in enumerate(seen.digests) if digest}
    ended = {(job.id, job.status) for job in seen.listed if job.status not in ("queued", "running")}
    return {
        "Lost": len(seen.digests) - len(succeeded & set(answered)) + expected.count(None),
        "Duplicated": _repeats(job.number for job in seen.listed) + _repeats(seen.endings),
        "Changed": sum(digest != expected[number % len(expected)] for number, digest in answered.items()),
        "Ended without a callback": len(ended - set(seen.callbacks)),
        "Callbacks that were untrue or did not verify": len(set(seen.callbacks) - ended) + seen.forged_callbacks,
        "Connections past the documented number": max(seen.most_connections - seen.allowed_connections, 0),
        "Locks and full disks that no caller felt": seen.unfelt_faults,
    }


def _repeats(items: Iterable[object]) -> int:
    return sum(count - 1 for count in Counter(items).values())
