"""A job's or a study's page: its progress, and then its report."""

from functools import partial

from fastapi import APIRouter, Request, Response

from wolfsift.html import Frame
from wolfsift_api import pages
from wolfsift_api.caller import Caller, Calling
from wolfsift_api.links import link
from wolfsift_api.routes.models import predict_rows
from wolfsift_api.web.rendering import fragment, linked_fragment, page, respond
from wolfsift_contract.predictions import Predicted
from wolfsift_contract.resources import Job, Study
from wolfsift_services import jobs, studies

SHOWN_PREDICTIONS = 100
A_MOMENT = "wait=1"
"""An open page asks for the progress again and again, and hears of the end at once."""

router = APIRouter(prefix="/pages")


@router.get("/jobs/{id}")
async def show_job(caller: Calling, id: str) -> Response:
    return await _show(caller, "jobs", await caller.ask(jobs.get, id))


@router.get("/studies/{id}")
async def show_study(caller: Calling, id: str) -> Response:
    return await _show(caller, "studies", await caller.ask(studies.get, id))


@router.get("/jobs/{id}/progress")
async def follow_job(caller: Calling, id: str) -> Response:
    return await _progress(caller, await caller.wait(jobs.get, id, A_MOMENT))


@router.get("/studies/{id}/progress")
async def follow_study(caller: Calling, id: str) -> Response:
    return await _progress(caller, await caller.wait(studies.get, id, A_MOMENT))


@router.get("/jobs/{id}/report.html")
async def save_job_page(caller: Calling, id: str) -> Response:
    return _attached(await pages.report(caller, await caller.ask(jobs.get, id)), id)


@router.get("/studies/{id}/report.html")
async def save_study_page(caller: Calling, id: str) -> Response:
    return _attached(await pages.report(caller, await caller.ask(studies.get, id)), id)


@router.post("/jobs/{id}/predictions")
async def show_predictions(caller: Calling, id: str) -> Response:
    """The first of the API's answers, as part of a page."""
    answer = await predict_rows(caller, id, "json")
    predicted = await caller.slowly(Predicted.model_validate_json, answer.body)
    return respond(fragment("predictions.html", predicted=predicted, shown=SHOWN_PREDICTIONS))


async def _show(caller: Caller, kind: str, work: Job | Study) -> Response:
    if work.status != "succeeded":
        return await _progress(caller, work)
    return respond(await pages.report(caller, work, _frame(caller.request, kind, work)), inline_styles=True)


async def _progress(caller: Caller, work: Job | Study) -> Response:
    if isinstance(work, Job):
        return page(caller.request, "job.html", work=work, kind="jobs")
    names = await caller.slowly(studies.dataset_names, caller.service.backend, work)
    return await caller.slowly(partial(page, work=work, kind="studies", names=names), caller.request, "study.html")


def _frame(request: Request, kind: str, work: Job | Study) -> Frame:
    def part(template: str) -> str:
        # The report has the base of the style sheet in it.
        values = {"work": work, "kind": kind, "section": kind, "script": "report.js", "sheet": "app.css"}
        return str(linked_fragment(request, template, **values))

    panel = part("predict.html") if isinstance(work, Job) else ""
    return Frame(part("head.html"), part("navigation.html"), part("actions.html"), panel, link(request, "/pages/jobs/"))


def _attached(html: str, work_id: str) -> Response:
    response = pages.respond(html)
    response.headers["Content-Disposition"] = f'attachment; filename="{work_id}-report.html"'
    return response
