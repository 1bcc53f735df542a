"""The F-test, one feature at a time."""

import numpy as np

from wolfsift.arrays import Floats
from wolfsift.fitness.sample import Sample


def explained_variance(sample: Sample, rows: int | None = None) -> Floats:
    """The share of each feature's variance that the label explains, on the rows that the sample was fitted on.

    It orders features as the F statistic does, and stays finite where that is infinite.
    """
    columns, labels = sample.columns[:, :rows], sample.labels[:rows]
    if sample.classes:
        members = labels[:, None] == np.arange(sample.classes)
        directions = members / np.sqrt(np.maximum(members.sum(0), 1))
    else:
        directions = labels[:, None] / np.sqrt(len(labels))
    explained = np.square(columns @ directions.astype(np.float32), dtype=float).sum(1)
    total = sample.per_feature(np.einsum("cr,cr->c", columns, columns))
    return sample.per_feature(explained) / np.maximum(total, 1e-30)
