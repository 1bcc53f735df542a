"""Keeping child processes alive, and leaving none behind."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NoReturn, Self

from wolfsift_contract.errors import WolfsiftError
from wolfsift_services import logs

LINUX = sys.platform == "linux"
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
RESTART_ME = 75
"""The exit status of a part that asks to be replaced."""
START_TRIES = 3
PR_SET_PDEATHSIG = 1
REUSED_BYTES = 31 * 2**20

# A fork starts with its parent's imports and compiled kernels, in milliseconds. On macOS it is not safe.
context: Any = multiprocessing.get_context("fork" if LINUX else "spawn")
Part = Callable[[int | None], object]
"""Runs in a process of its own. It is given the exit status of the process that it replaces."""


class Supervisor:
    """It forks, so its process must have no connection open and no thread at work."""

    def __init__(self, log_level: str, patience: float) -> None:
        """A part that is told to stop is killed after `patience` seconds."""
        self._log_level, self._patience = log_level, patience
        self._parts: dict[str, Part] = {}
        self._processes: dict[str, BaseProcess] = {}
        self._started: dict[str, float] = {}
        self._groups: list[list[str]] = []
        self._stopping = False

    def __enter__(self) -> Self:
        for stop in STOP_SIGNALS:
            if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # nohup is respected.
                signal.signal(stop, lambda *_: setattr(self, "_stopping", True))
        return self

    def __exit__(self, *_: object) -> None:
        for group in reversed(self._groups):
            self._stop([self._processes[name] for name in group if name in self._processes])

    def add(self, parts: Mapping[str, Part]) -> None:
        """Start parts. They will be stopped together, before those that were added earlier."""
        self._groups.append(list(parts))
        self._parts.update(parts)
        for name in parts:
            self._start(name, None)

    def await_start(self, started: Callable[[], bool]) -> None:
        deaths: Counter[str] = Counter()
        while not started():
            deaths.update(self._replace_dead(0.01))
            if failing := [name for name, count in deaths.items() if count >= START_TRIES]:
                raise WolfsiftError(
                    f"The part {failing[0]!r} cannot start. See the log above, or for Redis, redis.log."
                )

    def run(self, watch: Callable[[dict[str, int]], object] | None = None) -> NoReturn:
        """`watch` is given the living parts' process ids, ten times a second."""
        while True:
            self._replace_dead(0.1)
            if watch:
                watch({name: each.pid for name, each in self._processes.items() if each.pid and each.is_alive()})

    def _replace_dead(self, pause: float) -> list[str]:
        time.sleep(pause)
        if self._stopping:
            raise SystemExit(0)
        replaced = []
        for name, process in list(self._processes.items()):
            status = process.exitcode
            # A second between starts keeps a part that always fails from spinning.
            if status == RESTART_ME or (status is not None and time.monotonic() - self._started[name] > 1):
                logs.warning("part ended", part=name, child=process.pid, status=status)
                self._start(name, status)
                replaced.append(name)
        return replaced

    def _start(self, name: str, replaced: int | None) -> None:
        arguments = (self._parts[name], replaced, self._log_level)
        process = context.Process(target=_run_part, args=arguments, name=name)
        # A stop must not reach the child while it still has our handlers.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        self._processes[name], self._started[name] = process, time.monotonic()
        logs.info("part started", part=name, child=process.pid)

    def _stop(self, processes: list[BaseProcess]) -> None:
        deadline = time.monotonic() + self._patience
        for process in processes:
            process.terminate()
        while any(process.is_alive() for process in processes) and time.monotonic() < deadline:
            time.sleep(0.01)
        for process in processes:
            process.kill()
            process.join()


def _run_part(part: Part, replaced: int | None, log_level: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A terminal sends the others to the whole group. They stay blocked, so that the supervisor stops parts in order.
    signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGINT, signal.SIGHUP])
    stop_with_parent(outlast_exec=True)
    logs.log_as_json(log_level)
    try:
        part(replaced)
    except Exception:
        logs.exception("part failed")
        raise SystemExit(1) from None


def reuse_freed_memory() -> None:
    """Spare each job thousands of page faults.

    glibc gives large blocks straight back to the system, until it has seen a larger one freed: see mallopt(3).
    """
    bytes(REUSED_BYTES)


def die_first_for_memory() -> None:
    """If memory runs out, have Linux kill this process, which is replaced, before the API, Redis or a database."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def stop_with_parent(outlast_exec: bool = False) -> None:
    """Receive SIGTERM when the process that started this one dies, even by SIGKILL."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if LINUX and outlast_exec:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
        if os.getppid() != parent.pid:
            os.kill(os.getpid(), signal.SIGTERM)
    else:
        threading.Thread(target=watch, daemon=True).start()
