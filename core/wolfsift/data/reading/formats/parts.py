"""A table whose columns already have types, on its way to becoming a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.data.reading.cells import Cells
from wolfsift.data.reading.sheet import Sheet, Sparse
from wolfsift.data.spec import Decimal
from wolfsift.limits import Limits
from wolfsift.options import Column
from wolfsift.text import count
from wolfsift_contract.datasets import Reading
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.frames import cleaned, is_sparse, label_column


class Part(NamedTuple):
    places: Ints
    matrix: Any
    """Rows x columns: an array of numbers or of any objects, or a sparse matrix."""


@dataclass(frozen=True)
class Parts:
    """At most one of the parts is sparse. The other fields are those of a `Sheet`."""

    parts: list[Part]
    names: list[str]
    target: int | None = None
    categorical: Sequence[int] = ()
    annotations: Sequence[int] = ()
    row_ids: list[str] | None = None

    @classmethod
    def of_matrix(cls, data: Any, limits: Limits, names: list[str] | None = None, transpose: bool = False) -> Self:
        matrix = as_matrix(data, limits)
        if transpose:
            matrix = matrix.T
        width = matrix.shape[1]
        if names is not None and len(names) != width:
            raise InvalidInput(f"feature_names has {count(len(names), 'name')}, and X has {width:,} columns.")
        return cls([Part(np.arange(width), matrix)], [""] * width if names is None else cleaned(names))

    @property
    def rows(self) -> int:
        return int(self.parts[0].matrix.shape[0])

    def beside(self, other: "Parts") -> Self:
        width = len(self.names)
        return replace(
            self,
            parts=self.parts + [Part(width + places, matrix) for places, matrix in other.parts],
            names=self.names + other.names,
            categorical=[*self.categorical, *(width + column for column in other.categorical)],
        )

    def with_labels(self, labels: Any, name: str, target: Column | None = None) -> Self:
        """Labels that come apart become the last column, under the name in `target` if that is a new one."""
        labels = np.array(labels, object) if isinstance(labels, (list, tuple)) else np.asarray(labels)
        name = label_column(name, labels.shape, target, self.rows, self.names)
        column = Parts([Part(np.arange(1), labels.reshape(-1, 1))], [name])
        return replace(self.beside(column), target=len(self.names))

    def sheet(self, reading: Reading, decimal: Decimal | None, limits: Limits) -> Sheet:
        dense = [part for part in self.parts if not is_sparse(part.matrix)]
        sparse = next((Sparse(matrix, places) for places, matrix in self.parts if is_sparse(matrix)), None)
        if sparse is not None:
            dense = [Part(places - np.searchsorted(sparse.columns, places), matrix) for places, matrix in dense]
        cells = Cells.of_arrays(dense, decimal, limits) if dense else Cells.of_numbers(np.empty((self.rows, 0)))
        sheet = Sheet(cells, list(self.names), reading, self.target, self.categorical)
        return replace(sheet, sparse=sparse, annotations=self.annotations, row_ids=self.row_ids)

    def sheet_of_samples(self, source: str, transpose: bool, limits: Limits) -> Sheet:
        """For formats whose rows are samples by definition."""
        if transpose:
            raise InvalidInput(f"read.transpose does not apply to {source.upper()}, whose rows are always samples.")
        return self.sheet(Reading(format=source), ".", limits)


def as_matrix(data: Any, limits: Limits) -> Any:
    if isinstance(data, (list, tuple)) and data and all(isinstance(row, (list, tuple)) for row in data):
        for number, row in enumerate(data):
            if len(row) != len(data[0]):
                raise InvalidInput(f"X[{number}] has {count(len(row), 'cell')}, where X[0] has {len(data[0]):,}.")
        data = np.array(data, object)
    elif np.ma.isMaskedArray(data):
        data = np.array(data.tolist(), object)  # Masked cells become None.
    matrix: Any = data if is_sparse(data) else np.asarray(data)
    if matrix.ndim != 2 or not matrix.shape[0]:
        raise InvalidInput(f"The data must be a table with rows and columns; its shape is {matrix.shape}.")
    if matrix.dtype.kind in "cV":
        raise InvalidInput("Cells must be real numbers or text, and these are complex numbers or records.")
    limits.check_shape(matrix.shape[0], matrix.shape[1], matrix.nnz if is_sparse(matrix) else None)
    if is_sparse(matrix):
        return _canonical(matrix)
    return matrix.view(np.uint8) if matrix.dtype == bool else matrix


def _canonical(data: Any) -> Any:
    from scipy.sparse import csc_array, csr_array

    matrix = csc_array(data) if data.format == "csc" else csr_array(data)
    matrix.check_format()  # Native code trusts the indices.
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix
