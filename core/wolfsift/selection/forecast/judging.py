"""The cost of fitting the judged model: in each outer fold with its rivals, and once to deliver it."""

from wolfsift.selection.allowances import CALIBRATION_FOLDS
from wolfsift.selection.forecast import default, named
from wolfsift.selection.forecast.shape import Cost, Shape, encoding_seconds
from wolfsift.spec.models import AutoModel

ABSENCES, ABSENT_ROWS = 30, 500
USUAL_CLASSES = 50
CALIBRATING_SECONDS = 4e-7
"""For each row and class."""


def judge(shape: Shape) -> Cost:
    """One outer fold's."""
    if not shape.trials:
        return Cost(0, 0)
    plan, spec, rows = shape.plan, shape.spec, shape.training_rows
    chosen = spec.chooses and spec.delivered_model == spec.searched_model
    automatic, suited = isinstance(spec.delivered_model, AutoModel), plan.is_suited(spec.delivered_model)
    rivals = [shape.features, shape.subset, *[len(spec.require)] * bool(spec.require)]
    steps = [_fit(shape, rows, shape.subset, tuned=not chosen)]
    steps += [_fit(shape, rows, size, tuned=suited or automatic) for size in rivals]
    steps += [_fit(shape, rows, size, tuned=suited and not (chosen or automatic)) for size in shape.panels]
    seconds = sum(step.seconds for step in steps) + encoding_seconds(shape.learnt(rows, shape.columns), shape.columns)
    if plan.task.classes and 2 * plan.folds > (plan.header.summary.groups or shape.rows):
        seconds *= 1.5  # Folds of one class are judged a second time, on evened rows.
    absent = _model(shape, rows, shape.subset).predicting(min(shape.held_out_rows, ABSENT_ROWS))
    seconds += min(shape.subset, ABSENCES) * (2 * absent + 3e-4) * plan.folds / shape.trials
    # Each fold's predictions, and the search's own encoded rows.
    held = shape.held_out_rows * len(steps) * 16 * min(shape.slots, 10)
    if not spec.chooses:
        held += 4 * min(rows, spec.max_rows) * shape.columns
    return Cost(seconds, max(step.memory for step in steps) + held)


def deliver(shape: Shape) -> Cost:
    return _fit(shape, shape.rows, shape.subset, tuned=not shape.spec.chooses, predicted=0)


def model_bytes(shape: Shape) -> float:
    return _model(shape, shape.rows, shape.subset).stored


def ordered_bytes(shape: Shape) -> float:
    """The memory that a named model's own settings call for, without what levels or very many classes add to it."""
    rows, slots = shape.learnt(shape.rows, shape.features), min(shape.slots, USUAL_CLASSES)
    models = [
        each for each in (shape.spec.searched_model, shape.spec.delivered_model) if each.name not in ("auto", "knn")
    ]
    return max((named.fit(model, rows, shape.features, slots).memory for model in models), default=0)


def _model(shape: Shape, seen: int, features: int) -> named.Fit:
    model, columns = shape.spec.delivered_model, shape.columns_of(features)
    sizes = shape.learnt(seen, columns), columns, shape.slots
    return default.fit(*sizes) if isinstance(model, AutoModel) else named.fit(model, *sizes)


def _fit(shape: Shape, seen: int, features: int, tuned: bool, predicted: int | None = None) -> Cost:
    """To fit one model and predict with it. A `tuned` one first has its settings chosen, or its grades calibrated."""
    columns, slots, fit = shape.columns_of(features), shape.slots, _model(shape, seen, features)
    rows, predicted = shape.learnt(seen, columns), shape.held_out_rows if predicted is None else predicted
    seconds = encoding_seconds(rows + predicted // 3, columns) + fit.seconds + fit.predicting(predicted)
    seconds += predicted * slots * 3e-8
    memory = max(fit.memory, fit.stored + 64 * min(predicted, named.ROWS_AT_ONCE) * slots)
    if tuned and isinstance(shape.spec.delivered_model, AutoModel):
        choice = default.choose(shape, min(rows, shape.spec.max_rows), columns)
        seconds, memory = seconds + choice.seconds, max(memory, choice.memory)
    elif tuned and shape.plan.task.classes:
        seconds += CALIBRATION_FOLDS * (0.7 * fit.seconds + fit.predicting(rows // CALIBRATION_FOLDS))
        seconds += 2e-3 + rows * slots * CALIBRATING_SECONDS * (1 + slots / 300)
        memory = max(
            memory + 3 * rows * columns, (190 if shape.spec.fitness.scoring in ("f1", "mcc") else 90) * rows * slots
        )
    return Cost(seconds, memory + 4 * rows * columns)
