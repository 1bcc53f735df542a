"""The arithmetic of predicting, which gives a row the same bits whatever rows come with it."""

import numpy as np

from wolfsift.arrays import Floats, Singles
from wolfsift.kernels.lanes import LANES
from wolfsift.kernels.products import ANCHORS_AT_ONCE, add_products, add_squared_gaps

COLUMNS_AT_ONCE = 96
"""So that a vector of rows stays in the first-level cache while the anchors pass."""


def product(weights: Floats | Singles, columns: Floats | Singles) -> Floats:
    """Outputs x rows, from weights (outputs x columns) and columns x rows."""
    if weights.shape[1] != len(columns):
        raise ValueError(f"{weights.shape} weights do not fit {len(columns)} columns")
    sums = np.zeros((len(weights), columns.shape[1]))
    add_products(_plain(weights), _plain(columns), sums)
    return sums


def squared_distances(anchors: Floats | Singles, columns: Floats | Singles) -> Floats:
    """Anchors x rows, from columns x anchors and columns x rows."""
    if len(anchors) != len(columns):
        raise ValueError(f"{anchors.shape} anchors do not fit {len(columns)} columns")
    wide_anchors, wide_columns = _widened(anchors, ANCHORS_AT_ONCE), _widened(columns, LANES)
    sums = np.zeros((wide_anchors.shape[1], wide_columns.shape[1]))
    for start in range(0, len(columns), COLUMNS_AT_ONCE):
        some = slice(start, start + COLUMNS_AT_ONCE)
        add_squared_gaps(wide_anchors[some], wide_columns[some], sums)
    return sums[: anchors.shape[1], : columns.shape[1]]


def _widened(array: Floats | Singles, step: int) -> Floats:
    """With zeros, to a whole number of steps."""
    wide = np.zeros((len(array), -(-array.shape[1] // step) * step))
    wide[:, : array.shape[1]] = array
    return wide


def _plain(array: Floats | Singles) -> Floats:
    """Of the one type that the kernels are compiled for."""
    return np.require(array, np.float64, ["C", "A", "W"])
