"""Predicting a class."""

from typing import Any

import numpy as np

from wolfsift import kernels
from wolfsift.arrays import Bools, Floats, Ints, Labels, Singles
from wolfsift.tasks import class_scores
from wolfsift.tasks.base import Choice, Referee, Task
from wolfsift.tasks.metrics import GRADED, NEGLIGIBLE, Tally, score
from wolfsift.tasks.ordering import Order, pairs, precisions
from wolfsift.tasks.refitting import refitted
from wolfsift.tasks.scored import Scored
from wolfsift.tasks.uncertainty import Counted, Uncertain, jackknife, share, student

HOPELESS = 0.01
"""Added to each row's smooth vote for its own class, so that a mislabelled row costs a bounded amount."""
UNSEEN_CLASS = -1e30
"""The support for a class that a fold's training rows lack."""


class Classification(Task):
    name = "classification"
    scorings = ("balanced_accuracy", "accuracy", "f1", "mcc", *GRADED)
    metrics = ("accuracy", "balanced_accuracy", "f1", "precision", "sensitivity", "mcc", *GRADED)
    verdict = "roc_auc"
    averages = False

    def strata(self, labels: Labels) -> Ints:
        return labels

    def stratum_name(self, stratum: int) -> str:
        return self.classes[stratum]

    def contrast(self, labels: Labels) -> Ints:
        return labels

    def label_scale(self, labels: Labels) -> tuple[float, float]:
        return 0.0, 1.0

    def scale_labels(self, labels: Labels, centre: float, unit: float) -> Labels:
        return labels

    def targets(self, labels: Labels) -> Floats:
        return (labels[:, None] == np.arange(self.slots)).astype(float)

    def mean_target(self, labels: Labels) -> Floats:
        return np.bincount(labels, minlength=self.slots) / len(labels)

    def likeliest(self, targets: Floats) -> Labels:
        return targets.argmax(1)

    def directions(self, labels: Labels) -> Floats:
        members = self.targets(labels)
        return members / np.sqrt(np.maximum(members.sum(0), 1))

    def freedom(self, labels: Labels) -> int:
        return max(1, len(np.unique(labels)) - 1)

    def row_weights(self, labels: Labels, balanced: bool) -> Floats:
        class_sizes = np.bincount(labels)[labels]
        # Even plain accuracy leans towards small classes, since a vote among k neighbours leans away from them.
        weights = 1 / (class_sizes if balanced else np.sqrt(class_sizes))
        # A row with no classmate to vote for it says nothing about any feature.
        return np.where(class_sizes == 1, 0, weights)

    def ballots(self, labels: Labels) -> tuple[Ints, Singles]:
        return labels, np.ones(len(labels), np.float32)

    def soft_losses(self, votes: np.ndarray, labels: Singles) -> np.ndarray:
        return np.log((1 + HOPELESS) / (votes + HOPELESS))

    def soft_relief(self, votes: Singles, labels: Singles) -> Singles:
        return 1 / (votes + HOPELESS)

    def referee(self, truth: Labels, scoring: str) -> Referee:
        actual = np.bincount(truth, minlength=self.slots).astype(float)
        top, winners = np.zeros((2, len(truth)), np.float32)

        def tally(votes: Singles) -> Tally:
            counts = np.zeros((2, len(votes), self.slots))
            kernels.counting.count_predictions(votes, truth, top, winners, counts)
            counted = {"actual": actual, "predicted": counts[0], "hits": counts[1]}
            if scoring in GRADED:
                order, weights = Order(votes[:, :, : len(truth)], np.zeros(len(truth), np.int64)), np.ones(len(truth))
                members = truth == np.arange(self.slots)[:, None]
                by_row = (pairs if scoring == "roc_auc" else precisions)(order, members, weights, both_sides=False)
                counted |= {name: each.sum(-1) for name, each in by_row.items()}
            return counted

        return tally

    def either(self, classifier: Choice, regressor: Choice) -> Choice:
        return classifier

    def fit_estimator(self, estimator: Any, rows: Floats, labels: Labels) -> Any:
        from sklearn.dummy import DummyClassifier

        return super().fit_estimator(DummyClassifier() if (labels == labels[0]).all() else estimator, rows, labels)

    def estimator_votes(self, estimator: Any, test: Floats, graded: bool) -> Any:
        if graded and hasattr(estimator, "predict_proba"):
            support = estimator.predict_proba(test).T
        elif graded and hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(test).T
            support = np.stack([-margins, margins]) if margins.ndim == 1 else margins
        else:
            return np.arange(self.slots)[:, None] == estimator.predict(test)
        votes = np.full((self.slots, len(test)), UNSEEN_CLASS)
        votes[estimator.classes_] = support
        return votes

    def graded(self, positive: int | None, most: int) -> Ints:
        if self.slots == 2:
            return np.array([1 if positive is None else positive])
        return np.arange(min(most, self.slots)) * self.slots // min(most, self.slots)

    def margins(self, grades: Floats, graded: Ints) -> Singles:
        margins = grades[:, graded] - grades[:, 1 - graded] if self.slots == 2 else grades[:, graded]
        return margins.T.astype(np.float32)

    def compact(self, values: Labels) -> Labels:
        return values.astype(np.min_scalar_type(self.slots))

    def scored(
        self, truth: Labels, values: Labels, grades: Singles, graded: Ints, pools: Ints, repeats: Ints
    ) -> Scored:
        weights = np.ones(len(truth))
        return Scored(
            truth=truth, values=values, grades=grades, graded=graded, weights=weights, pools=pools, repeats=repeats
        )

    def tally(self, scored: Scored, parts: Ints | None) -> Tally:
        return class_scores.tally(scored, parts, self.slots)

    def reported(self, metric: str, tally: Tally, positive: int | None, unit: float) -> Floats:
        return score(metric, tally, positive)

    def shows(self, metric: str, tally: Tally, positive: int | None) -> Bools:
        return class_scores.trials(metric, tally, positive) > 0

    def clustering(self, scored: Scored, units: Ints) -> float:
        return class_scores.clustering(scored, units, self.slots)

    def uncertain(self, metric: str, counted: Counted, chance: float | None) -> Uncertain:
        value, left_out = (score(metric, each, counted.positive) for each in (counted.total, counted.without))
        rows = class_scores.trials(metric, counted.total, counted.positive).item() / counted.sampling.repeats
        least = -1.0 if metric == "mcc" else 0.0
        if rows < NEGLIGIBLE:
            return Uncertain((least, 1.0), 1.0)
        span = 1 - least
        rate = (value.item() - least) / span
        (low, high), p_value = share(rate, jackknife(left_out / span)[0], rows, counted.sampling, chance or 0.5)
        if counted.folds:
            low, high = refitted(metric, rate, (low, high), rows, counted)
        return Uncertain((min(least + span * low, value.item()), max(least + span * high, value.item())), p_value)

    def uncertain_gain(self, metric: str, gain: float, left_out: Floats, ours: Counted) -> Uncertain:
        sampling, rows = ours.sampling, class_scores.trials(metric, ours.total, ours.positive).item()
        # As if the two had disagreed on one more unit, so that a few rows on which they agree prove no equality.
        units = max(1.0, rows / sampling.repeats / sampling.clustering)
        return student(gain, (jackknife(left_out)[0] + 1 / units**2) * sampling.inflation, sampling.freedom)

    def adjusted(self, scored: Scored, design: Any) -> tuple[Scored, float | None]:
        return class_scores.balanced_over(scored, design, self.slots)
