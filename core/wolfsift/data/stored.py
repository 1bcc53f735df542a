"""A table as bytes: a signature, a line of JSON, then its arrays in NumPy's format, without pickle."""

from typing import IO, Literal

import numpy as np
from pydantic import BaseModel

from wolfsift.data.summary import TableSummary
from wolfsift.data.table import Table
from wolfsift.errors import InvalidInput

SIGNATURE = b"wolfsift table\n"


class _Header(BaseModel):
    version: Literal[1] = 1
    names: list[str]
    summary: TableSummary
    grouped: bool


def save_table(table: Table, file: IO[bytes]) -> None:
    """The same table always gives the same bytes. `file` need only have `write`."""
    header = _Header(names=table.names, summary=table.summary, grouped=table.groups is not None)
    file.write(SIGNATURE + header.model_dump_json().encode() + b"\n")
    for array in (table.values, table.categorical, table.positions, table.labels, table.groups):
        if array is not None:
            np.lib.format.write_array(file, array, version=(1, 0), allow_pickle=False)


def load_table(file: IO[bytes]) -> Table:
    try:
        if file.read(len(SIGNATURE)) != SIGNATURE:
            raise ValueError("it lacks the signature")
        header = _Header.model_validate_json(file.readline())
        values, categorical, positions, labels, *groups = (
            np.lib.format.read_array(file, allow_pickle=False) for _ in range(4 + header.grouped)
        )
    except ValueError as error:
        raise InvalidInput("The stored dataset is damaged, or was written by a later release.") from error
    return Table(values, categorical, positions, header.names, labels, groups[0] if groups else None, header.summary)
