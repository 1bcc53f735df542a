"""The options of `auto`."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from wolfsift.fitness.objective import Fitness, Objective
from wolfsift.optimizers.base import Optimizer, Run, Steps

STEP_COST = 26
"""The evaluations of one gradient-led step, at most."""


class Auto(Optimizer):
    """The default: small subsets that hold up on unseen rows, with the size chosen from the data."""

    citation: ClassVar[str] = "Wolfsift's own, joining Khaseeb et al. 2025 with Kitonyi and Segera 2021"
    chooses_model: ClassVar[bool] = True

    name: Literal["auto"] = "auto"
    population: int = Field(3, ge=3, le=1000)
    trails: list[Literal["neighbours", "linear", "trees"]] = Field(
        ["neighbours", "linear", "trees"], min_length=1, max_length=3
    )
    """The ways of ranking features that are tried. With the model `knn`, the first alone."""
    pack: bool = True
    """Off, the search ends where the leader's first climb does."""
    gradient: bool = True
    """Off, a step tries random features in place of the steepest."""
    screen: bool = True
    """Off, no evidence on single features or on pairs guides the search."""

    def objective(self, fitness: Fitness, rng: np.random.Generator) -> Objective:
        from wolfsift.fitness.neighbour_loss import NeighbourLoss  # Brings numba, which the spec does without.
        from wolfsift.fitness.screen import Evidence, rank_merits

        encoded, balanced = fitness.encoded, fitness.scoring != "accuracy"
        merits = rank_merits(encoded, [np.arange(encoded.rows)])[0] if self.screen else None
        return NeighbourLoss(
            encoded, balanced, Evidence.of(encoded, merits, encoded.features), rng, fitness.predictor.checkpoint
        )

    def evaluations_per_iteration(self, features: int) -> float:
        # The leader's iterations cost less than this, and the pack's few cost more.
        return STEP_COST

    def search(self, run: Run) -> Steps:
        from wolfsift.fitness.neighbour_loss import NeighbourLoss
        from wolfsift.optimizers.auto import chooser, hunt, pursuit, tracker

        if isinstance(run.objective, chooser.Chooser):
            yield from pursuit.pursue(self, run, run.objective)
        else:
            assert isinstance(run.objective, NeighbourLoss)
            terrain = tracker.Tracker(run.constraints, run.objective, self.screen, self.gradient)
            yield from hunt.hunt(self, run.rng, terrain, run.iterations())
