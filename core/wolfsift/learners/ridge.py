"""Ridge regression, on the target or on each class's indicator."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wolfsift.arrays import Floats, Singles
from wolfsift.learners.base import Trained
from wolfsift.learners.lesson import Kind, Lesson, Settings
from wolfsift.learners.products import product
from wolfsift.learners.solving import solve, solve_shifted
from wolfsift.tasks import Task

PENALTIES = np.array([1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10])
"""As multiples of the columns' total variance: from what a spectrum needs to nearly the nearest centroid."""
PRECISE_COLUMNS = 300
"""Up to this many, products are in double precision, which the smallest penalties need."""


@dataclass(frozen=True)
class Linear(Trained):
    weights: Floats
    """Slots x columns."""
    offsets: Floats

    def grade(self, columns: Singles) -> Floats:
        return product(self.weights, columns).T + self.offsets


class LeastSquares:
    """A lesson centred and weighted, and solved on the shorter of its two sides."""

    def __init__(self, lesson: Lesson) -> None:
        kind = np.float64 if len(lesson.columns) <= PRECISE_COLUMNS else np.float32
        roots = np.sqrt(lesson.answers.weights)
        self.centres = lesson.columns @ (lesson.answers.weights / len(roots)).astype(kind)
        self.columns = lesson.columns - self.centres[:, None]
        self.columns *= roots.astype(kind)
        self.targets: Floats = (lesson.answers.targets * roots[:, None]).astype(kind)
        self.wide = len(self.columns) > len(roots)
        self._shares = lesson.answers.weights / len(roots)

    @cached_property
    def gram(self) -> Floats:
        return self.columns.T @ self.columns if self.wide else self.columns @ self.columns.T

    def weights(self, penalty: float) -> Floats:
        """Columns x slots."""
        if self.wide:
            return self.columns @ solve(self.gram, self._floor(penalty), self.targets)
        return solve(self.gram, self._floor(penalty), self.columns @ self.targets)

    def grades(self, test: Singles, penalties: Floats) -> Floats:
        """Penalties x test rows x slots."""
        rows, targets = (test - self.centres[:, None]).T, self.targets
        solved = solve_shifted(self.gram, self._floor(penalties), targets if self.wide else self.columns @ targets)
        graded = np.linalg.multi_dot([rows, self.columns, solved]) if self.wide else rows @ solved
        return np.ascontiguousarray(graded.reshape(len(rows), len(penalties), -1).swapaxes(0, 1), float)

    def leave_one_out(self, penalties: Floats) -> Floats:
        """The squared error under each penalty, in closed form."""
        values, vectors = np.linalg.eigh(self.gram.astype(float))
        values = np.maximum(values, 0)
        if not self.wide:
            vectors = self.columns.T @ (vectors / np.sqrt(np.maximum(values, 1e-9)))
        kept = values / (values + self._floor(penalties)[:, None])
        freedom, along = np.maximum(1 - kept @ np.square(vectors).T - self._shares, 1e-12), vectors.T @ self.targets
        # One penalty at a time, as rows x classes can be large.
        errors = (np.square(self.targets - vectors @ (each[:, None] * along)).sum(1) for each in kept)
        return (np.array(list(errors)) / np.square(freedom)).sum(1)

    def _floor(self, penalties: Floats | float) -> Floats:
        """No smaller than the rounding in the products."""
        return np.maximum(penalties, float(np.finfo(self.columns.dtype).eps * np.trace(self.gram)) + 1e-30)


class Ridge(Kind):
    name = "ridge"

    def tames(self, task: Task) -> bool:
        # A quantity may well grow in step with a long tail.
        return not task.averages

    def settings(self, rows: int, task: Task) -> list[Settings]:
        # For each row, so that more rows leave the scale of the grades as it was calibrated.
        return [{"penalty": penalty / rows} for penalty in PENALTIES.tolist()]

    def fit(self, lesson: Lesson, **settings: float) -> Trained:
        squares = LeastSquares(lesson)
        weights = squares.weights(settings["penalty"] * lesson.rows * lesson.variance).T.astype(float)
        return Linear(np.ascontiguousarray(weights), -weights @ squares.centres)

    def rehearse(self, lesson: Lesson, test: Singles, settings: list[Settings]) -> Floats:
        penalties = np.array([each["penalty"] for each in settings]) * lesson.rows * lesson.variance
        return LeastSquares(lesson).grades(test, penalties)
