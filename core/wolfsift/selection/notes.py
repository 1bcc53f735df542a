"""The plain sentences that go with a result."""

from collections.abc import Iterator

from wolfsift.data.table import Role
from wolfsift.selection.estimate import Evidence
from wolfsift.selection.plan import Plan
from wolfsift.splits.folds import Holdout
from wolfsift.text import count, figure, metric_name, p_value
from wolfsift_contract.results import Estimate

NAMED_CLASSES = 10
RIVALS = {
    "all_features": "all features",
    "f_test": "the F-test's top features at the same size",
    "required_only": "the required features alone",
    "latest_level": "carrying the latest level on",
}
SMALL_PANELS = (5, 10, 20)
LIKE_SIZES = 0.75
"""Two sizes differ much if the smaller is at most this share of the larger, and by more than one feature."""
CONFOUNDED = 0.6


def on_estimate(plan: Plan, size: int, evidence: Evidence, estimate: Estimate) -> Iterator[str]:
    """`size` is the answer's."""
    if not evidence.signal.found:
        rival = "chance, or carrying the latest level on," if plan.forward else "chance"
        yield (
            f"No signal was found: on held-out rows the selected features do no better than {rival} could "
            f"({p_value(evidence.signal.p_value)}). Do not rely on them."
        )
    yield from _on_adjustment(plan, evidence)
    metric = plan.spec.fitness.scoring
    for name, gain in estimate.gains.items():
        if gain.interval[1] < 0:
            ours, theirs = (getattr(each, metric) for each in (evidence.held_out, getattr(estimate.baselines, name)))
            yield (
                f"A baseline did better on held-out rows, by more than chance: {RIVALS[name]} scored {figure(theirs)} "
                f"({metric_name(metric)}), against {figure(ours)} for the selection."
            )
    if evidence.signal.found:
        yield from _on_size(plan, size, estimate)
    if plan.spec.runs > 1:
        yield (
            f"held_out describes the procedure with one search. The answer is the fittest of {plan.spec.runs} runs, "
            "and that choice was not validated."
        )


def _on_adjustment(plan: Plan, evidence: Evidence) -> Iterator[str]:
    if (evidence.confounding or 0) > CONFOUNDED:
        yield (
            "The columns in adjust all but fix the class, so there are too few like rows of different classes to "
            "compare. This table cannot tell their effect from the features'."
        )
    elif len(plan.table.having(Role.ADJUST)):
        yield "The scores leave out what the columns in adjust explain: " + plan.task.either(
            "rows are weighted so that those columns say nothing of the class.",
            "it is taken out of both the target and the predictions.",
        )


def _on_size(plan: Plan, size: int, estimate: Estimate) -> Iterator[str]:
    metric, kept = plan.spec.fitness.scoring, [fold.size for fold in estimate.folds]
    curve = {point.size: getattr(point.held_out, metric) for point in estimate.by_size}
    nearest = min(max(size, min(kept)), max(kept))
    if min(size, nearest) <= LIKE_SIZES * max(size, nearest) and abs(size - nearest) > 1:
        span = f"{min(kept):,} to {max(kept):,}" if min(kept) < max(kept) else f"{nearest:,}"
        note = f"The answer has {count(size, 'feature')}, but held_out comes from folds that kept {span}."
        if size < nearest:
            cut = max(point for point in curve if point <= size)
            note += (
                f" Cut to {cut:,}, they scored {figure(curve[cut])} ({metric_name(metric)}): see validation.by_size."
            )
        yield note
    whole, panels = curve[max(kept)], [panel for panel in SMALL_PANELS if panel in curve and panel < max(kept)]
    chose_size = plan.spec.optimizer.name == "auto" and size > max(
        plan.required.sum(), getattr(plan.spec, "min_features", 1)
    )
    if chose_size and size >= 1.5 * SMALL_PANELS[-1] and panels and curve[panels[-1]] < whole:
        costs = ", ".join(f"{figure(curve[panel])} with {panel}" for panel in reversed(panels))
        yield (
            f"{size:,} features were kept because each adds a little. Held-out {metric_name(metric)} is "
            f"{figure(whole)} with them all, against {costs}. validation.by_size has the rest; "
            "set max_features for a smaller panel."
        )


def on_plan(plan: Plan) -> Iterator[str]:
    spec, summary = plan.spec, plan.table.summary
    if spec.validation is None:
        yield "Validation was skipped. The search's own score is optimistic, and is no estimate for new rows."
    elif plan.folds < spec.validation.folds:
        yield f"The data could be split into {plan.folds} outer folds only, not {spec.validation.folds}."
    if spec.fitness.resplit and spec.runs > 1:
        split = "split" if isinstance(spec.fitness.cv, Holdout) else "folds"
        yield (
            f"Each run was scored on the {split} that it searched, so the runs' mean score is optimistic, "
            "and the fittest run had the luckiest split."
        )
    folds = max(plan.folds, spec.fitness.cv if isinstance(spec.fitness.cv, int) else 2)
    rare = [f"{label!r} ({rows})" for label, rows in (summary.classes or {}).items() if rows < folds]
    if rare:
        listed = ", ".join(rare[:NAMED_CLASSES]) + (" and more" if len(rare) > NAMED_CLASSES else "")
        yield f"Some classes have fewer rows than the {folds} folds, so their scores are unreliable: {listed}."
    if summary.rows > spec.max_rows:
        yield (
            f"Each search looked at a stratified sample of about {spec.max_rows:,} of the {summary.rows:,} rows, "
            "with rare classes kept. Raise max_rows to use more."
        )
    if spec.validation and summary.rows * (1 - 1 / plan.folds) > spec.validation.max_rows:
        yield (
            f"The judged model learnt from a sample of about {spec.validation.max_rows:,} rows in each fold, "
            "and may do better with all of them. Raise validation.max_rows to use more."
        )
