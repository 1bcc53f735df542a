"""The default model: a weighted sum of ridge regression, kernel ridge and boosted trees, or of some of them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wolfsift.arrays import Floats, Singles
from wolfsift.data.encoded import Encoded
from wolfsift.learners.base import Learner, Trained
from wolfsift.learners.kernel import KernelRidge
from wolfsift.learners.lesson import Kind, Lesson, Settings, Tamer
from wolfsift.learners.products import squared_distances
from wolfsift.learners.ridge import Linear, Ridge
from wolfsift.learners.trees import Boosting
from wolfsift.tasks import Task

FAR = 1e300
KINDS: dict[str, Kind] = {kind.name: kind for kind in (Ridge(), KernelRidge(), Boosting())}


@dataclass(frozen=True)
class Member:
    trained: Trained
    weight: float
    tamed: bool


@dataclass(frozen=True)
class Blend(Trained):
    tamer: Tamer
    members: tuple[Member, ...]
    mean: Floats
    reach: float
    """Further than this from the centre, where kernels and trees know nothing, a prediction goes on in a line."""

    @classmethod
    def fit(cls, train: Encoded, members: dict[str, Any], balanced: bool) -> Self:
        """`members` has each kind's settings, and its `weight`."""
        tamer, tamed = Tamer.fit(train.columns)
        lesson, fitted = Lesson.of(train, balanced), []
        for name, settings in members.items():
            tames = KINDS[name].tames(train.task)
            own = {key: value for key, value in settings.items() if key != "weight"}
            fitted.append(
                Member(
                    KINDS[name].fit(Lesson(tamed, lesson.answers) if tames else lesson, **own),
                    settings["weight"],
                    tames,
                )
            )
        reach = float(_lengths(train.columns).max()) if train.task.averages else 0
        return cls(tamer, tuple(fitted), lesson.answers.mean, reach or FAR)

    @property
    def holds_rows(self) -> bool:
        return any(getattr(member.trained, "holds_rows", False) for member in self.members)

    def grade(self, columns: Singles) -> Floats:
        beyond = np.maximum(_lengths(columns) / self.reach, 1) if self.reach < FAR else np.ones(columns.shape[1])
        within = np.divide(columns, beyond, dtype=np.float32)
        tamed = self.tamer.apply(within) if any(member.tamed for member in self.members) else within
        parts = [each.weight * each.trained.grade(tamed if each.tamed else within) for each in self.members]
        grades, beyond = sum(parts), beyond[:, None]
        for member, part in zip(self.members, parts, strict=True):
            if isinstance(member.trained, Linear):
                # Only the line knows what lies out there, so it soon speaks for all.
                grades = grades + (1 - beyond**-4) * (len(parts) * part - grades)
        return self.mean + beyond * grades


def _lengths(columns: Singles) -> Floats:
    return np.sqrt(squared_distances(np.zeros((len(columns), 1)), columns)[0])


class Named(Kind):
    """The one model that the spec names, as the only choice."""

    name = "named"
    slow = True

    def __init__(self, learner: Learner) -> None:
        self._learner = learner

    def settings(self, rows: int, task: Task) -> list[Settings]:
        return [{}]

    def fit(self, lesson: Lesson, **settings: float) -> Trained:
        starts = np.arange(len(lesson.columns) + 1)
        return self._learner(Encoded(lesson.columns, starts, lesson.answers.labels, lesson.answers.task, None))
