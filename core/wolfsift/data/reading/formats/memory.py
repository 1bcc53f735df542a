"""Data frames, AnnData objects, arrays, sparse matrices and inline JSON."""

from dataclasses import replace
from typing import Any

import numpy as np

from wolfsift.data.inline import InlineData
from wolfsift.data.names import choose_sheet
from wolfsift.data.reading.formats.parts import Part, Parts, as_matrix
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.spec import TableSpec
from wolfsift.limits import Limits
from wolfsift_contract.datasets import Reading
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.frames import (
    aligned_labels,
    as_objects,
    as_pandas,
    cleaned,
    ids_in,
    is_annotated,
    is_categorical,
    is_pandas,
    layers_of,
    matrix_of,
)


def read_in_memory(data: Any, y: Any, spec: TableSpec, limits: Limits) -> Sheet:
    parts, source = take_apart(data, y, spec, limits)
    reading = Reading(format=source, transposed=spec.read.transpose and source != "anndata")
    return parts.sheet(reading, spec.read.decimal, limits)


def take_apart(data: Any, y: Any, spec: TableSpec, limits: Limits) -> tuple[Parts, str]:
    """The table with its labels attached, and what kind of thing it was."""
    if type(data) is dict:  # A sparse matrix can be a kind of dict.
        data = InlineData.parse(data)
    index = None
    if isinstance(data, InlineData):
        parts, source = Parts.of_matrix(data.X, limits, data.feature_names, spec.read.transpose), "inline"
        y = data.y if y is None else y
    elif is_annotated(data):
        parts, source, index = _of_anndata(data, spec, limits), "anndata", data.obs_names
    elif (frame := as_pandas(data)) is not None:
        limits.check_shape(*frame.shape)
        frame = _transposed(frame, labelled=y is None) if spec.read.transpose else frame
        parts, source, index = of_frame(frame, limits), "dataframe", frame.index if is_pandas(data) else None
    else:
        parts, source = Parts.of_matrix(data, limits, transpose=spec.read.transpose), "array"
    if y is not None:
        parts = parts.with_labels(*aligned_labels(y, index), spec.target)
    return parts, source


def of_frame(frame: Any, limits: Limits) -> Parts:
    # By type and not by column, since pandas pays dearly for each column.
    codes, types = frame.dtypes.factorize()
    parts, categorical = list[Part](), list[int]()
    for code, dtype in enumerate(types):
        places = np.flatnonzero(codes == code)
        block = frame.iloc[:, places]
        plain = isinstance(dtype, np.dtype) and dtype.kind in "iufc"
        parts.append(Part(places, as_matrix(block.to_numpy() if plain else as_objects(block), limits)))
        if is_categorical(dtype):
            categorical += places.tolist()
    if not parts:
        raise InvalidInput("The table has no columns.")
    return Parts(parts, cleaned(frame.columns.tolist()), categorical=sorted(categorical), row_ids=ids_in(frame.index))


def of_annotated(matrix: Any, names: list[str], observations: Any, limits: Limits) -> Parts:
    """AnnData's matrix, then its `obs`."""
    parts = Parts.of_matrix(matrix, limits, names)
    if len(observations) != parts.rows:
        raise InvalidInput(f"obs has {len(observations):,} rows, and the matrix has {parts.rows:,}.")
    if observations.shape[1]:
        parts = parts.beside(of_frame(observations, limits))
    ids = cleaned(observations.index.tolist())
    return replace(parts, annotations=list(range(len(names), len(parts.names))), row_ids=ids)


def _of_anndata(data: Any, spec: TableSpec, limits: Limits) -> Parts:
    layers = layers_of(data)
    title = list(layers)[choose_sheet(list(layers), spec.read.sheet or 0)]
    return of_annotated(matrix_of(data, title), list(layers[title].var_names), data.obs, limits)


def _transposed(frame: Any, labelled: bool) -> Any:
    """As for a file: the column names become column 0, and a first column of text names the features."""
    if frame.shape[1] and frame.dtypes.iloc[0].kind == "O":
        frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0], axis=0)
    turned = frame.T
    if labelled:
        turned.insert(0, frame.index.name or "", frame.columns.to_numpy(), allow_duplicates=True)
        turned = turned.reset_index(drop=True)  # They may be labels, and so no IDs.
    return turned
