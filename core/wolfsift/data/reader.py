"""The one way in for the API, the library and the command line."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import to_json

from wolfsift.arrays import Floats, Ints
from wolfsift.data.design.inference import Clues, infer
from wolfsift.data.design.sketch import sketch
from wolfsift.data.reading.bookkeeping import Bookkeeping
from wolfsift.data.reading.clues import gather_clues, row_ids
from wolfsift.data.reading.columns import Columns
from wolfsift.data.reading.formats import open_sheet
from wolfsift.data.reading.labels import has_value, read_labels
from wolfsift.data.reading.remarks import remark_on
from wolfsift.data.reading.roles import assign_roles
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.reading.storing import Storing, set_sparse_aside
from wolfsift.data.spec import TableSpec
from wolfsift.data.table import Table
from wolfsift.limits import DEFAULT_LIMITS, Limits
from wolfsift.refusals import SMALL_BYTES
from wolfsift.text import count, quoted
from wolfsift_contract.datasets import TableSummary
from wolfsift_contract.errors import InvalidInput


def read_table(
    data: Any,
    spec: TableSpec,
    y: Any = None,
    *,
    samples: Any = None,
    groups: Ints | None = None,
    times: Floats | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Table:
    """Read a file (a path, bytes or a binary stream), a data frame, an array, a sparse matrix or `InlineData`.

    Labels are in `y`, or in the column that `spec.target` names, which may be one of the sheet `samples`.
    `groups` and `times` have a number for every row, in place of a column. Raises `InvalidInput` or `TooLarge`.
    """
    whole = open_sheet(data, spec, y, limits, samples)
    limits.check_names(whole.names, "column names")
    roles = assign_roles(whole, spec)
    kept, dropped = _keep_labelled(whole, roles.target, spec)
    sheet, places, sparse = set_sparse_aside(whole, roles, kept[-1] - kept[0])
    roles = roles.among(places)
    labels, classes = read_labels(sheet, roles.target, spec.task, limits)
    books = Bookkeeping(sheet, labels, kept, roles.unnamed_first)
    groups = None if groups is None else np.unique(groups[kept], return_inverse=True)[1]
    clues = gather_clues(sheet, roles, books, groups, None if times is None else times[kept])
    ids, id_name = row_ids(sheet, clues.keys)
    storing = Storing(whole.names, Columns(sheet, roles, books), places, sparse)
    summary = TableSummary(
        rows=len(labels),
        task=spec.task,
        target=sheet.names[roles.target],
        classes=classes,
        dropped_rows=dropped,
        read=sheet.reading,
        notes=sheet.notes,
        **storing.summary_fields(),
    )
    numbers, row_numbers = sheet.cells.numbers, kept + 1 if sheet.row_numbers is None else sheet.row_numbers
    del sheet, whole  # Their text is as large as the values that are about to be made.
    if numbers.nbytes > SMALL_BYTES:
        pa.default_memory_pool().release_unused()
    table = Table(
        labels=labels,
        groups=None,
        row_numbers=row_numbers,
        packed_ids=None if ids is None else np.frombuffer(to_json(ids), np.uint8),
        id_name=id_name,
        summary=summary,
        **storing.table_fields(numbers),
    )
    clues, gappy = replace(clues, batches=storing.features(books.batches).tolist()), storing.gappy
    del numbers, storing, sparse, ids
    return _with_design(table, spec, clues, gappy)


def _keep_labelled(sheet: Sheet, target: int, spec: TableSpec) -> tuple[Ints, int]:
    """Where the rows that are kept were, and how many were dropped."""
    kept = np.flatnonzero(has_value(sheet.take([target]), 0, spec.task))
    if not len(kept):
        raise InvalidInput(f"The target {quoted(sheet.names[target])} is empty in every row. Choose another.")
    if dropped := sheet.cells.shape[0] - len(kept):
        sheet.keep_rows(kept)
        sheet.notes.append(f"Dropped {count(dropped, 'row')} with no label.")
    return kept, dropped


def _with_design(table: Table, spec: TableSpec, clues: Clues, gappy: Ints) -> Table:
    sketched, summary = sketch(table), table.summary
    found = infer(table, spec, clues, sketched)
    table = replace(table, groups=found.groups, times=found.times)
    summary.design, summary.groups = found.design, None if found.groups is None else int(found.groups.max()) + 1
    summary.notes += [*found.notes, *remark_on(table, clues, sketched, gappy)]
    return table
