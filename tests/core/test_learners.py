"""The default models against scikit-learn's."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.kernel_ridge import KernelRidge as TheirKernelRidge
from sklearn.linear_model import Ridge as TheirRidge

from wolfsift.kernels import growing
from wolfsift.kernels.binning import bin_columns
from wolfsift.learners import kernel
from wolfsift.learners.kernel import KernelRidge
from wolfsift.learners.lesson import Answers, Lesson
from wolfsift.learners.ridge import LeastSquares, Ridge
from wolfsift.learners.trees import Boosting, Trees, gains
from wolfsift.spec.models import BoostedTrees
from wolfsift.tasks import task_named


def lesson_of(classes, columns, rows=120):
    rng = np.random.default_rng(columns)
    values = rng.normal(size=(columns, rows + 30)).astype(np.float32)
    signal = values[0, :rows] + np.abs(values[1, :rows])
    labels = np.searchsorted([0.2, 1.5][: classes - 1], signal) if classes else signal.astype(float)
    task = task_named("classification" if classes else "regression", "abc"[:classes])
    return Lesson(values[:, :rows].copy(), Answers(labels, task, True)), values[:, rows:].copy()


tasks = pytest.mark.parametrize("classes", [0, 2, 3])


@tasks
@pytest.mark.parametrize("columns", [5, 200, 400])
def test_ridge_equals_scikit_learn_s(classes, columns):
    lesson, new = lesson_of(classes, columns)
    theirs = TheirRidge(0.01 * 120 * lesson.variance).fit(
        lesson.columns.T, lesson.answers.targets, lesson.answers.weights
    )
    expected = pytest.approx(theirs.predict(new.T).reshape(30, -1), abs=1e-4)
    assert Ridge().fit(lesson, penalty=0.01).grade(new) == expected
    assert Ridge().rehearse(lesson, new, [{"penalty": 0.01}])[0] == expected


@pytest.mark.parametrize("columns", [5, 60])
def test_leave_one_out_equals_leaving_each_row_out(columns):
    lesson, _ = lesson_of(0, columns, rows=40)
    rows, errors = lesson.columns.T.astype(float), []
    for row in range(40):
        fitted = TheirRidge(3).fit(np.delete(rows, row, 0), np.delete(lesson.answers.labels, row))
        errors.append(fitted.predict(rows[[row]])[0] - lesson.answers.labels[row])
    assert LeastSquares(lesson).leave_one_out(np.array([3.0]))[0] == pytest.approx(np.square(errors).sum(), rel=1e-4)


@tasks
def test_kernel_ridge_equals_scikit_learn_s_and_fewer_anchors_come_close(classes, monkeypatch):
    (lesson, new), settings = lesson_of(classes, 3, rows=300), {"rate": 1, "penalty": 0.003}
    theirs = TheirKernelRidge(0.003 * 300, kernel="rbf", gamma=1 / (2 * lesson.variance))
    expected = theirs.fit(lesson.columns.T, lesson.answers.targets, lesson.answers.weights).predict(new.T)
    assert KernelRidge().fit(lesson, **settings).grade(new) == pytest.approx(expected, abs=1e-3)
    monkeypatch.setattr(kernel, "REHEARSAL", (200, 1))
    assert KernelRidge().rehearse(lesson, new, [settings])[0] == pytest.approx(expected, abs=0.05)


@tasks
def test_trees_read_from_scikit_learn_predict_as_it_does(classes):
    lesson, new = lesson_of(classes, 4)
    theirs = BoostedTrees(n_estimators=10).build(lesson.answers.task, 0).fit(lesson.columns.T, lesson.answers.labels)
    expected = theirs.predict_proba(new.T) if classes else theirs.predict(new.T)[:, None]
    assert Trees.of(theirs, lesson.answers.task).grade(new) == pytest.approx(expected)


def test_boosting_finds_a_threshold_in_the_column_s_own_units():
    columns = np.linspace(-50, 50, 200, dtype=np.float32)[None]
    lesson = Lesson(columns, Answers((columns[0] > 20).astype(np.int64), task_named("classification", "ab"), True))
    trees = Boosting().fit(lesson, **Boosting().settings(200, lesson.answers.task)[0])
    assert trees.grade(np.array([[-1e3, 16, 24, 1e3]], np.float32)).argmax(1).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("seed", range(3))
def test_boosting_on_one_column_grows_scikit_learn_s_trees(classes, seed):
    """One column leaves nothing to draw, and twelve values get the same bins from both."""
    rng = np.random.default_rng(seed)
    column = rng.choice(12, 500, p=rng.dirichlet(np.full(12, 3.0))).astype(np.float32)[None]
    signal = np.sin(column[0]) + rng.normal(size=500) / 2
    task = task_named("classification" if classes else "regression", "ab"[:classes])
    answers = Answers((signal > 0.6).astype(np.int64) if classes else signal, task, True)
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    theirs = kind(
        max_iter=5, learning_rate=0.3, max_leaf_nodes=10, min_samples_leaf=20, l2_regularization=growing.PENALTY
    )
    theirs.fit(column.T, answers.labels, answers.weights)
    expected = theirs.predict_proba(column.T) if classes else theirs.predict(column.T)[:, None]
    ours = Boosting().fit(Lesson(column, answers), rounds=5, learning_rate=0.3)
    assert ours.grade(column) + answers.mean == pytest.approx(expected, abs=1e-4)


@tasks
def test_boosting_credits_the_columns_that_matter(classes):
    lesson, _ = lesson_of(classes, 30, rows=600)
    assert set(gains(lesson).argsort()[-2:]) == {0, 1}


def test_boosting_a_very_long_table_overflows_nothing():
    column = np.random.default_rng(0).integers(3, size=(1, 300_000)).astype(np.float32)
    answers = Answers(np.array([5.0, -1e4, 7.0])[column[0].astype(int)], task_named("regression", ""), True)
    trees = Boosting().fit(Lesson(column, answers), rounds=2, learning_rate=1)
    assert trees.grade(np.array([[0, 1, 2]], np.float32))[:, 0] + answers.mean == pytest.approx([5, -1e4, 7], abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_bins_agree_with_their_edges_and_list_every_row_outside_the_fullest(seed):
    rng = np.random.default_rng(seed)
    columns = (rng.normal(size=(6, 300)) * (rng.random((6, 300)) < np.linspace(0, 1, 6)[:, None])).astype(np.float32)
    columns[3] = columns[3].round()
    bins = bin_columns(columns, int(rng.integers(2, 300)))
    for place, column in enumerate(columns):
        edges = bins.edges[bins.starts[place] : bins.starts[place + 1]]
        assert bins.codes[place].tolist() == edges.searchsorted(column).tolist()
        assert (sizes := np.bincount(bins.codes[place])).min() > 0
        assert sizes[bins.fullest[place]] == sizes.max()
    assert np.diff(bins.row_starts).tolist() == (bins.codes != bins.fullest[:, None]).sum(0).tolist()
