"""What the default models learn from, and what each kind of them provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from wolfsift.arrays import Floats, Ints, Labels, Singles
from wolfsift.data.encoded import Encoded
from wolfsift.learners.base import Trained
from wolfsift.tasks import Task

Settings = dict[str, float]
TAIL = 2
"""Taming is about linear within this many mean deviations of the median."""


@dataclass(frozen=True)
class Tamer:
    """Draws long tails in, as a logarithm would, and keeps each column's variance."""

    medians: Singles
    rates: Singles
    centres: Singles
    factors: Singles

    @classmethod
    def fit(cls, columns: Singles) -> tuple[Self, Singles]:
        medians = np.sort(columns)[:, columns.shape[1] // 2].copy()
        tamed = columns - medians[:, None]
        rates = 1 / np.maximum(TAIL * np.abs(tamed).mean(1), np.float32(1e-20))
        tamed *= rates[:, None]
        np.arcsinh(tamed, out=tamed)
        centres = tamed.mean(1)
        tamed -= centres[:, None]
        factors = np.sqrt(_squares(columns) / np.maximum(_squares(tamed), np.float32(1e-20)))
        tamed *= factors[:, None]
        return cls(medians, rates, centres, factors), tamed

    def apply(self, columns: Singles) -> Singles:
        tamed = np.arcsinh((columns - self.medians[:, None]) * self.rates[:, None])
        return (tamed - self.centres[:, None]) * self.factors[:, None]


@dataclass(frozen=True)
class Answers:
    """What follows from some rows' labels, worked out once for all the subsets that are fitted to them."""

    labels: Labels
    task: Task
    balanced: bool

    @cached_property
    def weights(self) -> Floats:
        """Their mean is 1."""
        weights = self.task.row_weights(self.labels, self.balanced)
        return weights / weights.mean() if weights.any() else weights + 1

    @cached_property
    def mean(self) -> Floats:
        return self.weights @ self.task.targets(self.labels) / len(self.labels)

    @cached_property
    def targets(self) -> Floats:
        """Rows x slots, about their weighted mean."""
        return self.task.targets(self.labels) - self.mean

    def take(self, rows: Ints) -> Self:
        return replace(self, labels=self.labels[rows])


@dataclass(frozen=True)
class Lesson:
    columns: Singles
    answers: Answers

    @classmethod
    def of(cls, encoded: Encoded, balanced: bool) -> Self:
        return cls(encoded.columns, Answers(encoded.labels, encoded.task, balanced))

    @property
    def rows(self) -> int:
        return self.columns.shape[1]

    def take(self, rows: Ints) -> "Lesson":
        return Lesson(self.columns.take(rows, axis=1), self.answers.take(rows))

    @cached_property
    def variance(self) -> float:
        """Of all the columns together."""
        return float(_squares(self.columns).sum(dtype=float)) / self.rows or 1.0


class Kind(ABC):
    """A kind of model, with the settings that are worth trying. Its grades are about the mean target."""

    name: ClassVar[str]
    slow: ClassVar[bool] = False
    telling: ClassVar[int | None] = None
    """Its first so many settings are enough to tell good subsets from bad."""

    def suits(self, rows: int, columns: int, task: Task) -> bool:
        return True

    def tames(self, task: Task) -> bool:
        """Whether it takes tamed columns."""
        return False

    @abstractmethod
    def settings(self, rows: int, task: Task) -> list[Settings]: ...

    @abstractmethod
    def fit(self, lesson: Lesson, **settings: float) -> Trained: ...

    def rehearse(self, lesson: Lesson, test: Singles, settings: list[Settings]) -> Floats:
        """Settings x test rows x slots: the grades under each."""
        return np.array([self.fit(lesson, **each).grade(test) for each in settings])


def _squares(columns: Singles) -> Singles:
    return np.einsum("cr,cr->c", columns, columns)
