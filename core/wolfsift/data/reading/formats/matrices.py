"""NumPy's and MATLAB's files of named arrays: X with its labels, or one matrix that holds both."""

import io
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wolfsift.data.names import choose_sheet, find_name
from wolfsift.data.reading.confined import convert
from wolfsift.data.reading.formats.packed import open_zip
from wolfsift.data.reading.formats.parts import Parts
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.spec import TableSpec
from wolfsift.limits import Limits
from wolfsift.text import listed, quoted
from wolfsift_contract.datasets import Reading
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.frames import cleaned, is_sparse

LABEL_NAMES = ("y", "label", "labels", "target", "gnd", "class")
SPARSE_PARTS = ("data", "indices", "indptr")


def read_npy(raw: bytes, spec: TableSpec, limits: Limits) -> Sheet:
    return _read_arrays({"X": _load(io.BytesIO(raw), "X", len(raw), limits)}, "npz", spec, limits)


def read_npz(raw: bytes, spec: TableSpec, limits: Limits) -> Sheet:
    arrays = {}
    with open_zip(raw, limits) as archive:
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as file:
                arrays[name] = _load(file, name, member.file_size, limits)
    if {"format", "shape", "data"} <= arrays.keys():  # As scipy.sparse.save_npz writes.
        layout, shape = str(arrays.pop("format").astype(str).item()), arrays.pop("shape").tolist()
        parts = {name: arrays.pop(name) for name in (*SPARSE_PARTS, "row", "col", "coords") if name in arrays}
        arrays["X"] = assemble_sparse(parts, layout, shape, limits)
    return _read_arrays(arrays, "npz", spec, limits)


def read_mat(raw: bytes, spec: TableSpec, limits: Limits) -> Sheet:
    shapes, arrays = convert("mat", raw, limits)
    for name, shape in shapes.items():
        matrix = assemble_sparse({part: arrays.pop(f"{name}/{part}") for part in SPARSE_PARTS}, "csc", shape, limits)
        arrays[name] = matrix.toarray() if 1 in shape else matrix
    return _read_arrays(arrays, "mat", spec, limits)


def assemble_sparse(parts: Mapping[str, NDArray[Any]], layout: str, shape: list[int], limits: Limits) -> Any:
    from scipy.sparse import coo_array, csc_array, csr_array

    rows, columns = shape
    limits.check_shape(rows, columns, parts["data"].size)
    if layout == "coo":
        places = tuple(parts["coords"]) if "coords" in parts else (parts["row"], parts["col"])
        return coo_array((parts["data"], places), (rows, columns))
    if layout not in ("csr", "csc"):
        raise InvalidInput(f"The sparse matrix is in the layout {quoted(layout)}. Save it as CSR, CSC or COO.")
    return (csr_array if layout == "csr" else csc_array)(tuple(parts[name] for name in SPARSE_PARTS), (rows, columns))


def _load(file: IO[bytes], name: str, size: int, limits: Limits) -> NDArray[Any]:
    npy = np.lib.format
    shape, _, dtype = (npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise InvalidInput(
            f"The array {quoted(name)} is pickled, and a pickle is never opened because it can run code. "
            "Convert it with astype(float) or astype(str) before saving."
        )
    limits.check("max_cells", math.prod(shape), "An array has {} cells")
    limits.check_unpacked(math.prod(shape) * dtype.itemsize, size)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _read_arrays(arrays: Mapping[str, Any], source: str, spec: TableSpec, limits: Limits) -> Sheet:
    vectors = [name for name, array in arrays.items() if not is_sparse(array) and _is_vector(array)]
    data, transpose = _choose_matrix(arrays, vectors, spec), spec.read.transpose
    vectors = [name for name in vectors if name != data]

    def pick(*names: str) -> str | None:
        return next((vectors.pop(place) for name in names for place in find_name(vectors, name)), None)

    names, ids = (
        name and cleaned(arrays[name].astype(str).ravel().tolist())
        for name in map(pick, ("feature_names", "row_names"))
    )
    wanted = [spec.target] if isinstance(spec.target, str) else []
    label = pick(*wanted, *LABEL_NAMES)
    matrix = arrays[data]
    for size, what, axis in ((arrays[label].size if label else 0, "labels", 0), (len(names or ()), "feature names", 1)):
        if size and size != matrix.shape[axis ^ transpose] and size in matrix.shape:
            raise InvalidInput(
                f"{quoted(data)} is {matrix.shape[0]:,} x {matrix.shape[1]:,}, and there are {size:,} {what}. "
                f"Set read.transpose to {str(not transpose).lower()}."
            )
    parts = Parts.of_matrix(matrix, limits, names or None, transpose)
    if ids and len(ids) == parts.rows:
        parts = replace(parts, row_ids=ids)
    if label:
        parts = parts.with_labels(arrays[label], label)
    sheet = parts.sheet(Reading(format=source, sheet=data, transposed=transpose), spec.read.decimal, limits)
    if not label and not isinstance(spec.target, int) and not any(find_name(parts.names, name) for name in wanted):
        sheet.unread = vectors
    return sheet


def _is_vector(array: NDArray[Any]) -> bool:
    return array.ndim == 1 or (array.size > 1 and array.size in array.shape)


def _choose_matrix(arrays: Mapping[str, Any], vectors: list[str], spec: TableSpec) -> str:
    matrices = [name for name, array in arrays.items() if array.ndim == 2 and (max(array.shape) > 1 or name == "X")]
    if not matrices:
        raise InvalidInput(f"The file holds no matrix. Its arrays are: {listed(list(arrays)) or 'none'}.")
    if spec.read.sheet is not None:
        return matrices[choose_sheet(matrices, spec.read.sheet)]
    likely = [matrices[place] for place in find_name(matrices, "X")] or [
        each for each in matrices if each not in vectors
    ]
    if len(likely) != 1:
        raise InvalidInput(f"Any of {listed(matrices)} could be the data. Name one in read.sheet.")
    return likely[0]
