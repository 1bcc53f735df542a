"""Timing."""

import time
from collections.abc import Callable
from statistics import median


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def ms(duration: float) -> str:
    return f"{1e3 * duration:,.{0 if duration >= 0.1 else 1 if duration >= 0.01 else 2}f}"


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1}f}x"
