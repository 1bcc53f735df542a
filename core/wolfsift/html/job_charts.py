"""The charts of a job's report."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from wolfsift import text as words
from wolfsift.html import features, verdict, wording
from wolfsift.html.canvas import (
    ACCENT,
    GUIDE,
    MUTED,
    PALE,
    RIVAL,
    ROW,
    chart,
    heat_map,
    labelled_rows,
    plot_area,
    spread,
    whole_numbers,
    write_beside,
    write_in_cell,
)
from wolfsift.html.labels import shortened, width
from wolfsift_contract.results import Estimate, Report, fittest_run

FEATURES, CLASSES, CURVES, BANDS = 20, 40, 30, 10
"""The most that a chart shows."""
WRITTEN = 8
"""The most values that are written across a chart."""
PROFILE_RANGE = 2


@chart
def comparison(report: Report) -> Axes:
    """The held-out score of the selection, of the baselines and of chance"""
    scores = {name: getattr(each, report.scoring) for name, each in wording.contenders(report).items()}
    scores["Chance"] = wording.chance(report)
    ours = MUTED if verdict.lacks_signal(report) else ACCENT
    figures = [words.figure(score) for score in scores.values()]
    right = max(map(width, figures)) + 12
    axes = labelled_rows(list(scores), row=28, bottom=42, right=right)
    axes.set_xlabel(words.metric_name(report.scoring))
    if interval := report.intervals.get(report.scoring):
        axes.axvspan(*interval, color=ours, alpha=0.09, linewidth=0)
        axes.plot(interval, (0, 0), color=ours, linewidth=2)
    axes.axvline(scores["Chance"], **GUIDE)
    for place, score in enumerate(scores.values()):
        colour = MUTED if place else ours
        face = "white" if place == len(scores) - 1 else colour
        axes.plot(score, place, "o", color=colour, markerfacecolor=face, markersize=8, clip_on=False)
        style = {"ha": "right", "va": "center_baseline", "weight": "normal" if place else "bold"}
        write_beside(axes, (1, place), (right - 2, 0), figures[place], xycoords=("axes fraction", "data"), **style)
    axes.use_sticky_edges = False
    axes.margins(x=0.08)
    axes.locator_params("x", nbins=4)
    low, high = axes.get_xlim()
    axes.set_xlim(low, min(high, 1 + (high - low) / 50))
    return axes


@chart
def convergence(report: Report) -> Axes:
    """Each search's best fitness so far, by iteration"""
    axes = plot_area("iteration", "fitness", left=60)
    winner = fittest_run(report.runs)
    others = [*report.runs, *(report.validation.folds if report.validation else ())][:CURVES]
    curves = [list(enumerate(search.curve.fitness, 1)) for search in others if search is not winner]
    axes.add_collection(LineCollection(curves, colors=PALE, linewidths=1))
    best = winner.curve.fitness
    axes.plot(range(1, len(best) + 1), best, "o-", color=ACCENT, linewidth=2, markevery=[-1] if best else None)
    return axes


@chart
def score_by_size(report: Report, estimate: Estimate) -> Axes:
    """The held-out score against the number of features kept"""
    rival: dict[str, Any] = {"color": RIVAL, "linestyle": "--", "linewidth": 1.2}
    scores, chance = [getattr(point.held_out, report.scoring) for point in estimate.by_size], wording.chance(report)
    # Chance that is far below would flatten the curve.
    near = verdict.lacks_signal(report) or min(scores) - chance < max(scores) - min(scores)
    key = [("all features", rival), *[("chance", GUIDE)] * near]
    axes = plot_area("features kept, most important first", words.metric_name(report.scoring), key, left=60)
    axes.axhline(getattr(estimate.baselines.all_features, report.scoring), **rival)
    if near:
        axes.axhline(chance, **GUIDE)
    axes.plot(scores, "o-", color=ACCENT, markersize=5)
    # The sizes grow by like factors, so even steps make a logarithmic axis.
    step = math.ceil(len(scores) / WRITTEN)
    written = range(len(scores) - 1, -1, -step)
    axes.set_xticks(written, [f"{estimate.by_size[place].size:,}" for place in written])
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5, "alpha": 0.85}
    for place in written:
        value, point = words.figure(scores[place]), (place, scores[place])
        write_beside(axes, point, (0, 8), value, ha="center", size=10.5, bbox=backing)
    axes.set_xlim(-step / 2, len(scores) - 1 + step / 2)
    axes.margins(y=0.13)
    return axes


@chart
def agreement(report: Report) -> Axes:
    """How many features were chosen by all the searches, and how many by fewer"""
    searches, kind = wording.witnesses(report)
    step, answer = math.ceil(searches / BANDS), set(report.indices)
    bands = [(max(0, top - step + 1), top) for top in range(searches, -1, -step)]
    counts = np.zeros((2, len(bands)), int)
    for feature in report.frequency:
        if not feature.required:
            counts[int(feature.index not in answer), (searches - round(feature.frequency * searches)) // step] += 1
    shown = len(bands) - (not counts[:, -1].any())
    names = [f"{low} to {top}" if low < top else f"{top}" for low, top in bands[:shown]]
    axes = labelled_rows([f"{name} of {searches} {kind}" for name in names], row=spread(shown))
    kept, left_out = counts[:, :shown]
    axes.barh(range(shown), kept, 0.62, color=ACCENT)
    axes.barh(range(shown), left_out, 0.62, left=kept, color=PALE)
    for place, total in enumerate(kept + left_out):
        write_beside(axes, (total, place), (5, 0), f"{total:,}", va="center_baseline", size=11)
    axes.xaxis.set_major_locator(whole_numbers())
    axes.set(xlim=(0, 1.2 * counts.sum(0).max()), xlabel="features")
    return axes


@chart
def confusion(estimate: Estimate) -> Axes:
    """Held-out rows by true class and predicted class"""
    shown = _largest([each.rows for each in estimate.by_class])
    matrix = np.array(estimate.confusion)
    counts = matrix[np.ix_(shown, shown)]
    shares = counts / matrix[shown].sum(1, keepdims=True).clip(1)
    labels = shortened([estimate.by_class[code].label for code in shown], 140)
    row, column = max(ROW, 210 / len(shown)), max(ROW, width(f"{counts.max():,}"))
    axes = heat_map(np.sqrt(shares) * 0.85, "Blues", labels, labels, row, column, top=24)
    write_beside(axes, (0, 1), (-8, 8), "true", xycoords="axes fraction", ha="right", color=MUTED)
    write_beside(axes, (0.5, 1), (0, 8), "predicted", xycoords="axes fraction", ha="center", color=MUTED)
    for row, column in np.argwhere((counts > 0) | (len(shown) <= WRITTEN)):
        write_in_cell(axes, row, column, f"{counts[row, column]:,}", shares[row, column] > 0.5)
    return axes


@chart
def profile(report: Report) -> Axes:
    """The leading features' standardised means in each class"""
    classes, columns = report.dataset.classes, report.profile.columns
    shown = _largest([classes[label] if classes else 0 for label in columns])
    levels = dict(sorted(features.profiled_levels(report).items())[:FEATURES])
    means = np.array(report.profile.means)[np.ix_(list(levels), shown)]
    names = [
        name if level is None else f"{name} = {shortened([level or 'blank'], 100)[0]}"
        for name, level in zip(shortened([report.ranking[at].name for at in levels]), levels.values(), strict=True)
    ]
    titles, written = shortened([columns[code] for code in shown], 140), len(shown) <= WRITTEN
    row, column = spread(len(names)), 32 if written else ROW
    axes = heat_map(0.5 + means / PROFILE_RANGE / 2, "RdBu_r", names, titles, row, column)
    if written:
        for (row, column), mean in np.ndenumerate(means):
            write_in_cell(axes, row, column, f"{mean:+z.1f}".replace("+0.0", "0.0"), abs(mean) > 0.55 * PROFILE_RANGE)
    return axes


def _largest(rows: list[int]) -> list[int]:
    """The classes that there is room for, in their own order."""
    return sorted(sorted(range(len(rows)), key=lambda code: -rows[code])[:CLASSES])
