"""Rows as points in a few dimensions, which is enough to tell which are alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wolfsift.arrays import Ints, Singles
from wolfsift.data.table import BLOCK_CELLS, Role, Table

FEATURES = 128
FEWEST_FEATURES = 4
MANY_FEATURES = 32
"""Among fewer, coarse ones are left out, as their few values would sort the rows into tight clusters."""
MOST_CELLS = 2**24
MEASURED_ROWS = 500


class Sketch(NamedTuple):
    points: Singles
    """Rows x some numeric features, standardised."""
    fine: bool
    """Whether they are finely measured. Rows of counts or grades can be close, or in line, by chance."""


def evenly(count: int, most: int) -> Ints:
    """Up to `most` places among `count`. The steps are uneven, so as not to fall in with a period of the table's."""
    if count <= most:
        return np.arange(count)
    return ((np.arange(most) + np.arange(most) * 0.618034 % 1) * (count / most)).astype(np.int64)


@np.errstate(all="ignore")
def sketch(table: Table) -> Sketch | None:
    """None if too few features vary freely."""
    rows = table.summary.rows
    numeric = np.flatnonzero((table.roles == Role.FEATURE) & ~table.categorical)
    features = numeric[evenly(len(numeric), max(MANY_FEATURES, min(FEATURES, MOST_CELLS // rows)))]
    if len(features) < FEWEST_FEATURES:
        return None
    sample = np.sort(table.block(features, evenly(rows, MEASURED_ROWS)))
    known = np.count_nonzero(~np.isnan(sample), axis=1)
    low, centres, high = (sample[np.arange(len(sample)), (known * at).astype(int)] for at in (0.1, 0.5, 0.9))
    free = (high > low) & np.isfinite(high - low) & (2 * known > sample.shape[1])
    tied, levels = (sample == centres[:, None]).sum(1) / known, (np.diff(sample) > 0).sum(1) + 1
    free &= tied < 0.8
    if free.sum() < MANY_FEATURES:
        free &= levels > 8
    if free.sum() < FEWEST_FEATURES:
        return None
    points, centres, spreads = np.empty((free.sum(), rows), np.float32), centres[free, None], (high - low)[free, None]
    for some, block in table.blocks(features[free], np.arange(rows)):
        # Clipped, so that a few wild cells do not decide a distance.
        scaled = ((block - centres[some]) / spreads[some]).clip(-3, 3)
        points[some] = np.where(np.isnan(scaled), 0, scaled)
    return Sketch(points.T, bool(((tied < 0.3) & (levels >= 16))[free].mean() > 0.5))


def neighbours(points: Singles, rows: Ints, count: int) -> Iterator[tuple[Ints, Ints, Singles]]:
    """A few of `rows` at a time, with the nearest other points to each, and their squared distances, ascending."""
    lengths, step = np.einsum("rf,rf->r", points, points), max(16, BLOCK_CELLS // len(points))
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        distances = (-2 * points[some]) @ points.T
        distances += lengths
        distances[np.arange(len(some)), some] = np.inf
        nearest = _least(distances, count)
        apart = np.take_along_axis(distances, nearest, 1) + lengths[some, None]
        order = np.argsort(apart, kind="stable")
        yield some, np.take_along_axis(nearest, order, 1), np.take_along_axis(apart, order, 1).clip(0)


def _least(distances: Singles, count: int) -> Ints:
    """The places of each row's smallest."""
    if (stride := distances.shape[1] // 4096) <= 1:
        return np.argpartition(distances, count - 1)[:, :count]
    # A few columns bound the distance that counts, so that only a few of many points need sorting.
    bounds = np.partition(distances[:, ::stride], count - 1)[:, count - 1 : count]
    near = np.flatnonzero((distances <= bounds).any(0))
    return near[np.argpartition(distances[:, near], count - 1)[:, :count]]
