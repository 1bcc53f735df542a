"""Reports as web pages. The drawing functions run in a helper process."""

from fastapi import Response
from fastapi.responses import HTMLResponse

from wolfsift import html
from wolfsift_api.caller import Caller
from wolfsift_contract.resources import Job, Study
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport
from wolfsift_services import jobs, studies

POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


async def job_file(caller: Caller, job_id: str) -> Response:
    job = await caller.ask(jobs.get, job_id)
    return respond(await (job_report(caller, job) if job.status == "succeeded" else _progress(caller, job)))


async def study_file(caller: Caller, study_id: str) -> Response:
    study = await caller.ask(studies.get, study_id)
    return respond(await (study_report(caller, study) if study.status == "succeeded" else _progress(caller, study)))


async def job_report(caller: Caller, job: Job, frame: html.Frame | None = None) -> str:
    return await caller.service.helpers.run(draw_job, await caller.ask(jobs.report_json, job.id), job, frame)


async def study_report(caller: Caller, study: Study, frame: html.Frame | None = None) -> str:
    backend, helpers = caller.service.backend, caller.service.helpers
    names = await caller.slowly(studies.dataset_names, backend, study)
    report = await caller.slowly(studies.report_json, backend, caller.owner, study.id, helpers.call)
    return await helpers.run(draw_study, report, names, study, frame)


async def _progress(caller: Caller, work: Job | Study) -> str:
    return await caller.service.helpers.run(draw_progress, work)


def respond(page: str) -> HTMLResponse:
    return HTMLResponse(page, headers={"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"})


def draw_job(report: str, job: Job | None = None, frame: html.Frame | None = None) -> str:
    return html.render_report(Report.model_validate_json(report), job, frame)


def draw_study(
    report: str, names: dict[str, str | None], study: Study | None = None, frame: html.Frame | None = None
) -> str:
    return html.render_study(StudyReport.model_validate_json(report), names, study, frame)


def draw_progress(work: Job | Study) -> str:
    return html.render_progress(work)
