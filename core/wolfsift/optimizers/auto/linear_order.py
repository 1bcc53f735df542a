"""Ranking features for ridge regression: by backward elimination, and its best few again by forward selection."""

from collections.abc import Callable

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.data.encoded import Encoded
from wolfsift.learners.lesson import Lesson
from wolfsift.learners.ridge import PENALTIES, LeastSquares

SOLVED = 1000
"""The F-test first cuts a linear system down to this many columns, or twice as many if it has fewer rows."""
HALVED = 400
"""Elimination drops half of the features at a time down to this many, and then a fifth."""
CAUTION, FIRMEST = 30, 2
"""Choosing overfits more than fitting does. It takes this many times the best penalty, up to FIRMEST x the rows."""
TUNING_ROWS = 300
FORWARD_POOL, FORWARD_STEPS = 400, 30


def linear_order(
    lesson_of: Callable[[Ints], Lesson], rows: int, encoded: Encoded, alone: Floats, required: Bools
) -> Ints:
    """Every feature, the required ones first. `alone` is the share of the target that each explains by itself."""
    order = np.lexsort((-alone, ~required))
    widths, fixed = np.diff(encoded.starts), int(required.sum())
    kept = max(1, int(widths[order].cumsum().searchsorted(SOLVED * (1 + (rows < SOLVED)), "right")))

    penalty = None
    while kept > max(1, fixed):
        features = np.sort(order[:kept])
        squares = LeastSquares(lesson_of(features))
        penalty = penalty or _penalty(squares, lesson_of(features))
        used = np.square(squares.weights(penalty)).sum(1) * np.einsum("cr,cr->c", squares.columns, squares.columns)
        # The floor is what luck gives, and keeps a feature that matters only beside another.
        scores = encoded.per_feature(used, features) * (alone[features] + 1 / rows)
        order[:kept] = features[np.lexsort((-scores, ~required[features]))]
        kept -= max(1, kept // (2 if kept > HALVED else 5))

    pool = order[: widths[order].cumsum().searchsorted(FORWARD_POOL, "right")]
    if penalty and len(pool) > fixed + 1:
        # Forward selection is better at avoiding repeats, and blind to two features that matter only together.
        squares, steps = LeastSquares(lesson_of(pool)), min(len(pool), fixed + FORWARD_STEPS)
        walks = [_walk(squares, widths[pool], penalty, steps, forced) for forced in (fixed, steps)]
        places = max(walks, key=lambda walk: walk[1])[0]
        order[: len(pool)] = np.append(pool[places], np.delete(pool, places))
    return order


def _penalty(squares: LeastSquares, lesson: Lesson) -> float:
    """Fixed before any feature goes, since leave-one-out flatters a subset that was chosen on the same rows."""
    columns, rows = squares.columns.shape
    variance = float(np.trace(squares.gram)) / rows or 1.0
    if min(columns, rows) > TUNING_ROWS:
        # The best penalty is the ratio of noise to signal, which fewer rows show too.
        squares = LeastSquares(lesson.take(np.linspace(0, rows - 1, TUNING_ROWS).astype(np.int64)))
    best = PENALTIES[squares.leave_one_out(PENALTIES * variance).argmin()] * variance
    firmest = FIRMEST * rows * variance / columns
    # With far more columns than rows the best may be no penalty at all, which would not do for fewer columns.
    return min(max(CAUTION * best, firmest / 2 * (columns > 5 * rows)), firmest)


def _walk(squares: LeastSquares, widths: Ints, penalty: float, steps: int, forced: int) -> tuple[list[int], float]:
    """Features in their own order for `forced` steps and then greedily, and the sum of what each step has."""
    columns, starts = squares.columns, widths.cumsum() - widths
    pulls, left = (
        (columns @ squares.targets).astype(float),
        np.einsum("cr,cr->c", columns, columns) + np.float64(penalty),
    )
    factor, rank = np.empty((len(columns), len(columns))), 0
    places, explained, total = list[int](), 0.0, 0.0
    for step in range(steps):
        place = step
        if step >= forced:
            # A category's columns each explain a little by luck.
            gains = np.add.reduceat(np.einsum("cs,cs->c", pulls, pulls) / left, starts) / np.sqrt(widths)
            gains[places] = -1
            place = int(gains.argmax())
        for column in range(starts[place], starts[place] + widths[place]):
            root = np.sqrt(left[column])
            shared = factor[rank] = (columns @ columns[column] - factor[:rank, column] @ factor[:rank]) / root
            pull = pulls[column] / root
            pulls -= shared[:, None] * pull
            left, explained, rank = np.maximum(left - shared * shared, penalty), explained + pull @ pull, rank + 1
        places.append(place)
        total += explained
    return places, total
