"""Judging an outer fold's subset, and its baselines, on the rows that its search never saw."""

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.fitness.predictor import TRAIN_ONLY
from wolfsift.fitness.sample import encode
from wolfsift.fitness.scoring import Referee
from wolfsift.fitness.univariate import explained_variance
from wolfsift.outcome import Counts, Trial
from wolfsift.plan import Plan, Stream
from wolfsift.splits import sample_rows
from wolfsift.watcher import Watcher

PANEL_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 200, 500, 1000, 2000, 5000)


def judge(plan: Plan, search: int, ranking: Ints, watcher: Watcher) -> Trial:
    table, spec = plan.table, plan.spec
    assert spec.validation is not None
    seen, held_out = plan.split(search)
    train = sample_rows(seen, spec.validation.max_rows, plan.rng(Stream.JUDGED_ROWS, search - spec.runs)).numbers
    sample = encode(table, np.concatenate([train, held_out]), len(train), spec.fitness.scale)
    folds = np.repeat([TRAIN_ONLY, 0], [len(train), len(held_out)])
    predictor = plan.predictor(spec.validation.model or spec.fitness.model, sample, folds, watcher.check)
    truth = sample.labels[predictor.scored]
    referee = Referee(truth, sample.classes, spec.fitness.scoring == "roc_auc")

    def vote(features: Ints) -> np.ndarray:
        watcher.check()
        mask = np.zeros((1, sample.features), bool)
        mask[0, features] = True
        return predictor.votes(mask)

    def count(votes: np.ndarray) -> Counts:
        tally = {name: counts.ravel() for name, counts in referee.tally(votes).items()}
        if not sample.classes:
            # Back in the user's units and about the whole table's mean, so that folds add up to the pooled R2.
            tally["squared_error"] *= sample.label_unit**2
            tally["absolute_error"] *= sample.label_unit
            tally["spread"] = np.square(table.labels[held_out] - table.labels.mean()).sum(keepdims=True)
        return {name: counts.tolist() for name, counts in tally.items()}

    # The baseline plays by the search's rules: the same size, and the required features first.
    by_f_test = np.lexsort((-explained_variance(sample, len(train)), ~plan.required))
    votes = vote(ranking)
    confusion = np.zeros((sample.classes, sample.classes), np.int64)
    if sample.classes:
        np.add.at(confusion, (truth, votes[0, :, : len(truth)].argmax(0)), 1)
    return Trial(
        selected=count(votes),
        all_features=count(vote(np.arange(sample.features))),
        f_test=count(vote(by_f_test[: len(ranking)])),
        by_size={size: count(vote(ranking[:size])) for size in PANEL_SIZES if size < len(ranking)},
        confusion=confusion.tolist(),
    )
