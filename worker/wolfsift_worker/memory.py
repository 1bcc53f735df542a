"""Ending a search that outgrows its memory, before the system has to end something.

The workers' parent measures them from outside, so it sees any library's memory, even in the middle of one long call.
"""

from contextlib import suppress

import psutil

from wolfsift_services import logs
from wolfsift_services.processes import context
from wolfsift_worker.room import rooms

RESERVE = 0.1
"""Memory is short when less than this fraction of it is free."""
REMEDY = "Use fewer rows, columns or classes, or lower max_rows, validation.max_rows or the optimizer's population"
SMALL_BYTES = 64 * 2**20
"""A search that has taken less is the cause of no shortage."""


class Gauge:
    """What one worker and its parent share. It outlives the worker's process, for the next to read."""

    def __init__(self) -> None:
        self._floor, self._fault = context.RawValue("q"), context.RawArray("c", 500)

    def begin(self, held: int) -> None:
        """What the process has `held` so far, such as earlier jobs' tables, is not the next search's doing."""
        self._floor.value = held

    def rest(self) -> None:
        self._floor.value = 0

    def growth(self, pid: int) -> int:
        floor = self._floor.value
        with suppress(psutil.NoSuchProcess):
            return floor and resident(pid) - floor
        return 0

    def blame(self, fault: str) -> None:
        self._fault.value = fault.encode()

    def take_fault(self) -> str:
        """Why the last process was killed, if that was for its search's memory."""
        fault, self._fault.value = self._fault.value, b""
        return fault.decode()


def resident(pid: int | None = None) -> int:
    return psutil.Process(pid).memory_info().rss


def enforce(gauges: dict[str, Gauge], limit: int, pids: dict[str, int]) -> None:
    """Kill the process whose search has grown most, if that is past the limit or is using up the machine."""
    growth, part = max(((gauges[part].growth(pid), part) for part, pid in pids.items()), default=(0, ""))
    if not _fault(growth, limit, len(gauges)):
        return
    gauge, pid = gauges[part], pids[part]
    with suppress(psutil.NoSuchProcess):
        # Measured again while it stands still, as it may have moved on to another job's search.
        (process := psutil.Process(pid)).suspend()
        if fault := _fault(growth := gauge.growth(pid), limit, len(gauges)):
            logs.warning("search outgrew its memory", child=pid, bytes=growth)
            gauge.blame(fault)
            process.kill()
        else:
            process.resume()


def _fault(growth: int, limit: int, workers: int) -> str | None:
    if growth > limit:
        return f"A search needed more memory than the limit of {limit:,} bytes. {REMEDY}, or raise max_memory_bytes."
    if growth < SMALL_BYTES:
        return None
    # Half the memory is shared out evenly. A search within its share is never blamed for a shortage.
    if any(free < RESERVE * total and growth > total / 2 / workers for total, free in rooms()):
        return out_of_memory(f" when a search had taken {growth:,} bytes")
    return None


def out_of_memory(when: str = "") -> str:
    return f"The worker's machine ran out of memory{when}. {REMEDY}, or run fewer workers or with more memory."
