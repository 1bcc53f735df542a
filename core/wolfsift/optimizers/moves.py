"""The moves that several methods share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfsift import kernels
from wolfsift.arrays import Bools, Floats, Singles
from wolfsift.optimizers.draws import Span, new_key, whole

# Our reading, borrowed from Mirjalili and Lewis's binary particle swarm.
FIRST_INERTIA, LAST_INERTIA = 0.9, 0.4
TOP_SPEED = np.float32(6)
STILL = np.float32(1e-12)
"""A slower velocity is zeroed before it decays into the processor's slow subnormal range."""


def wolf_move(
    rng: np.random.Generator,
    pack: NDArray[Any],
    leaders: NDArray[Any],
    progress: float,
    bars: bool = False,
    span: Span | None = None,
) -> NDArray[Any]:
    """Each wolf's new position: the mean pull of the three leaders (Mirjalili, Mirjalili and Lewis 2014).

    Takes masks or float64 points. `bars` takes each pull's absolute value, as the IBGWO paper prints it.
    """
    out = np.empty(pack.shape, np.float32 if pack.dtype == bool else np.float64)
    kernels.moves.wolf_move(
        new_key(rng), pack, leaders, out.dtype.type(2 * (1 - progress)), bars, *(span or whole(pack.shape[1])), out
    )
    return out


class Particles:
    """The velocities and personal bests of a particle swarm. They stay with the slot."""

    def __init__(self, masks: Bools, costs: Floats) -> None:
        self.velocities = np.zeros(masks.shape, np.float32)
        self.bests, self.best_costs = masks.copy(), costs.copy()

    def remember(self, masks: Bools, costs: Floats) -> None:
        for member in (costs < self.best_costs).nonzero()[0]:
            self.bests[member], self.best_costs[member] = masks[member], costs[member]

    def accelerate(self, rng: np.random.Generator, masks: Bools, best: Bools, progress: float) -> Singles:
        """Pull each velocity towards its own best and the swarm's, and return the velocities."""
        inertia = FIRST_INERTIA - (FIRST_INERTIA - LAST_INERTIA) * progress
        kernels.moves.accelerate(
            new_key(rng), np.float32(inertia), masks, self.bests, best, TOP_SPEED, STILL, self.velocities
        )
        return self.velocities


def fittest(count: int, *pools: tuple[Bools, Floats]) -> tuple[Bools, Floats]:
    """The best masks of the pools and their costs, best first. A tie goes to the earlier."""
    costs = np.concatenate([costs for _, costs in pools])
    order = costs.argsort(kind="stable")[:count]
    return np.concatenate([masks for masks, _ in pools]).take(order, axis=0), costs[order]
