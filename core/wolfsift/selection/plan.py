"""A spec checked against a table, and the independent searches that it calls for."""

import math
from copy import copy
from dataclasses import replace
from enum import IntEnum
from typing import Literal, NamedTuple, Self

import numpy as np

from wolfsift.arrays import Bools, Ints
from wolfsift.data.names import Names
from wolfsift.data.table import Header, Role, Table
from wolfsift.selection.positive import positive_class
from wolfsift.spec.models import AutoModel, Knn, Model
from wolfsift.spec.selection import Spec
from wolfsift.splits.folds import TRAIN_ONLY, assign_folds, forward_folds
from wolfsift.splits.rows import Rows
from wolfsift_contract.errors import InvalidInput


class Stream(IntEnum):
    """Each use of chance has its own generator, so that one option never shifts another's draws."""

    OUTER_FOLDS = 0
    RUN_ROWS = 1
    RUN_MOVES = 2
    FOLD_ROWS = 3
    FOLD_MOVES = 4
    JUDGED_ROWS = 5
    MODEL = 6
    CALIBRATION = 7
    INNER_FOLDS = 8


class Search(NamedTuple):
    kind: Literal["run", "fold"]
    """A run sees all rows, and may give the answer. A fold has some held out."""
    place: int
    """Among the plan's searches of its kind."""


class Outline:
    """All that follows from a spec and a table's header. The runs are numbered first, and then the folds.

    Whatever can be known to fail is refused here, with `InvalidInput`.
    """

    def __init__(self, header: Header, spec: Spec) -> None:
        self.header, self.task, self.rows = header, header.task, Rows.of(header)
        self.positive = positive_class(header, spec.positive_class)
        named = None if self.positive is None else header.classes[self.positive]
        self.spec = spec = spec.resolved(header.summary).model_copy(update={"positive_class": named})
        """With all that was left to the table filled in, so that it repeats the job."""
        self.forward = header.times is not None
        """Whether each fold is later than the rows that it learns from. The earliest are then never held out."""
        required = _required_mask(header, spec)
        self.features = np.flatnonzero(required | (header.roles == Role.FEATURE))
        """The table's features that a search may choose. Masks and rankings count along these."""
        self.required, self.positions = required[self.features], header.positions[self.features]
        self.widths = header.widths[self.features]
        """The columns that each is encoded as. It is these that take memory and time."""
        self.columns = int(self.widths.sum())
        self._check_size()
        self._last_folds: tuple[int, Ints] | None = None
        self.folds = self._count_folds()
        self.searches = spec.runs + (self.folds * spec.validation.repeats if spec.validation else 0)

    def with_method(self, spec: Spec) -> Self:
        """The same outline with another spec's optimizer and fitness, as the jobs of a study have. It takes no time."""
        other = copy(self)
        other.spec = self.spec.model_copy(update={"optimizer": spec.optimizer, "fitness": spec.fitness})
        return other

    def is_suited(self, model: Model) -> bool:
        """Whether the predicted class suits the scoring."""
        fitness = self.spec.fitness
        if fitness.decision:
            return fitness.decision == "suited"
        return isinstance(model, AutoModel) or (fitness.scale == "robust" and not isinstance(model, Knn))

    def rng(self, stream: Stream, number: int = 0) -> np.random.Generator:
        return np.random.default_rng([stream, number, self.spec.seed])

    def search(self, number: int) -> Search:
        return Search("run", number) if number < self.spec.runs else Search("fold", number - self.spec.runs)

    def split(self, number: int) -> tuple[Rows, Ints]:
        """The rows that a search may see, and those held out from it."""
        search = self.search(number)
        if search.kind == "run":
            return self.rows, np.empty(0, np.int64)
        repeat, fold = divmod(search.place, self.folds)
        folds = self.outer_folds(repeat)
        seen = folds < fold if self.forward else folds != fold
        return self.rows.take(np.flatnonzero(seen)), np.flatnonzero(folds == fold)

    def outer_folds(self, repeat: int) -> Ints:
        """Each row's fold, or `TRAIN_ONLY` if it is never held out."""
        last = self._last_folds
        if last is None or (last[0] != repeat and not self.forward):
            rng = self.rng(Stream.OUTER_FOLDS, repeat)
            last = self._last_folds = repeat, assign_folds(replace(self.rows, sides=None), self.folds, rng)
        return last[1]

    def _count_folds(self) -> int:
        units, kind = self.rows.units, "rows" if self.header.groups is None else "groups"
        if units < 2:
            raise InvalidInput(f"A subset is scored by splitting the {kind}, which takes at least 2; there is {units}.")
        if self.forward and not self.rows.forward:
            raise InvalidInput(
                f"time: all the {kind} begin at the same time, so none can be held out as later than the others. "
                f"Set time{'' if self.header.groups is None else ' or groups'} to false."
            )
        if not self.spec.validation:
            return 0
        count = min(self.spec.validation.folds, units)
        fewest, remedy = units - math.ceil(units / count), "raise"
        if self.forward:
            folds = forward_folds(self.rows, count)
            self._last_folds, count = (0, folds), int(folds.max()) + 1
            fewest, remedy = self.rows.take(np.flatnonzero(folds == TRAIN_ONLY)).units, "lower"
        if fewest < 2:
            raise InvalidInput(
                f"{units} {kind} are too few to hold some out and still split the rest. "
                f'Add {kind}, {remedy} validation.folds, or skip the estimate with "validation": null.'
            )
        return count

    def _check_size(self) -> None:
        if (least := self.spec.min_features) > len(self.features):
            raise InvalidInput(f"min_features is {least:,}, but only {len(self.features):,} can be chosen. Lower it.")


class Plan(Outline):
    """An outline with the values to run it on."""

    def __init__(self, table: Table, spec: Spec) -> None:
        super().__init__(table, spec)
        self.table = table


def _required_mask(table: Header, spec: Spec) -> Bools:
    required, by_name = np.zeros(len(table.positions), bool), Names(table.names)
    for column in spec.require:
        position = _position(table.names, by_name, column)
        feature = int(np.searchsorted(table.positions, position))
        stored = feature < len(required) and table.positions[feature] == position
        if not stored or table.roles[feature] == Role.ADJUST:
            reason = next((each.reason for each in table.summary.ignored if each.index == position), "it is ignored")
            raise InvalidInput(f"require: {table.names[position]!r} is not a usable feature ({reason}).")
        required[feature] = True
    if spec.max_features is not None and required.sum() > spec.max_features:
        raise InvalidInput(
            f"require names {required.sum()} features, but max_features is {spec.max_features}. "
            "Raise the cap, or require fewer."
        )
    return required


def _position(names: list[str], by_name: Names, column: int | str) -> int:
    if isinstance(column, int):
        if not 0 <= column < len(names):
            raise InvalidInput(f"require: there is no position {column}; they run from 0 to {len(names) - 1}.")
        return column
    matches = by_name.find(column)
    if not matches:
        raise InvalidInput(f"require: no feature is named {column!r}.")
    if len(matches) > 1:
        raise InvalidInput(f"require: {column!r} names the features at {matches[:10]}. Give the position instead.")
    return matches[0]
