"""A smooth stand-in for the nearest-neighbour error, with a slope along every feature.

A count of errors is flat almost everywhere, and on few rows some subset brings it to zero by luck. This loss,
from neighbourhood components analysis, goes on rewarding a wider margin between the classes.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints, Singles
from wolfsift.data.encoded import Encoded
from wolfsift.fitness.neighbours import Neighbours
from wolfsift.fitness.objective import Objective
from wolfsift.fitness.screen import Evidence
from wolfsift.kernels.lanes import LANES, aligned_zeros
from wolfsift.kernels.soft_voting import NO_FLIP, soft_pulls, soft_votes
from wolfsift.kernels.tension import TILE, in_tiles, tensions

OUTLIER = 2.5
"""Values are clipped at this many standard deviations, so that no feature is chosen for a few extreme rows."""
GOOD_ENOUGH = 0.05
"""A loss this small is no longer worth halving."""
HEAT = 6.0
"""The vote's temperature is this times the root of (luck x the number of features)."""
PRICE, DOUBT_PRICE = 0.03, 0.07
"""A feature costs the root of luck times PRICE, plus DOUBT_PRICE if it looks like noise on its own."""
SLOPE_ROWS = 512
"""On longer tables a slope is estimated from this many rows. Costs always use every row."""
RANK_STEP = 0.15
"""The share of a subset that is ranked at each step of its backward elimination."""
_UNFLIPPED = np.array([NO_FLIP])
Slopes = Callable[[Bools, Ints | None], Floats]


class NeighbourLoss(Objective):
    """log(1 + loss / GOOD_ENOUGH), plus a price for each feature."""

    def __init__(
        self,
        encoded: Encoded,
        balanced: bool,
        evidence: Evidence,
        rng: np.random.Generator,
        checkpoint: Callable[[], None],
    ) -> None:
        super().__init__(encoded.features)
        limits = OUTLIER * np.sqrt(np.repeat(encoded.variances, np.diff(encoded.starts)))[:, None]
        # A flag has no outliers: its rare value is all that it has to say.
        lows, highs = encoded.columns.min(1, keepdims=True), encoded.columns.max(1, keepdims=True)
        limits[((encoded.columns == lows) | (encoded.columns == highs)).all(1)] = np.inf
        self.encoded = replace(encoded, columns=encoded.columns.clip(-limits, limits))
        self.checkpoint, self._rng = checkpoint, rng
        # Each row, or group, is a fold of its own. Shuffled, so that any block of rows is a fair sample.
        units = np.arange(encoded.rows) if encoded.groups is None else np.unique(encoded.groups, return_inverse=True)[1]
        self._kernel = Neighbours(self.encoded, rng.permutation(encoded.rows)[units], 1, checkpoint)
        self._task = encoded.task

        order, stride = self._kernel.order, self._kernel.blocks * LANES
        self._labels, self._weights = aligned_zeros(stride), np.zeros(stride, np.float32)
        self._labels[: encoded.rows] = encoded.labels[order]
        weights = self._task.row_weights(encoded.labels, balanced)
        self._weights[: encoded.rows] = weights[order] / max(weights.sum(), 1e-30)

        self.evidence = evidence
        self.prices = math.sqrt(evidence.luck) * (PRICE + DOUBT_PRICE * evidence.doubts)
        self._spreads = np.square(encoded.variances, dtype=float)

    def costs(self, masks: Bools, sizes: Ints) -> Floats:
        subsets = map(np.flatnonzero, masks)
        return np.concatenate(
            [
                self._losses(mask, _UNFLIPPED, self._spreads[kept].sum()) + self.prices[kept].sum()
                for mask, kept in zip(masks, subsets, strict=True)
            ]
        )

    def flip_costs(self, mask: Bools, features: Ints) -> Floats:
        kept, signs = np.flatnonzero(mask), np.where(mask[features], -1, 1)
        losses = self._losses(mask, features, self._spreads[kept].sum() + signs * self._spreads[features])
        return losses + self.prices[kept].sum() + signs * self.prices[features]

    def rank(self, mask: Bools) -> Ints:
        mask, dropped = mask.copy(), []
        while len(kept := np.flatnonzero(mask)) > 1:
            least_missed = kept[self.flip_costs(mask, kept).argsort(kind="stable")[: math.ceil(RANK_STEP * len(kept))]]
            mask[least_missed] = False
            dropped += least_missed.tolist()
        return np.array([*kept, *reversed(dropped)])

    def slopes_along(self, features: Ints) -> Slopes:
        """A function from a mask to how fast the cost rises with the weight of each of `features`, or of those at
        some ascending places among them."""
        kernel, part = self._kernel, self.encoded.only(features)
        values = part.columns.take(kernel.order, axis=1)
        tiles = in_tiles(values)
        form = np.zeros((tiles.shape[1],) * 2, np.float32)
        # Per unit of variance, or under `scale: none` the largest feature would always seem the steepest.
        per_variance = part.variances.mean() / np.maximum(part.variances, 1e-30)
        prices = self.prices[features]

        def slopes(mask: Bools, places: Ints | None) -> Floats:
            self.checkpoint()
            blocks, rows = np.arange(kernel.blocks), slice(0, None)
            if part.rows > SLOPE_ROWS:
                start = int(self._rng.integers((part.rows - SLOPE_ROWS) // 16 + 1)) * 16
                blocks, rows = blocks[start // LANES :][: SLOPE_ROWS // LANES], slice(start, start + SLOPE_ROWS)
            votes = np.empty(len(blocks) * LANES, np.float32)
            pulls = np.zeros((kernel.blocks * LANES, len(votes)), np.float32)
            rate = float(self._rates(self._spreads[mask].sum())[0])
            soft_pulls(
                kernel.electorate, kernel.scratch, self._labels, self._task.averages, mask, rate, blocks, votes, pulls
            )
            labels, weights = self._labels[rows], self._weights[rows] / max(self._weights[rows].sum(), 1e-30)
            relief = self._task.soft_relief(votes, labels)
            weights *= relief / (GOOD_ENOUGH + self._task.soft_losses(votes, labels) @ weights)
            if places is None:
                return part.per_feature(along(tiles, pulls, weights, rows.start)[: len(values)]) * per_variance + prices
            columns = part.columns_of(places)
            by_column = along(in_tiles(values[columns]), pulls, weights, rows.start)[: len(columns)]
            return part.per_feature(by_column, places) * per_variance[places] + prices[places]

        def along(some: Singles, pulls: Singles, weights: Singles, first: int) -> Singles:
            tensions(some, pulls, weights, first, form, sums := np.empty(len(some) * TILE, np.float32))
            return sums

        return slopes

    def _rates(self, spreads: Floats) -> Singles:
        """The temperature follows the spread of the distances, which grows as the root of the number of features."""
        return np.array(1 / (HEAT * np.sqrt(self.evidence.luck * (spreads + 1e-60))), np.float32, ndmin=1)

    def _losses(self, mask: Bools, features: Ints, spreads: Floats) -> Floats:
        kernel, rates, rows = self._kernel, self._rates(spreads), self.encoded.rows
        votes = np.empty((len(features), kernel.blocks * LANES), np.float32)
        for first, last in kernel.flip_pieces(mask, features):
            soft_votes(
                kernel.electorate,
                kernel.scratch,
                self._labels,
                self._task.averages,
                mask,
                features,
                rates,
                first,
                last,
                votes,
            )
        losses = self._task.soft_losses(votes[:, :rows].astype(float), self._labels[:rows])
        return np.log1p(losses @ self._weights[:rows] / GOOD_ENOUGH)
