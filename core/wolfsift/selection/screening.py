"""The F-test on a table of any size, a block of features at a time."""

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.data.encoder import encode
from wolfsift.fitness.univariate import explained_variance
from wolfsift.selection.plan import Plan
from wolfsift.splits.folds import Splits

BLOCK_CELLS = 2**23


def f_test_orders(plan: Plan, rows: Ints, splits: Splits) -> list[Ints]:
    """The plan's features, required ones first and then the best: by each split's training rows, and by all."""
    blocks, parts = (plan.widths.cumsum() - 1) // max(1, BLOCK_CELLS // len(rows)), list[Floats]()
    for features in np.split(plan.features, np.flatnonzero(np.diff(blocks)) + 1):
        encoded = encode(plan.table, features, rows, plan.spec.fitness.encoding)
        parts.append(np.array([explained_variance(encoded, each) for each in (*(train for train, _ in splits), None)]))
    return [np.lexsort((-merits, ~plan.required)) for merits in np.concatenate(parts, axis=1)]


def screen(plan: Plan, rows: Ints, splits: Splits, cells: int) -> tuple[Ints, Bools]:
    """The plan's features that a search makes dense: all, or those that fit in about so many encoded cells.

    Also which of them each split's training rows passed, and last which all the rows did. An inner fold may use only
    its own, as a screen that saw its other rows would make noise look like signal.
    """
    if len(rows) * plan.columns <= cells:
        return np.arange(len(plan.features)), np.ones((len(splits) + 1, len(plan.features)), bool)
    columns, fewest = cells // len(rows) // 3, max(plan.spec.min_features, int(plan.required.sum()) + 1)
    passed = [
        order[: max(fewest, int(plan.widths[order].cumsum().searchsorted(columns, "right")))]
        for order in f_test_orders(plan, rows, splits)
    ]
    features = np.unique(np.concatenate(passed))
    return features, np.array([np.isin(features, each) for each in passed])
