"""ROC, precision-recall and calibration curves, or predicted against true, of a size that no table can raise."""

from collections.abc import Sequence

import numpy as np

from wolfsift.arrays import Bools, Floats, Singles
from wolfsift.selection.held_out import held_out_folds
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.plan import Plan
from wolfsift.tasks.scored import Scored
from wolfsift_contract.explanation import CalibrationPoint, ClassCurves, Curves

CLASSES, POINTS, BINS, ROWS_IN_BIN = 10, 500, 10, 15
GRID = np.unique(np.concatenate([np.linspace(0, 1, 51), np.linspace(0, 0.1, 21)]).round(3))
"""Finer near 0, where a screening test is run."""


def draw_curves(plan: Plan, scored: Scored, folds: Sequence[Outcome]) -> Curves:
    """The first model of `scored` is ours. One repeat gives the calibration, so that each row counts once."""
    once = [fold for fold in folds if fold.trial and not fold.trial.repeat]
    if not plan.task.classes:
        pairs = np.hstack([[fold.truth, fold.values] for fold in held_out_folds(plan, once)]).T
        chosen = np.linspace(0, len(pairs) - 1, min(POINTS, len(pairs))).round().astype(np.int64)
        return Curves(predicted_against_true=pairs[np.argsort(pairs[:, 0], kind="stable")[chosen]].tolist())
    sizes = np.bincount(scored.truth, minlength=plan.task.slots)[scored.graded]
    lanes = np.sort(np.argsort(-sizes, kind="stable")[:CLASSES])
    return Curves(
        classes=[
            _class_curves(plan.task.classes[scored.graded[lane]], scored, lane)
            for lane in lanes
            if 0 < sizes[lane] < len(scored.truth)
        ],
        calibration=_calibration(plan, once),
    )


def _class_curves(label: str, scored: Scored, lane: int) -> ClassCurves:
    members, grades, weights = scored.truth == scored.graded[lane], scored.grades[0, lane], scored.weights
    # As in ROC AUC, rows are compared within their fold. The folds' curves are then averaged.
    heights, pairs = np.zeros(len(GRID)), 0.0
    for rows in _parts(scored.pools):
        hits, false_alarms = _counts(grades[rows], members[rows], weights[rows])
        if hits[-1] and false_alarms[-1]:
            heights += false_alarms[-1] * np.interp(GRID * false_alarms[-1], false_alarms, hits)
            pairs += hits[-1] * false_alarms[-1]
    precisions = []
    for rows in _parts(scored.repeats):
        hits, false_alarms = _counts(grades[rows], members[rows], weights[rows])
        reached = hits.searchsorted(GRID.clip(1e-9) * hits[-1]).clip(1, len(hits) - 1)
        precisions.append(hits[reached] / (hits + false_alarms)[reached])
    return ClassCurves(
        label=label,
        share=weights[members].sum() / weights.sum(),
        roc=[(0, 0), *_points(heights / pairs if pairs else GRID)],
        precision_recall=_points(np.mean(precisions, axis=0)),
    )


def _parts(keys: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _counts(grades: Singles, members: Bools, weights: Floats) -> tuple[Floats, Floats]:
    """Members and others at or above each threshold, from one that admits nobody."""
    order = np.argsort(-grades)
    ends = np.append(np.flatnonzero(np.diff(grades[order])), len(order) - 1)
    hits, others = (np.append(0, (weights * each)[order].cumsum()[ends]) for each in (members, ~members))
    return hits, others


def _points(heights: Floats) -> list[tuple[float, float]]:
    return list(zip(GRID.tolist(), heights.round(4).tolist(), strict=True))


def _calibration(plan: Plan, folds: Sequence[Outcome]) -> list[CalibrationPoint]:
    parts = []
    for trial in (fold.trial for fold in folds if fold.trial):
        if trial.probabilities is None:
            return []
        # As they are stored, since the likeliest class is among those kept.
        kept, truth = trial.probabilities.array().astype(float), plan.table.labels[trial.rows.array()]
        called = np.arange(len(kept)), kept.argmax(1) if plan.positive is None else np.full(len(kept), plan.positive)
        parts.append([kept[called], truth == (trial.likeliest.array()[called] if trial.likeliest else called[1])])
    chances, happened = np.hstack(parts)
    ordered, count = np.sort(chances), min(BINS, max(2, len(chances) // ROWS_IN_BIN))
    bins = ordered[np.arange(1, count) * len(ordered) // count].searchsorted(chances, "right")
    sizes, predicted, observed = (np.bincount(bins, each) for each in (None, chances, happened))
    return [
        CalibrationPoint(predicted=predicted[at] / sizes[at], observed=observed[at] / sizes[at], rows=sizes[at])
        for at in np.flatnonzero(sizes)
    ]
