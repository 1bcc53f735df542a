"""The transfer functions' curves."""

import math

import numpy as np

from wolfsift.arrays import Bools, Places, Singles
from wolfsift.kernels.compiled import inlined, kernel
from wolfsift.kernels.draws import draw

SIGMOID, ERF, TANH, ALGEBRAIC, ARCTAN = range(5)
_ONE = np.float32(1)


@inlined
def _exp(z: np.float32) -> np.float32:
    """e^z to five digits, as (e^(z/32))^32: a call to the maths library would stop the loop vectorising."""
    limit = np.float32(17)  # Beyond it the curves are 0 or 1 to the resolution of a draw.
    z = limit if z > limit else z
    z = (-limit if z < -limit else z) * np.float32(1 / 32)
    power = _ONE + z * (_ONE + z * (np.float32(1 / 2) + z * (np.float32(1 / 6) + z * np.float32(1 / 24))))
    for _ in range(5):
        power *= power
    return power


@kernel
def binarise(
    key: int, curve: int, slope: np.float32, steps: Singles, old: Bools, places: Places, width: int, new: Bools
) -> None:
    """The arrays hold some `places` out of `width`, as for the wolf move."""
    for member in range(len(new)):
        _binarise_one(key, curve, slope, steps[member], old[member], places, member * width, new[member])


@inlined
def _binarise_one(
    key: int, curve: int, slope: np.float32, steps: Singles, old: Bools, places: Places, base: int, new: Bools
) -> None:
    if curve == SIGMOID:
        for at in range(len(new)):
            new[at] = draw(key, base + places[at]) * (_ONE + _exp(-slope * steps[at])) < _ONE
    elif curve == TANH:
        for at in range(len(new)):
            growth = _exp(np.float32(2) * abs(steps[at]))
            new[at] = old[at] ^ (draw(key, base + places[at]) * (growth + _ONE) < growth - _ONE)
    elif curve == ALGEBRAIC:
        for at in range(len(new)):
            new[at] = old[at] ^ (draw(key, base + places[at]) * np.sqrt(_ONE + steps[at] * steps[at]) < abs(steps[at]))
    else:
        for at in range(len(new)):
            z, u = slope * abs(steps[at]), draw(key, base + places[at])
            # Both curves lie under 1.13 z, which spares most calls to the maths library.
            flip = u < 1.13 * z and u < (math.erf(z) if curve == ERF else math.atan(z) * (2 / math.pi))
            new[at] = old[at] ^ flip
