"""SciPy's tests, with the cases that they leave undefined made null."""

import warnings
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from wolfsift.arrays import Floats
from wolfsift_contract.studies import Pair, Significance

DIGITS = 12
"""Figures that agree to this many places are tied: the order of a sum must not decide a rank."""
ENUMERATED = 13
"""On more datasets than this, SciPy approximates a Wilcoxon test that has ties."""

Samples = Mapping[str, Floats]
Test = Callable[..., Significance]


def friedman(*samples: Floats) -> Significance:
    return _run(stats.friedmanchisquare, *samples)


def wilcoxon(first: Floats, second: Floats) -> Significance:
    differences = (first - second).round(DIGITS)
    sizes = abs(differences[differences != 0])
    if not len(sizes) or (len(differences) <= ENUMERATED and len(np.unique(sizes)) < len(differences)):
        return _signed_ranks_with_ties(differences[differences != 0])
    return _run(stats.wilcoxon, differences)


def _signed_ranks_with_ties(differences: Floats) -> Significance:
    """What SciPy answers by trying every choice of signs. It takes half a second, and a study has thousands."""
    ranks, sums = stats.rankdata(abs(differences)), np.zeros(1)
    for rank in ranks:
        sums = np.concatenate([sums, sums + rank])
    statistic = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return Significance(statistic=statistic, p_value=min(1, 2 * (sums <= statistic).mean()))


def anova(*samples: Floats) -> Significance:
    return _run(stats.f_oneway, *samples)


def pair_by_pair(test: Test, samples: Samples) -> list[Pair]:
    pairs = list(combinations(samples, 2))
    results = [test(samples[first], samples[second]) for first, second in pairs]
    corrected = holm([1 if result.p_value is None else result.p_value for result in results])
    return [
        Pair(
            **dict(result),
            first=first,
            second=second,
            difference=samples[first].mean() - samples[second].mean(),
            p_holm=None if result.p_value is None else p_holm,
        )
        for (first, second), result, p_holm in zip(pairs, results, corrected, strict=True)
    ]


def holm(p_values: list[float]) -> Floats:
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _run(test: Callable[..., Any], *samples: Floats) -> Significance:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # Constant samples, which give NaN or infinity.
        statistic, p_value = (float(value) if np.isfinite(value) else None for value in test(*samples))
    return Significance(statistic=statistic, p_value=p_value)
