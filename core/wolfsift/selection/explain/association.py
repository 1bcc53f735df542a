"""Each feature's association with the target, on its own: a rank test, and q-values over all features."""

import math

import numpy as np
from scipy.special import gammaincc, ndtr, ndtri

from wolfsift.arrays import Floats, Ints, Singles
from wolfsift.kernels.keyed_ranks import ranks
from wolfsift.selection.explain.contrasts import Contrasts
from wolfsift.tasks import Task

TAIL_FROM = 1.96
"""Nearer the middle than this many standard deviations, a statistic's skew changes no verdict."""


class RankTest:
    """Wilcoxon's or Spearman's statistic, for each class against the rest, on the contrasts of the rows."""

    def __init__(self, task: Task, contrasts: Contrasts) -> None:
        labels = contrasts.labels
        targets = (
            task.targets(labels).T[task.slots == 2 :] if task.classes else ranks(labels[None].copy()).astype(float)
        )
        targets -= targets.mean(1, keepdims=True)
        made = contrasts.of(targets)
        # What the adjusted columns explain entirely cannot be tested.
        made = made[np.square(made).sum(1) > 1e-9 * np.square(targets).sum(1) / len(labels)]
        self._usable = len(made) > 0 and contrasts.freedom > 1
        if not self._usable:
            return
        made /= np.abs(made).max(1, keepdims=True)
        self._classes, (self._skew, self._kurtosis) = len(made), _shape(made)
        if len(made) > 1:
            strengths, directions = np.linalg.eigh(made @ made.T)
            made = np.vstack([made, (directions / np.sqrt(strengths.clip(1e-30)))[:, strengths > 1e-9].T @ made])
        self._targets, self._variances = (each.T.astype(np.float32) for each in (made, contrasts.variances(made)))

    def p_values(self, columns: Singles, owners: Ints) -> Floats:
        """For each feature that owns some of these columns, which are contrasts: its least, by Bonferroni's rule."""
        least = np.ones(int(owners.max()) + 1)
        if not self._usable:
            return least
        every = (columns @ self._targets).astype(float) / np.sqrt(np.square(columns) @ self._variances + 1e-30)
        z, jointly = every[:, : self._classes], every[:, self._classes :]
        strongest = np.abs(z).max(1)
        tails, (skew, kurtosis) = ndtr(-strongest), _shape(columns)
        if len(far := np.flatnonzero(strongest > TAIL_FROM)):
            tails[far] = self._least_tails(z[far], skew[far], kurtosis[far], columns.shape[1])
        p_values = 2 * tails * self._classes
        if jointly.size:
            # Kruskal and Wallis's test finds a small shift in every class. Rare values would mislead it.
            together = gammaincc(jointly.shape[1] / 2, np.square(jointly).sum(1) / 2)
            p_values = 2 * np.minimum(p_values, np.where(kurtosis < 1, together, 1))
        np.minimum.at(least, owners, p_values)
        return np.minimum(1, least * np.bincount(owners))

    def _least_tails(self, z: Floats, skew: Floats, kurtosis: Floats, count: int) -> Floats:
        """For each column, over the classes. Where both tails are heavy, the skew is what gives the sum's kurtosis."""
        outward = np.outer(skew, self._skew) * np.sign(z) / math.sqrt(count)
        outward = np.maximum(outward, np.sqrt(np.outer(kurtosis, self._kurtosis) / count / 1.5))
        sizes = np.abs(z)
        strongest = np.arange(len(z)), sizes.argmax(1)
        least = _tails(sizes[strongest], outward[strongest])
        # Skew only raises a tail, so few other classes can have a smaller one.
        sizes[strongest] = -np.inf
        rivals = np.nonzero(sizes > -ndtri(least)[:, None])
        np.minimum.at(least, rivals[0], _tails(sizes[rivals], outward[rivals]))
        return least


def _tails(sizes: Floats, skews: Floats) -> Floats:
    """A rare value in a rare class is far from normal. Pearson's type III curve follows the skew of its sum."""
    tails, skewed = ndtr(-sizes), skews > 0.01
    shape = 4 / skews[skewed] ** 2
    tails[skewed] = np.maximum(tails[skewed], gammaincc(shape, shape + sizes[skewed] * np.sqrt(shape)))
    return tails


def _shape(matrix: Singles | Floats) -> tuple[Floats, Floats]:
    """Each row's skewness, and its excess kurtosis if that is positive."""
    squares = np.square(matrix)
    second = squares.mean(1, dtype=float) + 1e-30
    third, fourth = (np.einsum("cr,cr->c", squares, each) / matrix.shape[1] for each in (matrix, squares))
    return third / second**1.5, (fourth / second**2 - 3).clip(0)


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's."""
    order, found = np.argsort(p_values)[::-1], np.empty(len(p_values))
    found[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return found
