"""Transfer functions: from a real step to a bit (Mirjalili and Lewis 2013)."""

import math
from typing import Literal

import numpy as np

from wolfsift.arrays import Bools, Singles
from wolfsift.compiled import inlined, kernel
from wolfsift.optimizers.draws import draw, new_key

Transfer = Literal["s1", "s2", "s3", "s4", "v1", "v2", "v3", "v4"]

_SIGMOID, _ERF, _TANH, _ALGEBRAIC, _ARCTAN = range(5)
_CURVES: dict[Transfer, tuple[int, float]] = {
    "s1": (_SIGMOID, 2),
    "s2": (_SIGMOID, 1),
    "s3": (_SIGMOID, 1 / 2),
    "s4": (_SIGMOID, 1 / 3),
    "v1": (_ERF, math.sqrt(math.pi) / 2),
    "v2": (_TANH, 1),
    "v3": (_ALGEBRAIC, 1),
    "v4": (_ARCTAN, math.pi / 2),
}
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
def _binarise(key: int, curve: int, slope: np.float32, steps: Singles, old: Bools, new: Bools) -> None:
    if curve == _SIGMOID:
        for at in range(len(new)):
            new[at] = draw(key, at) * (_ONE + _exp(-slope * steps[at])) < _ONE
    elif curve == _TANH:
        for at in range(len(new)):
            growth = _exp(np.float32(2) * abs(steps[at]))
            new[at] = old[at] ^ (draw(key, at) * (growth + _ONE) < growth - _ONE)
    elif curve == _ALGEBRAIC:
        for at in range(len(new)):
            new[at] = old[at] ^ (draw(key, at) * np.sqrt(_ONE + steps[at] * steps[at]) < abs(steps[at]))
    else:
        for at in range(len(new)):
            z, u = slope * abs(steps[at]), draw(key, at)
            # Both curves lie under 1.13 z, which spares most calls to the maths library.
            flip = u < 1.13 * z and u < (math.erf(z) if curve == _ERF else math.atan(z) * (2 / math.pi))
            new[at] = old[at] ^ flip


def binarise(rng: np.random.Generator, steps: np.ndarray, old: Bools, transfer: Transfer) -> Bools:
    """An S-shaped transfer sets each bit with probability S(step); a V-shaped one flips it with V(step)."""
    curve, slope = _CURVES[transfer]
    new = np.empty(old.shape, bool)
    flat_steps = steps.astype(np.float32, copy=False).ravel()
    _binarise(new_key(rng), curve, np.float32(slope), flat_steps, old.ravel(), new.ravel())
    return new
