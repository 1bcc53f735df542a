"""The k-nearest-neighbour vote of every fold at once. Lanes run across the rows being predicted."""

from typing import NamedTuple

import numpy as np

from wolfsift.arrays import Bools, Ints, Singles
from wolfsift.kernels.compiled import inlined, kernel
from wolfsift.kernels.distances import add_square, fill_distances, list_columns
from wolfsift.kernels.lanes import (
    LANES,
    Lanes,
    any_less,
    broadcast,
    load,
    multiply_add,
    splat,
    store,
    where_equal,
    where_less,
)

TIE = 2.0**-18
"""Distances this close, relatively, differ by float32 rounding alone."""
IN_REGISTERS = 5
"""Up to this k, the nearest distances never leave the registers."""
LONG, SPAN_ROWS = 2000, 16
"""Beyond this many rows it pays to rule rows out, this many at a time, before the vote."""
WIDE = 24
"""From this many columns on, mirroring half of the distances saves more than the larger buffer costs."""

Five = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]


class Electorate(NamedTuple):
    """Rows in order of fold, then of class, with the scored rows first."""

    columns: Singles
    starts: Ints
    folds: Singles
    own_fold: Ints
    """For each block, the range of rows that are in the fold of all its lanes."""
    slots: Ints
    """What each row votes for: its class, or 0 in regression."""
    ballots: Singles
    """What it adds to that slot: 1, or its target in regression."""
    run_ends: Ints
    """Where each row's run of equal slots ends."""
    k: int


class Scratch(NamedTuple):
    chosen: Ints
    panel: Singles
    distances: Singles
    flipped: Singles
    nearest: Singles
    sums: Singles
    spans: Ints
    span_least: Singles


@inlined
def _ordered(first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
    return where_less(first, second, first, second), where_less(second, first, first, second)


@inlined
def other_folds(electorate: Electorate, block: int, side: int) -> tuple[int, int]:
    return (electorate.own_fold[block, 1], len(electorate.slots)) if side else (0, electorate.own_fold[block, 0])


@inlined
def _insert(five: Five, distance: Lanes) -> tuple[Five, Lanes]:
    """The five smallest, in order, and the one that is left over."""
    n0, distance = _ordered(five[0], distance)
    n1, distance = _ordered(five[1], distance)
    n2, distance = _ordered(five[2], distance)
    n3, distance = _ordered(five[3], distance)
    n4, distance = _ordered(five[4], distance)
    return (n0, n1, n2, n3, n4), distance


@inlined
def across_folds(electorate: Electorate, lane_folds: Lanes, row: int, distance: Lanes) -> Lanes:
    """The distance, or infinity in the lanes that share the row's fold."""
    return where_equal(lane_folds, broadcast(electorate.folds, row), splat(np.inf), distance)


@inlined
def _just_above(distance: Lanes) -> Lanes:
    return multiply_add(distance, splat(1 + TIE), splat(1e-37))


@inlined
def _list_spans(electorate: Electorate, scratch: Scratch, block: int, distances: Singles, at: int) -> int:
    """Write the ranges of rows that may hold a neighbour of any lane to `scratch.spans`, and return their number.

    On a long table most rows can be ruled out cheaply: five spans' least distances bound the fifth nearest.
    """
    spans, count = scratch.spans, 0
    if len(electorate.slots) <= LONG or electorate.k > IN_REGISTERS:
        for side in range(2):
            spans[side, 0], spans[side, 1] = other_folds(electorate, block, side)
        return 2
    far, lane_folds = splat(np.inf), load(electorate.folds, block * LANES)
    five = (far, far, far, far, far)
    for side in range(2):
        first, last = other_folds(electorate, block, side)
        for begin in range(first, last, SPAN_ROWS):
            least, end = far, min(begin + SPAN_ROWS, last)
            for row in range(begin, end):
                least, _ = _ordered(across_folds(electorate, lane_folds, row, load(distances, at + row * LANES)), least)
            five, _ = _insert(five, least)
            store(scratch.span_least, count * LANES, least)
            spans[count, 0], spans[count, 1] = begin, end
            count += 1
    bound, near = _just_above(five[4]), 0
    for span in range(count):
        if any_less(load(scratch.span_least, span * LANES), bound):
            # Where many rows tie, most spans stay, and are quicker joined.
            if not near or spans[near - 1, 1] != spans[span, 0]:
                spans[near, 0] = spans[span, 0]
                near += 1
            spans[near - 1, 1] = spans[span, 1]
    return near


@inlined
def _find_nearest(
    electorate: Electorate, block: int, spans: Ints, distances: Singles, at: int, nearest: Singles
) -> None:
    """Set distances within a fold to infinity, and write the k smallest of the rest to `nearest`."""
    far, lane_folds = splat(np.inf), load(electorate.folds, block * LANES)
    five, deepest = (far, far, far, far, far), (electorate.k - 1) * LANES
    for place in range(IN_REGISTERS, electorate.k):
        store(nearest, place * LANES, far)
    for span in range(len(spans)):
        for row in range(spans[span, 0], spans[span, 1]):
            distance = across_folds(electorate, lane_folds, row, load(distances, at + row * LANES))
            store(distances, at + row * LANES, distance)
            five, distance = _insert(five, distance)
            if electorate.k > IN_REGISTERS and any_less(distance, load(nearest, deepest)):
                for place in range(IN_REGISTERS, electorate.k):
                    smaller, distance = _ordered(load(nearest, place * LANES), distance)
                    store(nearest, place * LANES, smaller)
    for place in range(IN_REGISTERS):
        store(nearest, place * LANES, five[place])


@inlined
def vote(electorate: Electorate, scratch: Scratch, block: int, distances: Singles, at: int, votes: Singles) -> None:
    """Write one block's mean ballot in each slot. Rows tied at the k-th distance share the votes left."""
    nearest, sums = scratch.nearest, scratch.sums
    spans = scratch.spans[: _list_spans(electorate, scratch, block, distances, at)]
    _find_nearest(electorate, block, spans, distances, at, nearest)
    zero, one, k = splat(0), splat(1), splat(electorate.k)
    kth = load(nearest, (electorate.k - 1) * LANES)
    below, above = kth * splat(1 - TIE), _just_above(kth)
    closer_rows = within_rows = zero
    for place in range(electorate.k - 1):
        closer_rows = where_less(load(nearest, place * LANES), below, closer_rows + one, closer_rows)
    for place in range(2 * len(votes)):
        store(sums, place * LANES, zero)
    for span in range(len(spans)):
        begin, end = spans[span, 0], spans[span, 1]
        while begin < end:
            run_end, slot_at = min(electorate.run_ends[begin], end), 2 * electorate.slots[begin] * LANES
            closer, within = load(sums, slot_at), load(sums, slot_at + LANES)
            for row in range(begin, run_end):
                distance, ballot = load(distances, at + row * LANES), broadcast(electorate.ballots, row)
                closer = where_less(distance, below, closer + ballot, closer)
                within = where_less(distance, above, within + ballot, within)
                within_rows = where_less(distance, above, within_rows + one, within_rows)
            store(sums, slot_at, closer)
            store(sums, slot_at + LANES, within)
            begin = run_end
    tied_rows = within_rows - closer_rows
    for slot in range(len(votes)):
        closer, within = load(sums, 2 * slot * LANES), load(sums, (2 * slot + 1) * LANES)
        # Whole numbers until the one division, so that equal votes compare equal.
        total = closer * tied_rows + (within - closer) * (k - closer_rows)
        store(votes, slot * votes.shape[1] + block * LANES, total / (tied_rows * k))


@kernel
def vote_on_masks(
    electorate: Electorate, scratch: Scratch, masks: Bools, first: int, last: int, votes: Singles
) -> None:
    """Fill `votes[mask, slot, row]` for the blocks from `first` up to `last`."""
    strip, rows = electorate.columns.shape[1] * LANES, len(electorate.slots)
    for number in range(len(masks)):
        chosen = scratch.chosen[: list_columns(masks[number], electorate.starts, scratch.chosen)]
        step = len(scratch.distances) // strip if len(chosen) >= WIDE else 1
        for begin in range(first, last, step):
            end = min(begin + step, last)
            fill_distances(
                electorate.columns, chosen, electorate.own_fold, rows, begin, end, begin > first,
                scratch.panel, scratch.distances,
            )  # fmt: skip
            for block in range(begin, end):
                vote(electorate, scratch, block, scratch.distances, (block - begin) * strip, votes[number])


@inlined
def measure_block(electorate: Electorate, scratch: Scratch, chosen: Ints, block: int, packed: bool) -> None:
    """Fill `scratch.distances` for one block."""
    rows = len(electorate.slots)
    fill_distances(
        electorate.columns,
        chosen,
        electorate.own_fold,
        rows,
        block,
        block + 1,
        packed,
        scratch.panel,
        scratch.distances,
    )


@inlined
def flip_block(electorate: Electorate, scratch: Scratch, mask: Bools, feature: int, block: int) -> Lanes:
    """From `scratch.distances` to `scratch.flipped`, by the one term that a flip changes. Returns the least."""
    columns, stride, zero = electorate.columns, electorate.columns.shape[1], splat(0)
    sign, source, least = splat(-1 if mask[feature] else 1), scratch.distances, zero
    for column in range(electorate.starts[feature], electorate.starts[feature + 1]):
        queries, least = load(columns, column * stride + block * LANES), splat(np.inf)
        for side in range(2):
            begin, end = other_folds(electorate, block, side)
            for row in range(begin, end):
                term = add_square(zero, queries, columns, column * stride + row)
                distance = multiply_add(sign, term, load(source, row * LANES))
                distance = where_less(distance, zero, zero, distance)
                store(scratch.flipped, row * LANES, distance)
                least = where_less(least, distance, least, distance)
        source = scratch.flipped
    return least


@kernel
def vote_on_flips(
    electorate: Electorate, scratch: Scratch, mask: Bools, features: Ints, first: int, last: int, votes: Singles
) -> None:
    """As `vote_on_masks`, for the mask with each of `features` flipped in turn."""
    chosen = scratch.chosen[: list_columns(mask, electorate.starts, scratch.chosen)]
    for block in range(first, last):
        measure_block(electorate, scratch, chosen, block, block > first)
        for number in range(len(features)):
            flip_block(electorate, scratch, mask, features[number], block)
            vote(electorate, scratch, block, scratch.flipped, 0, votes[number])
