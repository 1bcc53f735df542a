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
    job = await caller.ask(jobs.get, job_id)
    if is_navigation(caller.request.headers):
        return redirect(caller.request, f"/pages/jobs/{job.id}")
    return respond(await (job_report(caller, job) if job.status == "succeeded" else _progress(caller, job)))


async def study_file(caller: Caller, study_id: str) -> Response:
    study = await caller.ask(studies.get, study_id)
    if is_navigation(caller.request.headers):
        return redirect(caller.request, f"/pages/studies/{study.id}")
    return respond(await (study_report(caller, study) if study.status == "succeeded" else _progress(caller, study)))


async def job_report(caller: Caller, job: Job, frame: html.Frame | None = None) -> str:
    report = await caller.ask(jobs.report_json, job.id)
    return await caller.service.helpers.compute(caller, drawing.job_page, report, job, frame)


async def study_report(caller: Caller, study: Study, frame: html.Frame | None = None) -> str:
    backend, helpers = caller.service.backend, caller.service.helpers
    names = await caller.slowly(studies.dataset_names, backend, study)
    report = await helpers.lend(caller, studies.report_json, backend, caller.owner, study.id)
    return await helpers.compute(caller, drawing.study_page, report, names, study, frame)


async def _progress(caller: Caller, work: Job | Study) -> str:
    return await caller.service.helpers.compute(caller, html.render_progress, work)


def respond(page: str) -> HTMLResponse:
    return HTMLResponse(page, headers={"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"})
