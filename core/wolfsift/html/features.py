"""The evidence for each feature, in words and as a file."""

import csv
import io
from typing import NamedTuple

from wolfsift.html.wording import span
from wolfsift.model.sheets import inert
from wolfsift.text import figure, quoted
from wolfsift_contract.explanation import Effect, RankedFeature
from wolfsift_contract.results import Report

COLUMNS = (
    *("rank", "name", "index", "required", "chosen_in", "q_value", "loss_without"),
    *("measure", "level", "class", "effect", "effect_low", "effect_high", "stand_ins"),
)


class Line(NamedTuple):
    """One effect, as it is shown."""

    direction: str
    size: str
    interval: str
    places: list[float]
    """Of the interval's low end, the size and the high end, in percent of a line, with no effect at 50."""
    clear: bool


def features_csv(report: Report) -> bytes:
    """A row for each selected feature, with its clearest effect. Excel needs the byte-order mark to read the names."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for rank, feature in enumerate(report.ranking, 1):
        effect: list[object] = [None] * 6
        for found in _distinct(feature)[:1]:
            level = "(blank)" if found.level == "" else found.level
            effect = [found.measure, level, found.label, found.size, *found.interval]
        cells = [
            *(rank, feature.name, feature.index, feature.required, feature.frequency),
            *(feature.q_value, feature.loss_without, *effect),
            " | ".join(each.name for each in feature.stand_ins or ()),
        ]
        writer.writerow(map(inert, cells))
    return text.getvalue().encode("utf-8-sig")


def effect_lines(report: Report) -> list[list[Line]]:
    """For each entry of the ranking. Effects of one measure share a scale."""
    effects, reach = [_distinct(feature) for feature in report.ranking], dict[str, float]()
    for found in (found for some in effects for found in some):
        reach[found.measure] = max(reach.get(found.measure, 1e-300), *map(abs, found.interval))

    def line(found: Effect) -> Line:
        figures = (found.interval[0], found.size, found.interval[1])
        places = [round(50 + 45 * each / reach[found.measure], 1) for each in figures]
        return Line(_direction(found, report.dataset.target), *_size(found), places, _is_clear(found))

    return [list(map(line, some)) for some in effects]


def _distinct(feature: RankedFeature) -> list[Effect]:
    """The clearest first. Of two levels, one only mirrors the other, and blanks count only if they tell."""
    effects = feature.effects or []
    effects = [found for found in effects if found.level != "" or _is_clear(found)] or effects
    levels = [found for found in effects if found.level]
    if len(levels) == 2 and levels[0].label == levels[1].label:
        mirror = min(levels, key=lambda found: found.size)
        effects = [found for found in effects if found is not mirror]
    return sorted(effects, key=lambda found: -abs(found.size) / (found.interval[1] - found.interval[0] or 1e-300))


def _is_clear(found: Effect) -> bool:
    return not found.interval[0] <= 0 <= found.interval[1]


def _direction(found: Effect, target: str) -> str:
    level = "when blank" if found.level == "" else f"at {quoted(found.level or '')}"
    label, up = quoted(found.label or ""), found.direction == "higher"
    if found.direction == "none":
        return "no difference" + f" {level}" * (found.level is not None)
    return {
        "standardised_difference": f"{found.direction} in {label}",
        "correlation": f"{'rises' if up else 'falls'} with {quoted(target)}",
        "share_difference": f"{level}, {'more' if up else 'fewer'} {label}",
        "mean_difference": f"{level}, {found.direction} {quoted(target)}",
    }.get(found.measure, found.direction)


def _size(found: Effect) -> tuple[str, str]:
    """With its unit, and then its interval."""
    low, high = found.interval
    if found.measure == "mean_difference":
        return f"{'+' * (found.size > 0)}{figure(found.size)}", span(found.interval)
    if found.measure == "share_difference":
        return f"{100 * found.size:+z.1f} points", f"{100 * low:z.1f} to {100 * high:z.1f}"
    size = f"r = {found.size:z.2f}" if found.measure == "correlation" else f"{found.size:+z.2f} SD"
    return size, f"{low:z.2f} to {high:z.2f}"


def profiled_levels(report: Report) -> dict[int, str | None]:
    """For each row of the profile, the level that it is of, if the feature is a category.

    Earlier releases charted the commonest without naming it. Where no effect names it either, the row is left out.
    """
    levels = dict(enumerate(report.profile.levels))
    for place, feature in enumerate(report.ranking[: len(report.profile.means)]):
        if levels.get(place) is None and feature.effects:
            levels[place] = feature.effects[0].level
        elif feature.name not in report.dataset.categorical:
            levels.setdefault(place, None)
    return levels
