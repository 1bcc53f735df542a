"""How a result is put into words, on a page and on a terminal alike."""

import re
from collections.abc import Mapping

from wolfsift.results import Report, Scores
from wolfsift.studies.results import StudyReport

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_METRICS = {"f1": "F1", "mcc": "MCC", "roc_auc": "ROC AUC", "r2": "R²", "rmse": "RMSE", "mae": "MAE"}


def printable(text: object) -> str:
    """With control and direction characters spelt out, so that a user's text cannot steer what shows it."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def metric_name(metric: str) -> str:
    return _METRICS.get(metric, metric.replace("_", " "))


def figure(value: float) -> str:
    """Three decimals, but an error in the target's units can be of any size."""
    if value and not 0.001 <= abs(value) < 1e12:
        return f"{value:.2g}"
    return f"{value:.3f}" if abs(value) < 1000 else f"{value:,.0f}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def headline(report: Report) -> str:
    dataset = report.dataset
    return f"{len(report.indices):,} of {count(dataset.features, 'feature')} selected for {dataset.target}"


def facts(report: Report) -> list[str]:
    dataset, spec = report.dataset, report.spec
    return [
        count(dataset.rows, "row"),
        count(len(dataset.classes), "class", "classes") if dataset.classes else "regression",
        f"optimizer {spec['optimizer']['name']}",
        f"model {spec['fitness']['model']['name']}",
        f"seed {spec['seed']}",
    ]


def interval(report: Report, metric: str) -> str:
    """Empty for a metric that has none."""
    return " to ".join(map(figure, report.intervals.get(metric, ())))


def contenders(report: Report) -> dict[str, Scores]:
    """The selection's held-out scores, then the baselines'. Empty if validation was skipped."""
    if report.held_out is None or report.validation is None:
        return {}
    baselines = report.validation.baselines
    return {"Selected": report.held_out, "All features": baselines.all_features, "F-test, same size": baselines.f_test}


def study_headline(report: StudyReport) -> str:
    return f"{count(len(report.labels), 'optimizer')} on {count(len(report.datasets), 'dataset')}"


def dataset_titles(report: StudyReport, names: Mapping[str, str | None]) -> dict[str, str]:
    """A distinct title for each dataset id: its file's name where that is known."""
    titles = {id: names.get(id) or summary.target for id, summary in report.datasets.items()}
    given = list(titles.values())
    return {
        id: title if given.count(title) == 1 else f"{title} ({place})"
        for place, (id, title) in enumerate(titles.items(), 1)
    }
