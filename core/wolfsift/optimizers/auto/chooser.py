"""Scoring proposed subsets, and the models on them, on inner folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.data.encoded import Encoded
from wolfsift.fitness.objective import Objective
from wolfsift.learners.blend import Named
from wolfsift.learners.lesson import Answers, Kind, Lesson, Tamer
from wolfsift.learners.ridge import Ridge
from wolfsift.learners.trees import Boosting
from wolfsift.optimizers.auto.merit import Appraiser, Merit
from wolfsift.splits.folds import Splits

ENOUGH_ROWS = 800
"""No more inner folds are used once they have scored this many rows, or up to twice as many in uneven classes."""
LONG = 500
"""From this many rows on a proposal is slow to score, so fewer are made, and only a trail's best gets every setting."""
SIZE_PRICE = 0.01
"""What multiplying the size by e costs, as a share of the loss."""
FIRM_PENALTY = 3
MANY_CLASSES = 100
"""A proposal keeps settings x rows x classes grades, so past this it tries a third of them, in single precision."""
RACING_ROWS, HOPELESS = 25, 2.0
"""After this many scored rows, a proposal this many standard errors behind the best is dropped."""


@dataclass(eq=False)
class Proposal:
    """A way to pick a subset from any training rows, such as a trail's top twenty, and how it has fared."""

    size: int | None
    """None for as many as the trail thinks fit."""
    subsets: list[Ints] = field(default_factory=list)
    """One for each inner fold so far."""
    grades: dict[str, list[Floats]] = field(default_factory=dict)
    """For each kind of model, the same."""
    rough: bool = False
    """Whether it is graded under the telling settings alone."""


class Chooser(Objective):
    def __init__(
        self,
        encoded: Encoded,
        splits: Splits,
        kinds: Sequence[Kind],
        balanced: bool,
        checkpoint: Callable[[], None],
    ) -> None:
        super().__init__(encoded.features)
        self.encoded, self.checkpoint = encoded, checkpoint
        self.answers = Answers(encoded.labels, encoded.task, balanced)
        worth = min(np.square(self.answers.weights).mean(), 2)
        scored = np.cumsum([len(test) for _, test in reversed(splits)]) / worth
        self.splits = splits[-1 - int(scored.searchsorted(ENOUGH_ROWS)) :]
        self.long = encoded.rows >= LONG
        self.named = isinstance(kinds[0], Named)
        self._folds = [self.answers.take(train) for train, _ in self.splits]
        self._rows = min(len(train) for train, _ in self.splits)
        # Ridge regression suits any shape, so every subset has a model.
        self.kinds = kinds if any(self.suited(kind, len(encoded.columns)) for kind in kinds) else [Ridge(), *kinds]
        self.quick = [kind for kind in self.kinds if not kind.slow] or self.kinds
        """The kinds that score every proposal."""
        self._settings = {kind.name: kind.settings(len(self.splits[-1][0]), encoded.task) for kind in self.kinds}
        self._precision: type = np.float64
        if encoded.task.slots > MANY_CLASSES:
            self._settings = {name: settings[1::3] or settings for name, settings in self._settings.items()}
            self._precision = np.float32
        self._boldness = {
            name: -np.log10([each.get("penalty", 1) * self._rows / FIRM_PENALTY for each in settings]).clip(-3, 0)
            for name, settings in self._settings.items()
        }
        self._appraisers: dict[int, Appraiser] = {}
        self.passed = np.ones((len(self.splits) + 1, self.features), bool)
        """The features that each inner fold may use, and last those that all the rows may."""
        self.price = SIZE_PRICE
        self.leader: Proposal | None = None
        self.ranking = np.empty(0, np.int64)
        """The leader's subset on all the rows, most important first."""

    def rank(self, mask: Bools) -> Ints:
        return self.ranking

    def columns_for(self, kind: Kind) -> np.ndarray:
        return self._tamed_columns if kind.tames(self.encoded.task) else self.encoded.columns

    @cached_property
    def _tamed_columns(self) -> np.ndarray:
        # Taming knows nothing of the labels, so it is done once for all the inner folds.
        return Tamer.fit(self.encoded.columns)[1]

    def suited(self, kind: Kind, columns: int) -> bool:
        """Trees cannot learn from a fold of one class."""
        varied = not isinstance(kind, Boosting) or all(np.ptp(fold.labels) > 0 for fold in self._folds)
        return varied and kind.suits(self._rows, columns, self.encoded.task)

    def rehearse(self, proposal: Proposal, fold: int, kinds: Sequence[Kind]) -> None:
        """Add the grades of the proposal's subset in one fold, by each kind that has graded every fold before it."""
        (train, test), chosen = self.splits[fold], self.encoded.columns_of(np.sort(proposal.subsets[fold]))
        for kind in kinds:
            earlier = proposal.grades.pop(kind.name, [])
            if len(earlier) == fold and self.suited(kind, len(chosen)):
                self.checkpoint()
                columns = self.columns_for(kind)
                columns = columns if len(chosen) == len(columns) else columns[chosen]
                lesson = Lesson(columns.take(train, axis=1), self._folds[fold])
                settings = self._settings[kind.name][: kind.telling if proposal.rough else None]
                graded = kind.rehearse(lesson, columns.take(test, axis=1), settings)
                proposal.grades[kind.name] = [*earlier, graded.astype(self._precision, copy=False)]

    def merit(self, proposal: Proposal, folds: int | None = None, rough: bool = False) -> Merit:
        """On the first `folds` folds, or on all. `rough` holds it to the telling settings."""
        folds = folds or len(self.splits)
        grades = {
            kind.name: np.concatenate(each[:folds], axis=1)[: kind.telling if rough else None]
            for kind in self.kinds
            if len(each := proposal.grades.get(kind.name, [])) >= folds
        }
        size = sum(map(len, proposal.subsets[:folds])) / folds
        return self.appraiser(folds).merit(grades, self.price * np.log(size))

    def appraiser(self, folds: int | None = None) -> Appraiser:
        folds = folds or len(self.splits)
        if folds not in self._appraisers:
            self._appraisers[folds] = Appraiser(self.answers.take(self.scored(folds)), not self.named, self._boldness)
        return self._appraisers[folds]

    def scored(self, folds: int | None = None) -> Ints:
        return np.concatenate([test for _, test in self.splits[:folds]])

    def survivors(self, proposals: list[Proposal], folds: int, rival: Proposal | None = None) -> list[Proposal]:
        """Those that, after so many folds, may yet beat each other and the rival."""
        if folds == len(self.splits) or len(self.scored(folds)) < RACING_ROWS:
            return proposals
        rough = any(each.rough for each in proposals)
        merits = [self.merit(each, folds, rough) for each in proposals + ([rival] if rival else [])]
        best, doubt = min(merits, key=lambda merit: merit.cost), self.appraiser(folds).doubt
        return [
            proposal
            for proposal, merit in zip(proposals, merits, strict=False)
            if merit.cost <= best.cost + HOPELESS * doubt(merit, best)
        ]

    def add_slow_kinds(self, proposal: Proposal) -> None:
        """Each is given up once it is clearly worse than the quick ones, and the best blend has no use for it."""
        for kind in self.kinds:
            if kind.name in proposal.grades or not kind.slow:
                continue
            for fold in range(len(self.splits)):
                self.rehearse(proposal, fold, [kind])
                if kind.name not in proposal.grades or fold + 1 == len(self.splits):
                    break
                alone = Proposal(None, proposal.subsets, {kind.name: proposal.grades[kind.name]})
                useful = kind.name in self.merit(proposal, fold + 1).members
                if not useful and alone not in self.survivors([alone, proposal], fold + 1):
                    del proposal.grades[kind.name]
                    break

    def fixed(self, subsets: list[Ints], rough: bool = False) -> Proposal:
        """A proposal of one subset for each fold, graded by the quick kinds."""
        proposal = Proposal(len(subsets[0]), subsets, rough=rough)
        for fold in range(len(self.splits)):
            self.rehearse(proposal, fold, self.quick)
        return proposal

    def refined(self, proposal: Proposal) -> Proposal:
        """A copy that is graded under every setting."""
        again = [kind for kind in self.quick if kind.telling and proposal.rough]
        fuller = Proposal(proposal.size, proposal.subsets, dict(proposal.grades))
        for kind in again:
            fuller.grades.pop(kind.name, None)
        for fold in range(len(self.splits)):
            self.rehearse(fuller, fold, again)
        return fuller

    @cached_property
    def shares_alone(self) -> Floats:
        """The share of the target that each feature explains by itself, in each inner fold's training rows and last in
        all the rows."""
        columns, rows = self.columns_for(Ridge()), self.encoded.rows
        squares, shares = np.square(columns), []
        trains = [train for train, _ in self.splits]
        for train, answers in zip([*trains, np.arange(rows)], [*self._folds, self.answers], strict=True):
            weights, pulls = np.zeros(rows, np.float32), np.zeros((rows, answers.targets.shape[1]), np.float32)
            weights[train], pulls[train] = answers.weights, answers.targets * answers.weights[:, None]
            along = np.square(columns @ pulls, dtype=float).sum(1)
            own = squares @ weights - np.square(columns @ weights) / len(train)
            spread = answers.weights @ np.square(answers.targets).sum(1) or 1
            shares.append(self.encoded.per_feature(along / np.maximum(own, 1e-3 * own.mean() + 1e-30) / spread))
        return np.array(shares)

    def lesson(self, features: Ints, fold: int) -> Lesson:
        """As ridge regression takes them, on the same rows."""
        self.checkpoint()
        columns = self.columns_for(Ridge())[self.encoded.columns_of(features)]
        if fold == len(self.splits):
            return Lesson(columns, self.answers)
        return Lesson(columns.take(self.splits[fold][0], axis=1), self._folds[fold])

    def members(self, merit: Merit) -> dict[str, dict[str, float]]:
        """The blend, as `Blend.fit` takes it."""
        return {
            name: self._settings[name][place] | {"weight": weight} for name, (place, weight) in merit.members.items()
        }
