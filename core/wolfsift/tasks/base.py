"""What every task provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints, Labels, Singles
from wolfsift.tasks.metrics import Tally
from wolfsift.tasks.scored import Scored
from wolfsift.tasks.uncertainty import Counted, Uncertain
from wolfsift_contract.errors import InvalidInput

Choice = TypeVar("Choice")
Referee = Callable[[Singles], Tally]
"""Compares votes (masks x slots x rows, and perhaps padding) with the labels of the rows that they are for."""


@dataclass(frozen=True)
class Task(ABC):
    name: ClassVar[str]
    scorings: ClassVar[tuple[str, ...]]
    """The first is the default."""
    metrics: ClassVar[tuple[str, ...]]
    """Those that every estimate gives."""
    verdict: ClassVar[str]
    """The metric that decides whether there is signal."""
    averages: ClassVar[bool]
    """Whether neighbours vote with their labels' values, and not for their labels."""

    classes: tuple[str, ...] = ()
    """Labels as typed. A label is a place among them."""

    @property
    def slots(self) -> int:
        """How many numbers a model gives for one row."""
        return max(1, len(self.classes))

    @abstractmethod
    def strata(self, labels: Labels) -> Ints:
        """What a fair split shares out evenly."""

    @abstractmethod
    def stratum_name(self, stratum: int) -> str: ...

    @abstractmethod
    def contrast(self, labels: Labels) -> Ints:
        """The fewest strata that tell the labels apart."""

    @abstractmethod
    def label_scale(self, labels: Labels) -> tuple[float, float]:
        """The centre and the unit of the labels that models learn."""

    @abstractmethod
    def scale_labels(self, labels: Labels, centre: float, unit: float) -> Labels: ...

    @abstractmethod
    def targets(self, labels: Labels) -> Floats:
        """Rows x slots: what a perfect model would give."""

    @abstractmethod
    def mean_target(self, labels: Labels) -> Floats:
        """The mean of `targets` over rows."""

    @abstractmethod
    def likeliest(self, targets: Floats) -> Labels:
        """The label that each row of slots points to."""

    @abstractmethod
    def directions(self, labels: Labels) -> Floats:
        """Rows x slots, orthonormal: what a centred feature has along them, the labels explain."""

    @abstractmethod
    def freedom(self, labels: Labels) -> int:
        """The degrees of freedom that the labels take in an F-test."""

    @abstractmethod
    def row_weights(self, labels: Labels, balanced: bool) -> Floats:
        """Each row's share of a loss, in any unit."""

    @abstractmethod
    def ballots(self, labels: Labels) -> tuple[Ints, Singles]:
        """The slot that each row votes for as a neighbour, and what it adds there."""

    @abstractmethod
    def soft_losses(self, votes: np.ndarray, labels: Singles) -> np.ndarray:
        """The loss of each row's smooth neighbour vote."""

    @abstractmethod
    def soft_relief(self, votes: Singles, labels: Singles) -> Singles:
        """How fast that loss falls as the vote rises."""

    @abstractmethod
    def referee(self, truth: Labels, scoring: str) -> Referee: ...

    @abstractmethod
    def either(self, classifier: Choice, regressor: Choice) -> Choice:
        """Of a library's two forms of one model, the one for this task."""

    def fit_estimator(self, estimator: Any, rows: Floats, labels: Labels) -> Any:
        try:
            return estimator.fit(rows, labels)
        except (ValueError, ArithmeticError) as error:
            raise InvalidInput(
                f"The model {type(estimator).__name__} cannot be fitted to these rows: {str(error)[:300].rstrip('.')}. "
                'Set fitness.scale to "robust", give the model milder settings (for an SVM, a lower gamma or C, or '
                'the kernel "rbf"), or name another in fitness.model or validation.model.'
            ) from error

    @abstractmethod
    def estimator_votes(self, estimator: Any, test: Floats, graded: bool) -> Any:
        """Slots x test rows, from a fitted scikit-learn estimator. `graded` asks for degrees of support."""

    @abstractmethod
    def graded(self, positive: int | None, most: int) -> Ints:
        """The classes whose grades are scored."""

    @abstractmethod
    def margins(self, grades: Floats, graded: Ints) -> Singles:
        """`graded` x rows, from a model's rows x slots."""

    @abstractmethod
    def compact(self, values: Labels) -> Labels:
        """Predictions in the smallest type that holds them."""

    @abstractmethod
    def scored(
        self, truth: Labels, values: Labels, grades: Singles, graded: Ints, pools: Ints, repeats: Ints
    ) -> Scored: ...

    @abstractmethod
    def tally(self, scored: Scored, parts: Ints | None) -> Tally:
        """Models x parts x slots: what the whole would lose without each part of the rows. None is the whole."""

    @abstractmethod
    def reported(self, metric: str, tally: Tally, positive: int | None, unit: float) -> Floats:
        """A score in the user's units."""

    @abstractmethod
    def shows(self, metric: str, tally: Tally, positive: int | None) -> Bools:
        """Whether the metric means anything on these rows."""

    @abstractmethod
    def clustering(self, scored: Scored, units: Ints) -> float:
        """The factor on the variance of a score by chance, if each unit's rows were predicted alike."""

    @abstractmethod
    def uncertain(self, metric: str, counted: Counted, chance: float | None) -> Uncertain:
        """`chance` is the level to beat, if it is not the usual one."""

    @abstractmethod
    def uncertain_gain(self, metric: str, gain: float, left_out: Floats, ours: Counted) -> Uncertain:
        """From a difference between two models' scores, and its value without each block of rows."""

    @abstractmethod
    def adjusted(self, scored: Scored, design: Any) -> tuple[Scored, float | None]:
        """Without what some columns explain, and the `verdict` that they alone would still score, if it is not nil.

        `design` is a sparse matrix with a row for each scored row.
        """
