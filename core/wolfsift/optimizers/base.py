"""The contract between an optimizer and the driver."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from pydantic import Field

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.fitness.objective import Fitness, Objective
from wolfsift.options import Options

MAX_ITERATIONS = 100_000


@dataclass(frozen=True)
class FlipGains:
    """Asks for cost(mask) - cost(mask with one bit flipped), for every bit. Positive means that the flip helps.

    A flip that would empty the mask, pass the cap or drop a required feature is not scored, and its gain is NaN.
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


Request = Bools | FlipGains | Probes
Steps = Generator[Request, Floats, None]
"""An optimizer yields a C-contiguous batch of masks, and receives their costs.

The driver first repairs the batch in place, so the optimizer holds what was scored: required features are
set, a mask over the cap loses features at random, and an empty one gains a feature at random.
"""


class Run(Protocol):
    """What an optimizer may know of its search."""

    rng: np.random.Generator
    features: int
    cap: int
    required: Bools
    objective: Objective
    best: Bools
    best_cost: float

    def iterations(self) -> Iterator[float]:
        """The main loop. Gives t / T, for t from 0 to T - 1."""


class Optimizer(Options):
    citation: ClassVar[str]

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
