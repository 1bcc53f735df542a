"""A methods paragraph, written from what a job did."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from wolfsift.selection.allowances import rows_tested
from wolfsift.selection.plan import Plan
from wolfsift.splits.folds import Holdout
from wolfsift.text import count, figure, joined, listed, metric_name, p_value, quoted
from wolfsift_contract.models import ModelChoice
from wolfsift_contract.results import Report

MODELS = {
    "knn": "k nearest neighbours",
    "ridge": "ridge regression",
    "kernel_ridge": "Gaussian-kernel ridge regression",
    "boosted_trees": "gradient-boosted trees",
    "svm": "a support vector machine",
    "logistic": "logistic regression",
    "random_forest": "a random forest",
    "mlp": "a multilayer perceptron",
    "estimator": "the authors' own estimator",
}
TRAILS = {"neighbours": "nearest neighbours", "linear": "ridge weights", "trees": "boosted trees"}
SCALES = {
    "robust": "standardised after clipping outlying values",
    "standard": "standardised",
    "minmax": "scaled by their range",
    "none": "centred",
}


@cache
def release() -> str:
    return version("wolfsift")


def describe(plan: Plan, report: Report) -> str:
    return " ".join(
        [*_data(plan, report), *_search(plan, report), *_validation(plan, report), *_features(plan, report)]
    )


def _data(plan: Plan, report: Report) -> Iterator[str]:
    dataset, encoding = report.dataset, plan.spec.fitness.encoding
    classes = f" ({count(len(dataset.classes), 'class', 'classes')})" if dataset.classes else ""
    yield (
        f"Features were selected with Wolfsift {release()} (seed {plan.spec.seed}) to predict "
        f"{quoted(dataset.target)}{classes}, from {count(len(plan.features), 'candidate')} in "
        f"{count(dataset.rows, 'row')}."
    )
    steps = [f"numbers were {SCALES[encoding.scale]}"]
    if dataset.categorical_features:
        steps.append("categories were one-hot encoded")
    if dataset.imputed_cells:
        marked = ", and marked where being blank went with the target" if encoding.blanks == "evidence" else ""
        steps.append(f"{count(dataset.imputed_cells, 'blank cell')} took the mean{marked}")
    if dataset.design and dataset.design.adjust:
        steps.append(f"the linear effect of {listed(dataset.design.adjust)} was removed")
    yield f"Using training rows only, {'; '.join(steps)}."


def _search(plan: Plan, report: Report) -> Iterator[str]:
    spec, fitness = plan.spec, plan.spec.fitness
    searched = _model(plan, ModelChoice(name=spec.searched_model.name))
    if spec.optimizer.name == "auto" and spec.searched_model.name != "knn":
        trails = joined([TRAILS.get(trail, trail) for trail in getattr(spec.optimizer, "trails", ())])
        chosen = "its size and the model" if spec.searched_model.name == "auto" else f"and its size, for {searched}"
        how = f"which ranked features by {trails} afresh in each inner fold, where it chose the subset, {chosen}"
    elif spec.optimizer.name == "auto":
        how = f"which searched for the subset that best suits {searched}"
    else:
        split = f"{fitness.cv}-fold" if isinstance(fitness.cv, int) else "leave-one-out"
        split = (
            f"a {fitness.cv.holdout:.0%} hold-out" if isinstance(fitness.cv, Holdout) else f"{split} cross-validation"
        )
        how = (
            f"with a population of {spec.optimizer.population}, scoring subsets by the {metric_name(fitness.scoring)} "
            f"of {searched} under {split}"
        )
    sample = f" It looked at a stratified sample of about {spec.max_rows:,} rows." * (len(plan.rows) > spec.max_rows)
    yield f"The optimizer was {spec.optimizer.name}, {how}.{sample}"
    if required := [feature.name for feature in report.ranking if feature.required]:
        yield f"Every subset had to include {listed(required)}."
    cap = f" (the cap was {spec.max_features:,})" if spec.max_features else ""
    runs = f"The fittest of {spec.runs} runs" if spec.runs > 1 else "The search"
    stopped = ", and was stopped by its budget" * (report.search.stopped_by in ("evaluations", "seconds"))
    yield f"{runs} kept {count(len(report.indices), 'feature')}{cap}{stopped}."
    if report.model:
        suited = plan.task.classes and plan.is_suited(spec.delivered_model)
        rule = f", with its decision rule set to suit {metric_name(fitness.scoring)}" if suited else ""
        yield f"The final model was {_model(plan, report.model)}{rule}."


def _model(plan: Plan, choice: ModelChoice) -> str:
    if choice.name == "logistic" and not plan.task.classes:
        return MODELS["ridge"]
    if choice.name == "knn":
        return f"{MODELS['knn']} (k = {plan.spec.fitness.neighbours})"
    members = [MODELS.get(name, name.replace("_", " ")) for name in choice.name.split("+")]
    return "a weighted sum of " * (len(members) > 1) + joined(members)


def _validation(plan: Plan, report: Report) -> Iterator[str]:
    if not (plan.spec.validation and report.held_out and report.signal):
        yield "Performance on new rows was not estimated."
        return
    repeats, groups = plan.spec.validation.repeats, report.dataset.groups
    split = "that ran forward in time" if plan.forward else "stratified by the target"
    split += f", with each of {count(groups, 'group')} kept within one fold" if groups else ""
    yield (
        f"Performance was estimated by nested cross-validation, with {plan.folds} outer folds {split}"
        f"{f', repeated {repeats} times' * (repeats > 1)}: preprocessing, selection and fitting were redone in each "
        "fold without its held-out rows."
    )
    scores = [
        f"{metric_name(metric)} {figure(getattr(report.held_out, metric))} "
        f"(95% interval {' to '.join(map(figure, report.intervals[metric]))})"
        for metric in dict.fromkeys([report.scoring, plan.task.verdict])
        if metric in report.intervals
    ]
    positive = f", with {quoted(report.positive_class)} as the positive class" if report.positive_class else ""
    yield (
        f"Held-out rows gave {' and '.join(scores)}{positive}; this was {'' if report.signal.found else 'not '}"
        f"significantly better than chance (one-sided {p_value(report.signal.p_value)})."
    )


def _features(plan: Plan, report: Report) -> Iterator[str]:
    design, tested = report.dataset.design, rows_tested(plan)
    allowances = [f"on a sample of about {tested:,} rows"] * (tested < len(plan.rows))
    allowances += ["allowing for the groups"] * (plan.rows.groups is not None and not plan.forward)
    allowances += ["on differences between neighbours in time"] * plan.forward
    allowances += [f"adjusting for {listed(design.adjust)}"] if design and design.adjust else []
    yield (
        f"Each feature's association with the target was tested by ranks{''.join(f', {each}' for each in allowances)}, "
        f"and q-values follow Benjamini and Hochberg over all {count(len(plan.features), 'candidate')}. "
        "Effect sizes come from the rows used for selection, and are not corrected for it."
    )
