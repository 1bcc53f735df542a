"""Transfer functions: from a real step to a bit (Mirjalili and Lewis 2013)."""

import math
from typing import Literal

import numpy as np

from wolfsift import kernels
from wolfsift.arrays import Bools
from wolfsift.optimizers.draws import Span, new_key, whole

Transfer = Literal["s1", "s2", "s3", "s4", "v1", "v2", "v3", "v4"]

_CURVES: dict[Transfer, tuple[str, float]] = {
    "s1": ("SIGMOID", 2),
    "s2": ("SIGMOID", 1),
    "s3": ("SIGMOID", 1 / 2),
    "s4": ("SIGMOID", 1 / 3),
    "v1": ("ERF", math.sqrt(math.pi) / 2),
    "v2": ("TANH", 1),
    "v3": ("ALGEBRAIC", 1),
    "v4": ("ARCTAN", math.pi / 2),
}


def leaves_still(transfer: Transfer) -> bool:
    """Whether a step of 0 leaves a bit as it is."""
    return _CURVES[transfer][0] != "SIGMOID"


def binarise(
    rng: np.random.Generator, steps: np.ndarray, old: Bools, transfer: Transfer, span: Span | None = None
) -> Bools:
    """An S-shaped transfer sets each bit with probability S(step); a V-shaped one flips it with V(step)."""
    name, slope = _CURVES[transfer]
    curve, width = getattr(kernels.transfer, name), old.shape[-1]
    steps, bits = (
        np.ascontiguousarray(steps, np.float32).reshape(-1, width),
        np.ascontiguousarray(old).reshape(-1, width),
    )
    new = np.empty(bits.shape, bool)
    kernels.transfer.binarise(new_key(rng), curve, np.float32(slope), steps, bits, *(span or whole(width)), new)
    return new.reshape(old.shape)
