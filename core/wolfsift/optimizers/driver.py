"""Runs any optimizer. It owns the best mask, the constraints, the budget, the history and cancellation."""

import math
import time
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import numpy as np

from wolfsift.arrays import Bools, Floats
from wolfsift.fitness.cache import Cache
from wolfsift.fitness.objective import Objective
from wolfsift.optimizers.base import Errand, Fits, FlipGains, Optimizer, Probes, Request, Scored
from wolfsift.optimizers.constraints import Constraints
from wolfsift.optimizers.watcher import Watcher
from wolfsift_contract.results import Curve


class Bounds(NamedTuple):
    """What holds a search in. None sets no bound."""

    required: Bools
    least: int
    cap: int | None
    evaluations: int | None
    seconds: float | None


class _BudgetSpent(Exception):
    """Its argument names the budget."""


class _Checkpoint:
    """Raises if the search must stop. Slow objectives call it between pieces of their work.

    It is apart from the driver, which holds the objective: a cycle would keep their arrays alive after the search.
    """

    def __init__(self, watcher: Watcher, seconds: float | None) -> None:
        self._watcher, self.deadline = watcher, time.monotonic() + (seconds or math.inf)
        self.timed = False

    def __call__(self) -> None:
        self._watcher.check()
        if self.timed and time.monotonic() > self.deadline:
            raise _BudgetSpent("seconds")


class _Task(NamedTuple):
    """The search itself, or one of its errands."""

    cache: Cache
    constraints: Constraints
    errand: bool


class Driver:
    """One search. It is the `Run` that the optimizer sees."""

    objective: Objective

    def __init__(
        self, optimizer: Optimizer, bounds: Bounds, rng: np.random.Generator, watcher: Watcher, number: int = 0
    ) -> None:
        self.rng, self.required, self.features = rng, bounds.required, len(bounds.required)
        self.least = bounds.least
        self.cap = min(bounds.cap or self.features, self.features)
        self.constraints = Constraints(self.required, self.least, self.cap, rng)
        self.best, self.best_cost = self.required, math.inf
        self.evaluations = self.cache_hits = 0
        self.stopped_by = "iterations"
        self.curve = Curve(fitness=[], size=[])
        self._optimizer = optimizer
        self._watcher, self._number = watcher, number
        self._best_size = 0
        self._max_evaluations = bounds.evaluations or math.inf
        self.checkpoint = _Checkpoint(watcher, bounds.seconds)

    def minimise(self, objective: Objective) -> None:
        self.objective = objective
        try:
            self._run(self._optimizer.search(self), _Task(Cache(objective), self.constraints, errand=False))
            if len(self.curve.fitness) < self._optimizer.iterations:
                self.stopped_by = "converged"
        except _BudgetSpent as spent:
            self.stopped_by = spent.args[0]
            if self.curve.fitness[-1:] != [self.best_cost]:
                self._end_iteration()
        finally:
            self.checkpoint.timed = False

    def iterations(self) -> Iterator[float]:
        total = self._optimizer.iterations
        for done in range(total):
            yield done / total
            self._end_iteration()

    def _run(self, steps: Generator[Request, Any, Any], task: _Task) -> Any:
        answer = None
        try:
            while True:
                match steps.send(answer):
                    case Scored(mask, cost):
                        self._keep(mask, cost)
                        answer = None
                    case request:
                        self.checkpoint()
                        answer = self._answer(request, task)
        except StopIteration as end:
            return end.value
        finally:
            self.cache_hits += task.cache.hits

    def _answer(self, request: Bools | FlipGains | Probes | Errand | Fits, task: _Task) -> Any:
        match request:
            case FlipGains():
                return self._flip_gains(request, task)
            case Probes(masks):
                return self._evaluate(masks, task, probes=True)
            case Errand(steps, objective, constraints):
                return self._run(steps, _Task(Cache(objective), constraints, errand=True))
            case Fits(evaluations):
                return self._pay(evaluations)
        return self._evaluate(request, task, probes=task.errand)

    def _pay(self, evaluations: int) -> None:
        if self.evaluations + evaluations > self._max_evaluations:
            raise _BudgetSpent("evaluations")
        self.evaluations += evaluations

    def _keep(self, mask: Bools, cost: float) -> None:
        self.best, self.best_cost = mask.copy(), float(cost)
        self._best_size, self.checkpoint.timed = int(np.count_nonzero(mask)), True

    def _end_iteration(self) -> None:
        self.curve.fitness.append(self.best_cost)
        self.curve.size.append(self._best_size)
        self._watcher.iteration(self._number, len(self.curve.size), self.best_cost, self._best_size)

    def _evaluate(self, masks: Bools, task: _Task, probes: bool) -> Floats:
        if self.best_cost == math.inf and self.checkpoint.deadline < math.inf and len(masks) > 1:
            # The clock can stop a search only once it has a mask to return.
            return np.concatenate([self._evaluate(masks[:1], task, probes), self._evaluate(masks[1:], task, probes)])
        sizes = task.constraints.repair(masks)
        count = int(min(len(masks), self._max_evaluations - self.evaluations))
        costs = task.cache.costs(masks[:count], sizes[:count])
        self.evaluations += count
        if count and not probes:
            winner = costs.argmin()
            if costs[winner] < self.best_cost:
                self._keep(masks[winner], costs[winner])
        if count < len(masks):
            raise _BudgetSpent("evaluations")
        return costs

    def _flip_gains(self, request: FlipGains, task: _Task) -> Floats:
        mask = request.mask
        wanted = np.arange(len(mask)) if request.among is None else request.among
        allowed = task.constraints.may_flip(mask, wanted)
        features = wanted[allowed]
        self._pay(len(features))
        gains = np.full(len(wanted), np.nan)
        if len(features):
            gains[allowed] = request.cost - task.cache.flip_costs(mask, features)
        return gains
