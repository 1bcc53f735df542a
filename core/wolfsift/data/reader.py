"""The one way in for the API, the library and the command line."""

from typing import Any

import numpy as np
import pandas as pd

from wolfsift.data.inline import InlineData
from wolfsift.data.spec import TableSpec
from wolfsift.data.summary import TableSummary
from wolfsift.data.table import Table
from wolfsift.limits import DEFAULT_LIMITS, Limits


def read_table(data: Any, spec: TableSpec, y: Any = None, *, limits: Limits = DEFAULT_LIMITS) -> Table:
    """Read a numeric CSV file, or an array and its labels."""
    if isinstance(data, InlineData):
        data, y = pd.DataFrame(data.X, columns=data.feature_names), data.y
    frame = pd.read_csv(data, low_memory=False) if y is None else pd.DataFrame(data)
    if y is None:
        y = frame.pop(spec.target)
    labels, classes = np.asarray(y), None
    if spec.task == "classification":
        names, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
        classes = dict(zip(map(str, names), counts.tolist(), strict=True))
    rows, width = frame.shape
    return Table(
        values=np.array(frame.to_numpy(float).T, order="C"),
        categorical=np.zeros(width, bool),
        positions=np.arange(width),
        names=list(map(str, frame.columns)),
        labels=labels,
        groups=None,
        summary=TableSummary(rows=rows, features=width, task=spec.task, target=str(spec.target), classes=classes),
    )
