"""The wolf move and the particle move, bit by bit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Bools, Places, Singles
from wolfsift.kernels.compiled import inlined, kernel
from wolfsift.kernels.draws import draw_pair

_ONE, _TWO = np.float32(1), np.float32(2)


@inlined
def _pull(key: int, counter: int, leader: Any, wolf: Any, a: Any, bars: bool) -> Any:
    first, second = draw_pair(key, counter)
    position = leader - a * (_TWO * first - _ONE) * abs(_TWO * second * leader - wolf)
    return abs(position) if bars else position


@kernel
def wolf_move(
    key: int,
    pack: NDArray[Any],
    leaders: NDArray[Any],
    a: Any,
    bars: bool,
    places: Places,
    width: int,
    out: NDArray[Any],
) -> None:
    """The arrays hold some `places` out of `width`, which get the draws that they would get among all."""
    real = out.dtype.type
    alpha, beta, delta = leaders[0], leaders[1], leaders[2]
    for member in range(len(pack)):
        wolf, moved, base = pack[member], out[member], 3 * member * width
        for at in range(len(places)):
            x, counter = real(wolf[at]), base + places[at]
            total = _pull(key, counter, real(alpha[at]), x, a, bars)
            total += _pull(key, counter + width, real(beta[at]), x, a, bars)
            total += _pull(key, counter + 2 * width, real(delta[at]), x, a, bars)
            moved[at] = total * real(1 / 3)


@kernel
def accelerate(
    key: int,
    inertia: np.float32,
    swarm: Bools,
    own_best: Bools,
    best: Bools,
    top: np.float32,
    still: np.float32,
    speeds: Singles,
) -> None:
    width = swarm.shape[1]
    for member in range(len(swarm)):
        particle, own, velocity = swarm[member], own_best[member], speeds[member]
        for at in range(width):
            first, second = draw_pair(key, member * width + at)
            x = np.float32(particle[at])
            speed = inertia * velocity[at]
            speed += _TWO * (first * (np.float32(own[at]) - x) + second * (np.float32(best[at]) - x))
            speed = top if speed > top else speed
            speed = -top if speed < -top else speed
            velocity[at] = np.float32(0) if abs(speed) < still else speed
