"""The charts of a study's report."""

import numpy as np
from matplotlib.axes import Axes

from wolfsift.html.canvas import ACCENT, INK, MUTED, chart, labelled_rows, line, plot_area, spread, whole_numbers
from wolfsift.html.labels import shortened
from wolfsift_contract.studies import Comparison, StudyReport

DATASETS = 20
"""The most that get charts of their own."""


@chart
def ranks(comparison: Comparison) -> Axes:
    """Each method's rank on each dataset, and its mean rank"""
    labels = list(comparison.overall)
    axes = labelled_rows(shortened(labels), spread(len(labels)))
    places = np.arange(len(labels))
    each = np.array([[cells[label].rank for label in labels] for cells in comparison.by_dataset.values()])
    # Datasets are set slightly apart, so that equal ranks can be counted.
    offsets = np.linspace(-0.35, 0.35, len(each) + 2)[1:-1, None]
    axes.plot(each.ravel(), (places + offsets).ravel(), "o", color=MUTED, alpha=0.35, markersize=4)
    axes.plot(each.mean(0), places, "o", color=ACCENT, markersize=9)
    axes.xaxis.set_major_locator(whole_numbers())
    axes.set(xlim=(0.6, len(labels) + 0.4), xlabel="rank (1 is best)")
    return axes


@chart
def convergence(report: StudyReport, dataset: str) -> Axes:
    """Each method's mean best fitness so far"""
    by_evaluations = report.equal == "evaluations"
    curves = report.curves[dataset]
    key = [(label, line(place)) for place, label in enumerate(report.labels) if curves[label].comparable]
    axes = plot_area("evaluations" if by_evaluations else "iteration", "fitness", key, left=60)
    for label, style in key:
        if fitness := curves[label].fitness:
            steps = np.arange(1, len(fitness) + 1)
            spent = steps * curves[label].evaluations / len(steps) if by_evaluations else steps
            axes.plot(spent, fitness, **style, marker=".", markevery=[-1])
    return axes


@chart
def sizes(report: StudyReport, dataset: str) -> Axes:
    """Box plots of the number of features that each method kept"""
    samples = [report.sizes[dataset][label] for label in report.labels]
    axes = labelled_rows(shortened(report.labels), spread(len(samples)))
    least, lower, median, upper, most = np.transpose([np.percentile(each, (0, 25, 50, 75, 100)) for each in samples])
    places, thick = np.arange(len(samples)), 0.5 * spread(len(samples))
    # Three sets of lines draw much faster than matplotlib's box plots.
    colours = [line(place)["color"] for place in range(len(samples))]
    axes.hlines(places, least, most, colors=colours, linewidth=1.2)
    axes.hlines(places, lower, upper, colors=colours, linewidth=thick, alpha=0.55)
    axes.plot(median, places, "|", color=INK, markersize=thick, markeredgewidth=2)
    axes.xaxis.set_major_locator(whole_numbers())
    axes.set(xlim=(0, 1.05 * max(map(max, samples))), xlabel="features kept")
    return axes
