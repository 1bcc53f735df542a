"""Refusing a job that would cost too much, before any of it is spent."""

from wolfsift.limits import DEFAULT_LIMITS, SMALL_MEMORY, Limits
from wolfsift.selection.forecast import Forecast, forecast
from wolfsift.selection.forecast.shape import dense_bytes
from wolfsift.selection.plan import Outline
from wolfsift_contract.errors import TooLarge

BRIEF_SECONDS, OVERRUN = 30, 3
"""A judge may outlast `budget.seconds` this many times over, or however far if it is brief."""
_LESS_MEMORY = {
    "search": "Lower max_rows or optimizer.population, ignore some columns, use the default optimizer and model",
    "model": "Lower validation.max_rows, choose a smaller model, ignore some columns",
    "report": "Lower validation.repeats, runs or optimizer.iterations",
}


def check_work(plan: Outline, limits: Limits = DEFAULT_LIMITS) -> None:
    """Raises `TooLarge` for a job that would hold a worker for too long, outgrow its memory, or store too much."""
    optimizer, summary = plan.spec.optimizer, plan.header.summary
    limits.check("max_searches", plan.searches, "The job has {} searches", "Lower runs or validation.repeats")
    cells = optimizer.population * summary.features
    limits.check("max_population_cells", cells, "Population x features is {}", "Lower optimizer.population")
    if not optimizer.chooses_model:
        subject, remedy = "This optimizer needs {} dense cells", "Use the optimizer auto, lower max_rows"
        limits.check("max_cells", min(summary.rows, plan.spec.max_rows) * plan.columns, subject, remedy)
    cost = forecast(plan)
    _check_time(plan, cost, limits)
    subject, remedy = "The job would need roughly {} bytes of memory", _LESS_MEMORY[cost.hungriest]
    limits.check("max_memory_bytes", cost.memory, subject, remedy)
    if (unasked := cost.memory - cost.ordered_memory) > SMALL_MEMORY:
        subject = f"The job would need roughly {unasked / 1e9:.1f} GB of memory, {{}} times its table"
        limits.check("max_memory_ratio", unasked / dense_bytes(plan.header), subject, remedy)
    remedy = "Lower validation.repeats, runs or optimizer.iterations, choose a smaller model"
    limits.check("max_result_bytes", cost.stored, "The job would store roughly {} bytes", remedy)


def result_bytes(plan: Outline) -> int:
    """Roughly what the job will store: its outcomes, its report and its model."""
    return round(forecast(plan).stored)


def _check_time(plan: Outline, cost: Forecast, limits: Limits) -> None:
    spec, smaller = plan.spec, "Choose a smaller validation.model, lower validation.max_rows"
    remedy = "Set a budget, lower runs, max_rows or optimizer.iterations"
    if 2 * cost.judging_seconds * (plan.searches - spec.runs) > cost.seconds:
        remedy = f"Most of that is for judging the outer folds. {smaller}, validation.folds or validation.repeats"
    limits.check("max_work_hours", cost.seconds / 3600, "The job would take roughly {} core-hours", remedy)
    budget, named = spec.budget.seconds, spec.validation and spec.validation.model
    if budget and named and cost.judging_seconds > max(BRIEF_SECONDS, OVERRUN * budget):
        raise TooLarge(
            f"Judging one outer fold would take roughly {cost.judging_seconds:,.0f} seconds, and budget.seconds is "
            f"{budget:g}. {smaller}, or raise budget.seconds."
        )
