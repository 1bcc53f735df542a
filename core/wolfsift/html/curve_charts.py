"""The curves of a job's held-out rows."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from wolfsift.html.canvas import ACCENT, GUIDE, WIDTH, Key, chart, line, plot_area, unit_square
from wolfsift.html.labels import width
from wolfsift_contract.explanation import Curves


@chart
def roc(curves: Curves) -> Axes:
    """Sensitivity against the false positive rate"""
    axes = unit_square("false positive rate", "sensitivity", [*_classes(curves), ("chance", GUIDE)])
    axes.plot((0, 1), (0, 1), **GUIDE)
    for place, each in enumerate(curves.classes):
        axes.plot(*np.transpose(each.roc), **line(place))
    return axes


@chart
def precision_recall(curves: Curves) -> Axes:
    """Precision against recall"""
    axes = unit_square("recall", "precision", [*_classes(curves), ("chance", GUIDE)])
    for place, each in enumerate(curves.classes):
        axes.axhline(each.share, **GUIDE | ({"color": line(place)["color"]} if len(curves.classes) > 1 else {}))
        axes.plot(*np.transpose(each.precision_recall), **line(place))
    return axes


def _classes(curves: Curves) -> Key:
    return [(each.label, line(place)) for place, each in enumerate(curves.classes)]


@chart
def calibration(curves: Curves) -> Axes:
    """The observed share against the predicted probability"""
    axes = unit_square("predicted probability", "observed share")
    predicted, observed = np.transpose([(point.predicted, point.observed) for point in curves.calibration])
    # A rare class's probabilities are all small.
    top = min(1.0, 1.2 * max(predicted.max(), observed.max(), 1e-3))
    if top < 0.6:
        axes.set(xlim=(0, top), ylim=(0, top))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4))
    axes.plot((0, 1), (0, 1), **GUIDE)
    axes.plot(predicted, observed, "o-", color=ACCENT, markersize=5, clip_on=False)
    return axes


@chart
def predicted_against_true(curves: Curves) -> Axes:
    """Each held-out row's prediction against its true value"""
    truth, predicted = np.transpose(curves.predicted_against_true)
    low, high = min(truth.min(), predicted.min()), max(truth.max(), predicted.max())
    # Both axes have the same ticks, with as many digits as tell them apart.
    ticks = [tick for tick in MaxNLocator(4).tick_values(low, high) if low <= tick <= high]
    numbers = [f"{tick:z,.9g}" for tick in ticks]
    room = max(map(width, numbers), default=0) + 16
    every = slice(None, None, 1 + (room > WIDTH / 6))
    axes = plot_area("true", "predicted", left=room)
    axes.plot((low, high), (low, high), **GUIDE)
    axes.plot(truth, predicted, "o", color=ACCENT, alpha=0.45, markersize=4, markeredgewidth=0)
    axes.set_xticks(ticks[every], numbers[every])
    axes.set_yticks(ticks, numbers)
    axes.margins(x=0.1)
    return axes
