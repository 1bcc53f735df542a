"""Sums over columns in a fixed order. A BLAS rounds a row's sum differently as the number of rows changes."""

import numpy as np

from wolfsift.arrays import Floats
from wolfsift.kernels.compiled import inlined, kernel
from wolfsift.kernels.lanes import LANES, Lanes, broadcast, load, multiply_add, store

ANCHORS_AT_ONCE = 4
STRIP_ROWS = 128
"""Rows summed at a time, so that their sums stay in the first-level cache."""


@kernel
def add_products(weights: Floats, columns: Floats, sums: Floats) -> None:
    """Four columns at a time, which saves loading and storing the sums."""
    width = len(columns)
    for start in range(0, columns.shape[1], STRIP_ROWS):
        end = start + STRIP_ROWS
        for output in range(len(weights)):
            strip, own = sums[output, start:end], weights[output]
            for at in range(0, width - 3, 4):
                a, b, c, d = _four(columns, at, start, end)
                wa, wb, wc, wd = own[at], own[at + 1], own[at + 2], own[at + 3]
                for row in range(np.uint64(len(strip))):
                    strip[row] = strip[row] + wa * a[row] + wb * b[row] + wc * c[row] + wd * d[row]
            for at in range(width // 4 * 4, width):
                a, wa = columns[at, start:end], own[at]
                for row in range(np.uint64(len(strip))):
                    strip[row] += wa * a[row]


@kernel
def add_squared_gaps(anchors: Floats, columns: Floats, sums: Floats) -> None:
    """Four anchors against a vector of rows, with the sums in registers. Both come in such whole numbers."""
    count, rows = sums.shape
    for start in range(0, rows, LANES):
        for anchor in range(0, count, ANCHORS_AT_ONCE):
            out = anchor * rows + start
            a, b, c, d = load(sums, out), load(sums, out + rows), load(sums, out + 2 * rows), load(sums, out + 3 * rows)
            for column in range(len(columns)):
                values, at = load(columns, column * rows + start), column * count + anchor
                a, b = _add_gap(a, values, anchors, at), _add_gap(b, values, anchors, at + 1)
                c, d = _add_gap(c, values, anchors, at + 2), _add_gap(d, values, anchors, at + 3)
            store(sums, out, a)
            store(sums, out + rows, b)
            store(sums, out + 2 * rows, c)
            store(sums, out + 3 * rows, d)


@inlined
def _add_gap(sums: Lanes, values: Lanes, anchors: Floats, at: int) -> Lanes:
    gaps = values - broadcast(anchors, at)
    return multiply_add(gaps, gaps, sums)


@inlined
def _four(columns: Floats, at: int, start: int, end: int) -> tuple[Floats, Floats, Floats, Floats]:
    return columns[at, start:end], columns[at + 1, start:end], columns[at + 2, start:end], columns[at + 3, start:end]
