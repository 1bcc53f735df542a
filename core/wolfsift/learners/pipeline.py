"""An encoder, a model and a rule: what the judge scores, and what a job delivers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.data.encoder import Encoder
from wolfsift.data.table import Table
from wolfsift.learners.base import Predictions, Trained
from wolfsift.learners.rules import Rule

CELLS_AT_ONCE, ROWS_AT_ONCE = 2**23, 4096


@dataclass(frozen=True)
class Pipeline:
    encoder: Encoder
    trained: Trained
    rule: Rule

    def predict(self, block: Floats) -> Predictions:
        """From `encoder.inputs` x rows, as `Table.block` gives them."""
        return self.predict_encoded(self.encoder.columns(block))

    def predict_encoded(self, columns: Singles) -> Predictions:
        grades = self.trained.grade(columns)
        return self.rule.apply(grades, lambda: self.trained.verdicts(columns, grades))

    def predict_rows(self, table: Table, rows: Ints, checkpoint: Callable[[], None]) -> Iterator[Predictions]:
        """For rows of the table that it was fitted on, a few at a time."""
        step = max(16, min(ROWS_AT_ONCE, CELLS_AT_ONCE // int(self.encoder.starts[-1])))
        for start in range(0, len(rows), step):
            checkpoint()
            yield self.predict_encoded(self.encoder.encode(table, rows[start : start + step]).columns)
