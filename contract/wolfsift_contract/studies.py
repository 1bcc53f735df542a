"""What a study returns."""

from typing import Any, Literal

from wolfsift_contract.datasets import TableSummary
from wolfsift_contract.record import Record
from wolfsift_contract.results import Scores, Signal, Spread


class Cell(Spread):
    """One method on one dataset, over its runs. A held-out `mean` is the job's own figure, pooled over folds."""

    rank: float
    """Among the methods on this dataset. 1 is best, and tied methods share the mean of their places."""


class Standing(Record):
    """One method over all datasets."""

    mean: float
    mean_rank: float
    rank: int
    """The place of `mean_rank`. Tied methods share the better place."""
    wins: int
    """Datasets on which it alone was best."""
    ties: int
    """Datasets on which it was best together with others."""


class Significance(Record):
    statistic: float | None
    """Null where it is undefined or infinite, as when no value varies."""
    p_value: float | None
    """Null where the data cannot tell."""


class Pair(Significance):
    first: str
    second: str
    difference: float
    """The first's mean minus the second's."""
    p_holm: float | None
    """`p_value` with Holm's correction for the number of pairs: the one to read."""


class Comparison(Record):
    """The methods on one metric."""

    title: str
    higher_is_better: bool
    optimistic: bool
    """Measured on the rows that the search tuned against, so no estimate for new rows."""
    by_dataset: dict[str, dict[str, Cell]]
    """Dataset, then label."""
    overall: dict[str, Standing]
    """By label, best first."""
    friedman: Significance | None
    """Whether any method differs, from one mean per dataset. It takes three methods and two datasets."""
    wilcoxon: list[Pair]
    """Signed-rank tests, from one mean per dataset. They take two datasets."""


class Anova(Significance):
    """One-way analysis of variance of subset size between the methods, on one dataset."""

    over: Literal["runs", "outer folds"]
    """Whose subsets were compared: the outer folds' if there is a single run."""
    pairs: list[Pair]


class MeanCurve(Record):
    """The mean over runs of the best subset so far, after each iteration. A run that ended keeps its last value."""

    fitness: list[float]
    size: list[float]
    evaluations: float
    """The mean number spent by the end."""
    comparable: bool
    """False if the method minimises a loss of its own, so that `fitness` is not on the others' scale."""


class BestSubset(Record):
    """The answer of one method's job on one dataset."""

    indices: list[int]
    names: list[str]
    fitness: float
    """Weighted error plus share of features, whatever the optimizer minimised. Optimistic."""
    score: float
    """On the search's own folds. Optimistic."""
    held_out: Scores | None
    intervals: dict[str, tuple[float, float]] = {}
    signal: Signal | None = None
    positive_class: str | None = None
    """The class that this dataset's sensitivity, precision, F1 and average precision refer to."""


class StudyReport(Record):
    equal: Literal["iterations", "evaluations"]
    """What limits a search: one budget of evaluations, or else its optimizer's own iterations, which may differ."""
    datasets: dict[str, TableSummary]
    labels: list[str]
    headline: str
    """The key in `metrics` to read first: a held-out score, unless validation was skipped."""
    metrics: dict[str, Comparison]
    """`held_out_accuracy` and its like, then search_score, fitness, size, share, evaluations and seconds."""
    curves: dict[str, dict[str, MeanCurve]]
    """Dataset, then label."""
    best: dict[str, dict[str, BestSubset]]
    """Dataset, then label."""
    sizes: dict[str, dict[str, list[int]]]
    """Dataset, then label: the subset size of each run, or of each outer fold if there is a single run."""
    size_anova: dict[str, Anova]
    """By dataset. Empty with one method, or one search a job."""
    notes: list[str]
    spec: dict[str, Any]
