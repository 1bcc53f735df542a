"""Data in memory as a file, from which a server reads the same table as the library would.

Numbers go as .npz, which is by far the quickest to write and to read, an AnnData object goes as .h5ad, and Parquet
takes everything else.
"""

import io
import re
from typing import IO, Any

import numpy as np

from wolfsift_client.writers import EXACT_INTEGERS, SPARSE_PARTS, Table, plain, write_h5ad, write_parquet
from wolfsift_contract import frames
from wolfsift_contract.errors import InvalidInput

_ARRAY_NAME = re.compile(
    rf"(?!(x|(feature|row)_names|file|allow_pickle|format|shape|row|col|coords|{'|'.join(SPARSE_PARTS)})$)\w+( \w+)*",
    re.IGNORECASE | re.ASCII,
)
"""What labels can be called in an .npz file."""


def pack(data: Any, y: Any, fields: dict[str, Any]) -> tuple[str, IO[bytes], dict[str, Any]]:
    """A file's name, the file, and the spec's fields as they apply to it."""
    read, target, names = dict(fields.get("read") or {}), fields.get("target"), None
    if type(data) is dict:  # A sparse matrix can be a kind of dict.
        if "X" not in data or data.keys() - {"X", "y", "feature_names"}:
            raise InvalidInput(
                'A dict must be {"X": [[...]], "y": [...], "feature_names": [...]}. Or give a DataFrame.'
            )
        data, y, names = data["X"], data.get("y") if y is None else y, data.get("feature_names")
    if read.get("transpose") and y is not None:
        raise InvalidInput("To give y to a server, transpose the data yourself, and leave read.transpose out.")
    table, index = _take_apart(data, names, read)
    if y is not None:
        target = _attach_labels(table, *frames.aligned_labels(y, index), target)
        fields = fields | {"target": target}
    file = io.BytesIO()
    if table.annotations is not None:
        write_h5ad(table, file)
        return "table.h5ad", file, fields | {"read": read | {"sheet": None}}
    if not (read.get("transpose") and frames.is_pandas(table.body)) and (arrays := _arrays(table, target)):
        np.savez(file, **arrays)
        return "table.npz", file, fields
    write_parquet(table, file)
    return "table.parquet", file, fields


def _take_apart(data: Any, names: list[str] | None, read: dict[str, Any]) -> tuple[Table, Any]:
    """The table, and the index by which labels are matched to its rows."""
    if frames.is_annotated(data):
        layers = frames.layers_of(data)
        title = _choose_layer(list(layers), read.get("sheet") or 0)
        names, ids = frames.cleaned([*layers[title].var_names, *data.obs.columns]), frames.cleaned(data.obs.index)
        return Table(_as_matrix(frames.matrix_of(data, title)), names, ids, annotations=data.obs), data.obs_names
    if (frame := frames.as_pandas(data)) is not None:
        table = Table(frame, frames.cleaned(frame.columns.tolist()), frames.ids_in(frame.index))
        if read.get("transpose"):  # The index names the features, whatever it holds.
            table.ids, table.id_name = frames.cleaned(frame.index.tolist()), frame.index.name
        return table, frame.index if frames.is_pandas(data) else None
    matrix = _as_matrix(data)
    if names is not None and len(names) != matrix.shape[bool(read.get("transpose")) ^ 1]:
        raise InvalidInput(f"feature_names has {len(names):,} names, and X's shape is {matrix.shape}.")
    return Table(matrix, [""] * matrix.shape[1] if names is None else frames.cleaned(names)), None


def _choose_layer(titles: list[str], sheet: str | int) -> str:
    for place, title in enumerate(titles):
        if sheet in (place, title) or (sheet not in titles and str(sheet).casefold() == title.casefold()):
            return title
    raise InvalidInput(f"read.sheet: there is no {sheet!r}. The data has {', '.join(map(repr, titles))}.")


def _as_matrix(data: Any) -> Any:
    data = data.tolist() if np.ma.isMaskedArray(data) else data  # Masked cells become None.
    matrix: Any = (
        data if frames.is_sparse(data) else np.asarray(data, object if isinstance(data, list | tuple) else None)
    )
    if matrix.ndim != 2 or not matrix.shape[0] or matrix.dtype.kind in "cV":
        raise InvalidInput(
            "The data must be a table of real numbers or text, with rows of one length. "
            f"Its shape is {matrix.shape}, and its cells are of type {matrix.dtype}."
        )
    if frames.is_sparse(matrix):
        return matrix if matrix.format == "csc" else matrix.tocsr()
    if matrix.dtype == object and (numbers := plain(matrix.ravel())).dtype != object:
        return numbers.reshape(matrix.shape)
    return matrix.view(np.uint8) if matrix.dtype == bool else matrix


def _attach_labels(table: Table, labels: Any, name: str, target: Any) -> str | int:
    """They become the last column. It gives the `target` that names them."""
    labels = np.array(labels, object) if isinstance(labels, list | tuple) else np.asarray(labels)
    name = frames.label_column(name, labels.shape, target, table.body.shape[0], table.names)
    if table.annotations is not None:  # HDF5 takes a name once.
        width = table.body.shape[1]
        table.names[width:] = [each + " (obs)" * (each == name) for each in table.names[width:]]
    elif frames.is_sparse(table.body) and not _ARRAY_NAME.fullmatch(name):
        name = "y"
    table.labels = labels.ravel()
    table.names.append(name)
    return name if table.names.count(name) == 1 else -1


def _arrays(table: Table, target: Any) -> dict[str, Any] | None:
    """The members of an .npz file, if one can hold the table."""
    arrays: dict[str, Any] = {} if table.ids is None else {"row_names": np.array(table.ids)}
    body, names = table.body, list(table.names)
    if isinstance(target, str) and target in names and not (table.labels is None and frames.is_sparse(body)):
        if names.count(target) > 1 or not _ARRAY_NAME.fullmatch(target):
            return None
        del names[place := names.index(target)]
        labels = plain(table.column(place))
        arrays[target] = labels.astype(str) if labels.dtype == object else labels
        if table.labels is None:
            others = np.delete(np.arange(body.shape[1]), place)
            body = body.iloc[:, others] if frames.is_pandas(body) else body[:, others]
    elif table.labels is not None:
        return None
    arrays["feature_names"] = np.array(names)
    if frames.is_sparse(body):
        parts = {part: getattr(body, part) for part in SPARSE_PARTS}
        return arrays | parts | {"format": body.format, "shape": body.shape}
    types = body.dtypes.unique() if frames.is_pandas(body) else [body.dtype]
    if not names or not all(isinstance(each, np.dtype) and each.kind in "iuf" for each in types):
        return None
    matrix = np.asarray(body)
    # A long ID would be rounded.
    return None if len(types) > 1 and (np.abs(matrix) >= EXACT_INTEGERS).any() else arrays | {"X": matrix}
