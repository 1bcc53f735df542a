"""A dataset once it has been read: a header, which is all that planning needs, and values, asked for in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from wolfsift.arrays import Bools, Floats, Ints, Labels
from wolfsift.data.sparse import SparseValues
from wolfsift.tasks import Task, task_named
from wolfsift_contract.datasets import TableSummary

BLOCK_CELLS = 2**20
MAX_LEVELS = 64
"""A category is encoded as a column for each of its commonest levels. Rarer ones are 0 in all of them."""


class Role(IntEnum):
    """Why a column is stored. A search may choose a FEATURE, and the others only if they are required."""

    FEATURE, ID, DATE, ADJUST, ANNOTATION = range(5)


@dataclass(frozen=True, kw_only=True)
class Header:
    """A `feature` is a place among the stored columns, and a `position` a place in `indices`."""

    names: list[str]
    """One for every position, ignored columns included."""
    positions: Ints
    """Each feature's position, ascending."""
    roles: Ints
    """Each feature's `Role`."""
    categorical: Bools
    """For each feature."""
    levels: dict[int, list[str]]
    """For each categorical feature, the text of each code. A table stored in format 1 has none."""
    labels: Labels
    groups: Ints | None
    times: Floats | None = None
    """Each row's time, in any unit, if validation runs forward."""
    row_numbers: Ints
    """Where each row is in the file, from 1."""
    packed_ids: NDArray[np.uint8] | None = None
    """`ids` as JSON, which takes a tenth of the memory."""
    id_name: str | None = None
    """The column that they came from, if one did."""
    floors: dict[int, float] = field(default_factory=dict)
    """For each feature that had cells under a detection limit, the value that they got."""
    sparse_values: int | None = None
    """How many values are held, if zeros are left out. Release 0.2 did not record it."""
    summary: TableSummary

    @cached_property
    def ids(self) -> list[str] | None:
        """Each row's ID, if the table has them."""
        return None if self.packed_ids is None else from_json(self.packed_ids.tobytes())

    @property
    def classes(self) -> list[str]:
        """Labels as typed, in scikit-learn's sorted order. Empty for regression."""
        return list(self.task.classes)

    @cached_property
    def task(self) -> Task:
        return task_named(self.summary.task, list(self.summary.classes or ()))

    @cached_property
    def widths(self) -> Ints:
        """The most columns that each feature is encoded as, apart from one that may mark its blanks."""
        widths = np.ones(len(self.positions), np.int64)
        widths[list(self.levels)] = [min(max(1, len(levels)), MAX_LEVELS) for levels in self.levels.values()]
        return widths

    @cached_property
    def name_length(self) -> float:
        """The mean, in characters."""
        return sum(map(len, self.names)) / len(self.names)

    def having(self, role: Role) -> Ints:
        return np.flatnonzero(self.roles == role)


@dataclass(frozen=True, kw_only=True)
class Table(Header):
    values: Floats
    """Features x rows, C-contiguous, but for those that are `sparse`. Outside this package, ask for a `block`."""
    sparse: SparseValues | None = None

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + (self.sparse.nbytes if self.sparse else 0)

    def block(self, features: Ints, rows: Ints) -> Floats:
        """Some ascending features x some rows, as a new array. NaN is missing, and a category is its code."""
        if self.sparse is None:
            return self._dense_block(features, rows)
        before = np.searchsorted(self.sparse.features, features)
        dense = self.sparse.features.take(before, mode="clip") != features
        if not dense.any():
            return self.sparse.block(features, rows)
        block = np.empty((len(features), len(rows)))
        block[dense] = self._dense_block((features - before)[dense], rows)
        block[~dense] = self.sparse.block(features[~dense], rows)
        return block

    def _dense_block(self, places: Ints, rows: Ints) -> Floats:
        if len(places) and places[-1] - places[0] == len(places) - 1:
            return self.values[places[0] : places[-1] + 1].take(rows, axis=1)
        return self.values[np.ix_(places, rows)]

    def blocks(self, features: Ints, rows: Ints) -> Iterator[tuple[slice, Floats]]:
        """The same, a few features at a time, each block with its place among `features`."""
        step = max(1, BLOCK_CELLS // max(1, len(rows)))
        for start in range(0, len(features), step):
            some = slice(start, min(start + step, len(features)))
            yield some, self.block(features[some], rows)


def first_times(groups: Ints, times: Floats) -> Floats:
    """For each row, the time of its group's first."""
    firsts = np.full(groups.max() + 1, np.inf)
    np.minimum.at(firsts, groups, times)
    return firsts[groups]
