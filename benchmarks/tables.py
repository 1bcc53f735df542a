"""Tables of any shape, in which a few features follow the target."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

PLANTED = 5


class Shape(NamedTuple):
    rows: int
    features: int
    classes: int = 2
    """0 for a quantity."""
    levels: int = 0
    """If the features are categories."""

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    def make(self) -> tuple[Any, np.ndarray]:
        """An array, or a frame of categories; and the target."""
        rng, planted = np.random.default_rng(0), min(PLANTED, self.features)
        values = rng.normal(size=(self.rows, self.features))
        if self.classes:
            labels = rng.permutation(self.rows) % self.classes
            values[:, :planted] += rng.normal(size=(self.classes, planted))[labels]
        else:
            labels = values[:, :planted].sum(1) + rng.normal(size=self.rows)
        if not self.levels:
            return values, labels
        codes = values.argsort(0).argsort(0) * self.levels // self.rows
        names = [f"L{level}" for level in range(self.levels)]
        return pd.DataFrame(
            {f"f{at}": pd.Categorical.from_codes(each, names) for at, each in enumerate(codes.T)}
        ), labels

    def __str__(self) -> str:
        kind = f" categories of {self.levels} levels" if self.levels else ""
        target = {0: ", a quantity", 2: ""}.get(self.classes, f", {self.classes:,} classes")
        return f"{self.rows:,} x {self.features:,}{kind}{target}"
