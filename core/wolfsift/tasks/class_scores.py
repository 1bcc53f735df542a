"""Counting predicted classes and grades, and how much evidence the counts hold."""

from dataclasses import replace
from typing import Any

import numpy as np

from wolfsift.arrays import Floats, Ints
from wolfsift.tasks.metrics import NEGLIGIBLE, Tally, ratio, score
from wolfsift.tasks.ordering import Order, pairs, precisions
from wolfsift.tasks.scored import CELLS_AT_ONCE, Scored, sum_by

HOPELESSLY_CONFOUNDED = 0.98
"""The ROC AUC of the adjusted columns, even after weighting, beyond which nothing is left to score."""
BALANCED, CLASSES_ASKED = 0.501, 20


def tally(scored: Scored, parts: Ints | None, classes: int) -> Tally:
    truth, weights, split = scored.truth, scored.weights, parts is not None
    parts = np.zeros(len(truth), np.int64) if parts is None else parts
    count = int(parts.max()) + 1
    shape = (len(scored.values), count, classes)

    def by_class(labels: Ints, amounts: Floats) -> Floats:
        sums = sum_by(parts * classes + labels, count * classes, amounts)
        return np.broadcast_to(sums.reshape(-1, count, classes), shape)

    counts = {
        "actual": by_class(truth, weights),
        "squared_weights": by_class(truth, np.square(weights)),
        "predicted": by_class(scored.values, weights),
        "hits": by_class(truth, weights * (scored.values == truth)),
    }
    if not len(scored.graded):
        return counts
    shared = split and count < len(truth)
    pools = np.unique(scored.pools * count + parts, return_inverse=True)[1] if shared else parts
    step = max(1, CELLS_AT_ONCE // scored.values.size)
    for at in range(0, len(scored.graded), step):
        graded, grades = scored.graded[at : at + step], scored.grades[:, at : at + step]
        members = truth == graded[:, None]
        by_row = pairs(Order(grades, scored.pools), members, weights, both_sides=split)
        if shared:
            # A pair within one part has been counted for both of its rows.
            within = pairs(Order(grades, pools), members, weights, both_sides=False)
            by_row = {name: each - within[name] for name, each in by_row.items()}
        by_row |= precisions(Order(grades, scored.repeats), members, weights, both_sides=split)
        for name, each in by_row.items():
            counts.setdefault(name, np.zeros(shape))[..., graded] = sum_by(parts, count, each).swapaxes(1, 2)
    return counts


def trials(metric: str, counts: Tally, positive: int | None) -> Floats:
    """A rate on this many independent rows is as uncertain as the metric. It is 0 where the metric has no meaning."""
    actual, squares = counts["actual"], counts["squared_weights"]
    sizes, everyone = ratio(actual**2, squares), ratio(actual.sum(-1) ** 2, squares.sum(-1))
    mixed = (actual > NEGLIGIBLE).sum(-1, keepdims=True) > 1
    if metric == "accuracy":
        return everyone
    if metric == "roc_auc":
        # By chance, the variance of one class's AUC is (1 / members + 1 / others) / 12.
        others = ratio((actual.sum(-1, keepdims=True) - actual) ** 2, squares.sum(-1, keepdims=True) - squares)
        return _of_mean(3 * ratio(sizes * others, sizes + others) * (counts["pairs"] > NEGLIGIBLE))
    if metric == "average_precision":
        sizes = sizes * ((counts["members"] > NEGLIGIBLE) & mixed)
    if metric == "mcc":
        sizes = sizes * mixed
    if metric == "precision":
        called = np.maximum(counts["predicted"] * ratio(everyone, actual.sum(-1))[..., None], 1)
        sizes = called if positive is not None else called * (sizes > 0)
    if metric == "f1" and positive is not None:
        sizes = np.maximum(sizes, 1)
    return _of_mean(sizes) if positive is None or metric in ("balanced_accuracy", "mcc") else sizes[..., positive]


def _of_mean(sizes: Floats) -> Floats:
    present = sizes > NEGLIGIBLE
    return present.sum(-1) ** 2 / np.maximum(ratio(np.ones(1), sizes).sum(-1), 1e-300)


def clustering(scored: Scored, units: Ints, classes: int) -> float:
    """A unit counts for as far as its mix of classes departs from the whole's: a mixed one is its own control."""
    truth, weights = scored.truth, scored.weights
    shares = np.bincount(truth, weights, classes) / weights.sum()
    cells, cell_of = np.unique(units * classes + truth, return_inverse=True)
    in_cell, in_unit = sum_by(cell_of, len(cells), weights), np.bincount(units, weights)
    # Pearson's chi-squared terms, before they are divided by size, for whole units and for single rows.
    together = ratio(in_cell**2, shares[cells % classes]).sum() - in_unit @ in_unit
    apart = ratio(weights**2, shares[truth]).sum() - weights @ weights
    return float(together / apart if apart > NEGLIGIBLE else in_unit @ in_unit / (weights @ weights))


def balanced_over(scored: Scored, design: Any, classes: int) -> tuple[Scored, float | None]:
    """Weigh rows so that each class is spread alike over the columns of `design`, which then predict nothing.

    With two classes these are the overlap weights of Li, Morgan and Zaslavsky (JASA 113, 2018).
    """
    from sklearn.linear_model import LogisticRegression

    truth = scored.truth
    if (truth == truth[0]).all():
        return scored, None
    first = np.flatnonzero(scored.repeats == 0)
    model = LogisticRegression(C=1e3, max_iter=2000, tol=1e-6).fit(design[first], truth[first])
    asked, own = model.classes_[:CLASSES_ASKED], model.classes_.searchsorted(truth)
    weights, alone = np.empty(len(truth)), np.empty((1, len(asked), len(truth)), np.float32)
    for some in np.array_split(np.arange(len(truth)), 1 + len(truth) * classes // CELLS_AT_ONCE):
        chances = model.predict_proba(design[some])
        weights[some] = (1 - np.square(chances).sum(1) + 1e-6) / chances[np.arange(len(some)), own[some]].clip(1e-3)
        alone[0][:, some] = chances.T[: len(asked)]
    weights *= np.bincount(truth)[truth] / np.bincount(truth, weights)[truth]
    balanced = replace(scored, weights=weights)
    themselves = replace(balanced, values=truth[None], grades=alone, graded=asked, pools=scored.repeats)
    left = score("roc_auc", tally(themselves, None, classes), None).item()
    if left > HOPELESSLY_CONFOUNDED:
        commonest = np.full_like(scored.values, np.bincount(truth).argmax())
        return replace(scored, values=commonest, grades=np.zeros_like(scored.grades)), left
    return balanced, left if left > BALANCED else None
