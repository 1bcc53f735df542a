"""What a selection returns."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from wolfsift_contract.datasets import Design, TableSummary
from wolfsift_contract.explanation import Explanation, FeatureReport
from wolfsift_contract.models import ModelChoice
from wolfsift_contract.record import Record

Metric = Annotated[float | None, Field(exclude_if=lambda value: value is None)]


class Scores(Record):
    """Scores on rows that no search saw. Metrics that do not apply to the task are left out.

    With two classes, f1, precision, sensitivity and average_precision are those of `positive_class`; with more, the
    mean over classes.
    """

    accuracy: Metric = None
    balanced_accuracy: Metric = None
    f1: Metric = None
    precision: Metric = None
    sensitivity: Metric = None
    mcc: Metric = None
    roc_auc: Metric = None
    """With more than two classes, the mean of each class against the rest."""
    average_precision: Metric = None
    r2: Metric = None
    rmse: Metric = None
    mae: Metric = None


class SearchSummary(Record):
    """The winning search, scored on the rows that it searched: optimistic."""

    fitness: float
    """What the optimizer minimised."""
    score: float
    """`fitness.scoring` of the subset, on the search's own folds."""
    evaluations: int
    stopped_by: str
    """iterations, converged, evaluations or seconds."""
    optimistic: Literal[True] = True


class Signal(Record):
    """Whether the held-out predictions beat chance, by ROC AUC or R²."""

    found: bool
    """The p-value is below 0.025."""
    p_value: float
    """One-sided."""


class Result(Record):
    indices: list[int]
    """Ascending positions among the caller's columns, with only the target taken out."""
    names: list[str]
    model: ModelChoice | None = None
    """The model that `held_out` describes, and that predicts. Jobs of release 0.1 have none."""
    held_out: Scores | None
    """The figure to quote. It describes the procedure with one search, not this exact list."""
    intervals: dict[str, tuple[float, float]]
    """A 95% interval for each of the held-out scores."""
    signal: Signal | None = None
    """Null without validation, and in jobs of release 0.1."""
    positive_class: str | None = None
    """Of two classes, the one that sensitivity, precision, F1 and average precision refer to."""
    design: Design | None = None
    """How the rows were split, and why."""
    search: SearchSummary
    notes: list[str]


class Curve(Record):
    """The best subset so far, after each iteration."""

    fitness: list[float]
    size: list[int]


class SearchReport(Record):
    search: int
    """The number that this search's events carry."""
    indices: list[int]
    size: int
    fitness: float
    papers_fitness: float
    """Weighted error plus share of features, whatever the optimizer minimised."""
    score: float
    evaluations: int
    cache_hits: int
    stopped_by: str
    seconds: float
    curve: Curve
    model: ModelChoice | None = None


Search = TypeVar("Search", bound=SearchReport)


def fittest_run(runs: Sequence[Search]) -> Search:
    """The run that gives the answer. A tie goes to the first."""
    return min(runs, key=lambda run: run.fitness)


class FoldReport(SearchReport):
    held_out: Scores
    """R² is about the mean of all scored rows, not the fold's own. A fold of one class has no ROC AUC."""


class ClassReport(Record):
    label: str
    rows: int
    precision: float
    sensitivity: float
    specificity: float
    f1: float


class SizePoint(Record):
    size: int
    """Each outer fold's most important features, up to this many."""
    held_out: Scores


class Baselines(Record):
    """Simpler choices, judged on the same outer folds."""

    all_features: Scores
    f_test: Scores
    """The F-test's top features, as many as the search kept in that fold."""
    required_only: Scores | None = None
    """The features in `require`, if there are any."""
    latest_level: Scores | None = None
    """Forward in time: predicting that the target stays where it last was."""


class Gain(Record):
    """Ours minus a baseline's in the job's scoring, paired on the same rows."""

    difference: float
    interval: tuple[float, float]


class Spread(Record):
    mean: float
    min: float
    max: float


class Estimate(Record):
    """The nested validation in full."""

    folds: list[FoldReport]
    over_folds: dict[str, Spread]
    baselines: Baselines
    gains: dict[str, Gain] = {}
    """By baseline."""
    by_class: list[ClassReport]
    confusion: list[list[int]]
    """True classes in rows and predicted ones in columns, ordered as `by_class`, summed over repeats."""
    by_size: list[SizePoint]


class Profile(Record):
    """The leading features' standardised means in each class, or in each quarter of a regression target."""

    columns: list[str]
    means: list[list[float]]
    """A row for each of the first entries of `ranking`."""
    levels: list[str | None] = []
    """For each row of `means`, the level that a category is shown by. Null for a number."""


class Report(Explanation, Result):
    scoring: str
    frequency: list[FeatureReport]
    """The answer's features and those that any outer fold chose (without validation, any run), commonest first."""
    stability: float | None
    """Nogueira's measure over the outer folds, or else over the runs: 1 if all agree, near 0 by chance.

    Required features are left out.
    """
    runs: list[SearchReport]
    over_runs: dict[str, Spread]
    validation: Estimate | None
    profile: Profile
    mask_length: int
    dataset: TableSummary
    spec: dict[str, Any]

    @property
    def result(self) -> Result:
        return Result(**{field: getattr(self, field) for field in Result.model_fields})

    @property
    def mask(self) -> list[bool]:
        chosen = set(self.indices)
        return [position in chosen for position in range(self.mask_length)]
