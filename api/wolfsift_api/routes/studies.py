"""/studies"""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from wolfsift_api import bodies, openapi, pages
from wolfsift_api.caller import Calling, Cursor, IdempotencyKey, Limit, Prefer, StatusFilter, advise
from wolfsift_api.problems import BODY_FAULTS, documented
from wolfsift_api.queries import KNOWN_PARAMETERS, DatasetFilter, LabelFilter
from wolfsift_contract.resources import Study, StudyPage
from wolfsift_contract.studies import StudyReport
from wolfsift_services import intake, studies, submission
from wolfsift_services.listing import Filters

router = APIRouter(
    prefix="/studies", tags=["studies"], dependencies=[KNOWN_PARAMETERS], responses=documented(401, 403, 404, 422, 503)
)


@router.post(
    "",
    status_code=202,
    responses=openapi.located(202) | documented(*BODY_FAULTS, 409, 429),
    openapi_extra=openapi.STUDY_BODY,
)
async def submit_study(caller: Calling, response: Response, key: IdempotencyKey = None, prefer: Prefer = None) -> Study:
    """Compare optimizers on stored datasets: one ordinary job for each pair, on the same splits and seeds."""
    backend = caller.service.backend
    fields = await caller.slowly(
        intake.read_fields, await bodies.read_json(caller.request, backend.settings), backend.settings
    )
    study = await caller.slowly(submission.submit_study, backend, caller.owner, fields, key)
    response.headers["Location"] = f"{backend.settings.root_path}/studies/{study.id}"
    return advise(response, await caller.wait(studies.get, study.id, prefer, study))


@router.get("")
async def list_studies(
    caller: Calling,
    label: LabelFilter,
    status: StatusFilter = None,
    dataset: DatasetFilter = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> StudyPage:
    """The caller's studies, newest first."""
    return await caller.ask(studies.list_, Filters(status, label, dataset), limit, cursor)


@router.get("/{id}")
async def get_study(caller: Calling, response: Response, id: str, prefer: Prefer = None) -> Study:
    """The study's status, progress and jobs."""
    return advise(response, await caller.wait(studies.get, id, prefer))


@router.get("/{id}/report", response_model=StudyReport, responses=documented(409))
async def get_study_report(caller: Calling, id: str) -> Response:
    """Each metric by method and dataset, with ranks, curves and tests."""
    service = caller.service
    report = await service.helpers.lend(caller, studies.report_json, service.backend, caller.owner, id)
    return Response(report, media_type="application/json")


@router.get("/{id}/report.html", response_class=HTMLResponse)
async def get_study_page(caller: Calling, id: str) -> Response:
    """The report as one self-contained page. Until there is one, the study's progress."""
    return await pages.study_file(caller, id)


@router.post("/{id}/cancel")
async def cancel_study(caller: Calling, id: str) -> Study:
    """Stop the study's unfinished jobs."""
    return await caller.ask(studies.cancel, id)


@router.delete("/{id}", status_code=204)
async def delete_study(caller: Calling, id: str) -> None:
    """Stop and erase the study and its jobs."""
    await caller.slowly(studies.remove, caller.service.backend, caller.owner, id)
