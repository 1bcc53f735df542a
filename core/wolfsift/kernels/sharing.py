"""The vote for a few wide masks at once, with each column that they share measured once.

Columns are sorted by *pattern*: the set of masks that hold them, as bits. Each pattern's distances are worked out
once, and added to those of its masks.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from wolfsift.arrays import Bools, Ints, Singles
from wolfsift.kernels.compiled import inlined, kernel
from wolfsift.kernels.distances import fill_distances
from wolfsift.kernels.lanes import LANES, load, pack_flags, splat, store
from wolfsift.kernels.voting import Electorate, Scratch, vote, vote_on_masks

TOGETHER = 5
PATTERNS = 2**TOGETHER
WORTHWHILE = 400
"""Sorting and adding cost about as much as measuring this many columns."""


class Shares(NamedTuple):
    patterns: NDArray[np.uint8]
    """Of each feature."""
    held: NDArray[np.uint32]
    """The features that any of the masks holds."""
    ends: Ints
    """Of each pattern's columns, among the chosen."""
    totals: Singles
    """Masks x the distances of every block."""


@kernel
def vote_on_pack(electorate: Electorate, scratch: Scratch, shares: Shares, masks: Bools, votes: Singles) -> None:
    """As `vote_on_masks`, for all the blocks, whose distances must fit in the scratch together."""
    strip = electorate.columns.shape[1] * LANES
    blocks = shares.totals.shape[1] // strip
    for first in range(0, len(masks), TOGETHER):
        some, their_votes = masks[first : first + TOGETHER], votes[first : first + TOGETHER]
        if not _sort_columns(some, electorate.starts, shares, scratch.chosen):
            vote_on_masks(electorate, scratch, some, 0, blocks, their_votes)
            continue
        _sum_patterns(electorate, scratch, shares, len(some), blocks)
        for number in range(len(some)):
            for block in range(blocks):
                vote(electorate, scratch, block, shares.totals[number], block * strip, their_votes[number])


@inlined
def _sort_columns(masks: Bools, starts: Ints, shares: Shares, chosen: Ints) -> bool:
    """False, with nothing sorted, if the masks share too little."""
    patterns, held, ends = shares.patterns, shares.held, shares.ends
    for feature in range(np.uint64(len(patterns))):
        patterns[feature] = 0
    repeats = np.int32(0)
    for number in range(len(masks)):
        mask, bit = masks[number], np.uint8(1 << number)
        for feature in range(np.uint64(len(mask))):
            repeats = np.int32(repeats + (mask[feature] & (patterns[feature] != 0)))
            patterns[feature] |= bit if mask[feature] else np.uint8(0)
    if repeats < WORTHWHILE:
        return False
    count = 0
    for begin in range(0, len(patterns), 64):
        word = pack_flags(patterns, begin)
        while word:
            held[np.uint64(count)], count, word = begin + trailing_zeros(word), count + 1, word & (word - 1)
    for pattern in range(PATTERNS + 1):
        ends[pattern] = 0
    for feature in held[:count]:
        ends[np.uint64(patterns[feature] + 1)] += starts[feature + np.uint32(1)] - starts[feature]
    for pattern in range(PATTERNS):
        ends[pattern + 1] += ends[pattern]
    for feature in held[:count]:
        pattern, column = patterns[feature], starts[feature]
        while column < starts[feature + np.uint32(1)]:
            chosen[np.uint64(ends[pattern])] = column
            ends[pattern], column = ends[pattern] + 1, column + 1
    return True


@inlined
def _sum_patterns(electorate: Electorate, scratch: Scratch, shares: Shares, count: int, blocks: int) -> None:
    totals, ends, size, rows = shares.totals, shares.ends, shares.totals.shape[1], len(electorate.slots)
    for at in range(0, count * size, LANES):
        store(totals, at, splat(0))
    for pattern in range(1, PATTERNS):
        columns = scratch.chosen[ends[pattern - 1] : ends[pattern]]
        if not len(columns):
            continue
        fill_distances(
            electorate.columns, columns, electorate.own_fold, rows, 0, blocks, False, scratch.panel, scratch.distances
        )
        for number in range(count):
            if pattern >> number & 1:
                for at in range(0, size, LANES):
                    store(totals, number * size + at, load(totals, number * size + at) + load(scratch.distances, at))
