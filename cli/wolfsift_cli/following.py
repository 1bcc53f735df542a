"""The progress of searches that run side by side."""

from wolfsift.optimizers.watcher import Watcher
from wolfsift_client.progress_bar import ShowProgress


class Tally:
    def __init__(self, show: ShowProgress, searches: int) -> None:
        self._show, self._searches, self._done, self._latest = show, searches, 0, ""
        self._running: dict[tuple[int, int], float] = {}

    def advance(self, plan: int, search: int, share: float, words: str) -> None:
        self._running[plan, search], self._latest = share, words

    def end(self, plan: int, search: int) -> None:
        self._running.pop((plan, search), None)
        self._done += 1

    def show(self) -> None:
        fraction = (self._done + sum(self._running.values())) / self._searches
        self._show(min(fraction, 0.99), f"{self._done} of {self._searches} searches done{self._latest}")


class Follower(Watcher):
    def __init__(self, tally: Tally, plan: int, iterations: int) -> None:
        self._tally, self._plan, self._iterations = tally, plan, iterations

    def iteration(self, search: int, iteration: int, fitness: float, size: int) -> None:
        self._tally.advance(self._plan, search, iteration / self._iterations, f"; fitness {fitness:.4f}, size {size}")

    def check(self) -> None:
        self._tally.show()
