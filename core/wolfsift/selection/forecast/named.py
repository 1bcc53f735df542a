"""What each named model costs. The forms are those of the algorithms, and the constants are measured."""

import math
from functools import singledispatch
from itertools import pairwise
from typing import NamedTuple

from wolfsift.spec.models import BoostedTrees, Forest, Knn, Logistic, Model, Network, Svm

PAIR_SECONDS, VOTE_COLUMNS = 1e-11, 18
"""The neighbour kernel's, for one pair of rows in one column; and the columns that the vote is worth."""
ROWS_AT_ONCE = 4096


class Fit(NamedTuple):
    seconds: float
    call_seconds: float
    """To predict at all."""
    row_seconds: float
    """To predict each row."""
    memory: float
    """While it is fitted and used, beyond its encoded rows."""
    stored: float

    def predicting(self, rows: int) -> float:
        return self.call_seconds * math.ceil(rows / ROWS_AT_ONCE) + rows * self.row_seconds


@singledispatch
def fit(model: Model, rows: int, columns: int, slots: int) -> Fit:
    """One slot is regression. A caller's own estimator is taken to be like a forest."""
    return fit(Forest(), rows, columns, slots)


@fit.register
def _neighbours(model: Knn, rows: int, columns: int, slots: int) -> Fit:
    cells = rows * columns
    return Fit(0, 2e-4 + 2e-9 * cells, rows * (columns + VOTE_COLUMNS) * PAIR_SECONDS, 8 * cells + 1.2e8, 4 * cells)


@fit.register
def _forest(model: Forest, rows: int, columns: int, slots: int) -> Fit:
    trees, depth = model.n_estimators, min(math.log2(rows), model.max_depth or math.inf)
    tried = columns if slots == 1 else math.sqrt(columns)
    # A tree ends in a leaf for each row of a quantity, and in fewer the easier the classes are to part.
    nodes = min(rows * (1.3 if slots == 1 else min(1.3, 0.25 + slots / 150)), 2 << (model.max_depth or 60))
    held, stored = trees * nodes * (64 + 8 * slots), trees * nodes * (20 + slots / 4)
    seconds = trees * (7e-4 + 4e-8 * rows * depth * tried * (1 + slots / 30)) + 3e-9 * rows * columns
    return Fit(seconds, trees * 6e-5, trees * (1e-7 + 3e-9 * slots), 2 * held + 12 * rows * columns, stored)


@fit.register
def _boosted(model: BoostedTrees, rows: int, columns: int, slots: int) -> Fit:
    trees = model.n_estimators * (slots if slots > 2 else 1)
    leaves = max(1, min(model.max_leaf_nodes, rows // model.min_samples_leaf))
    tree = leaves * (3.5e-5 + 1.5e-6 * columns) + rows * (3e-8 + 2e-9 * columns)
    seconds, stored = columns * (1e-4 + 1.5e-7 * rows) + trees * tree, trees * (1000 + 120 * leaves)
    histograms = 5120 * columns * (leaves + 2)
    return Fit(seconds, trees * 3e-5, trees * 5e-8, stored + histograms + rows * (18 * columns + 32 * slots), stored)


@fit.register
def _svm(model: Svm, rows: int, columns: int, slots: int) -> Fit:
    pair, duels = 8e-9 + 1.6e-10 * columns, slots * (slots - 1) / 2
    # Where no plane parts the rows, the solver is slow to settle, and the more so the harder the margin.
    passes = 4 * max(1, model.C) ** 0.6 if model.kernel != "rbf" and rows > 2 * columns else 1
    seconds, stored = 1e-3 + passes * rows**2 * pair + 4e-5 * duels, 8 * rows * (columns + slots)
    memory = 3 * stored + min(2e8, 4 * rows**2) + 24 * duels * min(rows, ROWS_AT_ONCE)
    return Fit(seconds, 2e-4, rows * (1.5 * pair + 1e-9 * slots) + 8e-8 * duels, memory, stored)


@fit.register
def _logistic(model: Logistic, rows: int, columns: int, slots: int) -> Fit:
    cells, weights = rows * columns, columns * slots
    seconds = cells * (1e-8 + 5e-11 * min(rows, columns))
    if slots > 1:
        seconds = 20 * (cells * (7e-10 + 5e-11 * slots) + 1.2e-8 * rows * slots + 2e-8 * weights)
    memory = 16 * cells + 300 * weights + 32 * rows * slots + 16 * min(rows, columns) ** 2 * (slots == 1)
    return Fit(1.5e-3 + seconds, 2e-4, columns * (1e-9 + 5e-11 * slots), memory, 8 * weights)


@fit.register
def _network(model: Network, rows: int, columns: int, slots: int) -> Fit:
    layers = [columns, *model.hidden_layer_sizes, slots]
    weights, units = sum(a * b for a, b in pairwise(layers)), sum(layers[1:])
    # With few rows to each weight, it has soon learnt them all.
    steps = min(model.max_iter, 30 + 1000 * rows // weights)
    row = 1.5e-10 * weights + 8e-9 * units
    seconds = 1e-3 + steps * (1.5e-4 + 5e-8 * weights + rows * row)
    return Fit(seconds, 3e-4, row / 2, 300 * weights + rows * (16 * columns + 32 * units), 8 * weights)
