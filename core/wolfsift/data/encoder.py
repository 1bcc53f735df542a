"""Imputing, encoding, scaling and adjusting: learnt from some rows, and then applied to any."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.data import oddities
from wolfsift.data.encoded import Encoded, Encoding
from wolfsift.data.table import MAX_LEVELS, Role, Table
from wolfsift.kernels import scaling
from wolfsift.kernels.products import add_products

MAX_BATCHES = 1000
"""In place of `MAX_LEVELS`, for a column in `adjust`."""
MARGIN = 1
"""A new value counts as no further beyond the training range than this many times that range."""
EXPLAINED = 1e-6
"""A column that adjusting leaves less than this share of its variance holds only rounding."""
_SCALES = {"robust": scaling.STANDARD, "standard": scaling.STANDARD, "minmax": scaling.MINMAX, "none": scaling.NONE}


@dataclass(frozen=True)
class Category:
    codes: Floats
    """The levels that have a column, commonest first."""
    shares: Floats
    unit: float

    @classmethod
    def fit(cls, codes: Floats, scale: str, most: int) -> Self:
        levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
        if len(levels) < 2:
            return cls(np.array([np.nan]), np.zeros(1), 1.0)
        commonest = np.argsort(-counts, kind="stable")[:most]
        shares = counts[commonest] / counts.sum()
        # The feature as a whole weighs as much as one numeric feature.
        variance = counts[commonest] @ (1 - shares) / len(codes) if _SCALES[scale] == scaling.STANDARD else 2
        return cls(levels[commonest], shares, float(np.sqrt(variance)))

    def write(self, codes: Floats, columns: Singles) -> None:
        """Fill a column for each level."""
        columns[:] = (0 - self.shares[:, None]) / self.unit
        order = self.codes.argsort()
        levels = order.take(self.codes[order].searchsorted(codes), mode="clip")
        rows = np.flatnonzero(self.codes[levels] == codes)
        columns[levels[rows], rows] = ((1 - self.shares) / self.unit)[levels[rows]]
        columns[:, np.isnan(codes)] = 0


@dataclass(frozen=True)
class Adjustment:
    """What the adjusted columns explain of each encoded column, by least squares."""

    covariates: "Encoder"
    effects: Singles
    """Columns x the covariates' columns."""
    factors: Singles
    """They give what is left the variance that the column had."""

    @classmethod
    def fit(cls, covariates: "Encoder", block: Floats, columns: Singles) -> Self:
        design = covariates.columns(block).astype(float)
        effects = columns @ np.linalg.pinv(design, rcond=1e-5).astype(np.float32)
        unscaled = cls(covariates, effects, np.ones(len(columns), np.float32))
        before, after = columns.var(1), unscaled.apply(block, columns.copy()).var(1)
        factors = np.sqrt(before / np.maximum(after, 1e-30)) * (after > EXPLAINED * before)
        return replace(unscaled, factors=factors)

    def apply(self, block: Floats, columns: Singles) -> Singles:
        """In place. A batch that was never seen counts as blank, which is the training average."""
        block = block.copy()
        for place, category in self.covariates.categories.items():
            block[place, ~np.isin(block[place], category.codes)] = np.nan
        design = self.covariates.columns(block).astype(float)
        for start in range(0, len(columns), 1024):
            some = slice(start, start + 1024)
            explained = np.zeros(columns[some].shape)
            add_products(self.effects[some].astype(float), design, explained)
            columns[some] -= explained
        columns *= self.factors[:, None]
        return columns


@dataclass(frozen=True)
class Encoder:
    features: Ints
    """The table's, ascending. The other fields count along these."""
    starts: Ints
    centres: Floats
    factors: Floats
    limits: Floats
    """Features x 2. A value is first brought within these."""
    categories: dict[int, Category]
    blanks: dict[int, float]
    """The share of blanks, in each feature whose last column says whether a cell is blank."""
    adjustment: Adjustment | None
    label_centre: float
    label_unit: float

    @property
    def inputs(self) -> Ints:
        """The table's features that it reads, ascending: its own, and any that it adjusts for."""
        return np.union1d(self.features, self.adjustment.covariates.features) if self.adjustment else self.features

    def columns(self, block: Floats) -> Singles:
        """Columns x rows, from `inputs` x rows. An unknown level is a code that the table lacks, such as -1."""
        columns = np.empty((self.starts[-1], block.shape[1]), np.float32)
        own = block[self.inputs.searchsorted(self.features)] if self.adjustment else np.ascontiguousarray(block)
        self._write(slice(0, len(own)), own, columns)
        if self.adjustment:
            self.adjustment.apply(block[self.inputs.searchsorted(self.adjustment.covariates.features)], columns)
        return columns

    def encode(self, table: Table, rows: Ints, hidden: Ints | None = None) -> Encoded:
        """The blanks of `hidden` features are filled at random from their other cells, so no model can learn them."""
        columns = np.empty((self.starts[-1], len(rows)), np.float32)
        for some, block in table.blocks(self.features, rows):
            for place in () if hidden is None else hidden[(hidden >= some.start) & (hidden < some.stop)].tolist():
                cells, rng = block[place - some.start], np.random.default_rng(self.features[place])
                blank = np.isnan(cells)
                cells[blank] = rng.choice(cells[~blank], blank.sum())
            self._write(some, block, columns)
        if self.adjustment:
            self.adjustment.apply(table.block(self.adjustment.covariates.features, rows), columns)
        labels = table.task.scale_labels(table.labels[rows], self.label_centre, self.label_unit)
        return Encoded(columns, self.starts, labels, table.task, None if table.groups is None else table.groups[rows])

    def _write(self, some: slice, block: Floats, columns: Singles) -> None:
        starts = self.starts
        scaling.rescale(block, self.centres[some], self.factors[some], self.limits[some], starts[some], columns)
        for place, category in self.categories.items():
            if some.start <= place < some.stop:
                category.write(block[place - some.start], columns[starts[place] :][: len(category.codes)])
        for place, share in self.blanks.items():
            if some.start <= place < some.stop:
                columns[starts[place + 1] - 1] = (np.isnan(block[place - some.start]) - share) / np.sqrt(
                    share * (1 - share)
                )


def fit_encoder(table: Table, features: Ints, rows: Ints, encoding: Encoding) -> tuple[Encoder, Encoded]:
    """An encoder learnt from the rows, and those rows encoded."""
    encoder, telling = learn(table, features, rows, encoding)
    encoded = encoder.encode(table, rows, telling if encoding.blanks == "ignore" else None)
    if len(adjusted := table.having(Role.ADJUST)):
        covariates = learn(table, adjusted, rows, Encoding(encoding.scale.replace("none", "standard")), MAX_BATCHES)[0]
        block = table.block(adjusted, rows)
        adjustment = Adjustment.fit(covariates, block, encoded.columns)
        adjustment.apply(block, encoded.columns)
        encoder = replace(encoder, adjustment=adjustment)
        if table.task.averages:
            # What the covariates explain of a quantity would otherwise be noise to every model.
            design = covariates.columns(block).T.astype(float)
            explained = design @ np.linalg.lstsq(design, encoded.labels, rcond=1e-5)[0]
            encoded = replace(encoded, labels=encoded.labels - explained)
    return encoder, encoded


def encode(table: Table, features: Ints, rows: Ints, encoding: Encoding) -> Encoded:
    return fit_encoder(table, features, rows, encoding)[1]


def learn(
    table: Table, features: Ints, rows: Ints, encoding: Encoding, levels: int = MAX_LEVELS
) -> tuple[Encoder, Ints]:
    """An encoder that adjusts for nothing, and the places of the features whose blanks have something to say."""
    measures, limits = np.empty((len(features), 5)), np.tile([-np.inf, np.inf], (len(features), 1))
    widths, telling = np.ones(len(features), np.int64), np.zeros(len(features), bool)
    strata, categories = table.task.strata(table.labels[rows]), {}
    for some, block in table.blocks(features, rows):
        scaling.measure(block, _SCALES[encoding.scale], measures[some])
        for place in np.flatnonzero(table.categorical[features[some]]).tolist():
            category = categories[some.start + place] = Category.fit(block[place], encoding.scale, levels)
            widths[some.start + place] = len(category.codes)
        if encoding.scale == "robust":
            limits[some] = _limit(block, measures[some], strata)
        _, factors, _, _, blanks = measures[some].T
        if encoding.blanks != "mean" and len(gappy := np.flatnonzero((blanks > 0) & (blanks < len(rows)))):
            # A feature with one value has nothing else to say.
            telling[some][gappy] = oddities.follow_label(np.isnan(block[gappy]), strata) | (factors[gappy] == 0)
    marked = np.flatnonzero(telling & (encoding.blanks == "evidence"))
    widths[marked] += 1
    encoder = Encoder(
        features,
        np.concatenate([[0], np.cumsum(widths)]),
        measures[:, 0].copy(),
        measures[:, 1].copy(),
        limits,
        categories,
        dict(zip(marked.tolist(), (measures[marked, 4] / len(rows)).tolist(), strict=True)),
        None,
        *table.task.label_scale(table.labels[rows]),
    )
    return encoder, np.flatnonzero(telling)


def _limit(block: Floats, measures: Floats, strata: Ints) -> Floats:
    """The features' limits. Those with wild cells are measured again, with such cells confined."""
    wild, edges = oddities.find_wild(block, strata)
    limits = measures[:, 2:4].copy()
    limits[wild] = edges
    with np.errstate(invalid="ignore", over="ignore"):
        limits += np.outer(limits[:, 1] - limits[:, 0], [-MARGIN, MARGIN])
    if len(wild):
        confined, fresh = block[wild], np.empty((len(wild), 5))
        scaling.confine(confined, limits[wild])
        scaling.measure(confined, scaling.STANDARD, fresh)
        measures[wild, :2] = fresh[:, :2]
    return limits
