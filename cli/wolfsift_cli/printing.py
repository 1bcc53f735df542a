"""Results as text on standard output. All of it passes through `printable`."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from typer import echo, secho

from wolfsift import text as words
from wolfsift.html import wording
from wolfsift.html.verdict import Verdict, of_job
from wolfsift_contract.predictions import Predicted
from wolfsift_contract.resources import Dataset, Job, Study
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport

LISTED_FEATURES, LISTED_IGNORED = 40, 5
WIDEST = 100
TONES = {"good": "green", "warn": "yellow", "bad": "red", "plain": None}


def print_report(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report.result.model_dump(mode="json"))
        return
    _print_verdict(verdict := of_job(report), wording.facts(report))
    shown = report.ranking[:LISTED_FEATURES]
    rows = [
        (each.name, each.index, f"{each.frequency:.0%}", "" if each.q_value is None else wording.small(each.q_value))
        for each in shown
    ]
    _table(["Feature", "Index", "Chosen in", "q-value" * any(row[-1] for row in rows)], rows)
    if more := len(report.ranking) - len(shown):
        _say(f"and {more:,} more, which --json, --html and --reduced list")

    _say()
    _say(f"Model: {wording.model(report)}")
    notes = verdict.notes
    if report.design and report.validation:
        # Where the split was found from the table, a note says the same, and how to turn it off.
        split = next((note for note in notes if note.startswith(report.design.reason)), report.design.reason)
        notes = [note for note in notes if note != split]
        _wrapped(f"Split: {split}")
    _print_estimate(report)

    ignored = [f"Ignored {column.name!r}: {column.reason}" for column in report.dataset.ignored[:LISTED_IGNORED]]
    if more := report.dataset.ignored_columns - len(ignored):
        ignored.append(f"Ignored {words.count(more, 'more column')}")
    _notes([*notes, *ignored])


def _print_verdict(verdict: Verdict, facts: Iterable[str]) -> None:
    _wrapped(verdict.title, bold=True, fg=TONES[verdict.tone])
    _wrapped(verdict.text, indent="")
    _say(", ".join(facts), dim=True)
    _notes(verdict.cautions)
    _say()


def _print_estimate(report: Report) -> None:
    if report.held_out is None or report.validation is None:
        return
    score = _with_interval(getattr(report.held_out, report.scoring), report.intervals.get(report.scoring))
    _say(f"Held-out {wording.metric(report, report.scoring)}: {score}", bold=True)
    for name, scores in wording.baselines(report).items():
        gain = report.validation.gains.get(name)
        compared = f"; ours is {wording.signed(gain.difference)} ({wording.span(gain.interval)})" if gain else ""
        _say(f"  {wording.BASELINES[name]}: {words.figure(getattr(scores, report.scoring))}{compared}")
    _wrapped(wording.search_score(report), dim=True)


def print_csv(content: bytes) -> None:
    """Exactly as it is, unless a terminal would show it."""
    if not sys.stdout.isatty():
        echo(content, nl=False)
        return
    for line in content.decode().splitlines():
        _say(line)


def remark_on_predictions(predicted: Predicted) -> None:
    """On standard error, so that the rows can be piped."""
    if predicted.scores:
        positive = f", with {words.quoted(predicted.positive_class)} as positive" if predicted.positive_class else ""
        _say(f"Scores on {words.count(predicted.scored_rows, 'row')}{positive}:", bold=True, err=True)
        for metric, score in predicted.scores.model_dump().items():
            interval = (predicted.intervals or {}).get(metric)
            _say(f"  {words.metric_name(metric)}: {_with_interval(score, interval)}", err=True)
    _notes(predicted.notes, err=True)


def _with_interval(value: float, interval: tuple[float, float] | None) -> str:
    return words.figure(value) + (f" (95% interval {wording.span(interval)})" if interval else "")


def print_study(report: StudyReport, names: Mapping[str, str | None], as_json: bool) -> None:
    if as_json:
        print_json(report.model_dump(mode="json"))
        return
    from wolfsift.html.study_verdict import of_study
    from wolfsift.studies import findings

    titles = wording.dataset_titles(report, names)
    _print_verdict(verdict := of_study(report, titles), titles.values())
    _wrapped(f"{wording.study_headline(report)}, {wording.study_limits(report)}")
    for comparison in findings.headlines(report):
        sizes, title = findings.features_kept(report, comparison), comparison.title
        _say()
        _table(
            ["Optimizer", title + " (optimistic)" * comparison.optimistic, "Mean rank", "Wins", "Features kept"],
            [
                (label, words.figure(each.mean), f"{each.mean_rank:.2f}", each.wins, f"{sizes[label]:.1f}")
                for label, each in comparison.overall.items()
            ],
        )
    _notes(verdict.notes)


def print_listing(items: Sequence[Job | Study | Dataset], as_json: bool) -> None:
    if as_json:
        print_json([item.model_dump(mode="json") for item in items])
    elif items:
        rows = [
            _listing_row(item) | {"Labels": " ".join(f"{name}={value}" for name, value in item.labels.items())}
            for item in items
        ]
        headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        _table(headings, ([row[heading] for heading in headings] for row in rows), left=len(headings))
    else:
        _say("There are none.")


def print_status(work: Job | Study, as_json: bool) -> None:
    if as_json:
        print_json(work.model_dump(mode="json"))
    else:
        print_listing([work], as_json)


def _listing_row(item: Job | Study | Dataset) -> dict[str, str]:
    created = f"{item.created_at.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(item, Dataset):
        shape = f"{words.count(item.rows, 'row')}, {words.count(item.features, 'feature')}"
        return {"Id": item.id, "Stored": created, "Name": item.name or "", "Target": item.target, "About": shape}
    if isinstance(item, Study):
        about = ", ".join(item.spec["optimizers"])
    else:
        kept = f", {len(item.result.indices):,} of {item.dataset.features:,} features" if item.result else ""
        about = f"{item.file_name or item.dataset.name or item.dataset.target}, {item.spec['optimizer']['name']}{kept}"
    state = {"Id": item.id, "Status": item.status, "Done": f"{item.progress.fraction:.0%}", "Submitted": created}
    return state | {"About": about, "Callback": item.callback.state if item.callback else ""}


def _table(headings: list[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned to the left, and the others to the right."""
    lines = [[words.printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [min(max(map(len, column)), WIDEST // 2) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = [(str.ljust if at < left else str.rjust)(cell, widths[at]) for at, cell in enumerate(line)]
        _say("  ".join(cells).rstrip(), dim=number == 0)


def _notes(notes: Sequence[str], err: bool = False) -> None:
    if notes:
        _say(err=err)
    for note in notes:
        _wrapped(f"- {note}", fg="yellow", err=err)


def _wrapped(text: str, indent: str = "  ", **style: Any) -> None:
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    for line in textwrap.wrap(words.printable(text), width, subsequent_indent=indent, break_on_hyphens=False):
        _say(line, **style)


def _say(text: str = "", **style: Any) -> None:
    secho(words.printable(text), **style)


def print_json(value: Any) -> None:
    # ASCII alone, so that no name can steer a terminal from within a string.
    print(json.dumps(value))
