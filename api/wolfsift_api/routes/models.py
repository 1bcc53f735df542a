"""/jobs/{id}/predictions, model, held-out and reduced"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from wolfsift_api import openapi
from wolfsift_api.caller import Caller, Calling
from wolfsift_api.problems import BODY_FAULTS, documented
from wolfsift_api.queries import KNOWN_PARAMETERS
from wolfsift_contract.predictions import HeldOut, Predicted
from wolfsift_services import deliveries, exports
from wolfsift_services.exports import Form

MEDIA_TYPES: dict[Form, str] = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}
MODEL_TYPE = "application/octet-stream"
_FORMAT = Query(description="By default it follows the Accept header.")
JsonOrCsv = Annotated[Literal["json", "csv"] | None, _FORMAT]
CsvOrParquet = Annotated[Literal["csv", "parquet"] | None, _FORMAT]
router = APIRouter(
    prefix="/jobs",
    tags=["models"],
    dependencies=[KNOWN_PARAMETERS],
    responses=documented(401, 403, 404, 409, 413, 422, 503),
)


def _also(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {kind: {"schema": {"type": "string", "format": "binary"}} for kind in media_types}}}


@router.post(
    "/{id}/predictions",
    response_model=Predicted,
    responses=_also(MEDIA_TYPES["csv"]) | documented(*BODY_FAULTS),
    openapi_extra=openapi.PREDICTION_BODY,
)
async def predict_rows(caller: Calling, id: str, format: JsonOrCsv = None) -> Response:
    """Predict new rows with the job's model. Columns are matched by name. With the target, the rows are scored too."""
    service, form = caller.service, format or _accepted(caller.request, ["json", "csv"])
    backend = service.backend
    await caller.ask(deliveries.stored_model, id)
    async with caller.receiving() as body:
        # Asked again, as the model may have been erased while the rows arrived.
        model = await _model(caller, id)
        helpers = service.quick_helpers if body.is_small else service.bulk_helpers
        content = await helpers.compute(
            caller, exports.predict, backend.storage, model, body, backend.settings.limits, form
        )
    return _respond(content, form, f"{id}-predictions")


@router.get("/{id}/model", response_class=Response, responses=_also(MODEL_TYPE))
async def get_job_model(caller: Calling, id: str) -> Response:
    """The fitted model, as one file with no pickle, which `wolfsift.load_model` opens."""
    size, chunks = await caller.slowly(caller.service.backend.storage.stream, await _model(caller, id))
    headers = _attachment(f"{id}.wolfsift") | {"Content-Length": str(size)}
    return StreamingResponse(chunks, headers=headers, media_type=MODEL_TYPE)


@router.get("/{id}/held-out", response_model=HeldOut, responses=_also(MEDIA_TYPES["csv"]))
async def get_job_held_out(caller: Calling, id: str, format: JsonOrCsv = None) -> Response:
    """Each scored row's ID, fold, truth, prediction and probabilities."""
    form = format or _accepted(caller.request, ["json", "csv"])
    return _respond(await caller.in_bulk(deliveries.held_out, id, form), form, f"{id}-held-out")


@router.get("/{id}/reduced", response_class=Response, responses=_also(MEDIA_TYPES["csv"], MEDIA_TYPES["parquet"]))
async def get_job_reduced(caller: Calling, id: str, format: CsvOrParquet = None) -> Response:
    """The dataset's selected columns and its target."""
    form = format or _accepted(caller.request, ["csv", "parquet"])
    return _respond(await caller.in_bulk(deliveries.reduced, id, form), form, f"{id}-reduced")


async def _model(caller: Caller, job_id: str) -> str:
    return await caller.ask(deliveries.stored_model, job_id) or await caller.in_bulk(deliveries.fit_model, job_id)


def _accepted(request: Request, forms: Sequence[Form]) -> Form:
    """The form that Accept rates highest. A tie goes to the one that it names first, or else to our first."""
    ours, ratings = {MEDIA_TYPES[form]: form for form in forms}, {}
    for entry in ",".join(request.headers.getlist("accept")).lower().replace(" ", "").split(","):
        if form := ours.get(entry.partition(";")[0]):
            # A quality has one digit before its point, so it sorts as text.
            ratings[form] = entry.partition(";q=")[2].rstrip("0.") if ";q=" in entry else "1"
    return max(filter(ratings.get, ratings), key=ratings.__getitem__, default=forms[0])


def _respond(content: bytes, form: Form, name: str) -> Response:
    return Response(
        content, headers={} if form == "json" else _attachment(f"{name}.{form}"), media_type=MEDIA_TYPES[form]
    )


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
