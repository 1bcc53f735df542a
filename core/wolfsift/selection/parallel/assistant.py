"""A process that runs the searches that it is sent. It imports little at first, so as to ignore Ctrl-C early."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple, NoReturn

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from wolfsift.selection.outcome import Outcome
    from wolfsift.selection.plan import Plan

NEWS_SECONDS = 0.1
Iteration = tuple[int, int, float, int]


class Task(NamedTuple):
    plan: int
    search: int


class News(NamedTuple):
    task: Task
    iterations: list[Iteration]
    outcome: "Outcome | None"


def assist(
    open_plans: Callable[[], Sequence["Plan"]], line: "Connection", inherited: Iterable["Connection"]
) -> NoReturn:
    """Any fault ends it in silence: the caller's process runs that search again, and so raises the fault itself."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        gc.freeze()  # A fork neither copies nor finalises its parent's objects.
        for theirs in inherited:
            theirs.close()
        tasks = SimpleQueue[Task]()
        threading.Thread(target=_listen, args=(line, tasks), daemon=True).start()
        _work(open_plans(), line, tasks)
    finally:
        os._exit(1)


def _listen(line: "Connection", tasks: SimpleQueue[Task]) -> None:
    """The line closes when the caller's process ends, even by SIGKILL."""
    with suppress(EOFError, OSError):
        while True:
            tasks.put(line.recv())
    os._exit(0)


def _work(plans: Sequence["Plan"], line: "Connection", tasks: SimpleQueue[Task]) -> None:
    from wolfsift.optimizers.watcher import Watcher
    from wolfsift.selection.parallel.cores import one_thread
    from wolfsift.selection.search import run_search

    class Reporter(Watcher):
        def __init__(self, task: Task) -> None:
            self.task, self.unsent, self.sent_at = task, list[Iteration](), time.monotonic()

        def iteration(self, search: int, iteration: int, fitness: float, size: int) -> None:
            self.unsent.append((search, iteration, fitness, size))

        def cancelled(self) -> bool:
            if self.unsent and time.monotonic() - self.sent_at > NEWS_SECONDS:
                self.send(None)
            return False

        def send(self, outcome: "Outcome | None") -> None:
            line.send(News(self.task, self.unsent, outcome))
            self.unsent, self.sent_at = [], time.monotonic()

    with one_thread(plan.spec for plan in plans):
        line.send(None)
        while True:
            reporter = Reporter(task := tasks.get())
            reporter.send(run_search(plans[task.plan], task.search, reporter))
