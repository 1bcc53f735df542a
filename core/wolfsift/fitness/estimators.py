"""Any scikit-learn estimator as a predictor."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from wolfsift.arrays import Bools, Floats, Ints, Singles
from wolfsift.fitness.predictor import Predictor
from wolfsift.fitness.sample import Sample
from wolfsift.models import Model

UNSEEN_CLASS = -1e30
"""The support for a class that a fold's training rows lack."""


class Estimators(Predictor):
    def __init__(
        self, sample: Sample, folds: Ints, model: Model, graded: bool, seed: int, checkpoint: Callable[[], None]
    ) -> None:
        """`graded` asks for degrees of support, which ROC AUC needs, in place of plain predictions."""
        super().__init__(sample, folds, checkpoint)
        self._model, self._graded, self._seed, self._folds = model, graded, seed, folds

    def votes(self, masks: Bools) -> Singles:
        votes = np.empty((len(masks), self.slots, len(self.scored)), np.float32)
        scored_folds = self._folds[self.scored]
        with warnings.catch_warnings(), config_context(assume_finite=True, transform_output="default"):
            # A search fits thousands of models on poor subsets; their score says all that matters.
            warnings.simplefilter("ignore", ConvergenceWarning)
            for mask, mask_votes in zip(masks, votes, strict=True):
                rows = self.sample.only(np.flatnonzero(mask)).columns.T.astype(np.float64)
                for fold in np.unique(scored_folds):
                    self.checkpoint()
                    train, test = self._folds != fold, scored_folds == fold
                    mask_votes[:, test] = self._fit_and_vote(
                        rows[train], self.sample.labels[train], rows[self.scored[test]]
                    )
        return votes

    def _fit_and_vote(self, train: Floats, labels: Any, test: Floats) -> Any:
        estimator = self._model.build(not self.sample.classes, self._seed)
        if not self.sample.classes:
            return estimator.fit(train, labels).predict(test)
        classes = np.arange(self.slots)[:, None]
        if (labels == labels[0]).all():
            return classes == labels[0]
        estimator.fit(train, labels)
        if self._graded and hasattr(estimator, "predict_proba"):
            support = estimator.predict_proba(test).T
        elif self._graded and hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(test).T
            support = np.stack([-margins, margins]) if margins.ndim == 1 else margins
        else:
            return classes == estimator.predict(test)
        votes = np.full((self.slots, len(test)), UNSEEN_CLASS)
        votes[np.unique(labels)] = support
        return votes
