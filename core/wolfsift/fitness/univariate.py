"""The F-test, one feature at a time."""

import numpy as np

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.data.encoded import Encoded


def explained_variance(encoded: Encoded, rows: Ints | None = None) -> Floats:
    """The share of each feature's variance that the label explains, on all the rows or by some alone.

    It orders features as the F statistic does, and stays finite where that is infinite.
    """
    columns = encoded.columns
    directions = encoded.task.directions(encoded.labels) if rows is None else directions_within(encoded, rows)
    explained = np.square(columns @ directions.astype(np.float32), dtype=float).sum(1)
    total = encoded.per_feature(np.einsum("cr,cr->c", columns, columns))
    return encoded.per_feature(explained) / np.maximum(total, 1e-30)


def directions_within(encoded: Encoded, rows: Ints) -> Singles:
    """The task's directions for some rows, centred among them, and 0 in the others."""
    directions, some = (
        np.zeros((encoded.rows, encoded.task.slots), np.float32),
        encoded.task.directions(encoded.labels[rows]),
    )
    directions[rows] = some - some.mean(0)
    return directions
