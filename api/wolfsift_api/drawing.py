"""Drawing reports. It runs in a helper process, which does without the web framework."""

from wolfsift import html
from wolfsift_contract.resources import Job, Study
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport


def job_page(report: str, job: Job, frame: html.Frame | None) -> str:
    return html.render_report(Report.model_validate_json(report), job, frame)


def study_page(report: str, names: dict[str, str | None], study: Study, frame: html.Frame | None) -> str:
    return html.render_study(StudyReport.model_validate_json(report), names, study, frame)
