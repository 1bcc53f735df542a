"""`auto`'s gradient-led step: from one subset to a better one nearby."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.fitness.neighbour_loss import NeighbourLoss, Slopes
from wolfsift.fitness.predictor import flipped
from wolfsift.fitness.screen import interacting_pairs
from wolfsift.optimizers.base import FlipGains, Probes, Request
from wolfsift.optimizers.constraints import Constraints

POOL = 1000
"""The screen passes this many features, or as many as there are rows if that is more."""
ADDITIONS, DROPS = 12, 4
"""A step scores this many of the steepest flips exactly."""
FOLLOWED_STEPS = 8
COPY = 0.95
"""Two features more correlated than this are copies, and a subset takes only one."""
SURVIVING_SHARE = 0.8
"""Of the features, at each step of a pruning."""
STRIDE = 16
"""A step may add one more feature for every this many that the subset has."""


class Wolf(NamedTuple):
    mask: Bools
    cost: float


Chase = Generator[Request, Floats, Wolf]


def pool_size(rows: int, constraints: Constraints) -> int:
    return max(POOL, rows, 2 * constraints.least)


class Tracker:
    """Knows the terrain of one search: the pool of features worth trying, and which are copies of each other.

    A `place` is a feature's position in the pool.
    """

    def __init__(
        self, constraints: Constraints, loss: NeighbourLoss, screen: bool, gradient: bool, stride: int = STRIDE
    ) -> None:
        self._constraints, self.loss, self._stride, encoded = constraints, loss, stride, loss.encoded
        varied, evidence = encoded.variances > 0, loss.evidence
        by_merit = np.lexsort((constraints.rng.random(constraints.features), -evidence.merits, ~varied))[
            : max(1, varied.sum())
        ]
        pairs = interacting_pairs(encoded, by_merit) if screen else np.empty((0, 2), np.int64)
        passed = by_merit[: pool_size(encoded.rows, constraints)] if screen else by_merit
        self._pool = np.unique(np.concatenate([passed, pairs.ravel(), np.flatnonzero(constraints.required)]))
        self._passed = passed
        self._pairs, self._best_alone = self._pool.searchsorted(pairs), by_merit[:ADDITIONS]
        self._required, self._part = constraints.required[self._pool], encoded.only(self._pool)
        # A gain is more believable from a feature that also stands out alone. Below the level of luck all are equal.
        self._trust = np.sqrt(evidence.merits[self._pool] + evidence.luck)
        self._slopes = loss.slopes_along(self._pool) if gradient else _random_slopes(constraints.rng, len(self._pool))
        self._copies: dict[int, Ints] = {}

    def start(self) -> Chase:
        """The required features, or else the best single one, filled out to the least size."""
        required = self._constraints.required
        masks = required[None].copy() if required.any() else flipped(required, self._best_alone)
        if self._constraints.least > max(1, required.sum()):
            masks = self.subset_of(self._passed, self._constraints.least)[None]
        return (yield from _best_of(masks))

    def step(self, wolf: Wolf) -> Chase:
        """A better subset that adds or drops a few features, or `wolf` itself if none is found."""
        pool, kept, slopes = self._pool, wolf.mask[self._pool], self._slopes(wolf.mask, None)
        size = int(np.count_nonzero(kept))
        room = self._constraints.cap - size
        is_open = self._open(kept) & (room > 0)
        additions = _lowest(slopes * self._trust, is_open, ADDITIONS)
        flips = np.concatenate(
            [additions, _lowest(-slopes, kept & ~self._required & (size > self._constraints.least), DROPS)]
        )
        gains = yield FlipGains(wolf.mask, wolf.cost, pool[flips])

        helpful = flips[(-gains * self._trust[flips]).argsort(kind="stable")[: np.count_nonzero(gains > 0)]]
        moves = [helpful[:1]] if len(helpful) else []
        if (stride := min(room, 1 + size // self._stride)) > 1:
            several = self._distinct(helpful[~kept[helpful]], stride)
            moves += [several] if len(several) > 1 else []
        if room > 1 and len(pairs := self._pairs[is_open[self._pairs].all(1)]):
            pair_gains = wolf.cost - (yield Probes(_flipping(wolf.mask, pool[pairs])))
            # A pair must beat the best single step for each of its two features.
            if pair_gains.max() > 2 * gains.max(initial=0):
                moves = [pairs[pair_gains.argmax()]]
        if not moves:
            return wolf
        moved = yield from _best_of(_flipping(wolf.mask, [pool[move] for move in moves]))
        return moved if moved.cost < wolf.cost else wolf

    def follow(self, wolf: Wolf) -> Chase:
        """A few steps, for as long as they help."""
        for _ in range(FOLLOWED_STEPS):
            better = yield from self.step(wolf)
            if better is wolf:
                break
            wolf = better
        return wolf

    def prune(self, largest: int) -> Chase:
        """The best subset, of at most `largest`, met on the way down from the whole pool.

        Features that matter only in company have a slope while their company is there, which a climb never sees.
        """
        places = np.arange(len(self._pool))
        masks: list[Bools] = []
        while not masks or len(places) > self._constraints.least:
            mask = np.zeros(self._constraints.features, bool)
            mask[self._pool[places]] = True
            places = np.sort(places)
            steepest_first = places[self._slopes(mask, places).argsort(kind="stable")]
            places = steepest_first[: max(self._constraints.least, int(SURVIVING_SHARE * len(places)))]
            if len(places) <= min(max(largest, self._constraints.least), self._constraints.cap):
                masks.append(self.subset_of(self._pool[places]))
        return (yield from _best_of(np.array(masks)))

    def subset_of(self, features: Ints, size: int | None = None) -> Bools:
        """The required features, then the first of `features` that fit and that copy none before them."""
        mask, blocked = self._constraints.required.copy(), ~self._open(self._required)
        places = self._pool.searchsorted(features)
        room = min(size or self._constraints.cap, self._constraints.cap) - int(self._required.sum())
        mask[self._pool[self._distinct(places[~blocked[places]], room)]] = True
        # Only a table whose features are all constant has no open feature.
        mask[features[0]] |= not mask.any()
        return mask

    def _copies_of(self, place: int) -> Ints:
        """The places of a feature's copies, its own included."""
        if place not in self._copies:
            part = self._part
            own = part.columns[part.starts[place] : part.starts[place + 1]]
            shared = part.per_feature(np.square(part.columns @ own.T, dtype=float).sum(1))
            shared /= np.maximum(part.variances, 1e-30)
            self._copies[place] = np.append(np.flatnonzero(shared > COPY**2 * shared[place]), place)
        return self._copies[place]

    def _open(self, kept: Bools) -> Bools:
        """Which places could join the `kept` ones."""
        is_open = self._part.variances > 0
        if copies := [self._copies_of(place) for place in np.flatnonzero(kept).tolist()]:
            is_open[np.concatenate(copies)] = False
        return is_open

    def _distinct(self, places: Ints, count: int) -> Ints:
        """The first `count` of `places` that do not copy an earlier one."""
        chosen: list[int] = []
        blocked: set[int] = set()
        for place in places.tolist():
            if len(chosen) < count and place not in blocked:
                chosen.append(place)
                blocked.update(self._copies_of(place).tolist())
        return np.array(chosen, np.int64)


def _random_slopes(rng: np.random.Generator, count: int) -> Slopes:
    return lambda _, places: rng.normal(size=count)[slice(None) if places is None else places]


def _best_of(masks: Bools) -> Chase:
    costs = yield masks
    return Wolf(masks[costs.argmin()], costs.min())


def _flipping(mask: Bools, moves: Ints | list[Ints]) -> Bools:
    masks = np.tile(mask, (len(moves), 1))
    for moved, features in zip(masks, moves, strict=True):
        moved[features] ^= True
    return masks


def _lowest(values: Floats, among: Bools, count: int) -> Ints:
    places = np.flatnonzero(among)
    if len(places) <= count:
        return places
    # By threshold, since argpartition breaks ties differently on different processors.
    values = values[places]
    return places[values <= np.partition(values, count - 1)[count - 1]][:count]
