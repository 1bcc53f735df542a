"""How a result is put into words, on a page and on a terminal alike."""

from wolfsift.results import Report, Scores

_METRICS = {"f1": "F1", "mcc": "MCC", "roc_auc": "ROC AUC", "r2": "R²", "rmse": "RMSE", "mae": "MAE"}


def printable(text: object) -> str:
    """With control and direction characters spelt out, so that a user's text cannot steer what shows it."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in str(text))


def metric_name(metric: str) -> str:
    return _METRICS.get(metric, metric.replace("_", " "))


def figure(value: float) -> str:
    """Three decimals, but an error in the target's units can be of any size."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3f}" if abs(value) < 1000 else f"{value:.3g}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def headline(report: Report) -> str:
    dataset = report.dataset
    return f"{len(report.indices):,} of {count(dataset.features, 'feature')} selected for {dataset.target}"


def contenders(report: Report) -> dict[str, Scores]:
    """The selection's held-out scores, then the baselines'. Empty if validation was skipped."""
    if report.held_out is None or report.validation is None:
        return {}
    baselines = report.validation.baselines
    return {"Selected": report.held_out, "All features": baselines.all_features, "F-test, same size": baselines.f_test}
