"""Workbooks: .xlsx, .xls and .ods."""

from typing import Any

import numpy as np

from wolfsift.data.names import choose_sheet, find_name
from wolfsift.data.reading.cells import Cells
from wolfsift.data.reading.confined import convert
from wolfsift.data.reading.formats.packed import open_zip
from wolfsift.data.reading.layout import MARGIN, lay_out
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.spec import TableSpec
from wolfsift.limits import Limits
from wolfsift.text import listed, quoted
from wolfsift_contract.datasets import Reading


def read_workbook(raw: bytes, spec: TableSpec, limits: Limits) -> Sheet:
    source = "xls"
    if raw.startswith(b"PK"):
        with open_zip(raw, limits) as archive:
            source = "ods" if "content.xml" in archive.namelist() else "xlsx"
    book = convert("workbook", raw, limits).about
    title, *others = _likely_sheets(book, spec)
    matrix = np.array(book.pop(title)["rows"] or [[""]], object)
    cells = Cells.of_arrays([(np.arange(matrix.shape[1]), matrix)], spec.read.decimal, limits)
    sheet = lay_out(cells, None, spec, Reading(format=source, sheet=title))
    if others:
        sheet.notes.append(
            f"Read the worksheet {quoted(title)}, and not {listed(others)}. Set read.sheet to choose another."
        )
    return sheet


def _likely_sheets(book: dict[str, Any], spec: TableSpec) -> list[str]:
    """The visible worksheets that hold a table, and of those, any that name the target."""
    titles = list(book)
    if spec.read.sheet is not None:
        return [titles[choose_sheet(titles, spec.read.sheet)]]
    tables, naming = [], []
    for title, worksheet in book.items():
        top = [row for row in worksheet["rows"][:MARGIN] if len(row) - row.count("") > 1]
        if worksheet["visible"] and len(top) > 1:
            tables.append(title)
            # Only the header counts: a key to the columns names the target too, but lower down.
            header = min(top, key=lambda row: row.count(""))
            if isinstance(spec.target, str) and find_name(list(map(str, header)), spec.target):
                naming.append(title)
    return naming or tables or titles[:1]
