"""What a job will cost, from its outline alone. `python -m benchmarks.forecast` compares it with the truth."""

from typing import NamedTuple

from wolfsift.selection.forecast import judging, reporting, searching
from wolfsift.selection.forecast.shape import Shape
from wolfsift.selection.plan import Outline

PROCESS_BYTES = 380e6
"""A worker with its kernels and scikit-learn loaded."""


class Forecast(NamedTuple):
    seconds: float
    """Of one core, for the whole job."""
    judging_seconds: float
    """The part that each outer fold spends after its search, which no budget stops."""
    memory: float
    """The peak of one worker, in bytes."""
    ordered_memory: float
    """The part of it that the caller asked for, by naming a large model."""
    hungriest: str
    """The step that sets that peak: search, model or report."""
    stored: float
    """The bytes of the outcomes, the report and the model."""


def forecast(plan: Outline) -> Forecast:
    shape, runs = Shape(plan), plan.spec.runs
    run, fold = searching.search(shape, shape.rows), searching.search(shape, shape.training_rows)
    judge, model, report = judging.judge(shape), judging.deliver(shape), reporting.report(shape)
    peaks = {"search": run.memory, "model": max(judge.memory, model.memory), "report": report.memory}
    hungriest = max(peaks, key=peaks.__getitem__)
    return Forecast(
        runs * run.seconds + shape.trials * (fold.seconds + judge.seconds) + model.seconds + report.seconds,
        judge.seconds,
        PROCESS_BYTES + shape.table_bytes + peaks[hungriest],
        judging.ordered_bytes(shape),
        hungriest,
        reporting.stored_bytes(shape),
    )
