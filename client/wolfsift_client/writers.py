"""A table with columns of any type, as Parquet or .h5ad."""

from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from wolfsift_client.extras import needing
from wolfsift_contract import frames

EXACT_INTEGERS = 2**53
SPARSE_PARTS = ("data", "indices", "indptr")


@dataclass
class Table:
    """Its columns are those of `body`, then any `annotations`, then any `labels`."""

    body: Any
    """A matrix, dense or sparse, or a pandas frame."""
    names: list[str]
    ids: list[str] | None = None
    id_name: Any = None
    annotations: Any = None
    labels: Any = None

    def column(self, place: int) -> Any:
        """An array or a pandas series."""
        if self.labels is not None and place == len(self.names) - 1:
            return self.labels
        if place >= (width := self.body.shape[1]):
            return self.annotations.iloc[:, place - width]
        return self.body.iloc[:, place] if frames.is_pandas(self.body) else self.body[:, place]


def plain(column: Any) -> Any:
    """Numbers, or else the text that the library would make of each cell."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return np.asarray(column, float if column.dtype == np.float16 else None)
    column = frames.as_objects(column) if frames.is_pandas(column) else column
    cells = (column.astype(str) if column.dtype.kind in "SMm" else column).tolist()
    if all(cell is None or _is_number(cell) for cell in cells):
        return np.array(cells, float)
    return np.array(["" if cell is None else str(cell) for cell in cells], object)


def write_parquet(table: Table, file: IO[bytes]) -> None:
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    def as_arrow(column: Any) -> Any:
        array = pa.array(plain(column), from_pandas=True)
        return array.dictionary_encode() if frames.is_categorical(column.dtype) else array

    columns = [as_arrow(table.column(place)) for place in range(len(table.names))]
    if table.ids is None:
        arrow = pa.table(columns, table.names)
    else:
        name = None if table.id_name is None or str(table.id_name) in table.names else str(table.id_name)
        index = pa.Table.from_pandas(pd.DataFrame(index=pd.Index(table.ids, name=name), columns=pd.Index([], str)))
        arrow = pa.table(columns + index.columns, table.names + index.column_names, metadata=index.schema.metadata)
    pq.write_table(arrow, file, write_statistics=False)


def write_h5ad(table: Table, file: IO[bytes]) -> None:
    with needing("Sending an AnnData object", "It comes with anndata: pip install anndata."):
        import h5py
        import pandas as pd

    def stored(values: Any) -> Any:
        return values.astype(h5py.string_dtype()) if values.dtype.kind in "UO" else values

    matrix, width = table.body, table.body.shape[1]
    with h5py.File(file, "w") as h5:
        if frames.is_sparse(matrix):
            h5.update({f"X/{part}": getattr(matrix, part) for part in SPARSE_PARTS})
            h5["X"].attrs.update({"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})
        else:
            h5["X"] = matrix
        for name, index in (("obs", table.ids), ("var", table.names[:width])):
            h5[f"{name}/_index"] = stored(np.array(index, str))
            h5[name].attrs["_index"] = "_index"
        h5["obs"].attrs["column-order"] = stored(np.array(table.names[width:], str))
        for place, name in enumerate(table.names[width:], width):
            values = plain(column := table.column(place))
            if frames.is_categorical(column.dtype):
                codes, levels = pd.factorize(values)
                categories = stored(np.asarray(levels, values.dtype))
                h5.update({f"obs/{name}/codes": codes, f"obs/{name}/categories": categories})
            else:
                h5[f"obs/{name}"] = stored(values)


def _is_number(cell: Any) -> bool:
    """Truth values and long integers are not: as labels or groups, they are spelled out."""
    whole = isinstance(cell, int | np.integer) and not isinstance(cell, bool)
    return isinstance(cell, float | np.floating) or (whole and -EXACT_INTEGERS < cell < EXACT_INTEGERS)
