"""Cheap evidence on which features deserve a closer look, alone or in pairs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wolfsift.arrays import Floats, Ints, Labels
from wolfsift.data.encoded import Encoded
from wolfsift.fitness.univariate import directions_within
from wolfsift.kernels.keyed_ranks import ranks

CELLS_AT_ONCE = 2**17
PAIRED_PER_ROW, MOST_PAIRED = 10, 4000
"""Pairs are sought among this many features. With few rows a wider hunt could only find luck."""
PAIRS_KEPT = 8
_PAIR_BLOCK = 256


@dataclass(frozen=True)
class Evidence:
    """What each feature shows alone."""

    merits: Floats
    doubts: Floats
    luck: float
    """The more features there are to each row, the easier it is to fit by luck."""

    @classmethod
    def of(cls, encoded: Encoded, merits: Floats | None, wanted: int, rows: Ints | None = None) -> Self:
        """From `rank_merits` on these rows, or None to know nothing. Past the best `wanted`, all may be doubted."""
        labels = encoded.labels if rows is None else encoded.labels[rows]
        luck = math.log(1 + encoded.features) / len(labels)
        if merits is None:
            return cls(np.zeros(encoded.features), np.zeros(encoded.features), luck)
        return cls(merits, _doubts(encoded, labels, merits, wanted), luck)

    def only(self, features: Ints) -> Self:
        return replace(self, merits=self.merits[features], doubts=self.doubts[features])


def rank_merits(encoded: Encoded, row_sets: Sequence[Ints]) -> Floats:
    """For each set of rows, the share of each feature's ranks that the label explains there: Kruskal-Wallis, which
    outliers cannot fool. Ranking knows nothing of the labels, so it is done once, among all the rows."""
    explained, totals = np.empty((2, len(encoded.columns), len(row_sets)))
    members, directions = np.zeros((encoded.rows, len(row_sets)), np.float32), []
    for place, rows in enumerate(row_sets):
        members[rows, place] = 1
        directions.append(directions_within(encoded, rows))
    step = max(1, CELLS_AT_ONCE // encoded.rows)
    for some in (slice(at, at + step) for at in range(0, len(encoded.columns), step)):
        ranked = ranks(encoded.columns[some] + np.float64(0))  # A wider copy, in which -0 is 0.
        explained[some] = np.transpose([np.square(ranked @ each, dtype=float).sum(1) for each in directions])
        squares = np.square(ranked) @ members
        spreads = squares - np.square(ranked @ members) / members.sum(0)
        totals[some] = np.where(spreads > 1e-5 * squares, spreads, 0)
        explained[some] *= totals[some] > 0
    return (encoded.per_feature(explained) / np.maximum(encoded.per_feature(totals), 1e-30)).T


def _doubts(encoded: Encoded, labels: Labels, merits: Floats, wanted: int) -> Floats:
    """For each feature, the chance that its merit is luck: an estimate of the local false discovery rate.

    Noise spreads its p-values evenly, so they crowd closer together only where there is signal.
    """
    from scipy.special import betainc  # A tenth of a second, which only `auto` should pay.

    best = np.flatnonzero(merits >= np.sort(merits)[-min(2 * wanted + 2, len(merits))])
    freedom, levels = encoded.task.freedom(labels), np.maximum(np.diff(encoded.starts)[best] - 1, 1)
    left = max(1, len(labels) - freedom - 1)
    p_values = betainc(left * levels / 2, freedom * levels / 2, np.clip(1 - merits[best], 0, 1))
    order = p_values.argsort(kind="stable")
    ascending, places = np.append(p_values[order], 1), np.arange(len(best))
    ahead = np.minimum(2 * places + 1, len(best))
    by_place = (ascending[ahead] - ascending[places]) / (ahead - places) * encoded.features
    # Equal p-values get equal doubts, whatever their order.
    doubts = np.ones(encoded.features)
    doubts[best] = np.minimum(np.maximum.accumulate(by_place), 1)[np.searchsorted(ascending[:-1], p_values)]
    return doubts


def paired_features(rows: int) -> int:
    return min(PAIRED_PER_ROW * rows, MOST_PAIRED)


def interacting_pairs(encoded: Encoded, by_merit: Ints) -> Ints:
    """Pairs of features whose correlation differs between the classes by more than luck would give.

    This is how two features that matter only together, as in XOR, show themselves. `by_merit` lists the
    candidates, most promising first.
    """
    features = np.sort(by_merit[: paired_features(encoded.rows)])
    part = encoded.only(features)
    owners = np.repeat(features, np.diff(part.starts))[:MOST_PAIRED]
    columns = part.columns[:MOST_PAIRED]
    columns = columns / np.maximum(columns.std(1, keepdims=True), 1e-30)
    strata = encoded.task.contrast(encoded.labels)
    members = [np.ascontiguousarray(columns[:, strata == stratum]) for stratum in np.unique(strata)]
    # Laurent and Massart's bound on the largest of this many chi-squared statistics.
    freedom, surprise = len(members) - 1, math.log(1 + len(columns) ** 2 / 2)
    threshold = freedom + 2 * math.sqrt(freedom * surprise) + surprise

    found: list[tuple[float, int, int]] = []
    for at in range(0, len(columns), _PAIR_BLOCK):
        total = np.zeros((len(columns[at : at + _PAIR_BLOCK]), len(columns) - at), np.float32)
        statistic = np.zeros_like(total)
        for rows in members:
            products = rows[at : at + _PAIR_BLOCK] @ rows[at:].T
            total += products
            statistic += np.square(products, out=products) * np.float32(1 / rows.shape[1])
        statistic -= np.square(total, out=total) * np.float32(1 / encoded.rows)
        statistic[:, :_PAIR_BLOCK] *= owners[at : at + _PAIR_BLOCK, None] < owners[at : at + _PAIR_BLOCK]
        partners, best = statistic.argmax(1), statistic.max(1)
        found += [
            (-best[one], owners[at + one], owners[at + partners[one]]) for one in np.flatnonzero(best > threshold)
        ]
    pairs = dict.fromkeys((first, second) for _, first, second in sorted(found) if first != second)
    return np.array(list(pairs)[:PAIRS_KEPT], np.int64).reshape(-1, 2)
