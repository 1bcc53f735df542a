"""The target, as codes or quantities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.data.reading.cells import EXACT_INTEGERS
from wolfsift.data.reading.numerals import MISSING_AMONG_NUMBERS, WORD
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.reading.strings import factorize, loosely, matches, strings
from wolfsift.data.spec import TaskName
from wolfsift.limits import Limits
from wolfsift.text import count, quoted
from wolfsift_contract.errors import InvalidInput

MANY_CLASSES = 20


def has_value(sheet: Sheet, column: int, task: TaskName) -> Bools:
    """Among classes that are words, "None" and "-" are classes too."""
    numbers = sheet.cells.numbers[:, column]
    known = ~np.isnan(numbers)
    worded = np.flatnonzero(sheet.cells.kinds[:, column] == WORD)
    real = ~matches(sheet.cells.words(worded, column), MISSING_AMONG_NUMBERS)
    known[worded] = True if task == "classification" and (real.any() or len(np.unique(numbers[known])) < 2) else real
    return known


def read_labels(
    sheet: Sheet, column: int, task: TaskName, limits: Limits
) -> tuple[NDArray[Any], dict[str, int] | None]:
    """The labels, and each class's count. Every row must have a label."""
    numbers, name = sheet.cells.numbers[:, column], quoted(sheet.names[column])
    numeric = not np.isnan(numbers).any()
    for row in np.flatnonzero(np.isinf(numbers) & numeric)[:1]:
        raise InvalidInput(f"{sheet.quote(row, column)}, which is infinite. Correct the cell, or empty it.")
    if task == "regression":
        return _read_quantities(sheet, column), None
    codes, firsts, counts = code_column(sheet, column)
    if not numeric:
        codes, firsts, counts = _mend_slips(sheet, sheet.cells.typed(firsts, column), codes, firsts, counts)
    if len(counts) < 2:
        raise InvalidInput(
            f"The target {name} has one class only, {quoted(sheet.cells.typed(0, column)[0])}. "
            f"Classification needs at least two.{_transpose_hint(sheet)}"
        )
    if _too_varied(counts, fractional=numeric and bool((numbers % 1).any())):
        remedy = 'To predict a quantity, set task to "regression"' if numeric else "Choose another target"
        raise InvalidInput(
            f"The target {name} has {len(counts):,} different values in {len(codes):,} rows, "
            f"too many to be classes. {remedy}.{_transpose_hint(sheet)}"
        )
    limits.check("max_classes", len(counts), "The target has {} classes", 'Merge some, set task to "regression"')
    limits.check_names(classes := sheet.cells.typed(firsts, column), "class labels")
    return codes, dict(zip(classes, counts.tolist(), strict=True))


def _transpose_hint(sheet: Sheet) -> str:
    return " If the features are in rows, set read.transpose." if sheet.looks_transposed() else ""


def _mend_slips(sheet: Sheet, labels: list[str], codes: Ints, firsts: Ints, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """A stray `Good` or `good.` among `good`. Shorter words may be meant so, as the genotypes Aa and aa are."""
    spellings = factorize(loosely(strings(labels)))[1]
    commonest = np.empty(spellings.max() + 1, np.int64)
    order = np.argsort(counts, kind="stable")
    commonest[spellings[order]] = order
    twins = commonest[spellings]
    rare = ((counts <= 2) & (counts[twins] > 2 * counts)) | (counts < 0.02 * counts[twins])
    slips = [code for code in np.flatnonzero(rare).tolist() if sum(map(str.isalpha, labels[code])) >= 3]
    if not len(slips):
        return codes, firsts, counts
    mended = [
        f"{quoted(labels[slip])} as {quoted(labels[twins[slip]])} in {count(counts[slip], 'row')}"
        for slip in slips[:10]
    ]
    sheet.notes.append(f"Took slips in typing the target for its usual labels: {', '.join(mended)}.")
    meant = np.arange(len(counts))
    meant[slips] = twins[slips]
    kept, renumbered = np.unique(meant, return_inverse=True)
    return renumbered[codes], firsts[kept], np.bincount(renumbered[codes])


def _read_quantities(sheet: Sheet, column: int) -> Floats:
    numbers = sheet.cells.numbers[:, column] + 0.0
    for row in np.flatnonzero(np.isnan(numbers))[:1]:
        raise InvalidInput(
            f"{sheet.quote(row, column)}, and the target of a regression must be a number. "
            'Correct the cell, or set task to "classification".'
        )
    if numbers.min() == numbers.max():
        raise InvalidInput(f"The target {quoted(sheet.names[column])} is the same in every row: nothing to predict.")
    return numbers


def code_column(sheet: Sheet, column: int) -> tuple[Ints, Ints, Ints]:
    """Each row's code, and each code's first row and count. Numbers are ordered as numbers, others as text."""
    keys: NDArray[Any] = sheet.cells.numbers[:, column]
    if not (np.abs(keys) < EXACT_INTEGERS).all():
        keys = factorize(strings(sheet.cells.typed(np.arange(len(keys)), column)))[1]
    _, firsts, codes, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return codes, firsts, counts


def _too_varied(counts: Ints, fractional: bool) -> bool:
    """Grades such as 0.5 are classes, and so are many values that each recur. Prices and names are not."""
    singles = int((counts == 1).sum())
    if len(counts) > MANY_CLASSES:
        return fractional or 4 * singles > len(counts)
    return (fractional or len(counts) >= MANY_CLASSES // 2) and 2 * singles > int(counts.sum())
