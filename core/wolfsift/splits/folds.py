"""Dividing rows into folds.

scikit-learn's splitters refuse classes with fewer rows than folds, which real sets have.
"""

import math

import numpy as np
from pydantic import Field

from wolfsift.arrays import Floats, Ints
from wolfsift.options import Options
from wolfsift.splits.groups import place_groups
from wolfsift.splits.rows import Rows, Side

TRAIN_ONLY = -1
"""The fold of rows that are learnt from and never scored."""
LATEST = 0.25
"""Forward in time, the share of its rows on which a search scores a subset."""
Splits = list[tuple[Ints, Ints]]


class Holdout(Options):
    holdout: float = Field(gt=0, lt=1)
    """The share of rows that is scored."""


def assign_folds(rows: Rows, cv: int | str | Holdout, rng: np.random.Generator) -> Ints:
    """Each row's fold. Folds are stratified, keep groups whole, and are never empty.

    Forward in time there is one fold, of the latest rows, since folds that learn from each other would look ahead.
    """
    if given := _given_splits(rows):
        return _as_folds(given, len(rows))
    if rows.forward:
        return _cut_in_time(rows, np.array([1 - (cv.holdout if isinstance(cv, Holdout) else LATEST)]))
    if isinstance(cv, Holdout):
        return _hold_out(rows, cv.holdout, rng)
    units = rows.units
    count = min(cv, units) if isinstance(cv, int) else units
    if rows.groups is None:
        folds = np.empty(len(rows), np.int64)
        dealt = np.arange(len(rows))
        folds[rows.shuffled_by_stratum(rng)] = dealt % count
        return folds
    if count == units:
        return np.unique(rows.groups, return_inverse=True)[1]
    return place_groups(rows.groups, rows.strata, np.full(count, 1 / count), rng)


def forward_folds(rows: Rows, count: int) -> Ints:
    """Up to `count` periods of about equal size, after a first that is `TRAIN_ONLY`. Each learns from those before."""
    return _cut_in_time(rows, np.arange(1, count + 1) / (count + 1))


def inner_splits(rows: Rows, count: int, rng: np.random.Generator) -> Splits:
    """Up to `count` pairs of places among the rows: those to learn from, and those to score. Neither is empty."""
    if given := _given_splits(rows):
        # Many small splits, as leave-one-out gives, are pooled.
        folds = _as_folds(given, len(rows))
        if len(given) <= count or folds.min() == TRAIN_ONLY:
            return given[-count:]
        folds %= count
    else:
        folds = forward_folds(rows, count) if rows.forward else assign_folds(rows, count, rng)
    learns = np.less if rows.forward and not given else np.not_equal
    pairs = [(np.flatnonzero(learns(folds, fold)), np.flatnonzero(folds == fold)) for fold in range(folds.max() + 1)]
    return [(train, test) for train, test in pairs if len(train) and len(test)]


def _cut_in_time(rows: Rows, shares: Floats) -> Ints:
    """Cut where about these shares of the rows have gone by, and never among rows of one time."""
    assert rows.times is not None
    _, moments, counts = np.unique(rows.times, return_inverse=True, return_counts=True)
    gone, cuts = np.cumsum(counts)[:-1], list[int]()
    shares = shares[-len(gone) :]
    for turn, share in enumerate(shares):
        first, last = cuts[-1] + 1 if cuts else 0, len(gone) - len(shares) + turn
        wanted = share * len(rows)
        after = int(gone.searchsorted(math.ceil(wanted)))
        nearest = after - (after == len(gone) or (after > 0 and wanted - gone[after - 1] <= gone[after] - wanted))
        cuts.append(int(min(max(nearest, first), last)))
    return np.searchsorted(cuts, moments) - 1


def _given_splits(rows: Rows) -> Splits:
    """The caller's own, as far as they reach these rows."""
    sides = () if rows.sides is None else rows.sides
    pairs = [(np.flatnonzero(each == Side.TRAIN), np.flatnonzero(each == Side.TEST)) for each in sides]
    return [(train, test) for train, test in pairs if len(train) and len(test)]


def _as_folds(splits: Splits, rows: int) -> Ints:
    """The first splits that are folds of one another. If they are no such thing, the last one as a hold-out."""
    folds = np.full(rows, TRAIN_ONLY)
    for fold, (train, test) in enumerate(splits):
        if len(train) + len(test) < rows or (folds[test] != TRAIN_ONLY).any():
            break
        folds[test] = fold
    if folds.max() < 1:
        folds[:] = TRAIN_ONLY
        folds[splits[-1][1]] = 0
    return folds


def _hold_out(rows: Rows, share: float, rng: np.random.Generator) -> Ints:
    if rows.groups is not None:
        return np.where(place_groups(rows.groups, rows.strata, np.array([share, 1 - share]), rng), TRAIN_ONLY, 0)
    scored = min(math.ceil(share * len(rows)), len(rows) - 1)
    evenly_spaced = ((np.arange(scored) + rng.random()) * len(rows) / scored).astype(np.int64)
    folds = np.full(len(rows), TRAIN_ONLY)
    folds[rows.shuffled_by_stratum(rng)[evenly_spaced]] = 0
    return folds
