"""The compiled vote against scikit-learn and, where distances tie, against a plain reference."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from wolfsift.data.encoded import Encoded
from wolfsift.fitness import neighbours
from wolfsift.fitness.cache import Cache
from wolfsift.fitness.neighbours import Neighbours
from wolfsift.fitness.objective import Fitness
from wolfsift.fitness.predictor import flipped
from wolfsift.kernels.voting import LONG
from wolfsift.tasks import task_named
from wolfsift.tasks.metrics import score

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
seeds = st.integers(0, 10**6)
schemes = st.sampled_from(["folds", "loo", "holdout"])


def task_of(classes):
    return task_named("classification" if classes else "regression", list(map(str, range(classes))))


def sample_of(values, labels, classes, starts=None):
    starts = np.arange(values.shape[1] + 1) if starts is None else starts
    return Encoded(np.ascontiguousarray(values.T, np.float32), starts, labels, task_of(classes), None)


def folds_of(scheme, rows, rng):
    dealt = rng.permutation(rows)
    return {"folds": dealt % 4, "loo": dealt, "holdout": np.where(dealt % 4, -1, 0)}[scheme]


def knn(sample, folds, k):
    return Neighbours(sample, folds, k, lambda: None)


def votes_of(predictor, mask):
    """Scored rows x slots."""
    return predictor.votes(mask[None])[0, :, : len(predictor.scored)].T


@seeded
@given(seeds, st.integers(24, 70), st.sampled_from([1, 3, 30, 300]), st.integers(1, 12), schemes, st.booleans())
def test_votes_equal_scikit_learn_s(seed, rows, features, k, scheme, regression):
    rng = np.random.default_rng(seed)
    values, folds = rng.normal(size=(rows, features)).astype(np.float32), folds_of(scheme, rows, rng)
    labels = rng.normal(size=rows) if regression else rng.permutation(rows) % 3
    mask = (rng.random(features) < 0.7) | (np.arange(features) == 0)
    predictor = knn(sample_of(values, labels, 0 if regression else 3), folds, k)

    expected, kept = np.zeros((rows, predictor.slots)), values[:, mask].astype(float)
    for train, test in PredefinedSplit(folds).split():
        model = (KNeighborsRegressor if regression else KNeighborsClassifier)(k).fit(kept[train], labels[train])
        expected[test] = model.predict(kept[test])[:, None] if regression else model.predict_proba(kept[test])
    assert votes_of(predictor, mask) == pytest.approx(expected[predictor.scored], abs=1e-5)


def shared_votes(values, labels, folds, k, row):
    """In exact arithmetic: rows tied at the k-th distance share the votes that are left."""
    others = np.flatnonzero(folds != folds[row])
    distances = np.square(values[others] - values[row]).sum(1)
    kth = np.sort(distances)[k - 1]
    closer, tied = labels[others[distances < kth]], labels[others[distances == kth]]
    share = Fraction(k - len(closer), len(tied))
    return [(int((closer == label).sum()) + share * int((tied == label).sum())) / k for label in range(3)]


@seeded
@given(seeds, st.integers(24, 70), st.sampled_from([1, 2, 6, 200]), st.integers(1, 9), schemes)
def test_tied_rows_share_the_remaining_votes(seed, rows, features, k, scheme):
    rng = np.random.default_rng(seed)
    values, labels = rng.integers(3, size=(rows, features)), rng.integers(3, size=rows)
    folds = folds_of(scheme, rows, rng)
    # Scaled, so that equal distances differ by rounding.
    predictor = knn(sample_of((values - 0.9) / 0.7, labels, 3), folds, k)
    votes = votes_of(predictor, np.ones(features, bool))
    expected = [shared_votes(values, labels, folds, k, row) for row in predictor.scored]
    assert votes == pytest.approx(np.array(expected, float), abs=1e-6)
    assert votes.argmax(1).tolist() == [each.index(max(each)) for each in expected]


@pytest.mark.parametrize("scheme", ["folds", "loo", "holdout"])
@pytest.mark.parametrize(("levels", "k"), [(4, 5), (40, 1), (1000, 5), (1000, 8)])
def test_a_long_table_loses_no_neighbour(scheme, levels, k):
    rng, rows = np.random.default_rng(levels), LONG + 203
    values, labels = rng.integers(levels, size=(rows, 2)), rng.integers(3, size=rows)
    folds = folds_of(scheme, rows, rng)
    predictor = knn(sample_of(values, labels, 3), folds, k)
    expected = [shared_votes(values, labels, folds, k, row) for row in predictor.scored]
    assert votes_of(predictor, np.ones(2, bool)) == pytest.approx(np.array(expected, float), abs=1e-6)


@seeded
@given(seeds, st.sampled_from([2, 5, 90]), st.booleans(), schemes, st.sampled_from([1, 1e5]))
def test_a_flip_votes_as_the_flipped_mask_does(seed, features, discrete, scheme, first_scale):
    rng = np.random.default_rng(seed)
    starts = np.concatenate([[0], np.cumsum(rng.choice([1, 1, 3], features))])
    values = rng.integers(3, size=(45, starts[-1])) / 0.7 if discrete else rng.normal(size=(45, starts[-1]))
    mask = (rng.random(features) < 0.6) | (np.arange(features) < 2)
    values[:, 0] *= first_scale
    predictor = knn(sample_of(values - values.mean(0), np.arange(45) % 3, 3, starts), folds_of(scheme, 45, rng), 5)
    # Beside a huge column the others are lost to rounding either way; taking it out must bring them back.
    every = np.arange(features if first_scale == 1 else 1)
    scored = slice(len(predictor.scored))
    direct = predictor.votes(flipped(mask, every))[..., scored]
    assert predictor.flip_votes(mask, every)[..., scored] == pytest.approx(direct, abs=1e-6)


@pytest.mark.parametrize("limit", ["DISTANCES_HELD", "WORK_PER_CALL"])
def test_working_in_pieces_changes_nothing(limit, monkeypatch):
    rng = np.random.default_rng(0)
    sample, folds = sample_of(rng.normal(size=(150, 300)), np.arange(150) % 3, 3), rng.permutation(150) % 5
    masks = rng.random((3, 300)) < np.array([[0.02], [0.2], [0.9]])
    whole = knn(sample, folds, 5).votes(masks)
    monkeypatch.setattr(neighbours, limit, 5000)
    assert np.array_equal(knn(sample, folds, 5).votes(masks)[..., :150], whole[..., :150])


def test_memory_is_linear_in_rows():
    rows = 30_000
    sample = sample_of(np.random.default_rng(0).normal(size=(rows, 2)), np.arange(rows) % 2, 2)
    tracemalloc.start()
    knn(sample, np.where(np.arange(rows) % 10, -1, 0), 5).votes(np.ones((1, 2), bool))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # All the distances would take 360 MB.


@pytest.mark.parametrize("classes", [2, 4])
def test_metrics_equal_scikit_learn_s(classes):
    rng = np.random.default_rng(classes)
    labels, folds = np.minimum(rng.integers(classes + 2, size=90), classes - 1), np.arange(90) % 5
    values = rng.normal(size=(90, 4)) + 0.5 * labels[:, None]
    predictor = knn(sample_of(values, labels, classes), folds, 4)
    tally = task_of(classes).referee(labels[predictor.scored], "roc_auc")(predictor.votes(np.ones((1, 4), bool)))
    chances = cross_val_predict(
        KNeighborsClassifier(4), values, labels, cv=PredefinedSplit(folds), method="predict_proba"
    )
    guesses = cross_val_predict(KNeighborsClassifier(4), values, labels, cv=PredefinedSplit(folds))
    average = {"average": "binary" if classes == 2 else "macro", "zero_division": 0}
    expected = {
        "accuracy": metrics.accuracy_score(labels, guesses),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, guesses),
        "f1": metrics.f1_score(labels, guesses, **average),
        "precision": metrics.precision_score(labels, guesses, **average),
        "sensitivity": metrics.recall_score(labels, guesses, **average),
        "mcc": metrics.matthews_corrcoef(labels, guesses),
        "roc_auc": metrics.roc_auc_score(labels, chances[:, 1] if classes == 2 else chances, multi_class="ovr"),
    }
    assert {name: score(name, tally, 1 if classes == 2 else None)[0] for name in expected} == pytest.approx(expected)


def test_the_cache_is_bounded_and_gives_the_same_costs(monkeypatch):
    rng = np.random.default_rng(0)
    predictor = knn(sample_of(rng.normal(size=(30, 40)), np.arange(30) % 2, 2), np.arange(30) % 5, 3)
    fitness, masks = Fitness(predictor, "accuracy", None, 0.99), rng.random((50, 40)) < 0.5
    monkeypatch.setattr("wolfsift.fitness.cache.CACHE_BYTES", 2000)
    cache = Cache(fitness)

    def ask(some):
        return cache.costs(some, some.sum(1)).tolist()

    assert ask(masks) == fitness.costs(masks, masks.sum(1)).tolist()
    assert (ask(masks[-3:]), cache.hits) == (fitness.costs(masks[-3:], masks[-3:].sum(1)).tolist(), 3)
    ask(masks[:3])
    assert cache.hits == 3


@seeded
@given(seeds, st.integers(2, 12), schemes, st.booleans(), st.booleans())
def test_wide_masks_vote_together_as_each_does_alone(seed, count, scheme, categories, tied):
    rng = np.random.default_rng(seed)
    values, labels = rng.normal(size=(37, 1500)), rng.permutation(37) % 3
    starts = np.unique([0, *rng.integers(1500, size=1500), 1500]) if categories else np.arange(1501)
    predictor = knn(sample_of(values.round() if tied else values, labels, 3, starts), folds_of(scheme, 37, rng), 5)
    masks = rng.random((count, len(starts) - 1)) < rng.uniform(0.05, 0.95, (count, 1))
    together = predictor.votes(masks)[:, :, : len(predictor.scored)]
    assert [each.T.tolist() for each in together] == [votes_of(predictor, mask).tolist() for mask in masks]
