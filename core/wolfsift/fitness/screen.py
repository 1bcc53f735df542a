"""Cheap evidence on which features deserve a closer look, alone or in pairs."""

import math
from dataclasses import replace

import numpy as np

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.compiled import kernel
from wolfsift.fitness.sample import Sample
from wolfsift.fitness.univariate import explained_variance

COLUMNS_AT_ONCE = 4096
PAIRED_PER_ROW, MOST_PAIRED = 10, 4000
"""Pairs are sought among this many features. With few rows a wider hunt could only find luck."""
PAIRS_KEPT = 8
_PAIR_BLOCK = 256


@kernel
def _centred_ranks(columns: Singles, orders: Ints, ranks: Singles) -> None:
    rows = columns.shape[1]
    for column in range(len(columns)):
        values, order, begin = columns[column], orders[column], 0
        for end in range(1, rows + 1):
            if end == rows or values[order[end]] != values[order[begin]]:
                for place in range(begin, end):
                    ranks[column, order[place]] = (begin + end - rows) / 2
                begin = end


def rank_merits(sample: Sample) -> Floats:
    """The share of each feature's ranks that the label explains: Kruskal-Wallis, which outliers cannot fool."""
    ranks = np.empty_like(sample.columns)
    for at in range(0, len(ranks), COLUMNS_AT_ONCE):
        some = slice(at, at + COLUMNS_AT_ONCE)
        _centred_ranks(sample.columns[some], sample.columns[some].argsort(1), ranks[some])
    return explained_variance(replace(sample, columns=ranks))


def doubts(sample: Sample, merits: Floats) -> Floats:
    """For each feature, the chance that its merit is luck: an estimate of the local false discovery rate.

    Noise spreads its p-values evenly, so they crowd closer together only where there is signal.
    """
    from scipy.special import betainc  # A tenth of a second, which only `auto` should pay.

    freedom = max(1, len(np.unique(sample.labels)) - 1 if sample.classes else 1)
    levels = np.maximum(np.diff(sample.starts) - 1, 1)
    p_values = betainc(max(1, sample.rows - freedom - 1) * levels / 2, freedom * levels / 2, np.clip(1 - merits, 0, 1))
    order = p_values.argsort(kind="stable")
    ascending, places = np.append(p_values[order], 1), np.arange(sample.features)
    ahead = np.minimum(2 * places + 1, sample.features)
    by_place = (ascending[ahead] - ascending[places]) / (ahead - places) * sample.features
    # Equal p-values get equal doubts, whatever their order.
    return np.minimum(np.maximum.accumulate(by_place), 1)[np.searchsorted(ascending[:-1], p_values)]


def interacting_pairs(sample: Sample, by_merit: Ints) -> Ints:
    """Pairs of features whose correlation differs between the classes by more than luck would give.

    This is how two features that matter only together, as in XOR, show themselves. `by_merit` lists the
    candidates, most promising first.
    """
    features = np.sort(by_merit[: min(PAIRED_PER_ROW * sample.rows, MOST_PAIRED)])
    part = sample.only(features)
    owners = np.repeat(features, np.diff(part.starts))[:MOST_PAIRED]
    columns = part.columns[:MOST_PAIRED]
    columns = columns / np.maximum(columns.std(1, keepdims=True), 1e-30)
    strata = sample.labels if sample.classes else (sample.labels > np.median(sample.labels)).astype(int)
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
        statistic -= np.square(total, out=total) * np.float32(1 / sample.rows)
        statistic[:, :_PAIR_BLOCK] *= owners[at : at + _PAIR_BLOCK, None] < owners[at : at + _PAIR_BLOCK]
        partners, best = statistic.argmax(1), statistic.max(1)
        found += [
            (-best[one], owners[at + one], owners[at + partners[one]]) for one in np.flatnonzero(best > threshold)
        ]
    pairs = dict.fromkeys((first, second) for _, first, second in sorted(found) if first != second)
    return np.array(list(pairs)[:PAIRS_KEPT], np.int64).reshape(-1, 2)
