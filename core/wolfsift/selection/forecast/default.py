"""What the default optimizer and the default model cost. Their time constants are all here."""

import math

from wolfsift.selection.allowances import MOST_INNER_FOLDS
from wolfsift.selection.forecast.named import Fit
from wolfsift.selection.forecast.shape import Cost, Shape

PRODUCT_SECONDS = 1e-11
"""For one multiplication in a matrix product."""
SPECTRUM_SECONDS = 5e-11
"""For the cube of a matrix's side."""
PASS_SECONDS = 2e-9
"""For each cell, to tame, centre and copy it."""
GRADE_SECONDS = 2e-7
"""For each scored row and class of a proposal, to blend and appraise its grades."""
TREES_SECONDS = 0.004
"""For boosted trees on a few columns."""
KERNEL_SECONDS = 6e-9
"""For a pair of rows, over a kernel's settings."""
HUNT_SECONDS, HUNT_CELL_SECONDS, HUNT_PAIR_SECONDS = 0.006, 7e-9, 1e-7
"""For one hunt on the neighbour loss: in all, for each cell, and for each pair of rows."""
PROPOSALS = 8
SCORED_ROWS, HUNTED_ROWS = 1000, 600
REHEARSAL_WORK, FITTING_WORK = 4e8, 4e9
"""Rows x anchors², in kernel ridge."""


def inner_folds(shape: Shape, rows: int) -> tuple[int, int]:
    """How many a chooser uses, and the rows that they score."""
    cv = shape.spec.fitness.cv
    count = min(cv, MOST_INNER_FOLDS) if isinstance(cv, int) else MOST_INNER_FOLDS if cv == "loo" else 1
    each = max(1, rows // (count if count > 1 else 5))
    used = min(count, math.ceil(SCORED_ROWS / each))
    return used, used * each


def fit(rows: int, columns: int, slots: int) -> Fit:
    """The blend, with its settings known."""
    side, cells, anchors = min(rows, columns), rows * columns, _anchors(rows, columns, slots, FITTING_WORK)
    seconds = 5e-4 + cells * (PASS_SECONDS + (side + anchors + slots) * PRODUCT_SECONDS) + side**3 * PRODUCT_SECONDS
    seconds += rows * anchors * (KERNEL_SECONDS / 2 + (anchors + slots) * PRODUCT_SECONDS) + rows * slots * PASS_SECONDS
    seconds += _trees_seconds(rows, columns, slots)
    memory = 12 * cells + 32 * side**2 + 24 * rows * (anchors + slots) + 24 * columns * slots
    row = columns * PASS_SECONDS + (anchors * (columns + slots + 20) + columns * slots) * 3 * PRODUCT_SECONDS
    return Fit(seconds, 2e-4, row, memory, 4 * anchors * columns + 8 * (anchors + columns) * slots + 2e5)


def choose(shape: Shape, rows: int, columns: int) -> Cost:
    """The blend for one subset, by inner folds."""
    folds, scored = inner_folds(shape, rows)
    seconds = folds * (_rehearsal_seconds(rows, columns, shape.slots) + _trees_seconds(rows, columns, shape.slots) / 3)
    seconds += 4 * scored * shape.slots * GRADE_SECONDS
    return Cost(seconds, _chooser_bytes(rows, columns, shape.slots, scored, 1))


def pursue(shape: Shape, rows: int, columns: int) -> Cost:
    """A search that chooses among trails and models."""
    (folds, scored), slots = inner_folds(shape, rows), shape.slots
    pool, proposals = min(columns, 1000), min(PROPOSALS, shape.features)
    ranking = hunt(shape, min(rows, HUNTED_ROWS), columns).seconds + _trees_seconds(rows, min(columns, 300), slots) / 2
    ranking += 4 * rows * columns * (PASS_SECONDS + slots * PRODUCT_SECONDS) + _ridge_seconds(rows, pool, slots) * 2
    trying = _rehearsal_seconds(rows, pool, slots) + proposals * _rehearsal_seconds(rows, min(pool, 20), slots)
    trying += _trees_seconds(rows, min(columns, 50), slots)
    seconds = (folds + 1) * ranking + folds * trying + (proposals + 8) * scored * slots * GRADE_SECONDS
    return Cost(seconds, _chooser_bytes(rows, columns, slots, scored, proposals) + 1e8)


def hunt(shape: Shape, rows: int, columns: int) -> Cost:
    paired = min(columns, 10 * rows, 4000) ** 2 * (rows + 30 * shape.slots) * PRODUCT_SECONDS / 2
    steps = HUNT_SECONDS + rows**2 * HUNT_PAIR_SECONDS * min(1, columns / 100 + 0.1)
    seconds = rows * columns * HUNT_CELL_SECONDS + paired + steps * shape.spec.optimizer.population / 3
    return Cost(seconds, 22 * rows * columns + 2500 * rows + 1e8)


def _ridge_seconds(rows: int, columns: int, slots: int) -> float:
    side = min(rows, columns)
    return 3e-4 + rows * columns * (PASS_SECONDS + (side + 4 * slots) * PRODUCT_SECONDS) + side**3 * SPECTRUM_SECONDS


def _rehearsal_seconds(rows: int, columns: int, slots: int) -> float:
    anchors = _anchors(rows, columns, slots, REHEARSAL_WORK)
    kernel = rows * anchors * (KERNEL_SECONDS + (anchors + columns + 3 * slots) * PRODUCT_SECONDS)
    return _ridge_seconds(rows, columns, slots) + kernel


def _anchors(rows: int, columns: int, slots: int, work: float) -> int:
    return int(min(rows, 100 * math.sqrt(columns * max(1, slots - 1)), math.sqrt(work / rows))) * (columns <= 2000)


def _trees_seconds(rows: int, columns: int, slots: int) -> float:
    if rows < 100 or columns > 1000 or slots > 3:
        return 0.0
    return TREES_SECONDS * (slots if slots > 2 else 1) * (1 + rows / 2000) * (1 + columns / 50)


def _chooser_bytes(rows: int, columns: int, slots: int, scored: int, proposals: int) -> float:
    side, settings = min(rows, columns), 8 * 25 if slots <= 100 else 4 * 7
    grades = slots * (scored * (settings * (proposals + 2) + 200) + 60 * rows)
    return 19 * rows * columns + 36 * side**2 + grades + 32 * columns * slots
