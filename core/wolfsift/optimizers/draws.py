"""Uniform draws for compiled moves.

A wolf move needs seven draws a bit, and NumPy's generators would cost more than scoring the mask. Here a draw
is a hash of a key and a counter, which vectorises, and which a test can replay.
"""

from typing import Any

import numpy as np

from wolfsift.arrays import Bools, Singles
from wolfsift.compiled import inlined, kernel


def new_key(rng: np.random.Generator) -> int:
    return int(rng.bit_generator.random_raw()) >> 1


@inlined
def _hash(key: int, counter: int) -> Any:
    # MurmurHash3's finaliser, with half of the key mixed in before each multiplication.
    bits = np.uint32(np.uint32(counter) + np.uint32(key))
    bits = np.uint32(np.uint32(bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B))
    bits = np.uint32(np.uint32(bits ^ (bits >> 13) ^ np.uint32(key >> 31)) * np.uint32(0xC2B2AE35))
    return np.uint32(bits ^ (bits >> 16))


@inlined
def draw(key: int, counter: int) -> np.float32:
    """Uniform on [0, 1), to 24 bits."""
    return np.float32(np.int32(_hash(key, counter) >> 8)) * np.float32(2.0**-24)


@inlined
def draw_pair(key: int, counter: int) -> tuple[np.float32, np.float32]:
    """Two independent uniforms of 16 bits, for coefficients. A probability needs the finer `draw`."""
    bits, step, half = _hash(key, counter), np.float32(2.0**-16), np.float32(2.0**-17)
    return np.float32(np.int32(bits >> 16)) * step + half, np.float32(np.int32(bits & 0xFFFF)) * step + half


@kernel
def _fill(key: int, out: Singles) -> None:
    for counter in range(len(out)):
        out[counter] = draw(key, counter)


def uniform(rng: np.random.Generator, *shape: int) -> Singles:
    out = np.empty(shape, np.float32)
    _fill(new_key(rng), out.reshape(-1))
    return out


def random_masks(rng: np.random.Generator, count: int, features: int) -> Bools:
    """Each bit is 1 with probability one half."""
    return uniform(rng, count, features) < 0.5
