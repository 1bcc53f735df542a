"""Ridge regression with a Gaussian kernel: a smooth form of nearest neighbours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar

import numpy as np

from wolfsift.arrays import Floats, Singles
from wolfsift.learners.base import Trained
from wolfsift.learners.lesson import Kind, Lesson, Settings
from wolfsift.learners.products import product, squared_distances
from wolfsift.learners.solving import solve
from wolfsift.tasks import Task

RATES = (1, 0.25, 3)
"""How fast a row's influence falls, per mean squared distance between rows."""
PENALTIES = (0.03, 0.3, 3)
EXACTING = ((0.25, 1e-7), (0.25, 1e-5), (0.25, 1e-3), (1, 1e-3))
"""More rates and penalties for a quantity, which may be measured almost without noise."""
MOST_COLUMNS = 2000
"""In more dimensions all rows are about equally far apart, and ridge regression does the same for less."""
REHEARSAL, FITTING = (1000, 1e8), (2500, 4e9)
"""Beyond the first number of rows only some are anchors, as in Nyström's method. The second bounds rows x anchors²."""
ANCHORS, EXACT_ROWS = 100, 400
"""Anchors must cover the rows' space, so few columns need few: this many times the root of columns x outputs, times
the rate if it is above 1. Up to the second number of rows, or where a sample would save little, all are anchors."""
FAINTEST = -20
"""The least exponent, which keeps products clear of the slow subnormal numbers."""


@dataclass(frozen=True)
class Gaussian(Trained):
    holds_rows: ClassVar[bool] = True

    anchors: Singles
    """Columns x training rows."""
    weights: Floats
    """Slots x anchors."""
    rate: float

    def grade(self, columns: Singles) -> Floats:
        closeness = squared_distances(self.anchors, columns)
        closeness *= -self.rate
        return product(self.weights, np.exp(closeness, out=closeness)).T


class KernelRidge(Kind):
    name = "kernel_ridge"
    telling = len(PENALTIES)

    def suits(self, rows: int, columns: int, task: Task) -> bool:
        return columns <= MOST_COLUMNS

    def tames(self, task: Task) -> bool:
        return True

    def settings(self, rows: int, task: Task) -> list[Settings]:
        pairs = [*((rate, penalty) for rate in RATES for penalty in PENALTIES), *EXACTING * task.averages]
        pairs.sort(key=lambda pair: RATES.index(pair[0]))
        return [{"rate": rate, "penalty": penalty / rows} for rate, penalty in pairs]

    def fit(self, lesson: Lesson, **settings: float) -> Trained:
        problem = _Problem(lesson, [settings], *FITTING)
        rate = settings["rate"] / (2 * lesson.variance)
        (weights,) = problem.solve(rate, [settings["penalty"]])
        return Gaussian(problem.anchors, np.ascontiguousarray(weights.T, float), rate)

    def rehearse(self, lesson: Lesson, test: Singles, settings: list[Settings]) -> Floats:
        problem, grades = _Problem(lesson, settings, *REHEARSAL), list[Floats]()
        distances = problem.distances(test)
        for rate, alike in groupby(settings, lambda each: each["rate"] / (2 * lesson.variance)):
            closeness = _closeness(distances, rate)
            solved = problem.solve(rate, [each["penalty"] for each in alike])
            grades += [closeness @ weights.astype(closeness.dtype) for weights in solved]
        return np.array(grades, float)


class _Problem:
    def __init__(self, lesson: Lesson, settings: list[Settings], most_rows: int, work: float) -> None:
        self._lesson, rows = lesson, lesson.rows
        exacting = min(each["penalty"] for each in settings) * rows < PENALTIES[0] / 2
        sharpness = max(1, *(each["rate"] for each in settings))
        detail = len(lesson.columns) * max(1, lesson.answers.task.slots - 1) * sharpness**2
        enough = rows if exacting else int(ANCHORS * math.sqrt(detail))
        self._chosen = None
        if rows > min(most_rows, max(EXACT_ROWS, 2.5 * enough)):
            count = min(rows, enough, max(ANCHORS, int(math.sqrt(work / rows))))
            # The heavier rows are the likelier anchors, so that a rare class has some.
            draws = np.random.default_rng(0).exponential(size=rows) / np.maximum(lesson.answers.weights, 1e-9)
            self._chosen = np.sort(draws.argsort()[:count])
        self.anchors = lesson.columns if self._chosen is None else lesson.columns.take(self._chosen, axis=1)
        self._precision: Any = np.float64 if exacting else np.float32
        self._distances = self.distances(lesson.columns)

    def distances(self, columns: Singles) -> Floats:
        return _distances(columns.astype(self._precision, copy=False), self.anchors.astype(self._precision, copy=False))

    def solve(self, rate: float, penalties: list[float]) -> Iterator[Floats]:
        """Anchors x slots, for each penalty."""
        lesson, closeness = self._lesson, _closeness(self._distances, rate)
        roots = np.sqrt(lesson.answers.weights).astype(self._precision)[:, None]
        if self._chosen is None:
            for penalty in penalties:
                # Weighing a row is dividing its penalty, which spares a pass over the matrix.
                yield solve(
                    closeness, penalty * len(roots) / np.maximum(lesson.answers.weights, 1e-9), lesson.answers.targets
                )
            return
        roughness = closeness[self._chosen] + 1e-3 * np.eye(len(self._chosen))
        # The means are most of each product. Kept apart, they leave single precision enough for the rest.
        means = np.square(roots[:, 0]) @ closeness / len(roots)
        closeness -= means
        closeness *= roots
        gram = (closeness.T @ closeness).astype(float)
        pulls = closeness.T @ (lesson.answers.targets * roots).astype(self._precision)
        # About twice what rounding can take from an eigenvalue.
        rounding = 4 * np.finfo(self._precision).eps * np.trace(gram) / math.sqrt(len(gram))
        gram += np.outer(means.astype(float) * len(roots), means)
        for penalty in penalties:
            yield solve(gram + penalty * len(roots) * roughness, rounding + 1e-30, pulls)


def _distances(columns: Floats, anchors: Floats) -> Floats:
    """|a|² + |b|² - 2ab, in one product. Rounding may leave one a little under 0."""
    lengths, own = (np.einsum("cr,cr->r", each, each) for each in (columns, anchors))
    return np.vstack([columns, lengths, np.ones_like(lengths)]).T @ np.vstack([-2 * anchors, np.ones_like(own), own])


def _closeness(distances: Floats, rate: float) -> Floats:
    exponents = distances * -rate
    return np.exp(np.maximum(exponents, FAINTEST, out=exponents), out=exponents)
