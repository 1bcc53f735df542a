"""SciPy's tests, with the cases that they leave undefined made null."""

import math
import warnings
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from wolfsift.arrays import Floats
from wolfsift.studies.results import Pair, Significance

LEVEL = 0.05
DIGITS = 12
"""Figures that agree to this many places are tied: the order of a sum must not decide a rank."""

Samples = Mapping[str, Floats]
Test = Callable[..., Significance]


def friedman(*samples: Floats) -> Significance:
    return _run(stats.friedmanchisquare, *samples)


def wilcoxon(first: Floats, second: Floats) -> Significance:
    # Ties are dropped, as SciPy would. It is much faster without them.
    differences = (first - second).round(DIGITS)
    differences = differences[differences != 0]
    if len(differences) < 2:
        return Significance(statistic=0, p_value=1)
    return _run(stats.wilcoxon, differences)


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


def datasets_needed(methods: int) -> int:
    """The fewest on which a method that always wins could pass the corrected Wilcoxon test."""
    # On n datasets the smallest two-sided p is 2 / 2^n.
    return math.ceil(math.log2(2 * math.comb(methods, 2) / LEVEL))


def _run(test: Callable[..., Any], *samples: Floats) -> Significance:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # Constant samples, which give NaN or infinity.
        statistic, p_value = (float(value) if np.isfinite(value) else None for value in test(*samples))
    return Significance(statistic=statistic, p_value=p_value)
