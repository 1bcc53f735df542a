"""`auto`: IBGWO4's elitist pack with HGDGWO's gradient-led leaders, on a smooth neighbour loss.

The leader first follows the loss's slope alone, up from one feature. Once it is stuck, a second wolf comes down
from all the features. Then each iteration breeds new wolves from the three leaders, lets each follow the slope,
and keeps the best of parents and offspring.
"""

from collections.abc import Generator, Iterable
from typing import Any

import numpy as np

from wolfsift.arrays import Floats
from wolfsift.optimizers.auto.method import Auto
from wolfsift.optimizers.auto.tracker import Chase, Tracker, Wolf
from wolfsift.optimizers.base import Request

PATIENCE = 2
"""The hunt ends after this many of the pack's iterations gain less than the price of a feature."""
FORGOTTEN, MOST_FORGOTTEN_SHARE = 4, 0.2
"""A new wolf leaves out about this many of the leaders' features, to make room for others."""
SPARE_ROOM = 10
"""The wolf that comes down is scored from twice the leader's size plus this, as large subsets are slow to score."""

Hunt = Generator[Request, Floats, list[Wolf]]


def hunt(
    auto: Auto,
    rng: np.random.Generator,
    tracker: Tracker,
    iterations: Iterable[Any],
    breed: bool = True,
    descend: bool = True,
) -> Hunt:
    pack = [(yield from tracker.start())]
    climbing, stalls = True, 0
    for _ in iterations:
        alpha = pack[0]
        if climbing:
            offspring = [(yield from tracker.step(alpha))]
            climbing = offspring[0] is not alpha
            if auto.pack and descend and not climbing:
                pruned = yield from tracker.prune(2 * int(alpha.mask.sum()) + SPARE_ROOM)
                offspring.append((yield from tracker.follow(pruned)))
        elif auto.pack and breed and stalls < PATIENCE:
            offspring = []
            for _ in range(auto.population):
                offspring.append((yield from _breed(rng, tracker, pack[:3])))
            gain = alpha.cost - min(wolf.cost for wolf in offspring)
            stalls = 0 if gain > tracker.loss.prices.min() else stalls + 1
        else:
            break
        distinct = {wolf.mask.tobytes(): wolf for wolf in pack + offspring}
        pack = sorted(distinct.values(), key=lambda wolf: wolf.cost)[: auto.population]
    return pack


def _breed(rng: np.random.Generator, tracker: Tracker, leaders: list[Wolf]) -> Chase:
    """A wolf that takes each feature as often as the leaders do, and then follows the slope."""
    held = np.concatenate([np.flatnonzero(leader.mask) for leader in leaders])
    features, holders = np.unique(held, return_counts=True)
    memory = 1 - min(MOST_FORGOTTEN_SHARE, FORGOTTEN * len(leaders) / len(held))
    inherited = features[rng.random(len(features)) < memory * holders / len(leaders)]
    mask = tracker.subset_of(rng.permutation(inherited if len(inherited) else features))
    return (yield from tracker.follow(Wolf(mask, (yield mask[None])[0])))
