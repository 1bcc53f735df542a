"""Making the model of a selection."""

import dataclasses
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from wolfsift.data.table import Header
from wolfsift.limits import DEFAULT_LIMITS, Limits
from wolfsift.model.conversion import as_plain
from wolfsift.model.fitted import Model
from wolfsift.model.inputs import Inputs
from wolfsift.model.labels import are_text
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.explain.held_out import held_out_rows
from wolfsift.selection.fitting import deliver
from wolfsift.selection.parallel.cores import one_thread
from wolfsift.selection.plan import Outline, Plan
from wolfsift.selection.run import read_and_run
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.results import Report


def fit(
    data: Any,
    y: Any = None,
    *,
    samples: Any = None,
    n_jobs: int | None = None,
    watcher: Watcher | None = None,
    limits: Limits = DEFAULT_LIMITS,
    **fields: Any,
) -> Model:
    """Select features as `select` does, and fit the model that the report's `held_out` describes.

    >>> fit("genes.csv", target="class", max_features=20).predict("new.csv")  # doctest: +SKIP
    """
    watcher = watcher or Watcher()
    plan, outcomes, report = read_and_run(data, y, samples, fields, limits, watcher, n_jobs)
    # Without the values, which the model would otherwise keep in memory.
    header = Header(**{field.name: getattr(plan.table, field.name) for field in dataclasses.fields(Header)})
    return replace(
        build_model(plan, report, watcher.check),
        text_labels=are_text(data, y, report.dataset.target),
        list_held_out=partial(held_out_rows, Outline(header, plan.spec), outcomes) if plan.spec.validation else None,
    )


def build_model(plan: Plan, report: Report, checkpoint: Callable[[], None] = lambda: None) -> Model:
    if report.model is None:
        raise InvalidInput(
            "This job was run by release 0.1, which kept no model. Upload its file again and submit the same spec: "
            "the new job will have one."
        )
    with one_thread([plan.spec]):
        pipeline = deliver(plan, report.indices, report.model, checkpoint)
    if report.model.name != "estimator" and hasattr(pipeline.trained, "estimator"):
        pipeline = replace(pipeline, trained=as_plain(pipeline.trained, int(pipeline.encoder.starts[-1])))
    return Model(report, Inputs.of(plan, pipeline.encoder.inputs), pipeline)
