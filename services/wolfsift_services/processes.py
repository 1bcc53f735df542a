"""Keeping child processes alive, and leaving none behind."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing.process import BaseProcess
from typing import Any

from wolfsift_services import logs

LINUX = sys.platform == "linux"
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
RESTART_ME = 75
"""The exit status of a part that asks to be replaced."""
PR_SET_PDEATHSIG = 1

# A fork starts with its parent's imports and compiled kernels, in milliseconds. On macOS it is not safe.
context: Any = multiprocessing.get_context("fork" if LINUX else "spawn")
Part = Callable[[int | None], object]
"""Runs in a process of its own. It is given the exit status of the process that it replaces."""


class Supervisor:
    """Its process must have no threads or connections, as it forks."""

    def __init__(self, log_level: str, patience: float) -> None:
        """A part that is told to stop is killed after `patience` seconds."""
        self._log_level, self._patience = log_level, patience
        self._parts: dict[str, Part] = {}
        self._processes: dict[str, BaseProcess] = {}
        self._started: dict[str, float] = {}
        self._groups: list[list[str]] = []

    def __enter__(self) -> "Supervisor":
        for stop in STOP_SIGNALS:
            if signal.getsignal(stop) != signal.SIG_IGN or stop != signal.SIGHUP:  # As under nohup.
                signal.signal(stop, _leave)
        return self

    def __exit__(self, *_: object) -> None:
        _ignore_stops()
        for group in reversed(self._groups):
            self._stop([self._processes[name] for name in group if name in self._processes])

    def add(self, parts: Mapping[str, Part]) -> None:
        """Start parts. They will be stopped together, before those that were added earlier."""
        self._groups.append(list(parts))
        for name, part in parts.items():
            self._parts[name] = part
            self._start(name, None)

    def run(self, until: Callable[[], bool] | None = None) -> None:
        """Replace parts that die, for ever or `until` a condition holds."""
        while not (until and until()):
            time.sleep(0.02 if until else 0.1)
            for name, process in list(self._processes.items()):
                status = process.exitcode
                # The pause keeps a part that cannot start from spinning.
                if status == RESTART_ME or (status is not None and time.monotonic() - self._started[name] > 1):
                    logs.warning("part ended", part=name, child=process.pid, status=status)
                    self._start(name, status)

    def _start(self, name: str, replaced: int | None) -> None:
        arguments = (self._parts[name], replaced, os.getpid(), self._log_level)
        process = context.Process(target=_run_part, args=arguments, name=name)
        # A stop must not fall between the fork and our note of it, or reach the child while it has our handlers.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            process.start()
            self._processes[name], self._started[name] = process, time.monotonic()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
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


def _leave(*_: object) -> None:
    _ignore_stops()
    raise SystemExit(0)


def _ignore_stops() -> None:
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)


def _run_part(part: Part, replaced: int | None, parent: int, log_level: str) -> None:
    # A terminal sends these to the whole group. The supervisor then stops the parts in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    stop_with_parent(parent)
    logs.log_as_json(log_level)
    try:
        part(replaced)
    except Exception:
        logs.exception("part failed")
        raise SystemExit(1) from None


def stop_with_parent(parent: int) -> None:
    """Receive SIGTERM when the parent dies, even by SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)

    if LINUX:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)  # Unlike a thread, it survives exec.
    if not LINUX or os.getppid() != parent:
        threading.Thread(target=watch, daemon=True).start()
