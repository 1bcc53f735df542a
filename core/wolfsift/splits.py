"""Dividing rows into folds, and sampling them.

scikit-learn's splitters refuse classes with fewer rows than folds, which real sets have.
"""

import math
from dataclasses import dataclass

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.data.table import Table
from wolfsift.fitness.predictor import TRAIN_ONLY
from wolfsift.spec import Holdout

TARGET_BANDS = 4


@dataclass(frozen=True)
class Rows:
    """Some rows of a table, with what a fair split of them must respect."""

    numbers: Ints
    strata: Ints
    groups: Ints | None

    @classmethod
    def of(cls, table: Table) -> "Rows":
        count = table.summary.rows
        if table.classes:
            return cls(np.arange(count), table.labels, table.groups)
        ranks = np.empty(count, np.int64)
        ranks[np.argsort(table.labels, kind="stable")] = np.arange(count)
        return cls(np.arange(count), ranks * min(TARGET_BANDS, count) // count, table.groups)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, which: Ints) -> "Rows":
        return Rows(self.numbers[which], self.strata[which], None if self.groups is None else self.groups[which])

    @property
    def units(self) -> int:
        """How many parts the rows can be split into."""
        return len(self) if self.groups is None else len(np.unique(self.groups))

    def shuffled_by_stratum(self, rng: np.random.Generator) -> Ints:
        order = rng.permutation(len(self))
        return order[np.argsort(self.strata[order], kind="stable")]


def assign_folds(rows: Rows, cv: int | str | Holdout, rng: np.random.Generator) -> Ints:
    """Each row's fold. Folds are stratified, keep groups whole, and are never empty."""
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
    return _place_groups(rows.groups, rows.strata, np.full(count, 1 / count), rng)


def _hold_out(rows: Rows, share: float, rng: np.random.Generator) -> Ints:
    if rows.groups is not None:
        return np.where(_place_groups(rows.groups, rows.strata, np.array([share, 1 - share]), rng), TRAIN_ONLY, 0)
    scored = min(math.ceil(share * len(rows)), len(rows) - 1)
    evenly_spaced = ((np.arange(scored) + rng.random()) * len(rows) / scored).astype(np.int64)
    folds = np.full(len(rows), TRAIN_ONLY)
    folds[rows.shuffled_by_stratum(rng)[evenly_spaced]] = 0
    return folds


def _place_groups(groups: Ints, strata: Ints, shares: np.ndarray, rng: np.random.Generator) -> Ints:
    """Put each group, largest first, in the fold that is shortest of its classes."""
    members = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((members.max() + 1, strata.max() + 1))
    np.add.at(counts, (members, strata), 1)
    weights = counts / np.maximum(counts.sum(0), 1)
    order = rng.permutation(len(counts))
    order = order[np.argsort(-counts.sum(1)[order], kind="stable")]
    filled = np.zeros((len(shares), counts.shape[1]))
    homes = np.empty(len(counts), np.int64)
    for turn, group in enumerate(order):
        fold = turn if turn < len(shares) else np.argmin(filled @ weights[group] + 1e-9 * filled.sum(1))
        homes[group] = fold
        filled[fold] += weights[group] / shares[fold]
    return homes[members]


def sample_rows(rows: Rows, limit: int, rng: np.random.Generator) -> Rows:
    """About `limit` rows, in proportion to the classes, except that a rare class keeps a fair part of them."""
    if len(rows) <= limit:
        return rows
    sizes = np.bincount(rows.strata)
    # A quarter of the sample is promised to the classes in equal parts.
    promised = np.minimum(sizes, max(1, limit // (4 * len(sizes))))
    spare = sizes - promised
    quotas = promised + spare * max(0, limit - promised.sum()) // max(1, spare.sum())
    order = rows.shuffled_by_stratum(rng)
    place_in_class = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    chosen = order[place_in_class < np.repeat(quotas, sizes)]
    if rows.groups is not None and rows.take(chosen).units == 1:
        # One huge group can fill the sample, which then could not be split.
        chosen = np.append(chosen[1:], np.flatnonzero(rows.groups != rows.groups[chosen[0]])[:1])
    return rows.take(np.sort(chosen))
