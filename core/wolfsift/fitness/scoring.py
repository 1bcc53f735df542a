"""From votes to scores, by way of counts that add up across folds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.compiled import kernel

Tally = dict[str, Floats]
"""Named counts. The last axis is the class (one entry in regression); any before it is the mask."""


@kernel
def _count_predictions(votes: Singles, truth: Ints, top: Singles, winners: Singles, counts: Floats) -> None:
    for number in range(len(votes)):
        for row in range(len(truth)):
            top[row] = -np.inf
        for slot in range(votes.shape[1]):
            support = votes[number, slot]
            for row in range(len(truth)):
                # Strictly greater: a tied vote goes to the first class, as in scikit-learn.
                better = support[row] > top[row]
                winners[row] = np.float32(slot) if better else winners[row]
                top[row] = support[row] if better else top[row]
        predicted, hits = counts[0, number], counts[1, number]
        for row in range(len(truth)):
            winner = np.uint32(winners[row])
            predicted[winner] += 1
            hits[winner] += winner == truth[row]


class Referee:
    """Compares votes with the true labels of the rows that they are for."""

    def __init__(self, truth: NDArray[Any], classes: int, with_auc: bool) -> None:
        self._truth, self._classes, self._with_auc = truth, classes, with_auc
        self._actual = np.bincount(truth, minlength=classes).astype(float) if classes else np.empty(0)
        self._top, self._winners = np.zeros((2, len(truth)), np.float32)

    def tally(self, votes: Singles) -> Tally:
        truth = self._truth
        if not self._classes:
            errors = votes[:, :, : len(truth)] - truth
            return {
                "rows": np.array([len(truth)], float),
                "spread": np.array([truth.var() * len(truth)]),
                "squared_error": np.square(errors).sum(-1),
                "absolute_error": np.abs(errors).sum(-1),
            }
        counts = np.zeros((2, len(votes), self._classes))
        _count_predictions(votes, truth, self._top, self._winners, counts)
        tally = {"actual": self._actual, "predicted": counts[0], "hits": counts[1]}
        if self._with_auc:
            from scipy.stats import rankdata  # A second to import, so only when asked for.

            members = truth == np.arange(self._classes)[:, None]
            rank_sums = (rankdata(votes[:, :, : len(truth)], axis=-1) * members).sum(-1, dtype=float)
            tally["ordered_pairs"] = rank_sums - self._actual * (self._actual + 1) / 2
            tally["pairs"] = self._actual * (len(truth) - self._actual)
        return tally


def _ratio(part: Floats, whole: Floats, undefined: float = 0.0) -> Floats:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), undefined)


def precision(tally: Tally) -> Floats:
    return _ratio(tally["hits"], tally["predicted"])


def sensitivity(tally: Tally) -> Floats:
    return _ratio(tally["hits"], tally["actual"])


def specificity(tally: Tally) -> Floats:
    others = tally["actual"].sum() - tally["actual"]
    return _ratio(others - (tally["predicted"] - tally["hits"]), others)


def f1(tally: Tally) -> Floats:
    return _ratio(2 * tally["hits"], tally["actual"] + tally["predicted"])


def _balanced_accuracy(tally: Tally) -> Floats:
    actual = tally["actual"]
    return (tally["hits"] / np.maximum(actual, 1)).sum(-1) / np.count_nonzero(actual)


def _mcc(tally: Tally) -> Floats:
    actual, predicted, rows = tally["actual"], tally["predicted"], tally["actual"].sum()
    covariance = tally["hits"].sum(-1) * rows - (predicted * actual).sum(-1)
    return _ratio(covariance, np.sqrt((rows**2 - (predicted**2).sum(-1)) * (rows**2 - (actual**2).sum())))


def _roc_auc(tally: Tally) -> Floats:
    """Each class against the rest, averaged."""
    areas = _ratio(tally["ordered_pairs"], tally["pairs"], undefined=0.5)
    defined = tally["pairs"] > 0
    return areas[..., defined if defined.any() else ~defined].mean(-1)


def _r2(tally: Tally) -> Floats:
    # A constant target has no spread to explain; the mean squared error then still orders the subsets.
    spread = tally["spread"] if tally["spread"][0] > 0 else tally["rows"]
    return 1 - (tally["squared_error"] / spread)[..., 0]


_BY_CLASS = {"f1": f1, "precision": precision, "sensitivity": sensitivity}
_OVERALL: dict[str, Callable[[Tally], Floats]] = {
    "accuracy": lambda tally: tally["hits"].sum(-1) / tally["actual"].sum(),
    "balanced_accuracy": _balanced_accuracy,
    "mcc": _mcc,
    "roc_auc": _roc_auc,
    "r2": _r2,
    "rmse": lambda tally: np.sqrt(tally["squared_error"] / tally["rows"])[..., 0],
    "mae": lambda tally: (tally["absolute_error"] / tally["rows"])[..., 0],
}


def score(metric: str, tally: Tally, positive: int | None) -> Floats:
    """A metric for each mask. One that is by class is the positive class's, or else the mean over those present."""
    if metric in _OVERALL:
        return _OVERALL[metric](tally)
    by_class = _BY_CLASS[metric](tally)
    return by_class[..., tally["actual"] > 0].mean(-1) if positive is None else by_class[..., positive]
