"""A dataset once it has been read."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.data.summary import TableSummary


@dataclass(frozen=True)
class Table:
    values: Floats
    """Usable features x rows, C-contiguous. NaN is missing; a category is its code, counted from 0."""
    categorical: Bools
    """For each usable feature."""
    positions: Ints
    """Each usable feature's place in `indices`, ascending."""
    names: list[str]
    """One for every place in `indices`, ignored columns included."""
    labels: NDArray[Any]
    """int64 codes into `classes`, or float64 targets for regression."""
    groups: Ints | None
    summary: TableSummary

    @property
    def classes(self) -> list[str]:
        """Labels as typed, in scikit-learn's sorted order. Empty for regression."""
        return list(self.summary.classes or ())
