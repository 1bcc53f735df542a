"""k nearest neighbours on the compiled kernel."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from wolfsift.arrays import Bools, Ints, Singles
from wolfsift.data.encoded import Encoded
from wolfsift.fitness.predictor import Predictor
from wolfsift.kernels.distances import PANEL_COLUMNS
from wolfsift.kernels.lanes import LANES, aligned_zeros, padded
from wolfsift.kernels.sharing import PATTERNS, TOGETHER, WORTHWHILE, Shares, vote_on_pack
from wolfsift.kernels.voting import IN_REGISTERS, SPAN_ROWS, Electorate, Scratch, vote_on_flips, vote_on_masks

DISTANCES_HELD = 10_000_000
"""The most distances in memory at once. Longer tables are done in strips, so memory stays linear in rows."""
SHARED_DISTANCES = 2**17
"""Masks share their columns only while this few distances keep their sums in the cache."""
WORK_PER_CALL = 4_000_000_000
"""Pairs of rows times columns in one kernel call: a fraction of a second, as a kernel cannot be interrupted."""
VOTE_WORK = 16
"""The vote costs about as much as this many columns."""
SUBTRACTABLE_SHARE = 1 / 32
"""Taking a larger share of the variance out of a distance would cancel too many digits."""


class Neighbours(Predictor):
    def __init__(self, encoded: Encoded, folds: Ints, k: int, checkpoint: Callable[[], None]) -> None:
        super().__init__(encoded, folds, checkpoint)
        rows, stride, scored = encoded.rows, padded(encoded.rows), len(self.scored)
        self.blocks = padded(scored) // LANES
        fold_starts, fold_ends = _runs(folds[self.order])

        fewest = rows - int((fold_ends - fold_starts)[:scored].max())
        if fewest < k:
            self.notes.append(f"Some folds have fewer than k = {k} rows to learn from, so they use all they have.")
            k = fewest

        columns = aligned_zeros(len(encoded.columns), stride)
        encoded.columns.take(np.resize(self.order, stride), axis=1, out=columns, mode="clip")
        lane_folds = aligned_zeros(stride)
        lane_folds[:rows] = fold_starts
        first_lanes = np.arange(0, scored, LANES)
        last_lanes = np.minimum(first_lanes + LANES, scored) - 1
        one_fold = fold_starts[first_lanes] == fold_starts[last_lanes]
        own_fold = np.stack([fold_starts[first_lanes], fold_ends[first_lanes]], axis=1) * one_fold[:, None]
        slots, ballots = encoded.task.ballots(encoded.labels[self.order])
        self.electorate = Electorate(columns, encoded.starts, lane_folds, own_fold, slots, ballots, _runs(slots)[1], k)

        strip, spans = stride * LANES, rows // SPAN_ROWS + 2
        self.scratch = Scratch(
            chosen=np.empty(len(columns), np.int64),
            panel=aligned_zeros(stride * min(PANEL_COLUMNS, len(columns))),
            distances=aligned_zeros(strip * min(self.blocks, max(1, DISTANCES_HELD // strip))),
            flipped=aligned_zeros(strip),
            nearest=aligned_zeros(max(k, IN_REGISTERS) * LANES),
            sums=aligned_zeros(2 * self.slots * LANES),
            spans=np.empty((spans, 2), np.int64),
            span_least=aligned_zeros(spans * LANES),
        )
        self._pairs = scored * (rows - int((fold_ends - fold_starts)[:scored].min()))

    @cached_property
    def _shares(self) -> Shares | None:
        features, size = self.encoded.features, self.electorate.columns.shape[1] * self.blocks * LANES
        if features < WORTHWHILE or size > min(SHARED_DISTANCES, len(self.scratch.distances)):
            return None
        patterns, held = np.zeros(-(-features // 64) * 64, np.uint8), np.empty(features, np.uint32)
        return Shares(patterns, held, np.empty(PATTERNS + 1, np.int64), aligned_zeros(TOGETHER, size))

    def votes(self, masks: Bools) -> Singles:
        votes = self._empty_votes(len(masks))
        if len(masks) * self._pairs * (len(self.electorate.columns) + VOTE_WORK) < WORK_PER_CALL:
            if len(masks) > 1 and self._shares:
                vote_on_pack(self.electorate, self.scratch, self._shares, masks, votes)
            else:
                vote_on_masks(self.electorate, self.scratch, masks, 0, self.blocks, votes)
            return votes
        widths = np.diff(self.encoded.starts)
        for number, mask in enumerate(masks):
            one = slice(number, number + 1)
            for first, last in self._pieces(int(widths[mask].sum()) + VOTE_WORK):
                vote_on_masks(self.electorate, self.scratch, masks[one], first, last, votes[one])
        return votes

    def flip_votes(self, mask: Bools, features: Ints) -> Singles:
        votes = self._empty_votes(len(features))
        for first, last in self.flip_pieces(mask, features):
            vote_on_flips(self.electorate, self.scratch, mask, features, first, last, votes)
        variances = self.encoded.variances
        afresh = mask[features] & (variances[features] > SUBTRACTABLE_SHARE * variances[mask].sum())
        if afresh.any():
            votes[afresh] = super().flip_votes(mask, features[afresh])
        return votes

    def flip_pieces(self, mask: Bools, features: Ints) -> Iterator[tuple[int, int]]:
        """Ranges of blocks, each a short kernel call, with a checkpoint before each."""
        return self._pieces(int(np.count_nonzero(mask)) + VOTE_WORK * len(features))

    def _empty_votes(self, count: int) -> Singles:
        return np.empty((count, self.slots, self.blocks * LANES), np.float32)

    def _pieces(self, columns: int) -> Iterator[tuple[int, int]]:
        step = max(1, self.blocks * WORK_PER_CALL // (self._pairs * columns))
        for first in range(0, self.blocks, step):
            self.checkpoint()
            yield first, min(first + step, self.blocks)


def _runs(values: Ints) -> tuple[Ints, Ints]:
    """For each element, where its run of equal values starts and ends."""
    edges = np.concatenate([[0], np.flatnonzero(np.diff(values)) + 1, [len(values)]])
    lengths = np.diff(edges)
    return np.repeat(edges[:-1], lengths), np.repeat(edges[1:], lengths)
