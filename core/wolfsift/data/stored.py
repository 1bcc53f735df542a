"""A table as bytes: a signature, a line of JSON, then its arrays in NumPy's format, without pickle.

From format 2, the line and each array are followed by their CRC-32. Format 1 has none, so a reader that has
other evidence can `vouch` for it. Given the file's `size`, a reader sets aside no more memory than that.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO, Any, Literal

import numpy as np
from isal.isal_zlib import crc32
from pydantic import BaseModel, Field

from wolfsift.data.sparse import SparseValues
from wolfsift.data.table import Header, Role, Table
from wolfsift_contract.datasets import TableSummary
from wolfsift_contract.errors import InvalidInput

SIGNATURE = b"wolfsift table\n"
_FORMAT_1 = ("categorical", "positions", "labels", "groups")
_HEADER = ("categorical", "positions", "roles", "labels", "groups", "times", "row_numbers", "packed_ids")
_SKIP_BYTES = 2**20
_SPARSE = ("data", "indices", "indptr")


class _Preface(BaseModel):
    version: Literal[1, 2] = 2
    names: list[str]
    summary: TableSummary
    levels: dict[int, list[str]] = {}
    floors: dict[int, float] = {}
    id_name: str | None = None
    sparse_values: int | None = Field(None, exclude_if=lambda count: count is None)
    arrays: list[str] = []
    """Those that follow, in order."""
    grouped: bool = False
    """In format 1, whether the last array is there."""


_DESCRIBED = ("names", "summary", "levels", "floors", "id_name", "sparse_values")


def save_table(table: Table, file: IO[bytes]) -> None:
    """The same table always gives the same bytes. `file` need only have `write`."""
    arrays = {name: array for name in (*_HEADER, "values") if (array := getattr(table, name)) is not None}
    if table.sparse:
        arrays |= {"features": table.sparse.features} | {name: getattr(table.sparse.matrix, name) for name in _SPARSE}
    preface = _Preface(arrays=list(arrays), **{name: getattr(table, name) for name in _DESCRIBED})
    line = preface.model_dump_json().encode() + b"\n"
    file.write(SIGNATURE + line + _checksum(line))
    for array in map(np.ascontiguousarray, arrays.values()):
        np.lib.format.write_array(file, array, version=(1, 0), allow_pickle=False)
        file.write(_checksum(array))


def load_table(file: IO[bytes], size: float = math.inf, vouch: Callable[[], bool] | None = None) -> Table:
    with _opening():
        fields = _read_fields(file, size, vouch, with_values=True)
        if "features" in fields:
            from scipy.sparse import csr_array

            features, parts = fields.pop("features"), tuple(fields.pop(name) for name in _SPARSE)
            fields["sparse"] = SparseValues(features, csr_array(parts, (len(features), len(fields["labels"]))))
        return Table(**fields)


def load_header(file: IO[bytes], size: float = math.inf, vouch: Callable[[], bool] | None = None) -> Header:
    """Stops short of the values."""
    with _opening():
        return Header(**_read_fields(file, size, vouch, with_values=False))


def _read_fields(file: IO[bytes], size: float, vouch: Callable[[], bool] | None, with_values: bool) -> dict[str, Any]:
    if file.read(len(SIGNATURE)) != SIGNATURE:
        raise ValueError("it lacks the signature")
    preface = _Preface.model_validate_json(line := file.readline())
    fields: dict[str, Any] = {"groups": None} | {name: getattr(preface, name) for name in _DESCRIBED}
    if preface.version == 1:
        if vouch and not vouch():
            raise ValueError("its digest does not match")
        if with_values:
            fields["values"] = _read_array(file, size)
        else:
            _skip_array(file)
        for name in _FORMAT_1 if preface.grouped else _FORMAT_1[:-1]:
            fields[name] = _read_array(file, size)
        roles, row_numbers = np.full(len(fields["positions"]), Role.FEATURE), np.arange(1, preface.summary.rows + 1)
        return fields | {"roles": roles, "row_numbers": row_numbers}
    _verify(file, line)
    for name in preface.arrays:
        if with_values or name in _HEADER:
            fields[name] = _read_array(file, size)
            _verify(file, fields[name])
    return fields


def _read_form(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any], int]:
    """The next array's shape, type and bytes."""
    np.lib.format.read_magic(file)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
    if by_column or dtype.kind not in "biuf":
        raise ValueError("no such array is ever stored")
    return shape, dtype, math.prod(shape) * dtype.itemsize


def _read_array(file: Any, most_bytes: float) -> Any:
    """NumPy's own reader trusts the shape, and copies twice from anything but a local file."""
    shape, dtype, length = _read_form(file)
    if length > most_bytes or file.readinto(content := np.empty(length, np.uint8)) != length:
        raise ValueError("it is cut short")
    return content.view(dtype).reshape(shape)


def _skip_array(file: IO[bytes]) -> None:
    *_, length = _read_form(file)
    for start in range(0, length, _SKIP_BYTES):
        file.read(min(_SKIP_BYTES, length - start))


def _checksum(content: Any) -> bytes:
    """An array's type and shape count too."""
    form = "" if isinstance(content, bytes) else f"{content.dtype.str}{content.shape}"
    return crc32(content, crc32(form.encode())).to_bytes(4, "little")


def _verify(file: IO[bytes], content: Any) -> None:
    if file.read(4) != _checksum(content):
        raise ValueError("its checksum does not match")


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, SyntaxError, TypeError, TokenError) as error:  # NumPy parses its header as Python.
        raise InvalidInput(
            "The stored dataset is damaged, or was written by a later release. Upload it again."
        ) from error
