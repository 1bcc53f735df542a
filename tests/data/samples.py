"""One small table, and ways to save it."""

import io

import numpy as np
import pandas as pd
from openpyxl import Workbook
from scipy.io import savemat

from wolfsift.data.reader import read_table
from wolfsift.data.spec import TableSpec
from wolfsift.limits import Limits

ROWS = 24
_rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "größe": _rng.normal(170, 10, ROWS).round(1),
        "income": _rng.uniform(900, 9000, ROWS).round(2),
        "site": np.resize(["Köln", "São Paulo", "Nice"], ROWS),
        "change": np.where(np.arange(ROWS) == 4, np.nan, _rng.normal(0, 1, ROWS).round(2)),
        "class": np.resize(["bénin", "malin"], ROWS),
    }
)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
X = _rng.integers(-9, 9, (ROWS, 4)) / 2
Y = np.resize([2, 10], ROWS)


def read(data, y=None, limits=None, **fields):
    data = data.encode() if isinstance(data, str) else data
    return read_table(data, TableSpec.parse(fields), y, limits=Limits(**limits or {}))


def with_column(cells, name="x", **fields):
    """Read a table whose second feature has the given cells."""
    rows = [f'{row % 7},"{cell}",{"ab"[row % 2]}' for row, cell in enumerate(cells)]
    return read("\n".join([f"first,{name},class", *rows]), target="class", **fields)


def with_labels(labels, **fields):
    return read("x,class\n" + "".join(f"{row % 7},{each}\n" for row, each in enumerate(labels)), target=1, **fields)


def assert_same(table, expected, names=True):
    np.testing.assert_array_equal(table.values, expected.values)
    assert table.values.flags.c_contiguous
    assert table.labels.tolist() == expected.labels.tolist()
    assert table.classes == expected.classes
    assert table.categorical.tolist() == expected.categorical.tolist()
    if names:
        assert [table.names[at] for at in table.positions] == [expected.names[at] for at in expected.positions]


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def xlsx(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def mat(compress=False, **arrays):
    return saved(lambda file: savemat(file, arrays, do_compression=compress))


def npz(**arrays):
    return saved(lambda file: np.savez_compressed(file, **arrays))


CELLS = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
ARFF = (
    "% A comment\n@RELATION\tclinic\n@attribute größe real\n@attribute income INTEGER\n"
    "@attribute site {Nice, 'São Paulo', Köln}\n@attribute change numeric\n@attribute class {malin, bénin}\n@data\n"
    + FRAME.to_csv(index=False, header=False, na_rep="?").replace("São Paulo", "'São Paulo'")
).encode()
_PAIRS = [[(column, value) for column, value in enumerate(row) if value] for row in X.tolist()]
SPARSE_ARFF = (
    "@relation r\n"
    + "".join(f"@attribute x{column} numeric\n" for column in range(4))
    + "@attribute y {2, 10}\n@data\n"
    + "".join(
        "{" + ", ".join([f"{c} {v}" for c, v in pairs] + ["4 10"] * int(label == 10)) + "}\n"
        for pairs, label in zip(_PAIRS, Y, strict=True)
    )
).encode()
LIBSVM = "".join(
    f"{label} {' '.join(f'{c + 1}:{v}' for c, v in pairs)} \n" for pairs, label in zip(_PAIRS, Y, strict=True)
).encode()
