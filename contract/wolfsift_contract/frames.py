"""How data in memory is taken apart, by the library and by the client alike.

These work through the objects that they are given, and so need no library that the caller has not already loaded.
"""

import sys
from collections.abc import Sequence
from typing import Any

from wolfsift_contract.errors import InvalidInput


def is_pandas(data: Any) -> bool:
    return _is_of("pandas", ("DataFrame", "Series"), data)


def is_sparse(data: Any) -> bool:
    return hasattr(data, "nnz")


def is_annotated(data: Any) -> bool:
    return hasattr(type(data), "obs_names")


def is_categorical(dtype: Any) -> bool:
    return dtype.name == "category" or _is_of("pyarrow", ("DictionaryType",), getattr(dtype, "pyarrow_dtype", None))


def as_pandas(data: Any) -> Any:
    """A data frame of any library as one of pandas, or None for anything else."""
    if is_pandas(data):
        return data if data.ndim == 2 else None
    if isinstance(data, list | tuple) or _is_of("numpy", ("ndarray",), data) or is_sparse(data):
        return None
    if not _is_of("pyarrow", ("Table", "RecordBatch"), data):
        import narwhals.stable.v2 as nw

        frame = nw.from_native(data, pass_through=True)
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
            return None
        data = (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_arrow()
    # As objects, or a long ID would be rounded wherever its column has a gap.
    return data.to_pandas(use_threads=False, integer_object_nulls=True)


def as_objects(frame: Any, missing: str | None = None) -> Any:
    """Each type of column has its own missing value, and all become the same."""
    cells = frame.astype(object).to_numpy(copy=True)
    cells[frame.isna().to_numpy(bool)] = missing
    return cells


def cleaned(names: Sequence[Any]) -> list[str]:
    """Half a surrogate pair could be neither matched nor stored."""
    return [str(name).encode(errors="replace").decode().strip() for name in names]


def ids_in(index: Any) -> list[str] | None:
    """Numbers with no name may be no more than what is left of the rows' positions."""
    kind = index.inferred_type
    identifies = kind == "string" or (kind == "integer" and index.name is not None)
    return cleaned(as_objects(index.to_series(), "")) if identifies else None


def layers_of(annotated: Any) -> dict[str, Any]:
    """The titles of an AnnData object's matrices, each with what holds its `var_names`."""
    layers = dict.fromkeys(sorted(filter(None, annotated.layers)), annotated)
    return {"X": annotated} | layers | ({} if annotated.raw is None else {"raw": annotated.raw})


def matrix_of(annotated: Any, title: str) -> Any:
    layers = layers_of(annotated)
    matrix = layers[title].X if title in ("X", "raw") else annotated.layers[title]
    if matrix is None:
        others = ", ".join(map(repr, list(layers)[1:]))
        raise InvalidInput(f"The AnnData object has no X. Name one of {others} in read.sheet.")
    return matrix.to_memory() if hasattr(matrix, "to_memory") else matrix  # It may have been left on disk.


def aligned_labels(y: Any, index: Any) -> tuple[Any, str]:
    """In the order of the rows, and their name."""
    name = str(getattr(y, "name", None) or "y")
    if not is_pandas(y):
        return (y.to_list() if hasattr(y, "to_list") else y.to_pylist() if hasattr(y, "to_pylist") else y), name
    if index is not None and len(y) == len(index) and not y.index.equals(index):
        shared = index.isin(y.index)
        if shared.all() and index.is_unique:
            y = y.reindex(index)
        elif (shared.all() and y.index.isin(index).all()) or (shared.any() and index.inferred_type == "string"):
            raise InvalidInput(
                "X and y have indexes that differ, and that cannot be matched one to one. "
                "Give both the same index, or pass y.to_numpy() to pair them by position."
            )
    return as_objects(y), name


def label_column(name: str, shape: tuple[int, ...], target: Any, rows: int, names: list[str]) -> str:
    """What labels that come apart are called as a column: `target`, if that is a new name."""
    if shape not in ((rows,), (rows, 1), (1, rows)):
        raise InvalidInput(f"{name} must hold one label for each of the {rows:,} rows; its shape is {shape}.")
    if target not in (None, -1) and (not isinstance(target, str) or target in names):
        raise InvalidInput("Give the labels once: as y, or as the column that target names.")
    return cleaned([target if isinstance(target, str) else name])[0]


def _is_of(library: str, kinds: tuple[str, ...], data: Any) -> bool:
    """Without importing it."""
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, kind) for kind in kinds))
