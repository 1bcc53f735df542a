"""Growing one tree of a boosting, best leaf first, from histograms.

A row's gradient, its curvature and a count of 1 are rounded into three fields of one 64-bit *word*. One addition then
sums all three, and a leaf's histogram is exactly its parent's less its sibling's. Only the choice of a split sees the
rounding: the leaves' values come from the gradients themselves.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.kernels.binning import Bins
from wolfsift.kernels.compiled import inlined, kernel

PENALTY = 1.0
"""On the square of a leaf's value."""
UNDRAWN = 2.0**-10
"""Each split draws half of the columns. The others' gains count for this little."""


class Sapling(NamedTuple):
    """The room that a tree grows in. Its leaves have places, and a split leaf's larger part keeps its place."""

    words: Ints
    order: NDArray[np.uint32]
    """The rows, each leaf's together."""
    spare: NDArray[np.uint32]
    histograms: Ints
    """Places x cells: the words of all the rows beyond the cell's edge, seen from the fullest bin."""
    leaves: Ints
    """Places x (first row, last row + 1, the sum of its words, its node, its best cell)."""
    gains: Floats
    cell_gains: Singles
    cell_bits: NDArray[np.int32]
    """The same memory. Positive floats are in the order of their bits, whose maximum LLVM vectorises."""

    @classmethod
    def for_bins(cls, bins: Bins, most_leaves: int) -> Self:
        rows, cells = bins.codes.shape[1], bins.starts[-1]
        cell_gains = np.zeros(cells, np.float32)
        return cls(
            np.empty(rows, np.int64),
            np.empty(rows, np.uint32),
            np.empty(rows, np.uint32),
            np.empty((most_leaves, cells), np.int64),
            np.empty((most_leaves, 5), np.int64),
            np.empty(most_leaves),
            cell_gains,
            cell_gains.view(np.int32),
        )


class _Fields(NamedTuple):
    count_bits: int
    curvature_bits: int
    gradient_unit: float
    curvature_unit: float


@kernel
def grow_tree(
    bins: Bins,
    sapling: Sapling,
    gradients: Floats,
    curvatures: Floats,
    least_rows: int,
    rate: float,
    seed: int,
    tree: Floats,
    sums: Floats,
) -> int:
    """Add each row's leaf to `sums`, and give the number of nodes.

    Each of `tree`'s rows is a node: (column or -1, threshold or value, first of its two children, gain).
    """
    order, histograms, leaves, gains = sapling.order, sapling.histograms, sapling.leaves, sapling.gains
    fields, total = _pack(gradients, curvatures, sapling.words)
    for row in range(np.uint64(len(order))):
        order[row] = row
    _set_leaf(leaves[0], 0, len(order), total, 0)
    count, small, large = 1, 0, 0
    while count < len(leaves):
        _tally(bins, sapling.words, order[leaves[small, 0] : leaves[small, 1]], histograms[small])
        if count > 1:
            parent, part = histograms[large], histograms[small]
            for cell in range(np.uint64(len(part))):
                parent[cell] -= part[cell]
        for turn in range(min(count, 2)):
            place = large if turn else small
            _find_split(bins, sapling, place, fields, least_rows, seed * 2 * len(leaves) + leaves[place, 3])
        small, large = count, 0
        for place in range(count):
            large = place if gains[place] > gains[large] else large
        if gains[large] <= 0:
            break
        _split(bins, sapling, large, small, tree)
        count += 1

    for place in range(count):
        rows, gradient, curvature = order[leaves[place, 0] : leaves[place, 1]], 0.0, PENALTY
        for row in rows:
            gradient, curvature = gradient + gradients[row], curvature + curvatures[row]
        node, value = tree[leaves[place, 3]], -rate * gradient / curvature
        node[0], node[1], node[2], node[3] = -1, value, 0, 0
        for row in rows:
            sums[row] += value
    return 2 * count - 1


@inlined
def _set_leaf(leaf: Ints, begin: int, end: int, total: int, node: int) -> None:
    leaf[0], leaf[1], leaf[2], leaf[3] = begin, end, total, node


@inlined
def _pack(gradients: Floats, curvatures: Floats, words: Ints) -> tuple[_Fields, int]:
    """Each row's rounding is carried to the next, so that no sum of words overflows, however many rows there are."""
    count_bits, steepness, bend = 8, 1e-300, 1e-300
    while len(words) >> count_bits:
        count_bits += 1
    for row in range(np.uint64(len(words))):
        steepness, bend = steepness + abs(gradients[row]), bend + curvatures[row]
    curvature_bits = (62 - count_bits) // 2
    shift = count_bits + curvature_bits
    per_gradient, per_curvature = (1 << (61 - shift)) / steepness, ((1 << curvature_bits) - 1) / bend
    gradient, curvature, total = 0.0, 0.0, 0
    for row in range(len(words)):
        gradient, curvature = gradient + gradients[row], curvature + curvatures[row]
        reached = (int(gradient * per_gradient) << shift) + (int(curvature * per_curvature) << count_bits)
        reached += row + 1
        words[row], total = reached - total, reached
    return _Fields(count_bits, curvature_bits, 1 / per_gradient, 1 / per_curvature), total


@inlined
def _unpack(word: int, fields: _Fields) -> tuple[np.float32, np.float32, np.int32]:
    above = word >> fields.count_bits
    return (
        np.float32(np.int32(above >> fields.curvature_bits)) * np.float32(fields.gradient_unit),
        np.float32(np.int32(above & ((1 << fields.curvature_bits) - 1))) * np.float32(fields.curvature_unit),
        np.int32(word & ((1 << fields.count_bits) - 1)),
    )


@inlined
def _tally(bins: Bins, words: Ints, rows: NDArray[np.uint32], histogram: Ints) -> None:
    starts, fullest, row_starts, row_cells = bins.starts, bins.fullest, bins.row_starts, bins.row_cells
    for cell in range(np.uint64(len(histogram))):
        histogram[cell] = 0
    for row in rows:
        word = words[row]
        for at in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + np.uint32(1)])):
            histogram[row_cells[at]] += word
    for column in range(len(fullest)):
        middle, below, above = starts[column] + fullest[column], 0, 0
        for cell in range(np.uint64(starts[column]), np.uint64(middle)):
            histogram[cell] = below = below + histogram[cell]
        for back in range(starts[column + 1] - 1, middle - 1, -1):
            histogram[np.uint64(back)] = above = above + histogram[np.uint64(back)]


@inlined
def _find_split(bins: Bins, sapling: Sapling, place: int, fields: _Fields, least_rows: int, draw: int) -> None:
    leaf, histogram, owners = sapling.leaves[place], sapling.histograms[place], bins.owners
    cell_gains, cell_bits, penalty = sapling.cell_gains, sapling.cell_bits, np.float32(PENALTY)
    gradient, curvature, rows = _unpack(leaf[2], fields)
    sapling.gains[place] = 0
    if rows < 2 * least_rows:
        return
    whole, fewest, most = gradient * gradient / (curvature + penalty), np.int32(least_rows), np.int32(rows - least_rows)
    salt = _scramble(np.uint32(draw + 1))
    for cell in range(np.uint64(len(histogram))):
        own, bend, count = _unpack(histogram[cell], fields)
        other, other_bend, bend = gradient - own, curvature - bend + penalty, bend + penalty
        gain = (own * own * other_bend + other * other * bend) / (bend * other_bend) - whole
        share = np.float32(1) if np.int32(_scramble(np.uint32(owners[cell] + salt))) < 0 else np.float32(UNDRAWN)
        cell_gains[cell] = gain * share if (count >= fewest) & (count <= most) else np.float32(0)
    best = np.int32(0)
    for cell in range(np.uint64(len(histogram))):
        best = max(best, cell_bits[cell])
    if best:
        first = np.int32(len(histogram))
        for cell in range(np.uint64(len(histogram))):
            first = min(first, np.int32(cell) if cell_bits[cell] == best else np.int32(len(histogram)))
        leaf[4], sapling.gains[place] = first, cell_gains[first]


@inlined
def _scramble(key: np.uint32) -> np.uint32:
    key = np.uint32(key * np.uint32(0x9E3779B1))
    return np.uint32(np.uint32(key ^ (key >> np.uint32(15))) * np.uint32(0x85EBCA6B))


@inlined
def _split(bins: Bins, sapling: Sapling, place: int, new_place: int, tree: Floats) -> None:
    leaf, order, spare = sapling.leaves[place], sapling.order, sapling.spare
    begin, end, total, node, cell = leaf[0], leaf[1], leaf[2], tree[leaf[3]], leaf[4]
    column, child, beyond = bins.owners[cell], 2 * new_place - 1, sapling.histograms[place, cell]
    node[0], node[1], node[2], node[3] = column, bins.edges[cell], child, sapling.gains[place]
    codes, edge, middle, moved = bins.codes[column], cell - bins.starts[column], begin, 0
    for at in range(np.uint64(begin), np.uint64(end)):
        row = order[at]
        order[np.uint64(middle)] = spare[np.uint64(moved)] = row
        is_low = int(codes[row] <= edge)
        middle, moved = middle + is_low, moved + 1 - is_low
    high = order[middle:end]
    for at in range(np.uint64(moved)):
        high[at] = spare[at]
    low_total = beyond if edge < bins.fullest[column] else total - beyond
    low_place, high_place = (new_place, place) if middle - begin <= moved else (place, new_place)
    _set_leaf(sapling.leaves[low_place], begin, middle, low_total, child)
    _set_leaf(sapling.leaves[high_place], middle, end, total - low_total, child + 1)
