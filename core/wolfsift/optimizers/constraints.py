"""Which subsets a search may score."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wolfsift import kernels
from wolfsift.arrays import Bools, Ints


@dataclass(frozen=True)
class Constraints:
    required: Bools
    least: int
    cap: int
    rng: np.random.Generator

    @property
    def features(self) -> int:
        return len(self.required)

    def among(self, features: Ints) -> Self:
        """For masks over these features alone, which include the required ones."""
        return replace(self, required=self.required[features], cap=min(self.cap, len(features)))

    def repair(self, masks: Bools) -> Ints:
        """Bring the masks within the constraints, in place. Returns their sizes."""
        if len(self._required_features):
            masks[:, self._required_features] = True
        kernels.counting.count_features(masks, sizes := np.empty(len(masks), np.int64))
        for member, size in enumerate(sizes.tolist()):
            if self.least <= size <= self.cap:
                continue
            mask = masks[member]
            if size > self.cap:
                optional = np.flatnonzero(mask & ~self.required)
                mask[:] = self.required
                mask[self.rng.choice(optional, self.cap - len(self._required_features), replace=False)] = True
            elif self.least == 1:
                mask[self.rng.integers(self.features)] = True
            else:
                mask[self.rng.choice(np.flatnonzero(~mask), self.least - size, replace=False)] = True
            sizes[member] = self.cap if size > self.cap else self.least
        return sizes

    def may_flip(self, mask: Bools, features: Ints) -> Bools:
        size = np.count_nonzero(mask)
        return np.where(mask[features], ~self.required[features] & (size > self.least), size < self.cap)

    @cached_property
    def _required_features(self) -> Ints:
        return np.flatnonzero(self.required)
