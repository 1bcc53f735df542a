"""A table's rows, recombined so that the results are independent and owe nothing to the columns in `adjust`.

Independent rows stay as they are. Groups give their means, and then their rows' departures from those means. In time,
neighbours are paired and subtracted, which cancels any drift.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Floats, Ints
from wolfsift.data.table import Role
from wolfsift.kernels.keyed_ranks import ranks
from wolfsift.selection.allowances import rows_tested
from wolfsift.selection.plan import Plan
from wolfsift.splits.sampling import sample_rows

MOST_BATCHES, MOST_BANDS, ROWS_IN_CELL = 1000, 10, 15
Matrix = NDArray[Any]
"""Anything x rows, or x contrasts."""


class _Part(NamedTuple):
    make: Callable[[Matrix], Matrix]
    nuisances: Floats
    """Orthonormal rows, which are projected out."""
    cells: Ints
    """Contrasts of one cell are taken to vary alike."""
    inflation: Floats
    """For each contrast, what restores the variance that projecting took."""
    freedom: int


class Contrasts:
    def __init__(self, plan: Plan) -> None:
        rng = np.random.default_rng(plan.spec.seed)
        rows = sample_rows(plan.rows, rows_tested(plan), rng)
        self.rows, self.labels = rows.numbers, plan.table.labels[rows.numbers]
        covariates, batches = _covariates(plan, self.rows)
        groups = np.arange(len(rows)) if rows.groups is None else np.unique(rows.groups, return_inverse=True)[1]
        sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
        firsts, shared = order[sizes.cumsum() - sizes], np.flatnonzero(sizes[groups] > 1)
        plural, members = np.flatnonzero(sizes > 1), order[sizes[groups[order]] > 1]
        starts = sizes[plural].cumsum() - sizes[plural]

        def means(matrix: Matrix) -> Matrix:
            if not len(shared):
                return matrix
            units = matrix.take(firsts, axis=1)
            units[:, plural] = np.add.reduceat(matrix[:, members], starts, axis=1) / sizes[plural].astype(matrix.dtype)
            return units

        if rows.times is not None and rows.forward:
            times = rows.times[firsts if len(shared) else slice(None)]
            pairs = np.lexsort((rng.random(len(times)), times))[: len(times) // 2 * 2].reshape(-1, 2)

            def steps(matrix: Matrix) -> Matrix:
                units = means(matrix)
                return units[:, pairs[:, 1]] - units[:, pairs[:, 0]]

            self._parts = [_part(steps, covariates, np.arange(len(pairs)), centred=False)]
        else:
            self._parts = [_part(means, covariates, batches[firsts] if len(shared) else batches, centred=True)]
            if (self.labels != self.labels[firsts][groups]).any():
                inner = _part(lambda m: m[:, shared] - means(m)[:, groups[shared]], covariates, groups[shared], None)
                self._parts.append(inner)
        self.freedom = sum(part.freedom for part in self._parts)

    def of(self, matrix: Matrix) -> Matrix:
        """From rows that are each centred."""
        made = []
        for part in self._parts:
            contrasts, basis = part.make(matrix), part.nuisances.astype(matrix.dtype)
            untouched = contrasts is matrix and len(basis) == 1
            made.append(contrasts if untouched else contrasts - (contrasts @ basis.T) @ basis)
        return made[0] if len(made) == 1 else np.hstack(made)

    def variances(self, contrasts: Floats) -> Floats:
        """What each contrast's square would be on average, were the contrasts of a cell dealt out again."""
        found, at = [], 0
        for part in self._parts:
            squares, at = np.square(contrasts[:, at : at + len(part.cells)]), at + len(part.cells)
            sizes = np.bincount(part.cells).clip(1)
            found.append(np.array([np.bincount(part.cells, each) / sizes for each in squares])[:, part.cells])
            found[-1] *= part.inflation
        return np.hstack(found)


def _part(make: Callable[[Matrix], Matrix], covariates: Floats, cells: Ints, centred: bool | None) -> _Part:
    """`centred` says whether each cell will sum to zero; None, that `make` has seen to it."""
    design = make(covariates)
    if centred is not None:
        design = np.vstack([np.ones(len(cells)), design])
    strengths, directions = np.linalg.eigh(design @ design.T)
    kept = strengths > 1e-9 * len(cells)
    basis = (directions[:, kept] / np.sqrt(strengths[kept])).T @ design
    sizes = np.bincount(cells)
    lost = 0 if centred is False else np.count_nonzero(sizes)
    freedom = len(cells) - len(basis) - (lost if centred is None else 0)
    own = np.ones(len(cells)) if centred is False else sizes[cells] / (sizes[cells] - 1).clip(1)
    return _Part(make, basis, cells, own * (len(cells) - lost) / max(1, freedom), max(0, int(freedom)))


def _covariates(plan: Plan, rows: Ints) -> tuple[Floats, Ints]:
    """The adjusted columns, each number as a smooth curve; and cells of rows that are alike in them."""
    table, adjusted = plan.table, plan.table.having(Role.ADJUST)
    design, batches = [np.empty((0, len(rows)))], []
    for values, categorical in zip(table.block(adjusted, rows), table.categorical[adjusted], strict=True):
        if categorical:
            _, levels, sizes = np.unique(values, return_inverse=True, return_counts=True)
            design.append(levels == np.argsort(-sizes, kind="stable")[:MOST_BATCHES, None])
            batches.append(levels)
        else:
            rank = ranks(values[None].copy())[0].astype(float) * 2 / len(rows)
            plain = np.nan_to_num(values / (np.fmax.reduce(np.abs(values)) or 1))
            design.append(np.array([plain, rank, rank**2, rank**3, np.isnan(values)]))
            bands = min(MOST_BANDS, len(rows) // ROWS_IN_CELL)
            batches.append(((rank + 1) / 2 * bands).astype(np.int64))
    cells = np.zeros(len(rows), np.int64)
    for levels in batches:
        finer = np.unique(cells * (levels.max() + 1) + levels, return_inverse=True)[1]
        cells = finer if not cells.any() or len(rows) > ROWS_IN_CELL * finer.max() else cells
    return np.vstack(design), cells
