"""Reports as pages of one file. A person who opens one is led to the served page, which also has its actions."""

from fastapi import Response
from fastapi.responses import HTMLResponse

from wolfsift import html
from wolfsift_api import drawing
from wolfsift_api.browsers import is_navigation
from wolfsift_api.caller import Caller
from wolfsift_api.links import redirect
from wolfsift_contract.resources import Job, Study
from wolfsift_services import jobs, studies

POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


async def job_file(caller: Caller, job_id: str) -> Response:
    return await _file(caller, "jobs", await caller.ask(jobs.get, job_id))


async def study_file(caller: Caller, study_id: str) -> Response:
    return await _file(caller, "studies", await caller.ask(studies.get, study_id))


async def _file(caller: Caller, kind: str, work: Job | Study) -> Response:
    if is_navigation(caller.request.headers):
        return redirect(caller.request, f"/pages/{kind}/{work.id}")
    if work.status != "succeeded":
        return respond(await caller.service.helpers.compute(caller, html.render_progress, work))
    return respond(await report(caller, work))


async def report(caller: Caller, work: Job | Study, frame: html.Frame | None = None) -> str:
    backend, helpers = caller.service.backend, caller.service.helpers
    if isinstance(work, Job):
        found = await caller.ask(jobs.report_json, work.id)
        return await helpers.compute(caller, drawing.job_page, found, work, frame)
    names = await caller.slowly(studies.dataset_names, backend, work)
    found = await helpers.lend(caller, studies.report_json, backend, caller.owner, work.id)
    return await helpers.compute(caller, drawing.study_page, found, names, work, frame)


def respond(page: str) -> HTMLResponse:
    return HTMLResponse(page, headers={"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"})
