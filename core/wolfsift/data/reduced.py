"""The user's own table, cut down to a selection."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from wolfsift.data.spec import TableSpec


def reduced_frame(data: Any, spec: TableSpec, indices: Sequence[int]) -> pd.DataFrame:
    """The columns at `indices`, then the target."""
    frame = pd.read_csv(data, low_memory=False)
    target = frame.pop(spec.target)
    return pd.concat([frame.iloc[:, list(indices)], target], axis=1)
