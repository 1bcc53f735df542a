"""The verdict that a study's report leads with: whether there is signal, and whether a lead is real."""

from collections.abc import Mapping
from typing import NamedTuple

from wolfsift.html.verdict import NO_SIGNAL, NOT_VALIDATED, Verdict, doubts_in
from wolfsift.studies import findings
from wolfsift.text import figure, listed, quoted
from wolfsift_contract.studies import Comparison, StudyReport

_REPEATED = (NO_SIGNAL, "There are too few datasets")
_TIE = "no method leads"


class _Lead(NamedTuple):
    title: str
    text: str
    real: bool = False


def of_study(report: StudyReport, titles: Mapping[str, str]) -> Verdict:
    """`titles` has one for each dataset id."""
    notes = [note for note in report.notes if not note.startswith(_REPEATED)]
    barren = findings.without_signal(report)
    if len(barren) == len(report.datasets):
        if len(report.labels) == 1:
            return Verdict("bad", "No signal found", ["On held-out rows, chance could do as well."], [], notes)
        text = ["On rows that no search saw, no method clearly beats chance, allowing for how many were tried."]
        return Verdict("bad", "No signal found, so the order of the methods may be luck", text, [], notes)

    comparisons = findings.headlines(report)
    leads = [_lead(each) for each in comparisons]
    title = leads[0].title
    if leads[-1].title != title:
        first, second = (report.datasets[next(iter(each.by_dataset))].task for each in comparisons)
        title = f"In {first}, {title}; in {second}, {leads[-1].title}"
    text = [_signal(report, [titles[dataset] for dataset in barren]), *(lead.text for lead in leads)]
    cautions = _cautions(report, titles)
    if comparisons[0].optimistic:
        return Verdict("warn", f"Not validated: {title}", text, cautions, notes)
    title = title.replace(_TIE, _TIE.capitalize(), title.startswith(_TIE))
    return Verdict(
        "warn" if cautions else "good" if all(lead.real for lead in leads) else "plain", title, text, cautions, notes
    )


def _cautions(report: StudyReport, titles: Mapping[str, str]) -> list[str]:
    doubted: dict[str, list[str]] = {}
    for dataset, summary in report.datasets.items():
        for doubt in dict.fromkeys(doubts_in(summary.notes).values()):
            doubted.setdefault(doubt, []).append(titles[dataset])
    return [f"In {listed(where, 5)}, {doubt}. The dataset's notes say why." for doubt, where in doubted.items()]


def _signal(report: StudyReport, barren: list[str]) -> str:
    if report.metrics[report.headline].optimistic:
        return NOT_VALIDATED
    if not all(each.signal for row in report.best.values() for each in row.values()):
        return "The release that ran this study did not record whether there is signal."
    datasets = len(report.datasets)
    if barren:
        return (
            f"There is signal in {datasets - len(barren)} of {datasets} datasets, but none was found in "
            f"{listed(barren, 5)}, where the order may be luck."
        )
    return f"There is signal in {'the dataset' if datasets == 1 else 'every dataset'}."


def _lead(comparison: Comparison) -> _Lead:
    (leader, standing), *others = comparison.overall.items()
    datasets, metric = len(comparison.by_dataset), comparison.title[0].lower() + comparison.title[1:]
    scored = f"{metric} {figure(standing.mean)}"
    scored = f"mean {scored} over {datasets} datasets" if datasets > 1 else f"{scored} on one dataset"
    if not others:
        return _Lead(f"Only {leader} ran, so there is no lead to judge", f"It has {scored}.")
    if tied := [label for label, each in others if each.rank == standing.rank]:
        return _Lead(_TIE, f"By {metric}, the best rank is shared by {listed([leader, *tied], 5)}.")

    second, its = others[0]
    text = f"{quoted(leader)} ranks first, with {scored}, against {figure(its.mean)} for {quoted(second)}."
    beaten, needed = findings.beaten_by(leader, comparison), findings.datasets_needed(len(comparison.overall))
    test = f"by Wilcoxon's test at a corrected p < {findings.LEVEL}"
    if len(beaten) == len(others):
        where = "on the rows that were searched" if comparison.optimistic else "by more than chance"
        return _Lead(f"{leader} leads {where}", f"{text} The lead is real: it beats each other method, {test}.", True)
    if beaten:
        close = [label for label, _ in others if label not in beaten]
        text += f" It beats {listed(beaten, 5)}, {test}, but its lead over {listed(close, 5)} may be luck."
    elif datasets < needed:
        text += f" To tell {len(comparison.overall)} methods apart takes at least {needed} datasets."
    else:
        text += f" No gap to another method is beyond chance, {test}."
    return _Lead(f"{leader} is ahead, but that may be luck", text)
