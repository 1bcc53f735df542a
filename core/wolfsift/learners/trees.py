"""Boosted trees, kept as plain arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.kernels.binning import BIN_ROWS, bin_columns
from wolfsift.kernels.forest import add_leaves
from wolfsift.kernels.growing import Sapling, grow_tree
from wolfsift.learners.base import Trained
from wolfsift.learners.calibration import softmax
from wolfsift.learners.lesson import Kind, Lesson, Settings
from wolfsift.tasks import Task

FEWEST_ROWS, MOST_COLUMNS = 100, 1000
MOST_CLASSES = 3
"""Each round grows a tree for every class."""
ROUNDS, LEARNING_RATE = 100, 0.09
EDGES, FEWEST_EDGES = 4096, 31
"""The columns share the first number of thresholds, and each may have the second."""
HASTE = 3
"""Inner folds take steps this many times as long, and as many times fewer."""


@dataclass(frozen=True)
class Trees(Trained):
    """Nodes are numbered across all trees, and a child comes after its parent."""

    roots: Ints
    slots: Ints
    """The slot that each tree adds to."""
    splits: Ints
    """Each node's column, or -1 for a leaf."""
    children: Ints
    """Nodes x 2: where a value goes that is at most the threshold, and one that is above it."""
    values: Floats
    """A threshold, or a leaf's term."""
    start: Floats
    """Each slot's sum before any tree."""
    odds: bool
    """Whether the sums are log-odds, to be turned into shares."""
    mean: Floats
    """What is taken from each slot at the end."""

    @classmethod
    def of(cls, estimator: Any, task: Task) -> Self:
        """From a fitted HistGradientBoosting estimator, which has no public way to read its trees."""
        classes = getattr(estimator, "classes_", np.zeros(1, np.int64))
        grown_for = classes[1:] if len(classes) == 2 else classes
        nodes = [tree.nodes for trees in estimator._predictors for tree in trees]
        sizes = np.array([len(each) for each in nodes])
        roots, joined = np.cumsum(sizes) - sizes, np.concatenate(nodes)
        leaves = joined["is_leaf"] > 0
        start = np.full(task.slots, -1e30)
        start[classes], start[grown_for] = 0, estimator._baseline_prediction.ravel()
        return cls(
            roots,
            np.resize(grown_for, len(roots)).astype(np.int64),
            np.where(leaves, -1, joined["feature_idx"].astype(np.int64)),
            np.stack([joined["left"], joined["right"]], axis=1) + np.repeat(roots, sizes)[:, None],
            np.where(leaves, joined["value"], joined["num_threshold"]),
            start,
            not task.averages,
            np.zeros(task.slots),
        )

    def grade(self, columns: Singles) -> Floats:
        rows, plain = columns.shape[1], np.require(columns, np.float32, ["C", "A", "W"])
        sums, (names, children) = np.repeat(self.start[:, None], rows, axis=1), self._links
        scratch, leaves = np.empty((2, rows), np.int64), self.values[:, None]
        for slot in np.unique(self.slots).tolist():
            roots = names[self.roots[self.slots == slot]]
            add_leaves(roots, self.splits, self.values, children, leaves, plain, scratch, sums[slot : slot + 1])
        return (softmax(sums.T.copy()) if self.odds else sums.T) - self.mean

    @cached_property
    def _links(self) -> tuple[Ints, Ints]:
        """Each node's name and its children's, as the kernel takes them: a leaf's is ~its number."""
        numbers, inner = np.arange(len(self.splits)), self.splits >= 0
        names = np.where(inner, numbers, ~numbers)
        return names, names[self.children * inner[:, None]]


class Boosting(Kind):
    name = "boosted_trees"
    slow = True

    def suits(self, rows: int, columns: int, task: Task) -> bool:
        return rows >= FEWEST_ROWS and columns <= MOST_COLUMNS and task.slots <= MOST_CLASSES

    def settings(self, rows: int, task: Task) -> list[Settings]:
        return [{"rounds": ROUNDS, "learning_rate": LEARNING_RATE}]

    def fit(self, lesson: Lesson, **settings: float) -> Trained:
        return _boost(lesson, int(settings["rounds"]), settings["learning_rate"])[0]

    def rehearse(self, lesson: Lesson, test: Singles, settings: list[Settings]) -> Floats:
        hasty = [
            {"rounds": each["rounds"] / HASTE, "learning_rate": each["learning_rate"] * HASTE} for each in settings
        ]
        return super().rehearse(lesson, test, hasty)


def gains(lesson: Lesson) -> Floats:
    """What each column earns in a short, quick boosting."""
    trees, earned = _boost(lesson, ROUNDS // (2 * HASTE), HASTE * LEARNING_RATE)
    return np.bincount(trees.splits + 1, earned, len(lesson.columns) + 1)[1:].astype(float)


def _boost(lesson: Lesson, rounds: int, learning_rate: float) -> tuple[Trees, Floats]:
    """Newton boosting of the squared error or the log loss. Also gives each node's gain."""
    (width, rows), task, weights = lesson.columns.shape, lesson.answers.task, lesson.answers.weights
    bins = bin_columns(lesson.columns, max(FEWEST_EDGES, min(rows // BIN_ROWS, EDGES // width)))
    most_leaves, least_rows = min(max(rows // 50, 6), 24), min(max(rows // 25, 5), 20)
    sapling, odds = Sapling.for_bins(bins, most_leaves), not task.averages
    start = np.log(lesson.answers.mean.clip(1e-12)) if odds else lesson.answers.mean
    # Of two classes, only the second's odds need trees.
    slots = np.arange(task.slots)[int(task.slots == 2) :]
    sums, truth = (
        np.repeat(start[:, None], rows, axis=1),
        np.ascontiguousarray(task.targets(lesson.answers.labels).T[slots]),
    )
    nodes, sizes = np.empty((rounds * len(slots) * 2 * most_leaves, 4)), list[int]()
    for _ in range(rounds):
        guesses = _shares(sums) if odds else sums
        gradients, curvatures = (guesses - truth) * weights, guesses * (1 - guesses) * weights if odds else [weights]
        for slot, gradient, curvature in zip(slots, gradients, curvatures, strict=True):
            tree = nodes[sum(sizes) :]
            sizes.append(
                grow_tree(bins, sapling, gradient, curvature, least_rows, learning_rate, len(sizes), tree, sums[slot])
            )
    splits, values, lows, earned = nodes[: sum(sizes)].T.copy()
    roots = np.cumsum(sizes) - sizes
    children = (lows.astype(np.int64) + np.repeat(roots, sizes))[:, None] + np.arange(2)
    return Trees(
        roots, np.tile(slots, rounds), splits.astype(np.int64), children, values, start, odds, lesson.answers.mean
    ), earned


def _shares(sums: Floats) -> Floats:
    """Of the classes that have trees, from slots x rows."""
    if len(sums) == 2:
        return 1 / (1 + np.exp(sums[:1] - sums[1:]))
    odds = np.exp(sums - sums.max(0))
    return odds / odds.sum(0)
