"""The contract between an optimizer and the driver."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from pydantic import Field

from wolfsift.arrays import Bools, Ints
from wolfsift.fitness.objective import Fitness, Objective
from wolfsift.optimizers.constraints import Constraints
from wolfsift.options import Options

MAX_ITERATIONS = 100_000


@dataclass(frozen=True)
class FlipGains:
    """Asks for cost(mask) - cost(mask with one bit flipped), for every bit. Positive means that the flip helps.

    A flip that would pass the least size or the cap, or drop a required feature is not scored, and its gain is NaN.
    Flips are probes: each counts as an evaluation, and none becomes the best mask.
    """

    mask: Bools
    cost: float
    among: Ints | None = None
    """Score these flips alone, and answer in their order."""


@dataclass(frozen=True)
class Probes:
    """Asks for the costs of masks that, like flips, never become the best."""

    masks: Bools


@dataclass(frozen=True)
class Errand:
    """Asks for other steps to be run to their end on another objective, and for what they return.

    They count against the budget and keep to their constraints, and none of their masks becomes the best.
    """

    steps: Generator["Request", Any, Any]
    objective: Objective
    constraints: Constraints


@dataclass(frozen=True)
class Fits:
    """Pays for models that the optimizer is about to fit by itself."""

    evaluations: int


@dataclass(frozen=True)
class Scored:
    """Makes a mask the best, at a cost that the optimizer worked out by such fits."""

    mask: Bools
    cost: float


Request = Bools | FlipGains | Probes | Errand | Fits | Scored
Steps = Generator[Request, Any, None]
"""An optimizer yields a C-contiguous batch of masks, and receives their costs.

The driver first repairs the batch in place, so the optimizer holds what was scored: required features are
set, a mask over the cap loses features at random, and one under the least size gains some.
"""


class Run(Protocol):
    """What an optimizer may know of its search."""

    rng: np.random.Generator
    features: int
    least: int
    cap: int
    required: Bools
    constraints: Constraints
    objective: Objective
    best: Bools
    best_cost: float

    def iterations(self) -> Iterator[float]:
        """The main loop. Gives t / T, for t from 0 to T - 1."""


class Optimizer(Options):
    citation: ClassVar[str]
    chooses_model: ClassVar[bool] = False
    """Whether it proposes subsets for inner folds to choose among, under any model but `knn`."""

    name: str
    population: int = Field(10, ge=3, le=1000)
    iterations: int = Field(100, ge=1, le=MAX_ITERATIONS)

    def search(self, run: Run) -> Steps:
        raise NotImplementedError

    def evaluations_per_iteration(self, features: int) -> float:
        """The stated cost, after `population` evaluations for the start. A mean where it varies."""
        return self.population

    def objective(self, fitness: Fitness, rng: np.random.Generator) -> Objective:
        """What this method minimises."""
        return fitness
