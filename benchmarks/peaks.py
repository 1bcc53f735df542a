"""Processes' peak memory and processor time, from Linux's /proc."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread


def peak_megabytes(pid: int, reset: bool = False) -> float:
    """Resident. Pages that processes share count in each."""
    if reset:
        Path(f"/proc/{pid}/clear_refs").write_text("5")
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def processor_seconds(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def watching(pid: int) -> Iterator[dict[int, float]]:
    """The peak of each process from `pid` down, even of one that ends meanwhile, as the reader of an upload does."""
    peaks: dict[int, float] = {}
    done = Event()

    def watch() -> None:
        while not done.wait(0.05):
            _note_peaks(pid, peaks)

    (watcher := Thread(target=watch)).start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()
    _note_peaks(pid, peaks)


def _note_peaks(pid: int, peaks: dict[int, float]) -> None:
    with suppress(OSError):
        peaks[pid] = max(peaks.get(pid, 0), peak_megabytes(pid))
        for task in Path(f"/proc/{pid}").glob("task/*/children"):
            for child in task.read_text().split():
                _note_peaks(int(child), peaks)
