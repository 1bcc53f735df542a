"""Running searches in the caller's thread, joined by other processes once the work has proved long enough."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.parallel.assistant import Iteration, News, Task
from wolfsift.selection.parallel.cores import count_cores, is_serial
from wolfsift.selection.plan import Plan
from wolfsift.selection.search import run_search

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

HEAD_START, LONGEST_STEP = 0.2, 0.05
"""Others are called once this many seconds of work are done, and as many are left. A step that is longer than the
second figure, such as loading a kernel, counts as no more."""
LONG_BYTES, LARGE_BYTES = 2**24, 2**28
"""A table of the first size needs no proof that its job is long. One of the second gets no spare process."""
IDLE_SECONDS = 0.05


class Crew(ExitStack):
    """Each plan's watcher is called from the caller's thread alone. Leaving the context stops every other process."""

    def __init__(self, plans: Sequence[Plan], watchers: Sequence[Watcher], n_jobs: int | None) -> None:
        super().__init__()
        self._plans, self._watchers, self._n_jobs = plans, watchers, n_jobs
        tasks = [Task(place, search) for place, plan in enumerate(plans) for search in range(plan.searches)]
        self._bytes = max(plan.table.nbytes for plan in plans)
        self._may_call, self._worked, self._stepped_at = len(tasks) > 1 and not is_serial(n_jobs), 0.0, time.monotonic()
        if self._may_call:
            # Longest first, so that all end together: a fold is judged too.
            tasks.sort(key=lambda task: (task.plan, plans[task.plan].search(task.search).kind == "run"))
        self._total, self._waiting, self._done = len(tasks), deque(tasks), deque[tuple[int, Outcome]]()
        self._news, self._told = SimpleQueue[News](), dict[Task, int]()

    def outcomes(self) -> Iterator[tuple[int, Outcome]]:
        """Each with its plan's place, as they end."""
        for _ in range(self._total):
            self.step()
            while not self._done:
                if task := self._take():
                    outcome = run_search(self._plans[task.plan], task.search, _Own(self, task))
                    self._done.append((task.plan, outcome))
                else:
                    with suppress(Empty):
                        self._hear(self._news.get(timeout=IDLE_SECONDS))
                    self._watchers[-1].check()
            yield self._done.popleft()

    def step(self) -> None:
        """Between the steps of the caller's own search."""
        while not self._news.empty():
            self._hear(self._news.get())
        if self._may_call and (left := len(self._waiting)):
            before, self._stepped_at = self._stepped_at, time.monotonic()
            self._worked += min(self._stepped_at - before, LONGEST_STEP)
            to_come = self._worked * left / max(1, self._total - left)
            if min(self._worked, to_come) >= HEAD_START or self._bytes >= LONG_BYTES:
                self._may_call = False
                self._call_assistants()

    def tell(self, task: Task, iteration: Iteration) -> None:
        """Once each, even if the search is run again."""
        if iteration[1] > self._told.get(task, 0):
            self._told[task] = iteration[1]
            self._watchers[task.plan].iteration(*iteration)

    def watcher(self, task: Task) -> Watcher:
        return self._watchers[task.plan]

    def _take(self) -> Task | None:
        with suppress(IndexError):
            return self._waiting.popleft()
        return None

    def _hear(self, news: News) -> None:
        for iteration in news.iterations:
            self.tell(news.task, iteration)
        if news.outcome:
            self._done.append((news.task.plan, news.outcome))

    def _call_assistants(self) -> None:
        from wolfsift.selection.parallel.starting import can_fork, start_assistants

        (processes, whole_machine), fork = count_cores(self._n_jobs), can_fork(self._plans)
        if processes == 1:
            return
        if whole_machine and fork and self._bytes < LARGE_BYTES:
            processes = processes_to_end_together(self._total, processes)
        self.callback(_join, threads := list[threading.Thread]())
        count = min(processes - 1, len(self._waiting), self._total - 1)
        for line in start_assistants(self._plans, count, fork, self):
            threads.append(threading.Thread(target=self._keep_busy, args=(line,), daemon=True))
            threads[-1].start()

    def _keep_busy(self, line: "Connection") -> None:
        """Closing the line ends the assistant, which frees its memory. If it dies, its search waits for another."""
        task = None
        with line:
            try:
                line.recv()  # It is ready. Until then the caller need not wait for it.
                while task := self._take():
                    line.send(task)
                    while not (news := line.recv()).outcome:
                        self._news.put(news)
                    self._news.put(news)
            except Exception:
                if task:
                    self._waiting.appendleft(task)


def processes_to_end_together(searches: int, cores: int) -> int:
    """Five folds and a shorter run would leave one of two cores idle at the end, and two of four.

    With a few processes more, the last round goes into the others, and the system shares the cores evenly.
    """
    return max(cores, math.ceil(searches / max(1, (searches - 1) // cores)))


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        thread.join()


class _Own(Watcher):
    def __init__(self, crew: Crew, task: Task) -> None:
        self._crew, self._task, self._watcher = crew, task, crew.watcher(task)

    def iteration(self, search: int, iteration: int, fitness: float, size: int) -> None:
        self._crew.tell(self._task, (search, iteration, fitness, size))

    def cancelled(self) -> bool:
        return self._watcher.cancelled()

    def check(self) -> None:
        self._watcher.check()
        self._crew.step()
