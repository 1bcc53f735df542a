"""The moves that several methods share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Bools, Floats, Singles
from wolfsift.compiled import inlined, kernel
from wolfsift.optimizers.draws import draw_pair, new_key

# Our reading, borrowed from Mirjalili and Lewis's binary particle swarm.
FIRST_INERTIA, LAST_INERTIA = 0.9, 0.4
TOP_SPEED = np.float32(6)
STILL = np.float32(1e-12)
"""A slower velocity is zeroed before it decays into the processor's slow subnormal range."""
_ONE, _TWO = np.float32(1), np.float32(2)


@inlined
def _pull(key: int, counter: int, leader: Any, wolf: Any, a: Any, bars: bool) -> Any:
    first, second = draw_pair(key, counter)
    position = leader - a * (_TWO * first - _ONE) * abs(_TWO * second * leader - wolf)
    return abs(position) if bars else position


@kernel
def _wolf_move(key: int, pack: NDArray[Any], leaders: NDArray[Any], a: Any, bars: bool, out: NDArray[Any]) -> None:
    real, width = out.dtype.type, pack.shape[1]
    alpha, beta, delta = leaders[0], leaders[1], leaders[2]
    for member in range(len(pack)):
        wolf, moved, base = pack[member], out[member], 3 * member * width
        for at in range(width):
            x = real(wolf[at])
            total = _pull(key, base + at, real(alpha[at]), x, a, bars)
            total += _pull(key, base + width + at, real(beta[at]), x, a, bars)
            total += _pull(key, base + 2 * width + at, real(delta[at]), x, a, bars)
            moved[at] = total * real(1 / 3)


def wolf_move(
    rng: np.random.Generator, pack: NDArray[Any], leaders: NDArray[Any], progress: float, bars: bool = False
) -> NDArray[Any]:
    """Each wolf's new position: the mean pull of the three leaders (Mirjalili, Mirjalili and Lewis 2014).

    Takes masks or float64 points. `bars` takes each pull's absolute value, as the IBGWO paper prints it.
    """
    out = np.empty(pack.shape, np.float32 if pack.dtype == bool else np.float64)
    _wolf_move(new_key(rng), pack, leaders, out.dtype.type(2 * (1 - progress)), bars, out)
    return out


@kernel
def _accelerate(key: int, inertia: np.float32, swarm: Bools, own_best: Bools, best: Bools, speeds: Singles) -> None:
    width = swarm.shape[1]
    for member in range(len(swarm)):
        particle, own, velocity = swarm[member], own_best[member], speeds[member]
        for at in range(width):
            first, second = draw_pair(key, member * width + at)
            x = np.float32(particle[at])
            speed = inertia * velocity[at]
            speed += _TWO * (first * (np.float32(own[at]) - x) + second * (np.float32(best[at]) - x))
            speed = TOP_SPEED if speed > TOP_SPEED else speed
            speed = -TOP_SPEED if speed < -TOP_SPEED else speed
            velocity[at] = np.float32(0) if abs(speed) < STILL else speed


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
        _accelerate(new_key(rng), np.float32(inertia), masks, self.bests, best, self.velocities)
        return self.velocities


def fittest(count: int, *pools: tuple[Bools, Floats]) -> tuple[Bools, Floats]:
    """The best masks of the pools and their costs, best first. A tie goes to the earlier."""
    costs = np.concatenate([costs for _, costs in pools])
    order = costs.argsort(kind="stable")[:count]
    return np.concatenate([masks for masks, _ in pools])[order], costs[order]
