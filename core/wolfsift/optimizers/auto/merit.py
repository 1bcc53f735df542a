"""How good a subset's inner-fold grades are, under the best blend of the models that gave them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from wolfsift.arrays import Floats
from wolfsift.learners.calibration import WIDEST_GRADE
from wolfsift.learners.lesson import Answers

GOOD_ENOUGH = 0.05
"""A loss this small, as a share of a guess's, is no longer worth halving."""
LONELINESS = np.array([0.08, 0.04, 0])
"""The cost of a blend of one, two and three models. A fuller one holds up better than inner folds can show."""
FAR_TARGET = 3
"""A row whose target is more than this many mean deviations out has no more say than one that is just that far."""
CAUTION = 2
"""A tenth of the penalty must pay for itself by this share of the error, over the number of rows."""
LEAST_SLOPE, STEEPEST_QUANTITY = 0.01, 1.3
SHARPNESSES = np.array([2, 3, 4.5, 7, 10, 15], np.float32)


@dataclass(frozen=True)
class Merit:
    cost: float
    losses: Floats
    """Of each scored row. Their weighted mean is 1 for a guess."""
    grades: Floats
    members: dict[str, tuple[int, float]]
    """For each kind in the blend, which of its settings it has, and its weight."""


class Appraiser:
    """For one set of scored rows."""

    def __init__(self, scored: Answers, own_grades: bool, boldness: dict[str, Floats]) -> None:
        """`own_grades` says that grades are about the mean target, as a named model's are not.

        `boldness` says, for each kind and setting, how far its penalty is below a firm one.
        """
        self._scored, self._own_grades = scored, own_grades
        self._plain_weights = self._weights = scored.weights / len(scored.weights)
        if scored.task.averages:
            gaps = np.abs(scored.labels - np.median(scored.labels))
            far = FAR_TARGET * gaps.mean() + 1e-30
            self._weights = np.square(far / np.maximum(gaps, far))
            self._weights /= self._weights.sum()
        luck = float(np.square(self._weights).sum())
        self._handicaps = {name: 1 + CAUTION * luck * each for name, each in boldness.items()}
        # A quantity's grades are about the training mean, which the scored rows' own must not replace.
        self._targets = scored.task.targets(scored.labels) if scored.task.averages else scored.targets
        self._guess = float(self._weights @ np.square(self._targets).sum(1)) or 1.0

    def merit(self, grades: dict[str, Floats], price: float) -> Merit:
        """`grades` has, for each kind, settings x scored rows x slots."""
        best: dict[str, tuple[int, float, Floats]] = {}
        for name, tried in grades.items():
            if not self._own_grades and not self._scored.task.averages:
                tried = tried.clip(-WIDEST_GRADE, WIDEST_GRADE)
                tried = tried - (self._weights @ tried)[:, None]
            slopes, errors = self._rescale(tried, self._weights)
            place = int((errors * self._handicaps[name][: len(errors)]).argmin())
            best[name] = place, float(slopes[place]), slopes[place] * tried[place]
        blends = [names for count in range(len(best)) for names in combinations(best, count + 1)]
        blended = np.array([sum(best[name][2] for name in names) / len(names) for names in blends])
        slopes = self._rescale(blended, self._plain_weights)[0]
        blended *= slopes[:, None, None]
        losses = self._losses(blended)
        costs = np.log1p(losses @ self._weights / GOOD_ENOUGH) + price
        costs += LONELINESS[[len(names) - 1 for names in blends]]
        place = int(costs.argmin())
        share = float(slopes[place]) / len(blends[place])
        members = {name: (best[name][0], best[name][1] * share) for name in blends[place]}
        return Merit(float(costs[place]), losses[place], blended[place], members)

    def doubt(self, first: Merit, second: Merit) -> float:
        """The standard error of the difference between two costs."""
        gaps, weights = first.losses - second.losses, self._weights
        level = GOOD_ENOUGH + weights @ (first.losses + second.losses) / 2
        return float(np.sqrt(np.square(weights) @ np.square(gaps - weights @ gaps)) / level)

    def _rescale(self, tried: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Each one's best slope, and its squared error then. Shrunken grades can still be in order."""
        weighted = tried * weights[:, None]
        along, squares = np.einsum("trs,rs->t", weighted, self._targets), np.einsum("trs,trs->t", weighted, tried)
        slopes = np.maximum(along / np.maximum(squares, 1e-30), LEAST_SLOPE)
        if self._scored.task.averages:
            slopes = np.minimum(slopes, STEEPEST_QUANTITY) if self._own_grades else np.ones(len(tried))
        return slopes, slopes * (slopes * squares - 2 * along) + self._guess

    def _losses(self, blended: Floats) -> Floats:
        """The squared error of a quantity, or of the classes' probabilities at their best sharpness."""
        if self._scored.task.averages:
            return np.square(blended - self._targets).sum(2) / self._guess
        # Slots first, as NumPy is slow along a short last axis.
        grades = np.ascontiguousarray(blended.transpose(2, 0, 1), np.float32)
        odds = SHARPNESSES[:, None] * (grades - grades.max(0))[:, :, None]
        np.exp(odds, out=odds)
        truth = (self._targets + self._scored.mean).T[:, None, None].astype(np.float32)
        odds /= odds.sum(0)
        odds -= truth
        losses = np.square(odds, out=odds).sum(0) / self._guess
        return losses[np.arange(len(losses)), (losses @ self._weights).argmin(1)].astype(float)
