"""The sizes that a job's cost follows from."""

from typing import NamedTuple

from wolfsift.data.table import Header
from wolfsift.limits import DEFAULT_LIMITS
from wolfsift.selection.allowances import PANEL_SIZES, rows_learnt
from wolfsift.selection.plan import Outline

USUAL_SUBSET = 50
"""The features that `auto` keeps. It depends on the data, and little else depends on it."""
CELL_SECONDS, FEATURE_SECONDS = 1.2e-8, 1e-7
"""To fit an encoder and apply it."""
ROW_BYTES, NAME_BYTES = 120, 200
"""Beside the values: a row's label, group and places in the splits, and a column's name."""
SPARSE_BYTES = 24
"""For each value, as a sparse table is held by rows as well as by features."""


class Cost(NamedTuple):
    seconds: float
    memory: float
    """Bytes at the peak, beyond the process and its table."""


class Shape:
    def __init__(self, plan: Outline) -> None:
        spec, summary = plan.spec, plan.header.summary
        self.plan, self.spec, self.slots = plan, spec, plan.task.slots
        self.rows, self.features, self.columns = summary.rows, len(plan.features), plan.columns
        self.trials = plan.searches - spec.runs
        self.scored_rows = self.rows * spec.validation.repeats if spec.validation else 0
        """Held-out predictions, over all repeats."""
        self.held_out_rows = self.rows // (plan.folds + plan.forward) if plan.folds else 0
        self.training_rows = self.rows // 2 if plan.forward else self.rows - self.held_out_rows
        # A published optimizer starts from half of the features, and on a wide table stays near that.
        usual = USUAL_SUBSET if spec.optimizer.chooses_model else self.features
        usual = max(min(usual, self.features // 2), spec.min_features, len(spec.require))
        self.subset = min(usual, spec.max_features or usual, self.features)
        self.panels = [size for size in PANEL_SIZES if size < self.subset]

    @property
    def table_bytes(self) -> float:
        header = self.plan.header
        if header.sparse_values is None:
            return min(dense_bytes(header), SPARSE_BYTES * DEFAULT_LIMITS.max_cells)
        return SPARSE_BYTES * header.sparse_values + ROW_BYTES * self.rows + NAME_BYTES * len(header.names)

    def columns_of(self, features: int) -> int:
        return features * self.columns // self.features

    def learnt(self, rows: int, columns: int) -> int:
        return max(2, min(rows, rows_learnt(self.plan, columns)))


def dense_bytes(header: Header) -> int:
    return header.summary.rows * (8 * len(header.positions) + ROW_BYTES) + NAME_BYTES * len(header.names)


def encoding_seconds(rows: int, columns: int) -> float:
    return 2e-4 + columns * (FEATURE_SECONDS + rows * CELL_SECONDS)
