"""Data in memory as a file, from which a server reads the same table as the library would."""

import io
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from wolfsift.errors import InvalidInput


def pack(data: Any, y: Any, transposed: bool) -> tuple[str, IO[bytes]]:
    """A file and its name. The labels, if they come apart, are its last column."""
    frame, file = _frame(data), io.BytesIO()
    if transposed and y is not None:
        raise InvalidInput("To give y to a server, transpose the data yourself, and leave read.transpose out.")
    if transposed and frame is data and frame.dtypes.iloc[0].kind != "O":
        # The index names the features, and a file has no index.
        frame = frame.set_axis(frame.index.astype(str)).reset_index(names=frame.index.name or "", allow_duplicates=True)
    names = list(map(str, frame.columns))
    labels = None if y is None else _labels(y, len(frame))
    numeric = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in set(frame.dtypes))
    if labels is not None and numeric and not any(names):
        np.savez(file, X=frame.to_numpy(), y=labels)
        return "table.npz", file
    columns = [_column(column) for _, column in frame.items()]
    if labels is not None:
        columns.append(pa.array(labels))
        names.append(str(getattr(y, "name", None) or "y"))
    pq.write_table(pa.table(columns, names), file, write_statistics=False)
    return "table.parquet", file


def _frame(data: Any) -> pd.DataFrame:
    """A matrix's columns have empty names."""
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    frame = pd.DataFrame(data.toarray() if hasattr(data, "toarray") else data, copy=False)
    return frame.set_axis([""] * frame.shape[1], axis=1)


def _labels(y: Any, rows: int) -> Any:
    labels = pd.Series(np.ravel(np.array(y, object))).infer_objects()
    if len(labels) != rows:
        raise InvalidInput(f"y must hold one label for each of the {rows:,} rows, and it has {len(labels):,}.")
    return labels.to_numpy() if labels.dtype.kind in "biuf" else labels.astype("string").fillna("").to_numpy(str)


def _column(column: pd.Series) -> Any:
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError):  # Mixed types, which the server tells apart as it does in any text.
        return pa.array(column.astype("string"))
