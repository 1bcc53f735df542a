"""The verdict that a job's report leads with, on a page and on a terminal alike."""

import re
from typing import Literal, NamedTuple

from wolfsift.html import wording
from wolfsift.tasks.uncertainty import TAIL
from wolfsift.text import brief, count, figure, joined, listed, metric_name, p_value
from wolfsift_contract.results import Estimate, Report, SizePoint

NO_SIGNAL = "No signal was found"
"""How the note begins that says what the verdict does."""
NOT_VALIDATED = "No rows were held out, so it is not known whether there is signal."
_DOUBTS = {
    "a column may leak the answer": re.compile(
        "A column that copies the target|One column nearly gives|A column is filled in|The score rests in part"
    ),
    "the design may be confounded": re.compile("The design is confounded|The columns in adjust all but fix"),
    "the rows may not be independent": re.compile(
        "Neighbouring rows are very alike|Many rows of .* lie on a line|.* too few to split by"
        "|Found .* that may fall in another fold"
    ),
}
"""The notes that put a score in doubt. Stored reports have only their words, so those are what is matched."""


class Verdict(NamedTuple):
    tone: Literal["good", "warn", "bad", "plain"]
    title: str
    """One sentence, with no full stop."""
    sentences: list[str]
    """How good, how sure and against what."""
    cautions: list[str]
    """The notes that could overturn it."""
    notes: list[str]
    """The others, but for any that it repeats."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def of_job(report: Report) -> Verdict:
    doubts = doubts_in(report.notes)
    notes = [note for note in report.notes if note not in doubts and not note.startswith(NO_SIGNAL)]
    cautions, estimate = list(doubts), report.validation
    size, target = len(report.indices), brief(report.dataset.target)
    if estimate is None:
        text = [NOT_VALIDATED, wording.search_score(report)]
        notes = [note for note in notes if not note.startswith("Validation was skipped")]
        return Verdict("warn", f"Not validated: {wording.headline(report)}", text, cautions, notes)

    if lacks_signal(report):
        features = "selected feature does" if size == 1 else f"{size:,} selected features do"
        text = [f"{_score(report)}.", _why_no_signal(report, estimate)]
        return Verdict("bad", f"No signal found: the {features} not clearly predict {target}", text, cautions, notes)

    score = _score(report) + (f" ({p_value(report.signal.p_value)}{_test(report)})" if report.signal else "")
    text = [*filter(None, [f"{score}.", _on_ranking(report), _rivals(report, estimate), _fewer(report)])]
    if report.signal is None:  # Release 0.1 made no claim of signal.
        return Verdict("warn" if doubts else "plain", wording.headline(report), text, cautions, notes)
    title = f"Signal found: {size:,} of {count(report.dataset.features, 'feature')} predict{'s' * (size == 1)} {target}"
    if doubts:
        return Verdict("warn", f"{title}, but {joined([*dict.fromkeys(doubts.values())])}", text, cautions, notes)
    return Verdict("good", title, text, cautions, notes)


def doubts_in(notes: list[str]) -> dict[str, str]:
    """Each note that puts a score in doubt, with the doubt in a few words."""
    return {note: doubt for note in notes for doubt, words in _DOUBTS.items() if words.match(note)}


def lacks_signal(report: Report) -> bool:
    """Release 0.1 said so only in a note."""
    return not report.signal.found if report.signal else any(note.startswith(NO_SIGNAL) for note in report.notes)


def _score(report: Report) -> str:
    design, interval = report.design, wording.interval(report, report.scoring)
    rows = "later rows" if design and design.time_from else "groups" if report.dataset.groups else "rows"
    adjusted = f", adjusted for {listed(design.adjust, 3)}" if design and design.adjust else ""
    guess = {"r2": "for guessing the mean", "accuracy": "for guessing the largest class"}
    return (
        f"On {rows} that the search never saw{adjusted}, {wording.metric(report, report.scoring)} is "
        f"{figure(getattr(report.held_out, report.scoring))}{f' (95% interval {interval})' if interval else ''}, "
        f"against {figure(wording.chance(report))} {guess.get(report.scoring, 'by chance')}"
    )


def _test(report: Report) -> str:
    """Among classes, signal is tested by ROC AUC, whatever the scoring."""
    return ", by ROC AUC" if report.dataset.classes and report.scoring != "roc_auc" else ""


def _why_no_signal(report: Report, estimate: Estimate) -> str:
    advice = f"Do not rely on {'this feature' if len(report.indices) == 1 else 'these features'}."
    if report.signal is None:
        return advice
    rivals = "chance"
    if latest := estimate.baselines.latest_level:
        rivals = f"both chance and carrying the latest level on, which scores {figure(getattr(latest, report.scoring))}"
    chance = f"{p_value(report.signal.p_value)}{_test(report)}; signal takes p < {TAIL}"
    return f"The predictions do not clearly beat {rivals} ({chance}). {advice}"


def _on_ranking(report: Report) -> str:
    """Rows can be put in a good order while the predicted classes are of little use, as when one class is rare."""
    interval, auc = report.intervals.get(report.scoring), report.held_out and report.held_out.roc_auc
    if not (interval and auc and _test(report)) or interval[0] > wording.chance(report):
        return ""
    return (
        f"The signal is in how rows are ranked (ROC AUC {figure(auc)}): {metric_name(report.scoring)} itself is "
        "not clearly better than guessing."
    )


def _rivals(report: Report, estimate: Estimate) -> str:
    features = report.dataset.features
    rivals = {
        "all_features": f"all {features:,} features" if features > len(report.indices) else "",
        "required_only": "the required features alone" * (not all(each.required for each in report.ranking)),
        "latest_level": "carrying the latest level on",
    }
    if (ranked := estimate.gains.get("f_test")) and wording.gain(ranked) == "worse":
        rivals["f_test"] = "as many of the F-test's top features"
    relations = {"better": "is better than", "worse": "is worse than", "": "compares with"}
    related: dict[str, list[str]] = {}
    for name, scores in wording.baselines(report).items():
        if rivals.get(name):
            outcome = wording.gain(estimate.gains[name]) if name in estimate.gains else ""
            rival = f"{rivals[name]} ({figure(getattr(scores, report.scoring))})"
            related.setdefault(relations.get(outcome, "is not clearly different from"), []).append(rival)
    clauses = [f"{relation} {joined(names)}" for relation, names in related.items()]
    return f"That {', and '.join(clauses)}." if clauses else ""


def _shorter_lists(report: Report) -> list[SizePoint]:
    """Those that keep the required features."""
    assert report.validation
    required = max((rank for rank, feature in enumerate(report.ranking, 1) if feature.required), default=0)
    return [point for point in report.validation.by_size if required <= point.size < len(report.indices)]


def enough(report: Report) -> SizePoint | None:
    """The shortest list from which on every one scores within a standard error of the whole."""
    if report.scoring not in report.intervals or lacks_signal(report):
        return None
    # The 95% interval reaches about two standard errors below the score.
    floor, shortest = (getattr(report.held_out, report.scoring) + report.intervals[report.scoring][0]) / 2, None
    for point in reversed(_shorter_lists(report)):
        if getattr(point.held_out, report.scoring) < floor:
            break
        shortest = point
    return shortest


def _fewer(report: Report) -> str:
    if not (shorter := _shorter_lists(report)) or report.scoring not in report.intervals:
        return ""
    shortest = enough(report)
    point = shortest or shorter[-1]
    finding = "Fewer features may do" if shortest else "Fewer features scored lower"
    return f"{finding}: with {point.size:,}, the score was {figure(getattr(point.held_out, report.scoring))}."
