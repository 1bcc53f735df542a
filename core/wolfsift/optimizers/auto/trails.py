"""The three trails. Each ranks features from some training rows, and knows nothing of the other rows."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from wolfsift.arrays import Floats, Ints
from wolfsift.data.encoded import Encoded
from wolfsift.fitness.neighbour_loss import NeighbourLoss
from wolfsift.fitness.screen import Evidence, paired_features, rank_merits
from wolfsift.learners import trees
from wolfsift.optimizers.auto.chooser import Chooser
from wolfsift.optimizers.auto.hunt import hunt
from wolfsift.optimizers.auto.linear_order import SOLVED, linear_order
from wolfsift.optimizers.auto.method import Auto
from wolfsift.optimizers.auto.tracker import STRIDE, Tracker, pool_size
from wolfsift.optimizers.base import Errand, Fits, Request, Run
from wolfsift.splits.rows import Rows
from wolfsift.splits.sampling import sample_rows

SIZES = (1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 50, 100, 200, 400, 1000)
LARGEST = 2000
"""The most features that are proposed, unless `min_features` asks for more."""
LONG_SIZES = (1, 2, 3, 5, 10, 20, 50, 150, 400, 1000)
HUNTED_ROWS, WIDE = 600, 4
HASTY_STRIDE = 6
"""The hunt's in an inner fold, whose subset is only a stand-in for the final one."""
TREE_POOL, TREE_STAGES, TREE_SIZES = 300, (40,), (3, 5, 10, 20, 50)

Ranking = Generator[Request, Any, Ints]


class Trail(ABC):
    def __init__(self, auto: Auto, run: Run, chooser: Chooser) -> None:
        self._auto, self._run, self._chooser = auto, run, chooser
        self._least = max(run.least, int(run.required.sum()))

    def is_open(self) -> bool:
        return True

    def wants_slow_kinds(self, size: int | None) -> bool:
        """Whether a proposal is scored by every kind of model from the start, and not only if it ends as the leader."""
        return False

    @abstractmethod
    def sizes(self) -> list[int | None]: ...

    def rank(self, fold: int) -> Ranking:
        """The required features and then the best, by an inner fold's training rows or, one past the last, by all."""
        ranking, passed = (yield from self._rank(fold)), self._chooser.passed[fold]
        kept = ranking[passed[ranking]]
        return (
            np.append(kept, np.setdiff1d(np.flatnonzero(passed), kept)[: self._least - len(kept)])
            if len(kept) < self._least
            else kept
        )

    @abstractmethod
    def _rank(self, fold: int) -> Ranking: ...

    def _within_bounds(self, sizes: tuple[int, ...], largest: int) -> list[int | None]:
        """These many besides the required features, and the most that the cap allows."""
        required, top = int(self._run.required.sum()), max(self._least, min(self._run.cap, largest))
        between = [required + size for size in sizes if self._least <= required + size <= top / 1.2]
        chosen = sorted({*between, top} | ({self._least} if self._run.least > required else set()))
        # A named model is slow, and gets every third.
        return [*chosen[::-3][::-1]] if self._chooser.named else [*chosen]

    def _rows(self, fold: int) -> Ints:
        chooser = self._chooser
        return chooser.splits[fold][0] if fold < len(chooser.splits) else np.arange(chooser.encoded.rows)

    def _best_first(self, features: Ints, scores: Floats) -> Ints:
        return features[np.lexsort((-scores, ~self._run.required[features]))]


class Marginal(Trail):
    """The F-test's order. It gives the first answer, which stands only if the budget ends before a trail does."""

    def sizes(self) -> list[int | None]:
        return self._within_bounds((), int(self._run.required.sum()) + 20)[-1:]

    def _rank(self, fold: int) -> Ranking:
        yield from ()
        return self._best_first(np.arange(self._run.features), self._chooser.shares_alone[fold])


class Linear(Trail):
    """Ridge regression's order."""

    def sizes(self) -> list[int | None]:
        features, rows = self._run.features, self._chooser.encoded.rows
        return self._within_bounds(
            LONG_SIZES if self._chooser.long else SIZES,
            features if features <= (LARGEST if rows < SOLVED else SOLVED) else SIZES[-1],
        )

    def _rank(self, fold: int) -> Ranking:
        yield Fits(1)
        chooser, rows = self._chooser, len(self._rows(fold))
        lesson_of = partial(chooser.lesson, fold=fold)
        return linear_order(lesson_of, rows, chooser.encoded, chooser.shares_alone[fold], self._run.required)


class Neighbours(Trail):
    """The pack's hunt on the smooth neighbour loss, which also settles on a size."""

    def sizes(self) -> list[int | None]:
        return [None]

    def _rank(self, fold: int) -> Ranking:
        auto, run, chooser = self._auto, self._run, self._chooser
        rows, final = self._rows(fold), fold == len(chooser.splits)
        if len(rows) < 2:
            return self._best_first(np.arange(run.features), np.zeros(run.features))[: self._least]
        sample = self._sample(rows)
        features, evidence = self._shortlist(fold, len(sample))
        constraints, encoded = run.constraints.among(features), _centred(chooser.encoded.only(features).take(sample))
        loss = NeighbourLoss(encoded, chooser.answers.balanced, evidence, run.rng, chooser.checkpoint)
        tracker = Tracker(constraints, loss, auto.screen, auto.gradient, STRIDE if final else HASTY_STRIDE)
        # Breeding polishes a subset, and changes little of how the trail fares. Nor can coming down from far more
        # features than rows find any that matter only in company.
        breed, descend = final and not chooser.long, final or run.features <= WIDE * len(sample)
        steps = hunt(auto, run.rng, tracker, range(auto.iterations), breed, descend)
        mask = (yield Errand(steps, loss, constraints))[0].mask
        ranking = features[loss.rank(mask) if final else mask]
        return self._best_first(ranking, -np.arange(len(ranking), dtype=float))

    def _sample(self, rows: Ints) -> Ints:
        encoded = self._chooser.encoded
        return sample_rows(
            Rows(rows, encoded.task.strata(encoded.labels[rows]), None), HUNTED_ROWS, self._run.rng
        ).numbers

    def _shortlist(self, fold: int, hunted_rows: int) -> tuple[Ints, Evidence]:
        """The features that the hunt's own screen would look at, so that its masks need be no wider."""
        run, encoded, merits = self._run, self._chooser.encoded, self._merits[fold] if self._auto.screen else None
        count = max(pool_size(hunted_rows, run.constraints), paired_features(hunted_rows))
        evidence, listed = Evidence.of(encoded, merits, count, self._rows(fold)), np.ones(run.features, bool)
        if merits is not None and count < run.features:
            listed = run.required | (merits >= np.partition(merits, -count)[-count])
        luck = evidence.luck * len(self._rows(fold)) / hunted_rows
        return np.flatnonzero(listed), replace(evidence.only(np.flatnonzero(listed)), luck=luck)

    @cached_property
    def _merits(self) -> Floats:
        return rank_merits(self._chooser.encoded, [self._rows(fold) for fold in range(len(self._chooser.splits) + 1)])


def _centred(encoded: Encoded) -> Encoded:
    """A single group is none, or no row would have a voter."""
    # From the first row first, so that a column that is constant here becomes exactly 0.
    columns, groups = encoded.columns - encoded.columns[:, :1], encoded.groups
    columns -= columns.mean(1, keepdims=True)
    return replace(encoded, columns=columns, groups=groups if groups is not None and np.ptp(groups) else None)


class Trees(Trail):
    """The gain of boosted trees, which are grown again on fewer and fewer features."""

    def wants_slow_kinds(self, size: int | None) -> bool:
        # Trees lose little to idle features, so the largest size shows what they can do.
        return self._chooser.long and size == self.sizes()[-1]

    def is_open(self) -> bool:
        return self._chooser.suited(trees.Boosting(), 1) and self._run.features > 1

    def sizes(self) -> list[int | None]:
        return self._within_bounds(TREE_SIZES, min(self._run.features, int(self._run.required.sum()) + TREE_SIZES[-1]))

    def _rank(self, fold: int) -> Ranking:
        encoded = self._chooser.encoded
        order = self._best_first(np.arange(encoded.features), self._chooser.shares_alone[fold])
        pool = max(1, int(np.diff(encoded.starts)[order].cumsum().searchsorted(TREE_POOL, "right")))
        for kept in (pool, *(stage for stage in TREE_STAGES if stage < pool / 1.2)):
            yield Fits(1)
            features = np.sort(order[:kept])
            gains = trees.gains(self._chooser.lesson(features, fold))
            order[:kept] = self._best_first(features, encoded.per_feature(gains, features))
        return order


TRAILS: dict[str, type[Trail]] = {"neighbours": Neighbours, "linear": Linear, "trees": Trees}
