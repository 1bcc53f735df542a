"""How a result is put into words, on a page and on a terminal alike."""

from collections.abc import Mapping, Sequence

from wolfsift.text import brief, count, figure, listed, metric_name, p_value, quoted
from wolfsift_contract.results import Gain, Report, Scores, Signal
from wolfsift_contract.studies import StudyReport

BASELINES = {
    "all_features": "All features",
    "f_test": "F-test, same size",
    "required_only": "Required features alone",
    "latest_level": "The latest level",
}
_CHANCES = {"roc_auc": 0.5, "mcc": 0.0, "r2": 0.0}
_OF_ONE_CLASS = ("f1", "precision", "sensitivity", "average_precision")


def headline(report: Report) -> str:
    dataset = report.dataset
    return f"{len(report.indices):,} of {count(dataset.features, 'feature')} selected for {brief(dataset.target)}"


def facts(report: Report) -> list[str]:
    dataset, spec = report.dataset, report.spec
    return [
        *filter(None, [report.file_name]),
        count(dataset.rows, "row"),
        count(len(dataset.classes), "class", "classes") if dataset.classes else "regression",
        f"optimizer {spec['optimizer']['name']}",
        f"model {model(report)}",
        f"seed {spec['seed']}",
    ]


def model(report: Report) -> str:
    """The one that was judged. A report of release 0.1 has it only in its spec."""
    spec = report.spec
    return (
        report.model.name
        if report.model
        else ((spec["validation"] or {}).get("model") or spec["fitness"]["model"])["name"]
    )


def metric(report: Report, name: str) -> str:
    """With its class, if it has one."""
    of_class = report.positive_class is not None and name in _OF_ONE_CLASS
    return metric_name(name) + (f" of {quoted(report.positive_class or '')}" if of_class else "")


def span(bounds: Sequence[float]) -> str:
    return " to ".join(map(figure, bounds))


def interval(report: Report, metric: str) -> str:
    """Empty for a metric that has none."""
    return span(report.intervals.get(metric, ()))


def signed(value: float) -> str:
    """A difference of scores, which is of no interest below a thousandth."""
    return f"{value:+.3f}" if abs(value) >= 0.0005 else "0.000"


def small(chance: float) -> str:
    """A p-value or a q-value."""
    return f"{chance:#.2g}" if chance >= 1e-16 else "< 1e-16"


def verdict(signal: Signal) -> str:
    return f"{'Signal found' if signal.found else 'No signal found'} ({p_value(signal.p_value)})"


def search_score(report: Report) -> str:
    """It is called optimistic only where it may be."""
    score = report.search.score
    higher = report.held_out is None or score > getattr(report.held_out, report.scoring)
    return (
        f"The search's own {metric_name(report.scoring)}, {figure(score)}, comes from the rows that were searched, "
        f"and is {'optimistic' if higher else 'no estimate for new ones'}."
    )


def baselines(report: Report) -> dict[str, Scores]:
    """By their names in the report. Empty if validation was skipped."""
    return {name: scores for name, scores in (report.validation.baselines if report.validation else ()) if scores}


def contenders(report: Report) -> dict[str, Scores]:
    """The selection's held-out scores, then the baselines', by their titles."""
    ours = {"Selected": report.held_out} if report.held_out else {}
    return ours | {BASELINES[name]: scores for name, scores in baselines(report).items()}


def gain(found: Gain) -> str:
    low, high = found.interval
    return "better" if low > 0 else "worse" if high < 0 else "no clear difference"


def chance(report: Report) -> float:
    """What the best guess that looks at no feature would score on the held-out rows."""
    assert report.validation
    if report.scoring in _CHANCES:
        return _CHANCES[report.scoring]
    estimate = report.validation
    rows = {each.label: sum(row) for each, row in zip(estimate.by_class, estimate.confusion, strict=True)}
    shares = {label: number / sum(rows.values()) for label, number in rows.items() if number}
    if report.scoring == "accuracy":
        return max(shares.values())
    if report.scoring == "balanced_accuracy" or report.positive_class is None:
        return 1 / len(shares)
    share = shares.get(report.positive_class, 0.0)
    return 2 * share / (1 + share) if report.scoring == "f1" else share


def witnesses(report: Report) -> tuple[int, str]:
    """How many searches `frequency` is a share of, and what they are. Release 0.1 counted runs and folds together."""
    folds = len(report.validation.folds) if report.validation else 0
    return (folds, "folds") if folds and report.version else (len(report.runs) + folds, "searches")


def passed_over(report: Report) -> str:
    """Empty if the answer has every feature that most searches chose."""
    answer = set(report.indices)
    names = [each.name for each in report.frequency if each.frequency > 0.5 and each.index not in answer]
    return f"Most {witnesses(report)[1]} chose these too, but the answer lacks them: {listed(names)}." if names else ""


def study_headline(report: StudyReport) -> str:
    return f"{count(len(report.labels), 'optimizer')} on {count(len(report.datasets), 'dataset')}"


def study_limits(report: StudyReport) -> str:
    """What each search was allowed. It may have ended sooner."""
    if report.equal == "evaluations":
        return f"up to {count(report.spec['budget']['evaluations'], 'evaluation')} a search"
    iterations = [optimizer["iterations"] for optimizer in report.spec["optimizers"].values()]
    least, most = min(iterations), max(iterations)
    if least < most:
        return f"unequal iterations, from {least:,} to {most:,}"
    return f"up to {count(most, 'iteration')} a search"


def dataset_titles(report: StudyReport, names: Mapping[str, str | None]) -> dict[str, str]:
    """A distinct title for each dataset id: its file's name where that is known."""
    titles = {id: names.get(id) or summary.target for id, summary in report.datasets.items()}
    given = list(titles.values())
    return {
        id: title if given.count(title) == 1 else f"{title} ({place})"
        for place, (id, title) in enumerate(titles.items(), 1)
    }
