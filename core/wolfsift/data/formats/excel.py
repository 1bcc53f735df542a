"""Excel workbooks."""

import io
import warnings
from itertools import islice
from typing import Any

import numpy as np

from wolfsift.data.cells import Cells, Sheet, listed, quoted
from wolfsift.data.formats.packed import open_zip
from wolfsift.data.layout import MARGIN, lay_out
from wolfsift.data.roles import choose_sheet, find_name
from wolfsift.data.spec import TableSpec
from wolfsift.data.summary import Reading
from wolfsift.limits import Limits


def read_xlsx(raw: bytes, spec: TableSpec, limits: Limits) -> Sheet:
    from openpyxl import load_workbook

    open_zip(raw, limits).close()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles, which are not read.
        book = load_workbook(io.BytesIO(raw), read_only=True, data_only=True, keep_links=False)
        for worksheet in book.worksheets:
            worksheet.reset_dimensions()  # Many programs state them wrongly.
        worksheet, *others = _likely_sheets(book.worksheets, spec)
        matrix = _read_cells(worksheet, limits)
    cells = Cells.of_arrays([(np.arange(matrix.shape[1]), matrix)], spec.read.decimal, limits)
    sheet = lay_out(cells, None, spec, Reading(format="xlsx", sheet=worksheet.title))
    if others:
        sheet.notes.append(
            f"Read the worksheet {quoted(worksheet.title)}, and not {listed([each.title for each in others])}. "
            "Set read.sheet to choose another."
        )
    return sheet


def _likely_sheets(worksheets: list[Any], spec: TableSpec) -> list[Any]:
    """The visible worksheets that hold a table, and of those, any that name the target."""
    if spec.read.sheet is not None:
        return [worksheets[choose_sheet([each.title for each in worksheets], spec.read.sheet)]]
    if len(worksheets) == 1:
        return worksheets
    tables, naming = [], []
    for worksheet in worksheets:
        top = [[cell for cell in row if cell is not None] for row in islice(worksheet.values, MARGIN // 4)]
        top = [row for row in top if len(row) > 1]
        if worksheet.sheet_state == "visible" and len(top) > 1:
            tables.append(worksheet)
            # A key to the columns names the target too, but lower down.
            widest = max(top, key=len)
            if isinstance(spec.target, str) and find_name(list(map(str, widest)), spec.target):
                naming.append(worksheet)
    return naming or tables or worksheets[:1]


def _read_cells(worksheet: Any, limits: Limits) -> Any:
    rows, width, scanned = {}, 0, 0
    for number, row in enumerate(worksheet.values):
        limits.check("max_rows", number - MARGIN, "The worksheet has at least {} rows")
        scanned += len(row)
        limits.check("max_cells", scanned / 2, "The worksheet has over {} cells")
        # Formatting alone can stretch a row, or a sheet, far past its data.
        if row.count(None) < len(row):
            end = next(end for end in range(len(row), 0, -1) if row[end - 1] is not None)
            rows[number], width = row[:end], max(width, end)
            limits.check_shape(number - MARGIN, width)
    matrix = np.full((max(rows, default=-1) + 1, width), None)
    for number, row in rows.items():
        matrix[number, : len(row)] = row
    return matrix
