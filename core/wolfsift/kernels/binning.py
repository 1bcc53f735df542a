"""Cutting columns into bins, for growing trees.

A *cell* belongs to one edge of one column, and stands for the bin beside that edge on the side away from the column's
fullest bin. The fullest has no cell, so a sparse column costs only its other rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Ints, Singles
from wolfsift.kernels.compiled import inlined, kernel

MOST_EDGES = 255
BIN_ROWS, COARSEST = 16, 32
"""A bin of several values has this many rows, or this fraction of them if that is fewer."""


class Bins(NamedTuple):
    codes: NDArray[np.uint8]
    """Columns x rows: how many of the column's edges a value is above."""
    starts: Ints
    """Each column's first cell, and last the number of cells."""
    fullest: Ints
    edges: Singles
    owners: NDArray[np.uint32]
    """Each cell's column."""
    row_starts: Ints
    row_cells: NDArray[np.uint32]
    """The cells that each row is in, one row after another."""


def bin_columns(columns: Singles, most_edges: int) -> Bins:
    (width, rows), most_edges = columns.shape, min(most_edges, MOST_EDGES)
    bins = Bins(
        np.zeros((width, rows), np.uint8),
        np.zeros(width + 1, np.int64),
        np.zeros(width, np.int64),
        np.zeros(width * most_edges, np.float32),
        np.zeros(width * most_edges, np.uint32),
        np.zeros(rows + 1, np.int64),
        np.empty(width * rows + 1, np.uint32),
    )
    plain = np.require(columns, np.float32, ["C", "A", "W"])
    _fill(plain, np.sort(plain), most_edges, min(BIN_ROWS, rows // COARSEST), bins)
    return bins


@kernel
def _fill(columns: Singles, ordered: Singles, most_edges: int, least_rows: int, bins: Bins) -> None:
    codes, starts, fullest, edges, owners, row_starts, row_cells = bins
    for column in range(len(columns)):
        first, values, own = starts[column], columns[column], codes[column]
        count, fullest[column] = _place_edges(ordered[column], least_rows, edges[first : first + most_edges])
        starts[column + 1] = first + count
        for cell in range(first, first + count):
            owners[cell], edge = column, edges[cell]
            for row in range(np.uint64(len(values))):
                own[row] += np.uint8(values[row] > edge)
    filled = 0
    for row in range(np.uint64(columns.shape[1])):
        for column in range(np.uint64(len(columns))):
            code = np.int64(codes[column, row])
            row_cells[np.uint64(filled)] = starts[column] + code - (code > fullest[column])
            filled += code != fullest[column]
        row_starts[row + np.uint64(1)] = filled


@inlined
def _place_edges(ordered: Singles, least_rows: int, edges: Singles) -> tuple[int, int]:
    """Halfway between values, sharing the rows out evenly. If there is room, between all. Gives their number, and the
    fullest bin."""
    rows, steps = len(ordered), 0
    for row in range(np.uint64(rows - 1)):
        steps += ordered[row] != ordered[row + np.uint64(1)]
    count, begin, fullest, most_rows = 0, 0, 0, 0
    for end in range(1, rows):
        below, above = ordered[end - 1], ordered[end]
        if below == above or count == len(edges):
            continue
        is_due = end - begin >= least_rows and (end - begin) * (len(edges) + 1 - count) >= rows - begin
        # A common value gets a bin of its own.
        is_common = above == ordered[min(rows - 1, end + max(least_rows, 2 * rows // len(edges)))]
        if steps <= len(edges) or is_due or is_common:
            edges[count] = below + (above - below) * np.float32(0.499)
            if end - begin > most_rows:
                fullest, most_rows = count, end - begin
            count, begin = count + 1, end
    return count, fullest if most_rows >= rows - begin else count
