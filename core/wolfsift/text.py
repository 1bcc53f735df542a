"""Words, numbers and users' names as they appear in a sentence."""

import re
from collections.abc import Sequence

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_METRICS = {"f1": "F1", "mcc": "MCC", "roc_auc": "ROC AUC", "r2": "R²", "rmse": "RMSE", "mae": "MAE"}


def printable(text: object) -> str:
    """With control and direction characters spelt out, so that a user's text cannot steer what shows it."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def metric_name(metric: str) -> str:
    return _METRICS.get(metric, metric.replace("_", " "))


def figure(value: float) -> str:
    """Three decimals, but an error in the target's units can be of any size."""
    if value and not 0.01 <= abs(value) < 1e12:
        return f"{value:.3g}"
    return f"{value:z.3f}" if abs(value) < 1000 else f"{value:,.0f}"


def p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:#.2g}"


def joined(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def brief(text: str) -> str:
    return text if len(text) <= 60 else text[:60] + "..."


def quoted(text: str) -> str:
    return repr(brief(text))


def listed(texts: Sequence[str], most: int = 10) -> str:
    return ", ".join(map(quoted, texts[:most])) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
