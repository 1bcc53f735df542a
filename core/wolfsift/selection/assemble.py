"""Assembling a plan's outcomes into its report."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from pydantic import TypeAdapter

from wolfsift.selection import notes
from wolfsift.selection.estimate import Evidence
from wolfsift.selection.explain.curves import draw_curves
from wolfsift.selection.explain.features import explain_features
from wolfsift.selection.explain.methods import describe, release
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.plan import Plan
from wolfsift.selection.stability import stability
from wolfsift_contract.explanation import FeatureReport
from wolfsift_contract.results import Estimate, FoldReport, Report, SearchReport, SearchSummary, Spread, fittest_run

_FREQUENCY = TypeAdapter(list[FeatureReport])


def assemble(plan: Plan, outcomes: Sequence[Outcome]) -> Report:
    """`outcomes` has one entry for each of the plan's searches, in order."""
    table, spec = plan.table, plan.spec
    runs, folds = outcomes[: spec.runs], outcomes[spec.runs :]
    winner = fittest_run(runs)
    assert winner.profile is not None
    # Runs all see the same rows, so their agreeing shows nothing that folds' agreeing does.
    witnesses, required = folds or runs, set(plan.positions[plan.required].tolist())
    features = _features(plan, winner, witnesses, required)

    evidence = Evidence(plan, [fold.trial for fold in folds if fold.trial]) if folds else None
    estimate = _estimate(plan, folds, evidence) if evidence else None
    remarks = [*notes.on_estimate(plan, winner.size, evidence, estimate)] if evidence and estimate else []
    remarks += [*table.summary.notes, *notes.on_plan(plan), *(note for each in outcomes for note in each.notes)]

    report = Report(
        indices=winner.indices,
        names=[table.names[index] for index in winner.indices],
        model=winner.model,
        held_out=evidence.held_out if evidence else None,
        intervals=evidence.intervals if evidence else {},
        signal=evidence.signal if evidence else None,
        design=table.summary.design,
        search=SearchSummary.model_validate(winner, from_attributes=True),
        notes=list(dict.fromkeys(remarks)),
        scoring=spec.fitness.scoring,
        positive_class=None if plan.positive is None else table.classes[plan.positive],
        ranking=explain_features(plan, [features[index] for index in winner.ranking], folds),
        curves=draw_curves(plan, evidence.scored, folds) if evidence else None,
        version=release(),
        frequency=_FREQUENCY.validate_python(features.values()),
        stability=stability([each.indices for each in witnesses], len(plan.features), required),
        runs=[SearchReport(**dict(run)) for run in runs],
        over_runs=_spreads([_search_figures(plan, run) for run in runs]),
        validation=estimate,
        profile=winner.profile,
        mask_length=len(table.names),
        dataset=table.summary,
        spec=spec.model_dump(mode="json"),
    )
    report.methods = describe(plan, report)
    return report


def _features(
    plan: Plan, winner: Outcome, witnesses: Sequence[Outcome], required: set[int]
) -> dict[int, dict[str, Any]]:
    """The fields of each `FeatureReport`, most often chosen first. Required features were not chosen, so come last."""
    chosen, names = Counter(chain.from_iterable(outcome.indices for outcome in witnesses)), plan.table.names
    order = sorted({*chosen, *winner.indices}, key=lambda index: (index in required, -chosen[index], index))
    return {
        index: {
            "index": index,
            "name": names[index],
            "frequency": chosen[index] / len(witnesses),
            "required": index in required,
        }
        for index in order
    }


def _estimate(plan: Plan, folds: Sequence[Outcome], evidence: Evidence) -> Estimate:
    reports = [
        FoldReport(**dict(fold), held_out=scores) for fold, scores in zip(folds, evidence.by_fold(), strict=True)
    ]
    return Estimate(
        folds=reports,
        over_folds=_spreads([fold.held_out.model_dump() | _search_figures(plan, fold) for fold in reports]),
        baselines=evidence.baselines(),
        gains=evidence.gains(),
        by_class=evidence.by_class(),
        confusion=evidence.confusion(),
        by_size=evidence.by_size(max(fold.size for fold in folds)),
    )


def _search_figures(plan: Plan, search: SearchReport) -> dict[str, float]:
    figures = search.model_dump(include={"score", "fitness", "papers_fitness", "size", "evaluations", "seconds"})
    return figures | {"share": search.size / plan.table.summary.features}


def _spreads(records: list[dict[str, float]]) -> dict[str, Spread]:
    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: [record[name] for record in records if name in record] for name in names}
    return {
        name: Spread(mean=sum(values) / len(values), min=min(values), max=max(values))
        for name, values in columns.items()
    }
