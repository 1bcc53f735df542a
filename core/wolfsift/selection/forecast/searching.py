"""The cost of one search, up to the subset that it returns."""

from wolfsift.selection.allowances import CHOOSING_CELLS, HUNTING_CELLS
from wolfsift.selection.forecast import default, named
from wolfsift.selection.forecast.shape import Cost, Shape, encoding_seconds
from wolfsift.spec.models import AutoModel, Knn
from wolfsift.splits.folds import Holdout
from wolfsift.tasks.metrics import GRADED

BATCH_SECONDS, MASK_SECONDS = 1e-4, 1.5e-6
MOVE_SECONDS, MOVE_BYTES = 5e-9, 36
"""For each feature of each member of the population."""
SPLIT_SECONDS = 1e-7
"""For each row of the table."""
NAMED_PROPOSALS = 7


def search(shape: Shape, seen: int) -> Cost:
    spec = shape.spec
    rows = max(2, min(seen, spec.max_rows))
    columns, start = shape.columns, seen * SPLIT_SECONDS + encoding_seconds(rows, shape.columns)
    if spec.optimizer.chooses_model:
        cells = CHOOSING_CELLS if spec.chooses else HUNTING_CELLS
        columns = min(columns, max(cells // rows, shape.columns_of(shape.subset)))
        seconds, memory = _auto(shape, rows, columns)
    else:
        seconds, memory = _published(shape, rows)
    # The clock stops a search only once it has scored a subset.
    least = _evaluation(shape, rows, shape.columns_of(shape.subset)).seconds
    return Cost(start + min(seconds, max(spec.budget.seconds or seconds, least)), memory + 4 * rows * columns)


def iteration_seconds(shape: Shape) -> float:
    """A published optimizer's own work, apart from scoring."""
    optimizer = shape.spec.optimizer
    masks = optimizer.evaluations_per_iteration(shape.features)
    moves = min(masks, 2 * optimizer.population)
    if optimizer.name == "bgsa":
        moves *= 1 + optimizer.population / 3  # Each body pulls every other.
    return BATCH_SECONDS + moves * shape.features * MOVE_SECONDS + min(masks, moves) * MASK_SECONDS


def _auto(shape: Shape, rows: int, columns: int) -> Cost:
    model = shape.spec.searched_model
    if isinstance(model, Knn):
        return default.hunt(shape, rows, columns)
    seconds, memory = default.pursue(shape, rows, columns)
    if isinstance(model, AutoModel):
        return Cost(seconds, memory)
    small, large = (named.fit(model, rows, min(columns, most), shape.slots) for most in (20, 1000))
    fits = default.inner_folds(shape, rows)[0] * (NAMED_PROPOSALS * small.seconds + large.seconds)
    return Cost(seconds / 2 + fits, memory + large.memory)


def _published(shape: Shape, rows: int) -> Cost:
    spec, optimizer, features = shape.spec, shape.spec.optimizer, shape.features
    each = optimizer.evaluations_per_iteration(features)
    planned = optimizer.population + optimizer.iterations * each
    evaluations = min(planned, spec.budget.evaluations or planned)
    columns = shape.columns_of(shape.subset)
    one, memory = _evaluation(shape, rows, columns)
    if each == optimizer.population + 3 * features and isinstance(spec.searched_model, Knn):
        # Most are flips, which change one term of each distance.
        one += (_evaluation(shape, rows, 2).seconds - one) * 3 * features / each
    # No subset is scored twice.
    scoring = one * min(evaluations, 2 ** min(features, 60))
    return Cost(
        evaluations / each * iteration_seconds(shape) + scoring,
        memory + MOVE_BYTES * optimizer.population * features + 6e7,
    )


def _evaluation(shape: Shape, rows: int, columns: int) -> Cost:
    """Of one subset, over all its folds."""
    fitness, model, slots = shape.spec.fitness, shape.spec.searched_model, shape.slots
    if isinstance(model, AutoModel):
        return Cost(0, 0)
    if isinstance(fitness.cv, Holdout) or shape.plan.forward:
        folds, scored = 1, max(1, round(rows * getattr(fitness.cv, "holdout", 0.25)))
    else:
        folds, scored = min(rows, fitness.cv) if isinstance(fitness.cv, int) else rows, rows
    learnt = max(2, rows - scored // folds)
    refereeing = scored * slots * (1e-7 if fitness.scoring in GRADED else 1e-9)
    if isinstance(model, Knn):
        terms = columns + named.VOTE_COLUMNS * max(1, fitness.neighbours / 5)
        seconds = scored * learnt * terms * named.PAIR_SECONDS + rows * columns * 2e-10
        return Cost(seconds + refereeing, 4 * rows * shape.columns + min(4e7, 4 * rows**2))
    fit = named.fit(model, learnt, columns, slots)
    seconds = folds * (fit.seconds + fit.predicting(scored // folds) + rows * columns * 3e-9)
    return Cost(seconds + refereeing, fit.memory + 12 * rows * columns)
