"""Rows of a table as numbers that a model can use: imputed, encoded and scaled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.compiled import kernel
from wolfsift.data.table import Table

MAX_LEVELS = 64
"""A category has a column for each of its commonest levels. Rarer ones are 0 in all of them."""
FARTHEST = 1e12
"""Scaled values are clipped here, so that squared distances stay finite in float32."""
_STANDARD, _MINMAX, _NONE = range(3)
_SCALES = {"standard": _STANDARD, "minmax": _MINMAX, "none": _NONE}


@dataclass(frozen=True)
class Sample:
    columns: Singles
    """Columns x rows, centred."""
    starts: Ints
    """Feature f has the columns from starts[f] up to starts[f + 1]."""
    labels: NDArray[Any]
    """Class codes, or the standardised target."""
    label_unit: float
    """What 1 of a standardised target is in the user's units."""
    classes: int
    """0 for regression."""
    groups: Ints | None

    @property
    def features(self) -> int:
        return len(self.starts) - 1

    @property
    def rows(self) -> int:
        return len(self.labels)

    @cached_property
    def variances(self) -> Singles:
        return self.per_feature(np.einsum("cr,cr->c", self.columns, self.columns)) / self.rows

    def per_feature(self, by_column: NDArray[Any]) -> NDArray[Any]:
        """Sum each feature's columns, along the first axis."""
        return by_column if len(by_column) == self.features else np.add.reduceat(by_column, self.starts[:-1])

    def only(self, features: Ints) -> "Sample":
        """The same rows with just these features, which must be ascending."""
        widths, mask = np.diff(self.starts), np.zeros(self.features, bool)
        mask[features] = True
        starts = np.concatenate([[0], np.cumsum(widths[features])])
        return replace(self, columns=self.columns[np.repeat(mask, widths)], starts=starts)


def encode(table: Table, rows: Ints, fitted: int, scale: str) -> Sample:
    """Encode `rows`, learning every mean, scale and level from the first `fitted` of them alone."""
    widths = np.ones(len(table.values), np.int64)
    indicators = {}
    for feature in np.flatnonzero(table.categorical):
        indicators[feature] = _indicators(table.values[feature, rows], fitted, scale)
        widths[feature] = len(indicators[feature])
    starts = np.concatenate([[0], np.cumsum(widths)])
    columns = np.empty((starts[-1], len(rows)), np.float32)
    _scale_numbers(table.values, rows, fitted, _SCALES[scale], starts, np.empty(len(rows)), columns)
    for feature, block in indicators.items():
        columns[starts[feature] : starts[feature + 1]] = block

    labels, unit = table.labels[rows], 1.0
    if not table.classes:
        unit = float(labels[:fitted].std()) or 1.0
        labels = np.clip((labels - labels[:fitted].mean()) / unit, -FARTHEST, FARTHEST)
    groups = None if table.groups is None else table.groups[rows]
    return Sample(columns, starts, labels, unit, len(table.classes), groups)


def _indicators(codes: Floats, fitted: int, scale: str) -> Floats:
    known = ~np.isnan(codes)
    levels, counts = np.unique(codes[:fitted][known[:fitted]], return_counts=True)
    if len(levels) < 2:
        return np.zeros((1, len(codes)))
    commonest = np.argsort(-counts, kind="stable")[:MAX_LEVELS]
    shares = (counts[commonest] / counts.sum())[:, None]
    block = ((codes == levels[commonest, None]) - shares) * known
    # The feature as a whole weighs as much as one numeric feature.
    return block / np.sqrt(block[:, :fitted].var(1).sum() if scale == "standard" else 2)


@kernel
def _scale_numbers(
    values: Floats, rows: Ints, fitted: int, scale: int, starts: Ints, gathered: Floats, columns: Singles
) -> None:
    """Centre and scale each feature. A missing cell becomes the mean, and a constant feature all zeros."""
    for feature in range(len(values)):
        total, known, low, high = 0.0, 0, np.inf, -np.inf
        for place in range(len(rows)):
            value = gathered[place] = values[feature, np.uint64(rows[place])]
            if place < fitted and not np.isnan(value):
                total, known = total + value, known + 1
                low, high = value if value < low else low, value if value > high else high
        mean, factor = total / known, 1 / (high - low) if high > low else 0.0
        if factor and scale == _STANDARD:
            squares = 0.0
            for place in range(fitted):
                # In units of the range, so that neither huge nor tiny values overflow.
                gap = (gathered[place] - mean) * factor
                squares += 0.0 if np.isnan(gap) else gap * gap
            factor /= np.sqrt(squares / fitted)
        elif factor and scale == _NONE:
            factor = 1.0
        out = columns[starts[feature]]
        for place in range(len(rows)):
            value = (gathered[place] - mean) * factor
            value = 0.0 if np.isnan(value) else value
            value = FARTHEST if value > FARTHEST else value
            out[place] = -FARTHEST if value < -FARTHEST else value
