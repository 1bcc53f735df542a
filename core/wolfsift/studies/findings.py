"""What a study's figures show. It needs no SciPy, as pages and terminals ask it of finished reports."""

import math
from collections.abc import Collection
from statistics import fmean

from wolfsift.tasks.uncertainty import TAIL
from wolfsift_contract.results import Signal
from wolfsift_contract.studies import Comparison, StudyReport

LEVEL = 0.05


def datasets_needed(methods: int) -> int:
    """The fewest on which a method that always wins could pass the corrected Wilcoxon test."""
    # On n datasets the smallest two-sided p is 2 / 2^n.
    return math.ceil(math.log2(2 * math.comb(methods, 2) / LEVEL))


def lacks_signal(signals: Collection[Signal | None]) -> bool:
    """Each method is one more try at a dataset, so its p-value is corrected for their number."""
    return all(signal and signal.p_value * len(signals) >= TAIL for signal in signals)


def without_signal(report: StudyReport) -> list[str]:
    return [dataset for dataset, row in report.best.items() if lacks_signal([each.signal for each in row.values()])]


def headlines(report: StudyReport) -> list[Comparison]:
    """The headline metric, and the other task's if the datasets differ in task."""
    first = report.metrics[report.headline]
    if len(first.by_dataset) == len(report.datasets):
        return [first]
    other = report.spec["fitness"]["scoring"] if report.headline == "held_out_r2" else "r2"
    return [first, report.metrics[f"held_out_{other}"]]


def features_kept(report: StudyReport, comparison: Comparison) -> dict[str, float]:
    """Each method's mean, over the datasets that this comparison covers."""
    sizes = report.metrics["size"].by_dataset
    return {label: fmean(sizes[dataset][label].mean for dataset in comparison.by_dataset) for label in report.labels}


def beaten_by(label: str, comparison: Comparison) -> list[str]:
    """The methods that this one beats beyond chance."""
    beaten, sign = [], 1 if comparison.higher_is_better else -1
    for pair in comparison.wilcoxon:
        better, worse = (pair.first, pair.second) if sign * pair.difference > 0 else (pair.second, pair.first)
        if better == label and pair.p_holm is not None and pair.p_holm < LEVEL:
            beaten.append(worse)
    return beaten
