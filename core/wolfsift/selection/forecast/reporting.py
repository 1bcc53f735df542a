"""The cost of assembling a report, and the bytes that a job leaves behind."""

from wolfsift.selection.allowances import SIZE_CELLS, classes_kept, rows_tested
from wolfsift.selection.forecast.judging import model_bytes
from wolfsift.selection.forecast.searching import iteration_seconds
from wolfsift.selection.forecast.shape import Cost, Shape
from wolfsift.tasks.metrics import GRADED

POINT_BYTES, FEATURE_BYTES = 25, 300
"""As JSON: one iteration of a curve, and what a report says of a feature."""
BASELINES = 3


def report(shape: Shape) -> Cost:
    tested, scored, slots = min(shape.rows, rows_tested(shape.plan)), shape.scored_rows, shape.slots
    seconds = 5e-3 + tested * (shape.features * 2.5e-8 + slots * (1e-7 + (slots + shape.features) * 1e-10))
    seconds += scored * _graded(shape) * 2.5e-6 + (_predictions_bytes(shape) + _searches_bytes(shape)) * 3e-8
    # Text, and what it is parsed into.
    outcomes = 2.5 * _predictions_bytes(shape) + 6 * _searches_bytes(shape) + 10 * _features_bytes(shape)
    counting = min(scored * _graded(shape), 2**20) * 150 + scored * (300 + 24 * _graded(shape))
    counting += (shape.trials + 1200) * slots * 200
    return Cost(seconds, outcomes + max(counting, tested * (slots * 80 + min(shape.subset, 2000) * 12)))


def stored_bytes(shape: Shape) -> float:
    """A search is told of in its outcome, and again in the report."""
    return _predictions_bytes(shape) + 2 * _searches_bytes(shape) + _features_bytes(shape) + model_bytes(shape)


def _graded(shape: Shape) -> int:
    return min(shape.slots, classes_kept(shape.plan)) if shape.slots > 2 else shape.slots - 1


def _predictions_bytes(shape: Shape) -> float:
    models, graded = BASELINES + bool(shape.spec.require), _graded(shape)
    every = models + len(shape.panels)
    if not graded:
        return shape.scored_rows * (2 + 8 * every) * 4 / 3
    panels_too = shape.spec.fitness.scoring in GRADED or shape.scored_rows * graded <= SIZE_CELLS
    probabilities = 4 * shape.slots if graded >= shape.slots - 1 else 6 * graded
    return shape.scored_rows * (2 + every + 4 * graded * (every if panels_too else models) + probabilities) * 4 / 3


def _searches_bytes(shape: Shape) -> float:
    spec = shape.spec
    iterations = spec.most_iterations
    if spec.optimizer.chooses_model:
        iterations = min(iterations, 100)  # It stops when it has converged.
    elif spec.budget.evaluations:
        paid_for = spec.budget.evaluations / spec.optimizer.evaluations_per_iteration(shape.features)
        iterations = min(iterations, int(paid_for) + 1)
    if spec.budget.seconds:
        iterations = min(iterations, int(spec.budget.seconds / iteration_seconds(shape)) + 1)
    each = 2000 + POINT_BYTES * iterations + 12 * shape.subset + 25 * shape.slots
    return shape.plan.searches * each + spec.runs * 150 * shape.slots


def _features_bytes(shape: Shape) -> float:
    chosen = min(shape.features, shape.subset * shape.plan.searches)
    names = shape.plan.header.name_length * (3 * shape.subset + chosen)
    return 20_000 + FEATURE_BYTES * (shape.subset + chosen / 3) + names + 2 * shape.slots**2
