"""BGWO as the IBGWO paper runs it: the wolf move through a transfer function."""

from typing import ClassVar, Literal

import numpy as np

from wolfsift.arrays import Bools, Floats
from wolfsift.optimizers.base import Optimizer, Run, Steps
from wolfsift.optimizers.draws import Span, random_masks
from wolfsift.optimizers.moves import wolf_move
from wolfsift.optimizers.transfer import Transfer, binarise, leaves_still

WIDE, SPARSE = 1000, 0.25
"""Among this many features, it pays to move only those that the pack holds, once they are under this share."""


class Hunter(Optimizer):
    """The wolf stage, which BGWO runs alone and IBGWO runs first."""

    citation: ClassVar[str] = "Khaseeb, Keshk and Youssef, Applied Sciences 15(2):489, 2025"

    transfer: Transfer = "v2"
    bars: bool = True
    """Take each leader's pull as an absolute value, as the paper prints it and the original GWO does not."""

    def hunt(self, run: Run, pack: Bools, costs: Floats, progress: float) -> Bools:
        leaders = costs.argsort(kind="stable")[:3]

        def moved(some: Bools, span: Span | None) -> Bools:
            steps = wolf_move(run.rng, some, some[leaders], progress, self.bars, span)
            return binarise(run.rng, steps, some, self.transfer, span)

        if run.features < WIDE or not leaves_still(self.transfer):
            return moved(pack, None)
        # A feature that no wolf has gets a step of 0.
        held = np.flatnonzero(pack.any(0))
        if len(held) > SPARSE * run.features:
            return moved(pack, None)
        wolves = np.zeros_like(pack)
        wolves[:, held] = moved(pack.take(held, axis=1), Span(held.astype(np.int32), run.features))
        return wolves


class Bgwo(Hunter):
    """Binary grey wolves, led by the best three of the present pack."""

    name: Literal["bgwo"] = "bgwo"

    def search(self, run: Run) -> Steps:
        pack = random_masks(run.rng, self.population, run.features)
        costs = yield pack
        for progress in run.iterations():
            pack = self.hunt(run, pack, costs, progress)
            costs = yield pack
