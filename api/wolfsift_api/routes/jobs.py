"""/jobs"""

from functools import partial

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from wolfsift.spec.selection import Spec
from wolfsift_api import event_stream, openapi, pages
from wolfsift_api.caller import Calling, Cursor, IdempotencyKey, Limit, Prefer, StatusFilter, advise
from wolfsift_api.event_stream import EventStream, LastEventId
from wolfsift_api.problems import BODY_FAULTS, documented
from wolfsift_api.queries import KNOWN_PARAMETERS, DatasetFilter, LabelFilter, NameFilter, StudyFilter
from wolfsift_contract.resources import Features, Job, JobPage
from wolfsift_contract.results import Report
from wolfsift_services import jobs, submission
from wolfsift_services.listing import Filters

router = APIRouter(
    prefix="/jobs", tags=["jobs"], dependencies=[KNOWN_PARAMETERS], responses=documented(401, 403, 404, 422, 503)
)


@router.post(
    "",
    status_code=202,
    responses=openapi.located(202) | documented(*BODY_FAULTS, 409, 429),
    openapi_extra=openapi.JOB_BODY,
)
async def submit_job(caller: Calling, response: Response, key: IdempotencyKey = None, prefer: Prefer = None) -> Job:
    """Start a selection on an uploaded file, a stored dataset or inline rows. Once accepted, it is never lost."""
    backend, owner = caller.service.backend, caller.owner
    accept = partial(submission.submit_job, backend, owner, key=key)
    job = await caller.submit(Spec, accept, partial(submission.recall_job, backend, owner, key=key))
    response.headers["Location"] = f"{backend.settings.root_path}/jobs/{job.id}"
    return advise(response, await caller.wait(jobs.get, job.id, prefer, job))


@router.get("")
async def list_jobs(
    caller: Calling,
    label: LabelFilter,
    status: StatusFilter = None,
    dataset: DatasetFilter = None,
    study: StudyFilter = None,
    name: NameFilter = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> JobPage:
    """The caller's jobs, newest first."""
    return await caller.ask(jobs.list_, Filters(status, label, dataset, study, name), limit, cursor)


@router.get("/{id}")
async def get_job(caller: Calling, response: Response, id: str, prefer: Prefer = None) -> Job:
    """The job's status and progress, and its result once it has succeeded."""
    return advise(response, await caller.wait(jobs.get, id, prefer))


@router.get("/{id}/features", responses=documented(409))
async def get_job_features(caller: Calling, id: str) -> Features:
    """The selected features."""
    return await caller.ask(jobs.features, id)


@router.get("/{id}/report", response_model=Report, responses=documented(409))
async def get_job_report(caller: Calling, id: str) -> Response:
    """Every metric, curve and baseline."""
    return Response(await caller.ask(jobs.report_json, id), media_type="application/json")


@router.get("/{id}/report.html", response_class=HTMLResponse)
async def get_job_page(caller: Calling, id: str) -> Response:
    """The report as one self-contained page. Until there is one, the job's progress."""
    return await pages.job_file(caller, id)


@router.get("/{id}/events", response_class=EventStream, responses={204: {"description": "The caller has seen `end`."}})
async def stream_job_events(caller: Calling, id: str, last_event_id: LastEventId = None) -> Response:
    """Server-sent events from the job's start: each search's `iteration` events in turn, then one `end`.

    A stream that closes without `end` should be resumed.
    """
    return await event_stream.respond(caller, id, last_event_id)


@router.post("/{id}/cancel")
async def cancel_job(caller: Calling, id: str) -> Job:
    """Stop the job. One that has ended stays as it is."""
    return await caller.ask(jobs.cancel, id)


@router.delete("/{id}", status_code=204, responses=documented(409))
async def delete_job(caller: Calling, id: str) -> None:
    """Stop and erase the job, its model, and any dataset that arrived with it and has no other job."""
    await caller.slowly(jobs.remove, caller.service.backend, caller.owner, id)
