"""Judging an outer fold's subset, and its baselines, on the rows that its search never saw."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wolfsift.arrays import Floats, Ints, Labels, Singles
from wolfsift.learners.pipeline import Pipeline
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.allowances import PANEL_SIZES, SIZE_CELLS, classes_kept
from wolfsift.selection.explain.absence import try_absences
from wolfsift.selection.fitting import Fitter
from wolfsift.selection.outcome import Packed, Trial
from wolfsift.selection.plan import Plan
from wolfsift.selection.pooling import evened_rows, must_pool
from wolfsift.tasks.metrics import GRADED
from wolfsift_contract.models import ModelChoice


class _Kept(NamedTuple):
    """What a trial stores of one model's predictions, rows first. All classes for all rows would not fit in memory."""

    values: Labels
    grades: Singles
    probabilities: Singles | None
    likeliest: NDArray[np.uint32] | None


def judge(plan: Plan, number: int, ranking: Ints, model: ModelChoice, watcher: Watcher) -> Trial:
    assert plan.spec.validation
    task, held_out = plan.task, plan.split(number)[1]
    repeat, fold = divmod(plan.search(number).place, plan.folds)
    scored_rows = len(plan.rows) * plan.spec.validation.repeats
    most = classes_kept(plan)
    graded, sizes = task.graded(plan.positive, most), [size for size in PANEL_SIZES if size < len(ranking)]
    grade_sizes = plan.spec.fitness.scoring in GRADED or scored_rows * len(graded) <= SIZE_CELLS

    def predict(pipeline: Pipeline, probabilities: bool = False) -> _Kept:
        parts = [
            (task.compact(values), task.margins(grades, graded).T, *_largest(chances if probabilities else None, most))
            for values, grades, chances in pipeline.predict_rows(plan.table, held_out, watcher.check)
        ]
        return _Kept._make(None if each[0] is None else np.concatenate(each) for each in zip(*parts, strict=True))

    def rivals(fitter: Fitter, sizes: list[int]) -> dict[str | int, _Kept]:
        tried: dict[str | int, _Kept] = {name: predict(each) for name, each in fitter.baselines(len(ranking), model)}
        for size in sizes:
            tried[size] = predict(fitter.fit(ranking[:size], model, probabilities=False))
        return tried

    fitter = Fitter(plan, number, watcher.check)
    pipeline = fitter.fit(ranking, model)
    selected, others = predict(pipeline, probabilities=True), rivals(fitter, sizes)
    graders = [selected, *(each for name, each in others.items() if grade_sizes or isinstance(name, str))]
    pooled = bool(len(graded)) and must_pool(plan, repeat)
    if pooled and not plan.forward:
        evened = Fitter(plan, number, watcher.check, evened_rows(plan, number))
        ours = predict(evened.fit(ranking, model, probabilities=False))
        graders = [ours, *rivals(evened, sizes if plan.spec.fitness.scoring in GRADED else []).values()]
    return Trial(
        repeat=repeat,
        fold=fold,
        rows=Packed.of(held_out.astype(np.uint32)),
        baselines=[name for name in others if isinstance(name, str)],
        sizes=sizes,
        values=Packed.of(np.array([each.values for each in (selected, *others.values())])),
        grades=Packed.of(np.array([each.grades.T for each in graders])),
        graded=graded.tolist(),
        pooled=pooled,
        probabilities=None if selected.probabilities is None else Packed.of(selected.probabilities),
        likeliest=None if selected.likeliest is None else Packed.of(selected.likeliest),
        absences=try_absences(plan, number, pipeline, ranking, watcher.check),
    )


def _largest(probabilities: Floats | None, most: int) -> tuple[Singles | None, NDArray[np.uint32] | None]:
    if probabilities is None:
        return None, None
    if probabilities.shape[1] <= most:
        return probabilities.astype(np.float32), None
    likeliest = np.argpartition(-probabilities, most, axis=1)[:, :most]
    kept = np.take_along_axis(probabilities, likeliest, axis=1)
    return kept.astype(np.float32), likeliest.astype(np.uint32)
