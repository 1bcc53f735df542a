"""Fitting a search's subset, and its rivals, on the rows that the search may see."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.data.encoded import Encoded
from wolfsift.data.encoder import Encoder, fit_encoder
from wolfsift.learners.base import Learner
from wolfsift.learners.pipeline import Pipeline
from wolfsift.learners.rules import ClassRule, QuantityRule, Rule
from wolfsift.selection import models
from wolfsift.selection.allowances import CALIBRATION_FOLDS, rows_learnt
from wolfsift.selection.plan import Plan, Stream
from wolfsift.selection.screening import f_test_orders
from wolfsift.spec.models import AutoModel
from wolfsift.splits.folds import Splits, inner_splits
from wolfsift.splits.rows import Rows
from wolfsift.splits.sampling import sample_rows
from wolfsift_contract.models import Calibration, ModelChoice


def deliver(plan: Plan, indices: list[int], model: ModelChoice, checkpoint: Callable[[], None]) -> Pipeline:
    """The model that a report's `held_out` describes, fitted on all rows up to the same limit."""
    return Fitter(plan, 0, checkpoint).fit(plan.positions.searchsorted(indices), model)


class Fitter:
    """Features are places among the plan's."""

    def __init__(self, plan: Plan, number: int, checkpoint: Callable[[], None], seen: Rows | None = None) -> None:
        self._plan, self._checkpoint, self._model = plan, checkpoint, plan.spec.delivered_model
        self._seen, self._place = plan.split(number)[0] if seen is None else seen, plan.search(number).place
        self._shares = models.class_shares(plan, self._seen)
        self._samples: dict[int, Rows] = {}
        self._encoded: dict[tuple[bytes, bytes], tuple[Encoder, Encoded]] = {}

    def choose(self, features: Ints) -> ModelChoice:
        """The model for a subset that was searched for with another."""
        return self._choose(features, lambda limit: [features] * len(self._splits(limit)))

    def fit(self, features: Ints, model: ModelChoice, probabilities: bool = True) -> Pipeline:
        """Leaving `probabilities` out may save a few fits."""
        self._checkpoint()
        plan, rows = self._plan, self._sample(rows_learnt(self._plan, int(self._plan.widths[features].sum())))
        encoder, train = self._encode(np.sort(features), rows)
        learner, suited = models.learner_for(plan, self._model, model), plan.is_suited(self._model)
        rule: Rule = QuantityRule(encoder.label_centre, encoder.label_unit)
        if plan.task.classes:
            calibration = model.calibration
            if calibration is None and (probabilities or suited):
                calibration = self._calibrate(rows, train, learner)
            rule = ClassRule(calibration, self._shares, suited)
        return Pipeline(encoder, learner(train), rule)

    def baselines(self, size: int, model: ModelChoice) -> Iterator[tuple[str, Pipeline]]:
        """Simpler choices than a subset of this size, by their names in a report. Each gets its own best model."""
        plan, everything = self._plan, np.arange(len(self._plan.features))
        yield "all_features", self.fit(everything, self.choose(everything), False)

        @cache
        def orders(limit: int) -> list[Ints]:
            return [order[:size] for order in f_test_orders(plan, self._sample(limit).numbers, self._splits(limit))]

        top = orders(self._within(self._f_test_rows))[-1]
        yield "f_test", self.fit(top, self._choose(top, lambda limit: orders(limit)[:-1]), False)
        if len(required := np.flatnonzero(plan.required)):
            yield "required_only", self.fit(required, self.choose(required), False)

    @cached_property
    def _f_test_rows(self) -> int:
        """No fewer than the search looked at."""
        plan = self._plan
        return max(rows_learnt(plan, plan.columns), min(plan.spec.max_rows, rows_learnt(plan, 1)))

    def _within(self, limit: int) -> int:
        return min(limit, len(self._seen))

    def _splits(self, limit: int) -> Splits:
        """Only a model that is chosen needs any."""
        if not isinstance(self._model, AutoModel):
            return []
        return models.choice_splits(self._plan, self._sample(limit), self._plan.rng(Stream.INNER_FOLDS, self._place))

    def _sample(self, limit: int) -> Rows:
        if limit not in self._samples:
            self._samples[limit] = sample_rows(self._seen, limit, self._plan.rng(Stream.JUDGED_ROWS, self._place))
        return self._samples[limit]

    def _encode(self, features: Ints, rows: Rows) -> tuple[Encoder, Encoded]:
        """The last answer is kept for one more call, as a model is often chosen and fitted on the same cells."""
        plan, key, kept = self._plan, (features.tobytes(), rows.numbers.tobytes()), self._encoded
        if key in kept:
            return kept.pop(key)
        kept.clear()
        kept[key] = fit_encoder(plan.table, plan.features[features], rows.numbers, plan.spec.fitness.encoding)
        return kept[key]

    def _choose(self, features: Ints, subsets_for: Callable[[int], list[Ints]]) -> ModelChoice:
        """`subsets_for` gives the subset in each inner fold of a sample of so many rows."""
        plan = self._plan
        if not isinstance(self._model, AutoModel):
            return models.named_choice(plan, self._model)
        limit = self._within(min(plan.spec.max_rows, rows_learnt(plan, int(plan.widths[features].sum()))))
        rows, splits, subsets = self._sample(limit), self._splits(limit), subsets_for(limit)
        used = np.unique(subsets)
        encoded = self._encode(used, rows)[1]
        chooser = models.chooser_for(plan, self._model, encoded, splits, self._checkpoint)
        proposal = chooser.fixed([used.searchsorted(subset) for subset in subsets[-len(chooser.splits) :]])
        chooser.add_slow_kinds(proposal)
        return models.choice_of(plan, self._model, chooser, proposal, self._shares)[0]

    def _calibrate(self, rows: Rows, train: Encoded, learner: Learner) -> Calibration | None:
        grades, splits = [], inner_splits(rows, CALIBRATION_FOLDS, self._plan.rng(Stream.CALIBRATION, self._place))
        for seen, unseen in splits:
            self._checkpoint()
            grades.append(learner(train.take(seen)).grade(train.columns[:, unseen]))
        labels = train.labels[np.concatenate([unseen for _, unseen in splits])]
        return models.calibration_of(self._plan, np.concatenate(grades), labels, self._shares)
