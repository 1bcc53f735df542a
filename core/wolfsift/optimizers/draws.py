"""Quick random draws for optimizers."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wolfsift import kernels
from wolfsift.arrays import Bools, Places, Singles


class Span(NamedTuple):
    """Some of a mask's places. A move on them alone draws for each what a move on all would."""

    places: Places
    width: int


@lru_cache(4)
def whole(width: int) -> Span:
    return Span(np.arange(width, dtype=np.int32), width)


def new_key(rng: np.random.Generator) -> int:
    return int(rng.bit_generator.random_raw()) >> 1


def uniform(rng: np.random.Generator, *shape: int) -> Singles:
    out = np.empty(shape, np.float32)
    kernels.draws.fill(new_key(rng), out.reshape(-1))
    return out


def random_masks(rng: np.random.Generator, count: int, features: int) -> Bools:
    """Each bit is 1 with probability one half."""
    return uniform(rng, count, features) < 0.5
