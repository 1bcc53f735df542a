"""The plain sentences that go with a study."""

from collections.abc import Iterator, Mapping

from wolfsift.spec.study import StudySpec
from wolfsift.studies import findings
from wolfsift.text import listed, quoted
from wolfsift_contract.results import Report
from wolfsift_contract.studies import Comparison

UNEVEN = 0.9
"""Spending under this share of what another method spent is worth a note."""


def _on_signal(study: StudySpec, reports: Mapping[tuple[str, str], Report]) -> Iterator[str]:
    barren = [
        dataset
        for dataset in study.datasets
        if findings.lacks_signal([reports[dataset, label].signal for label in study.optimizers])
    ]
    if barren:
        where = "any dataset" if len(barren) == len(study.datasets) else listed(barren)
        yield (
            f"No signal was found in {where}: allowing for the number of methods, none does better than chance "
            "could on held-out rows. Their order there is luck."
        )


def on_study(
    study: StudySpec, metrics: dict[str, Comparison], reports: Mapping[tuple[str, str], Report]
) -> Iterator[str]:
    yield from _on_signal(study, reports)
    advice = "Compare the held-out scores." if study.validation else "Validation was skipped, so none is held out."
    yield f"Search scores and fitness come from the rows that each search tuned against, and are optimistic. {advice}"
    if study.fitness.resplit and study.runs > 1:
        yield "Each run had its own split, so each method's best subset is that of its luckiest split."
    methods, datasets = len(study.optimizers), len(study.datasets)
    if methods > 1 and datasets < (needed := findings.datasets_needed(methods)):
        yield (
            f"There are too few datasets to tell: the Friedman and Wilcoxon tests use one mean per dataset, and with "
            f"{methods} methods no pair can differ at the {findings.LEVEL:.0%} level on fewer than {needed}. "
            f"This study has {datasets}."
        )
    if study.validation and len({job.scoring for job in reports.values()}) > 1:
        yield "The datasets differ in task. Each held-out score covers only the datasets to which it applies."
    spent = {label: standing.mean for label, standing in metrics["evaluations"].overall.items()}
    least, most = min(spent, key=spent.__getitem__), max(spent, key=spent.__getitem__)
    if budget := study.budget.evaluations:
        if short := [f"{label} ({mean:,.0f})" for label, mean in spent.items() if mean < UNEVEN * budget]:
            yield (
                f"Some methods spent less than the {budget:,} evaluations, as they ended early or their next step "
                f"cost more than was left: {', '.join(short)}."
            )
    elif spent[least] < UNEVEN * spent[most]:
        yield (
            f"The methods did unequal work: {quoted(least)} made {spent[least]:,.0f} evaluations a search, and "
            f"{quoted(most)} made {spent[most]:,.0f}. Set budget.evaluations to compare at equal evaluations."
        )
