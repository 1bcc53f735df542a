"""How far held-out scores, and the subsets behind them, can be trusted."""

import math
from collections import Counter

import numpy as np

from wolfsift.fitness.scoring import Tally, score

Z_95 = 1.96
Z_SIGNAL = 2.58
"""Stricter than the intervals: folds share training rows, so chance strays further than a binomial would."""


def intervals(tally: Tally, independence: float) -> dict[str, tuple[float, float]]:
    """95% intervals of the headline scores.

    `independence` is the share of the tallied predictions that count as separate evidence: a row predicted
    again in another repeat does not, and a group counts once.
    """
    if "hits" not in tally:
        r2, rows = float(score("r2", tally, None)), tally["rows"][0] * independence
        # The delta method on the log of unexplained variance, for normal errors. Its variance is 4 R2 / n,
        # kept from vanishing where R2 does.
        margin = Z_95 * math.sqrt(4 * max(abs(r2), 0.25) / rows)
        return {"r2": (1 - (1 - r2) * math.exp(min(margin, 10)), 1 - (1 - r2) * math.exp(-margin))}
    sizes = tally["actual"][tally["actual"] > 0] * independence
    # A mean of class rates is as uncertain as one rate on this many rows.
    rows_by_metric = {"accuracy": sizes.sum(), "balanced_accuracy": len(sizes) ** 2 / (1 / sizes).sum()}
    return {metric: wilson(float(score(metric, tally, None)), rows) for metric, rows in rows_by_metric.items()}


def wilson(rate: float, rows: float) -> tuple[float, float]:
    pull = Z_95**2 / rows
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
    return max(0.0, min(rate, centre - margin)), min(1.0, max(rate, centre + margin))


def beats_chance(tally: Tally, independence: float) -> bool:
    """Whether the predictions are clearly better than the same predictions dealt to the rows at random."""
    if "hits" not in tally:
        return bool(score("r2", tally, None) > Z_SIGNAL**2 / (tally["rows"][0] * independence + Z_SIGNAL**2) / 2)
    present = tally["actual"] > 0
    sizes, hits = tally["actual"][present] * independence, tally["hits"][present] * independence
    guessed = tally["predicted"][present] / tally["predicted"].sum()
    # Half a row off the smallest class that has hits, as one lucky hit there moves the mean far.
    continuity = 0.5 / sizes[hits > 0].min(initial=np.inf)
    excess = (hits / sizes - guessed).sum() - continuity
    return bool(excess > Z_SIGNAL * math.sqrt((guessed * (1 - guessed) / sizes).sum()))


def stability(subsets: list[list[int]], features: int) -> float | None:
    """Nogueira, Sechidis and Brown's measure (JMLR 18, 2018). It takes at least two subsets."""
    count = len(subsets)
    if count < 2:
        return None
    shares = np.array(list(Counter(index for subset in subsets for index in subset).values())) / count
    mean_share = shares.sum() / features
    if mean_share == 1:
        return 1.0
    variance = count / (count - 1) * (shares * (1 - shares)).sum() / features
    return float(1 - variance / (mean_share * (1 - mean_share)))
