"""The forms that start a job or a study. Their scripts submit to the API itself."""

from functools import cache
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from markupsafe import Markup
from pydantic_core import to_json

from wolfsift.data.spec import TableSpec
from wolfsift.optimizers import REGISTRY
from wolfsift.spec.selection import Spec
from wolfsift.spec.study import StudySpec
from wolfsift_api.caller import Caller, Calling
from wolfsift_api.web import forms
from wolfsift_api.web.rendering import fragment, page
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.resources import Dataset
from wolfsift_contract.specs import split_dataset
from wolfsift_services import datasets, intake, jobs, previews, studies, submission
from wolfsift_services.errors import NotFound
from wolfsift_services.listing import Filters

OFFERED_DATASETS = 200
SAMPLES = {
    "genes.csv": "Genes, two samples a patient",
    "cancer.csv": "Breast cancer",
    "diabetes.csv": "Diabetes, a quantity",
}

router = APIRouter()


@router.get("/")
async def show_start(caller: Calling, request: Request, job: str | None = None, dataset: str | None = None) -> Response:
    """With a `job`, its options are filled in. With that or a `dataset`, the stored table stands in for a file."""
    fields: dict[str, Any] = {}
    earlier = await caller.ask(jobs.get, job) if job else None
    if earlier:
        stored = await _if_stored(caller, earlier.dataset.id)
        # The dataset's own table fields leave open what the job's record as found.
        recorded = split_dataset(earlier.spec)[1] | earlier.dataset.spec
        fields = await caller.slowly(forms.chosen, Spec, recorded)
        fields |= {"task": earlier.dataset.task, "labels": earlier.labels}
    elif stored := await caller.ask(datasets.get, dataset) if dataset else None:
        fields = forms.chosen(TableSpec, stored.spec) | {"task": stored.task}
    values = {"earlier": earlier, "stored": stored, "fields": fields, "options": _options(Spec), "samples": SAMPLES}
    return page(request, "start.html", table_fields=list(TableSpec.model_fields), **values)


@router.post("/pages/preview")
async def preview_table(caller: Calling) -> Response:
    """Takes what POST /jobs takes, and keeps nothing."""
    backend, helpers = caller.service.backend, caller.service.helpers
    async with caller.receiving() as body:
        if body.upload:
            found = await helpers.compute(caller, previews.of_upload, body, backend.settings.limits)
        else:
            dataset_id, fields = split_dataset(await caller.slowly(intake.read_fields, body.spec, backend.settings))
            if not isinstance(dataset_id, str):
                raise InvalidInput("Send a `file`, or a dataset's id.")
            fields = submission.inherit(fields, await caller.ask(datasets.get, dataset_id))
            table = await caller.slowly(backend.storage.lend, dataset_id)
            found = await helpers.compute(caller, previews.of_stored, table, fields)
    summary = found.summary
    answer = {
        "columns": found.columns,
        "task": found.task,
        "classes": list(summary.classes or ()) if summary else [],
        "understood": summary and str(fragment("understood.html", table=summary, folds=found.folds)),
        "refusal": found.refusal,
    }
    return Response(to_json(answer), media_type="application/json")


@router.get("/pages/samples/{name}")
async def get_sample(caller: Calling, name: str) -> Response:
    content = await caller.service.helpers.compute(caller, previews.sample_csv, name)
    if content is None:
        raise HTTPException(404)
    return Response(content, media_type="text/csv", headers={"Content-Disposition": f'attachment; filename="{name}"'})


@router.get("/pages/new-study")
async def show_new_study(
    caller: Calling, request: Request, study: str | None = None, dataset: str | None = None
) -> Response:
    fields: dict[str, Any] = {
        "datasets": [dataset] if dataset else [],
        "optimizers": {"auto": "auto", "ibgwo4": "ibgwo4"},
    }
    if study:
        earlier = await caller.ask(studies.get, study)
        fields = await caller.slowly(forms.chosen, StudySpec, earlier.spec) | {"labels": earlier.labels}
    newest = await caller.ask(datasets.list_, Filters(), OFFERED_DATASETS, None)
    listed = {each.id for each in newest.items}
    older = [await _if_stored(caller, each) for each in fields["datasets"] if each not in listed]
    offered = [*filter(None, older), *newest.items]
    values = {"offered": offered, "gone": older.count(None), "more": bool(newest.next), "again": bool(study)}
    return page(request, "new_study.html", fields=fields, options=_options(StudySpec), **values)


async def _if_stored(caller: Caller, dataset_id: str) -> Dataset | None:
    try:
        return await caller.ask(datasets.get, dataset_id)
    except NotFound:
        return None


@cache
def _options(spec: type[Spec | StudySpec]) -> Markup:
    """The same for every caller."""
    optimizer = forms.fields_of(Spec).take("optimizer")
    for name, method in REGISTRY.items():
        optimizer.parts[f'"{name}"'].help += f" ({method.citation})"
    fields = forms.fields_of(spec, with_table=spec is Spec)
    values = {"spec": fields, "optimizer": optimizer, "labels": forms.LABELS}
    return fragment("job_options.html" if spec is Spec else "study_options.html", **values)
