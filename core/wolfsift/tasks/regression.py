"""Predicting a quantity."""

import math
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints, Labels, Singles
from wolfsift.tasks.base import Choice, Referee, Task
from wolfsift.tasks.metrics import NEGLIGIBLE, Tally, score
from wolfsift.tasks.scored import Scored, sum_by
from wolfsift.tasks.uncertainty import Counted, Uncertain, jackknife, satterthwaite, skewness, student

BANDS = 4
FARTHEST, FARTHEST_LOG = 1e12, 70
SKEW_ALLOWANCE = 3
"""Standard errors for each unit of skewness: twice Hall's correction (JRSS B 54, 1992), as samples understate it."""


class Regression(Task):
    name = "regression"
    scorings = ("r2",)
    metrics = ("r2", "rmse", "mae")
    verdict = "r2"
    averages = True

    def strata(self, labels: Labels) -> Ints:
        ranks = np.empty(len(labels), np.int64)
        ranks[np.argsort(labels, kind="stable")] = np.arange(len(labels))
        return ranks * min(BANDS, len(labels)) // len(labels)

    def stratum_name(self, stratum: int) -> str:
        return f"quarter {stratum + 1}"

    def contrast(self, labels: Labels) -> Ints:
        return (labels > np.median(labels)).astype(np.int64)

    def label_scale(self, labels: Labels) -> tuple[float, float]:
        # Dividing by a power of two is exact, and keeps the squares of very large or small labels in range.
        size = math.ldexp(1, math.frexp(np.abs(labels).max())[1] - 1)
        scaled = labels / size
        return float(scaled.mean()) * size, (float(scaled.std()) or 1.0) * size

    def scale_labels(self, labels: Labels, centre: float, unit: float) -> Labels:
        return np.clip((labels - centre) / unit, -FARTHEST, FARTHEST)

    def targets(self, labels: Labels) -> Floats:
        return labels[:, None]

    def mean_target(self, labels: Labels) -> Floats:
        return labels.mean(keepdims=True)

    def likeliest(self, targets: Floats) -> Labels:
        return targets[:, 0]

    def directions(self, labels: Labels) -> Floats:
        return labels[:, None] / np.sqrt(len(labels))

    def freedom(self, labels: Labels) -> int:
        return 1

    def row_weights(self, labels: Labels, balanced: bool) -> Floats:
        return np.ones(len(labels))

    def ballots(self, labels: Labels) -> tuple[Ints, Singles]:
        return np.zeros(len(labels), np.int64), labels.astype(np.float32)

    def soft_losses(self, votes: np.ndarray, labels: Singles) -> np.ndarray:
        return np.square(votes - labels)

    def soft_relief(self, votes: Singles, labels: Singles) -> Singles:
        return 2 * (labels - votes)

    def referee(self, truth: Labels, scoring: str) -> Referee:
        def tally(votes: Singles) -> Tally:
            errors = votes[:, :, : len(truth)] - truth
            return {
                "rows": np.array([len(truth)], float),
                "spread": np.array([truth.var() * len(truth)]),
                "squared_error": np.square(errors).sum(-1),
                "absolute_error": np.abs(errors).sum(-1),
            }

        return tally

    def either(self, classifier: Choice, regressor: Choice) -> Choice:
        return regressor

    def estimator_votes(self, estimator: Any, test: Floats, graded: bool) -> Any:
        return estimator.predict(test).reshape(1, -1)

    def graded(self, positive: int | None, most: int) -> Ints:
        return np.empty(0, np.int64)

    def margins(self, grades: Floats, graded: Ints) -> Singles:
        return np.empty((0, len(grades)), np.float32)

    def compact(self, values: Labels) -> Labels:
        return values

    def scored(
        self, truth: Labels, values: Labels, grades: Singles, graded: Ints, pools: Ints, repeats: Ints
    ) -> Scored:
        centre, unit = self.label_scale(truth)
        return Scored(
            truth=self.scale_labels(truth, centre, unit),
            values=self.scale_labels(values, centre, unit),
            grades=grades,
            graded=graded,
            weights=np.ones(len(truth)),
            pools=pools,
            repeats=repeats,
            unit=unit,
        )

    def tally(self, scored: Scored, parts: Ints | None) -> Tally:
        errors, parts = scored.values - scored.truth, np.zeros(1, np.int64) if parts is None else parts
        by_row = np.broadcast_arrays(scored.weights, np.square(scored.truth), np.square(errors), np.abs(errors))
        sums = sum_by(parts, int(parts.max()) + 1, np.array(by_row))[..., None]
        return dict(zip(("rows", "spread", "squared_error", "absolute_error"), sums, strict=True))

    def reported(self, metric: str, tally: Tally, positive: int | None, unit: float) -> Floats:
        if metric == "r2":
            return np.where(self.shows(metric, tally, None), score(metric, tally, None), 0.0)
        return score(metric, tally, None) * unit

    def shows(self, metric: str, tally: Tally, positive: int | None) -> Bools:
        return tally["spread" if metric == "r2" else "rows"][..., 0] > NEGLIGIBLE

    def clustering(self, scored: Scored, units: Ints) -> float:
        return float(np.square(np.bincount(units)).sum() / len(units))

    def uncertain(self, metric: str, counted: Counted, chance: float | None) -> Uncertain:
        total, without, _, sampling, unit, _ = counted

        if not self.shows(metric, total, None).item():
            return Uncertain((0.0, 1.0), 1.0)

        def log_error(tally: Tally) -> Floats:
            value = score(metric, tally, None)
            return np.log(np.maximum(1 - value if metric == "r2" else value, 1e-15))

        variance, pulls = jackknife(log_error(without))
        freedom = min(sampling.freedom, satterthwaite(pulls))
        (low, high), p_value = student(-log_error(total).item(), variance * sampling.inflation, freedom)
        if metric == "r2":
            return Uncertain((1 - math.exp(min(-low, FARTHEST_LOG)), 1 - math.exp(-high)), p_value)
        # Rows with a long tail of errors have usually missed its end, so new rows tend to do worse.
        reach = -low + SKEW_ALLOWANCE * max(0.0, skewness(pulls)) * math.sqrt(variance * sampling.inflation)
        most = min(unit * math.exp(min(reach, FARTHEST_LOG)), sys.float_info.max)
        return Uncertain((unit * math.exp(-high), most), p_value)

    def uncertain_gain(self, metric: str, gain: float, left_out: Floats, ours: Counted) -> Uncertain:
        sampling = ours.sampling
        variance, pulls = jackknife(left_out)
        return student(gain, variance * sampling.inflation, min(sampling.freedom, satterthwaite(pulls)))

    def adjusted(self, scored: Scored, design: Any) -> tuple[Scored, float | None]:
        from sklearn.linear_model import Ridge

        both = np.vstack([scored.truth, scored.values]).T
        explained = Ridge(alpha=1e-6, solver="lsqr", tol=1e-10).fit(design, both).predict(design)
        left = (both - explained + explained.mean(0)).T
        return replace(scored, truth=left[0], values=left[1:]), None
