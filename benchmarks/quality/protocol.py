"""Select on the training rows, then score scikit-learn's 5-NN on the rest, over two repeats of five folds."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

import wolfsift
from benchmarks.common import kept, load
from benchmarks.quality.rivals import RIVALS

SIZES = (10, 20, 50)
Selector = Callable[[np.ndarray, np.ndarray], list[Any]]


@dataclass(frozen=True)
class Protocol:
    data: Path
    out: Path

    def everything(self, name: str, seed: int) -> float:
        return self._kept("all", name, seed, "", lambda rows, _: [np.arange(rows.shape[1])])[0][0]

    def rival(self, rival: str, name: str, seed: int) -> dict[int, float]:
        """Accuracy by size."""

        def choose(rows: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
            order = RIVALS[rival](StandardScaler().fit_transform(rows), labels, max(SIZES))
            return [order[:size] for size in SIZES]

        return {
            size: pair[0] for size, pair in zip(SIZES, self._kept("rivals", name, seed, rival, choose), strict=True)
        }

    def auto(self, name: str, seed: int, cap: int | None, **switches: bool) -> list[float]:
        """Accuracy and size."""
        spec = {"optimizer": {"name": "auto", **switches}, "max_features": cap, "fitness": {"scoring": "accuracy"}}

        def choose(rows: np.ndarray, labels: np.ndarray) -> list[list[int]]:
            return [wolfsift.select(rows, labels, validation=None, **spec).indices]

        return self._kept("auto", name, seed, json.dumps(spec), choose)[0]

    def _kept(self, folder: str, name: str, seed: int, settings: str, choose: Selector) -> list[list[float]]:
        def work() -> list[list[float]]:
            return np.mean(list(self._splits(name, seed, choose)), axis=0).tolist()

        return kept(self.out / folder, f"{name}-{seed}", settings, work)

    def _splits(self, name: str, seed: int, choose: Selector) -> Iterator[list[tuple[float, int]]]:
        rows, labels = load(self.data, name)
        for train, test in RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=seed).split(rows, labels):
            scaled = StandardScaler().fit(rows[train]).transform(rows)
            scores = []
            for subset in choose(rows[train], labels[train]):
                model = KNeighborsClassifier(5).fit(scaled[train][:, subset], labels[train])
                scores.append((model.score(scaled[test][:, subset], labels[test]), len(subset)))
            yield scores
