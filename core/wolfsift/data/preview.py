"""A table's columns before any is the target, so that a person can pick one."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np

from wolfsift.data.names import find_name
from wolfsift.data.reading.labels import MANY_CLASSES, code_column, has_value, read_labels
from wolfsift.data.reading.numerals import WORD
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.spec import TaskName
from wolfsift.limits import Limits
from wolfsift.options import Column
from wolfsift_contract.errors import InvalidInput

SHORTLIST = 60
EXAMPLE_ROWS, EXAMPLE_COLUMNS, EXAMPLE_LENGTH = 3, 100_000, 24
_SURE_NAME = re.compile(r"(?i)(class|label|target|outcome|diagnosis|response|y)(es|s)?")
_LIKELY_NAME = re.compile(
    r"(?i)(?<![a-z])(class|label|target|outcome|diagnosis|response|status|condition|phenotype|disease|survived)(?![a-z])"
)


def likely_targets(sheet: Sheet) -> list[int]:
    """A few columns, the likeliest first: by the format's word, then their names, their values and their places."""
    names, last = sheet.names, len(sheet.names) - 1
    worded = sheet.dense_columns[(sheet.cells.kinds[:100] == WORD).any(0)].tolist()
    named = [place for place, name in enumerate(names) if _LIKELY_NAME.search(name) or _SURE_NAME.fullmatch(name)]
    marked = [] if sheet.target is None else [sheet.target]
    kinds = (marked, list(sheet.annotations), named, worded, [last, 0])
    described, wide = set(sheet.annotations), len(names) > sheet.cells.shape[0]

    def merit(place: int) -> tuple[bool, ...]:
        counts = code_column(_labelled(sheet, place, "classification"), 0)[2]
        few = 2 <= len(counts) <= min(MANY_CLASSES, int(counts.sum()) // 2)
        name = names[place]
        return (
            place in marked,
            few and place in described,
            bool(_SURE_NAME.fullmatch(name)),
            few and bool(_LIKELY_NAME.search(name)),
            not few and place in described and place not in worded,
            few and place == last and not described,
            few and place == 0 and wide,
            place == last and not described and place not in worded,
            few,
        )

    shortlist = dict.fromkeys(place for kind in kinds for place in kind[:SHORTLIST])
    return sorted(shortlist, key=merit, reverse=True)


def likely_task(sheet: Sheet, target: int, limits: Limits) -> TaskName:
    """Regression, if the column can be read as quantities and not as classes."""
    tasks: tuple[TaskName, ...] = ("classification", "regression")
    for task in tasks:
        with suppress(InvalidInput):
            if (column := _labelled(sheet, target, task)).cells.shape[0]:
                read_labels(column, 0, task, limits)
                return task
    return "classification"


def target_place(sheet: Sheet, target: Column) -> int | None:
    width = len(sheet.names)
    if isinstance(target, int):
        return target % width if -width <= target < width else None
    return next(iter(find_name(sheet.names, target)), None)


def ambiguous(names: list[str]) -> list[int]:
    """The columns that only a position can name."""
    times = Counter(names)
    return [place for place, name in enumerate(names) if not name or times[name] > 1]


def examples(sheet: Sheet) -> list[str]:
    """Each column's first cells."""
    columns = np.arange(sheet.cells.shape[1])
    columns = np.union1d(columns[: EXAMPLE_COLUMNS // 2], columns[-EXAMPLE_COLUMNS // 2 :])
    rows = [sheet.cells.typed(row, columns) for row in range(min(EXAMPLE_ROWS, sheet.cells.shape[0]))]
    texts = [""] * len(sheet.names)
    for place, cells in zip(sheet.dense_columns[columns].tolist(), zip(*rows, strict=True), strict=True):
        texts[place] = " · ".join([_cut(cell) or "blank" for cell in cells])
    return texts


def _cut(cell: str) -> str:
    return cell if len(cell) <= EXAMPLE_LENGTH else f"{cell[:EXAMPLE_LENGTH]}…"


def _labelled(sheet: Sheet, place: int, task: TaskName) -> Sheet:
    column = sheet.take([place])
    column.keep_rows(np.flatnonzero(has_value(column, 0, task)))
    return column
