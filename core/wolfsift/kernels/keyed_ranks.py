"""Ranks from one plain sort, which takes a fifth of the time of an argsort.

A key is a float64's bits, with the last few given up to its row's number.
"""

import numpy as np

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.kernels.compiled import kernel

LAST = 0x7FEFFFFFFFFFFFFF
"""The largest finite number, which stands for a blank."""
UNSIGNED = 0x7FFFFFFFFFFFFFFF


def ranks(block: Floats) -> Singles:
    """Each feature's centred ranks, with ties shared and blanks at 0. It overwrites the block."""
    keys, places = block.view(np.int64), (1 << block.shape[1].bit_length()) - 1
    make_keys(keys, places)
    block.sort()
    rank_keys(keys, places, found := np.empty(block.shape, np.float32))
    return found


@kernel
def make_keys(bits: Ints, places: int) -> None:
    """In place. `places` has the bits that hold a row's number."""
    for feature in range(len(bits)):
        keys = bits[feature]
        for row in range(np.uint64(len(keys))):
            key = LAST if keys[row] & UNSIGNED > LAST else keys[row]
            keys[row] = key & ~places | np.int64(row)


@kernel
def rank_keys(ordered: Ints, places: int, ranks: Singles) -> None:
    """Centred, with ties shared and blanks at 0."""
    for feature in range(len(ordered)):
        keys, out, known = ordered[feature], ranks[feature], ordered.shape[1]
        while known and keys[known - 1] | places == LAST:
            known -= 1
            out[keys[known] & places] = 0
        begin = 0
        for end in range(1, known + 1):
            if end == known or keys[np.uint64(end)] | places != keys[np.uint64(begin)] | places:
                rank = np.float32(begin + end - known) / np.float32(2)
                while begin < end:
                    out[np.uint64(keys[np.uint64(begin)] & places)] = rank
                    begin += 1
