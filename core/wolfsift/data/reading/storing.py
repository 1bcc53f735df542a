"""From a sheet's columns to a table's features."""

from typing import Any

import numpy as np

from wolfsift.arrays import Floats, Ints
from wolfsift.data.reading.bookkeeping import named_like_bookkeeping
from wolfsift.data.reading.cells import CHUNK_CELLS, as_slice
from wolfsift.data.reading.columns import Columns
from wolfsift.data.reading.roles import Roles
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.reading.sparse_columns import SparseColumns
from wolfsift.data.reading.uses import REASONS, ROLES, Use
from wolfsift.text import quoted
from wolfsift_contract.datasets import LISTED_CATEGORICAL, LISTED_IGNORED, LISTED_NAME, Ignored
from wolfsift_contract.errors import InvalidInput

_ROLE_OF_USE = np.array([ROLES.get(use, -1) for use in Use])


def set_sparse_aside(whole: Sheet, roles: Roles, span: int) -> tuple[Sheet, Ints, SparseColumns | None]:
    """A sheet of the columns that need a close look, their places, and the sparse matrix, which `whole` gives up."""
    if whole.sparse is None:
        return whole, np.arange(len(whole.names)), None
    sparse = SparseColumns(whole.sparse)
    named = np.flatnonzero(named_like_bookkeeping(whole.names))
    places = np.unique(np.concatenate([whole.dense_columns, named, sparse.unusual(span), roles.named]))
    sheet, whole.sparse = whole.take(places), None
    return sheet, places, sparse


class Storing:
    """Over all the columns, be they in the sheet that `columns` judged, at `places`, or sparse."""

    def __init__(self, names: list[str], columns: Columns, places: Ints, sparse: SparseColumns | None) -> None:
        self._names, self._columns, self._places, self._sparse = names, columns, places, sparse
        self._uses, self._missing = np.zeros(len(names), np.uint8), np.zeros(len(names), np.int64)
        if sparse:
            self._uses[sparse.places] = np.select([sparse.empty, sparse.constant], [Use.EMPTY, Use.CONSTANT])
            self._missing[sparse.places] = sparse.missing
        stored, self._categorical = self._uses == Use.FEATURE, np.zeros(len(names), bool)
        self._uses[places], self._missing[places] = columns.uses, columns.missing
        stored[places], self._categorical[places] = columns.stored, columns.categorical
        self._stored, self._target = np.flatnonzero(stored), int((self._uses == Use.TARGET).argmax())

    def features(self, columns: Any) -> Ints:
        """Of some of the sheet's columns, those that are stored, as features."""
        columns = np.asarray(columns, np.int64)
        return np.searchsorted(self._stored, self._places[columns[self._columns.stored[columns]]])

    @property
    def gappy(self) -> Ints:
        """The features that are blank in some rows."""
        blank = (self._missing > 0) & (self._uses == Use.FEATURE)
        return np.union1d(np.flatnonzero(blank[self._stored]), self.features(self._columns.flags))

    def summary_fields(self) -> dict[str, Any]:
        usable, ignored = self._uses == Use.FEATURE, self._list_ignored()
        if not usable.any():
            reasons = ", ".join(f"{quoted(each.name)} ({each.reason})" for each in ignored[:10])
            raise InvalidInput(f"No column is usable as a feature: {reasons}{', ...' if len(ignored) > 10 else ''}.")
        categories = np.flatnonzero(usable & self._categorical)
        return {
            "features": usable.sum(),
            "missing_cells": self._missing[np.isin(self._uses, (Use.FEATURE, Use.FREE_TEXT, Use.CONSTANT))].sum(),
            "imputed_cells": self._missing[usable].sum(),
            "categorical": [self._listed_name(column) for column in categories[:LISTED_CATEGORICAL]],
            "categorical_features": len(categories),
            "ignored": ignored,
            "ignored_columns": len(usable) - 1 - usable.sum(),
        }

    def table_fields(self, numbers: Floats) -> dict[str, Any]:
        stored, dense = self._stored, np.flatnonzero(self._columns.stored)
        categories = dense[self._columns.categorical[dense]]
        levels = [self._columns.levels[column] for column in categories.tolist()]
        floored = [
            each for each in self._columns.floors if self._columns.stored[each] and each not in self._columns.levels
        ]
        floors = map(self._columns.floors.get, floored)
        fields: dict[str, Any] = {
            "floors": dict(zip(self.features(floored).tolist(), floors, strict=True)),
            "names": self._names[: self._target] + self._names[self._target + 1 :],
            "positions": stored - (stored > self._target),
            "roles": _ROLE_OF_USE[self._uses[stored]],
            "categorical": self._categorical[stored],
            "levels": dict(zip(self.features(categories).tolist(), levels, strict=True)),
            "values": _gather(numbers, dense),
        }
        if self._sparse and len(features := np.flatnonzero(~np.isin(stored, self._places))):
            fields["sparse"] = self._sparse.values(np.isin(self._sparse.places, stored[features]), features)
            fields["sparse_values"] = int(fields["sparse"].matrix.nnz + fields["values"].size)
        return fields

    def _listed_name(self, column: int) -> str:
        name = self._names[column]
        return name if len(name) <= LISTED_NAME else name[: LISTED_NAME - 3] + "..."

    def _list_ignored(self) -> list[Ignored]:
        """If there are too many to list, the constant ones are the first to be left out."""
        columns = np.flatnonzero(self._uses > Use.TARGET)
        columns = np.sort(columns[np.argsort(self._uses[columns], kind="stable")[:LISTED_IGNORED]])
        return [
            Ignored(
                index=column - (column > self._target),
                name=self._listed_name(column),
                reason=REASONS[self._uses[column]],
            )
            for column in columns.tolist()
        ]


def _gather(numbers: Floats, columns: Ints) -> Floats:
    """Some columns as rows, turned a few rows at a time so that the work stays in the cache."""
    values, which = np.empty((len(columns), len(numbers))), as_slice(columns)
    step = max(32, CHUNK_CELLS // max(1, len(columns)))
    for start in range(0, len(numbers), step):
        # Adding zero turns -0 into 0, so that equal values have equal bytes.
        np.add(numbers[start : start + step, which].T, 0.0, out=values[:, start : start + step])
    return values
