"""One pass over all features, for the q-values and the stand-ins of the selected ones."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.data.design.sketch import evenly
from wolfsift.kernels.closest import keep_closest
from wolfsift.selection.explain.association import RankTest, q_values
from wolfsift.selection.explain.contrasts import Contrasts
from wolfsift.selection.explain.scores import score_blocks
from wolfsift.selection.plan import Plan

STAND_INS, LEAST_CORRELATION = 5, 0.7
"""A stand-in shares at least half of the feature's variation."""
MANY_CELLS, SPARSE_SHARE = 2**19, 0.05
"""From this many cells, if at most this share depart from their column's usual value, a sparse product wins."""


class Survey(NamedTuple):
    q_values: Floats
    """For each of the plan's features."""
    stand_ins: list[list[tuple[int, float]]]
    """For each of the leading features: the plan's features, with their correlations."""


def survey(plan: Plan, contrasts: Contrasts, ranking: Ints, leading: Ints) -> Survey:
    test, p_values = RankTest(plan.task, contrasts), np.empty(len(plan.features))
    seekers = _Seekers(plan, contrasts, ranking, leading)
    for some, (columns, owners) in score_blocks(plan.table, plan.features, contrasts.rows):
        columns = _unit_contrasts(columns, contrasts)
        p_values[some] = test.p_values(columns, owners)
        seekers.look_at(columns, owners, some)
    return Survey(q_values(p_values), seekers.found())


def _unit_contrasts(columns: Singles, contrasts: Contrasts) -> Singles:
    """Of length 1, or else 0 where nothing but rounding is left."""
    made = contrasts.of(columns)
    squares = np.einsum("cr,cr->c", made, made)
    left = squares > (0 if made is columns else 1e-5 * np.einsum("cr,cr->c", columns, columns) / len(contrasts.rows))
    made *= (left / np.sqrt(squares + 1e-30))[:, None]
    return made


def _mostly_level(columns: Singles) -> tuple[Any, Singles] | None:
    """If the columns each hold mostly one value, as counts of words do: the rest as a sparse matrix, and that."""
    if columns.size < MANY_CELLS:
        return None
    glance = np.sort(columns[:, evenly(columns.shape[1], 15)])
    levels = glance[:, glance.shape[1] // 2]
    if np.count_nonzero(columns != levels[:, None]) > SPARSE_SHARE * columns.size:
        return None
    from scipy.sparse import csr_array

    return csr_array(columns - levels[:, None]), levels


class _Seekers:
    """A candidate must match each of a feature's columns with one of its own."""

    def __init__(self, plan: Plan, contrasts: Contrasts, ranking: Ints, leading: Ints) -> None:
        self._categorical = plan.table.categorical[plan.features]
        self._selected = np.zeros(len(plan.features), bool)
        self._selected[ranking] = True
        ascending, columns, owners = np.sort(leading), [], []
        for some, scored in score_blocks(plan.table, plan.features[ascending], contrasts.rows):
            owned = ascending[some][scored.owners]
            # A number is its ranks, whatever its blanks say.
            kept = (np.arange(len(owned)) < some.stop - some.start) | self._categorical[owned]
            columns.append(_unit_contrasts(scored.columns[kept], contrasts))
            owners.append(owned[kept])
        every = np.concatenate(owners)
        order = np.argsort(every, kind="stable")
        self._columns, self._places = np.vstack(columns)[order], ascending.searchsorted(leading)
        self._starts = np.append(every[order].searchsorted(ascending), len(every))
        self._sparse = _mostly_level(self._columns)
        self._signed = ~self._categorical[leading]
        # With few rows, it must also be more than the best of so many candidates would reach by chance.
        chance = np.tanh(-ndtri(0.025 / len(plan.features)) / np.sqrt(max(contrasts.freedom - 2, 1)))
        self._likenesses = np.full((len(leading), STAND_INS), max(LEAST_CORRELATION, float(chance)))
        self._features = np.full((len(leading), STAND_INS), -1)

    def look_at(self, columns: Singles, owners: Ints, some: slice) -> None:
        """It overwrites the columns."""
        columns[self._selected[some][owners]] = 0
        if self._sparse:
            departures, levels = self._sparse
            correlations = departures @ np.ascontiguousarray(columns.T) + np.outer(levels, columns.sum(1))
        else:
            correlations = self._columns @ columns.T
        count = some.stop - some.start
        best, totals = np.empty(count, np.float32), np.empty(count)
        keep_closest(correlations, self._starts, owners, some.start, best, totals, self._likenesses, self._features)

    def found(self) -> list[list[tuple[int, float]]]:
        features, likenesses = self._features[self._places], self._likenesses[self._places].clip(-1, 1)
        signed = self._signed[:, None] & ~self._categorical[features]
        correlations = np.where(signed, likenesses, np.abs(likenesses)).round(3)
        return [
            list(zip(ours[:count], theirs, strict=False))
            for ours, theirs, count in zip(
                features.tolist(), correlations.tolist(), (features >= 0).sum(1).tolist(), strict=True
            )
        ]
