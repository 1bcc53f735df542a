"""Reports as self-contained pages: inline styles and SVG, no script, nothing fetched."""

import json
from collections.abc import Mapping
from datetime import date
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from wolfsift import text as words
from wolfsift.html import labels, wording
from wolfsift.html.downloads import data_url
from wolfsift_contract.resources import Job, Study
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport

_pages = Environment(
    loader=PackageLoader(__name__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: value if isinstance(value, Markup) else words.printable(value),
)
_pages.globals.update(wording=wording, count=words.count, today=date.today)
_pages.filters.update(
    figure=words.figure,
    signed=wording.signed,
    small=wording.small,
    prose=labels.prose,
    data_url=data_url,
    number="{:,}".format,
    percent="{:.0%}".format,
    upper_first=lambda text: text[:1].upper() + text[1:],
    json=lambda value: json.dumps(value, indent=2),
)


class Frame(NamedTuple):
    """What a server puts round a page, as markup that it has escaped. It then sends its own security policy."""

    head: str = ""
    navigation: str = ""
    actions: str = ""
    """Beside the file's name, above the verdict."""
    panel: str = ""
    """After the findings, and before the search's internals."""
    jobs_url: str = ""
    """With a job's id after it, the address of that job's page."""


def base_style() -> str:
    """The style sheet that a server's other pages share with these."""
    return (files(__name__) / "templates" / "base.css").read_text("utf-8")


def render_report(report: Report, job: Job | None = None, frame: Frame | None = None) -> str:
    """`job` gives the page its id and date."""
    # These bring matplotlib, which a progress page and the command line do without.
    from wolfsift.html import curve_charts, features, job_charts, verdict

    return _pages.get_template("job.html").render(
        report=report,
        verdict=verdict.of_job(report),
        enough=verdict.enough(report),
        work=job,
        frame=frame,
        features=features,
        charts=job_charts,
        curves=curve_charts,
    )


def render_study(
    report: StudyReport,
    names: Mapping[str, str | None] | None = None,
    study: Study | None = None,
    frame: Frame | None = None,
) -> str:
    """`names` has the file name of each dataset id. `study` gives the page its id, date and jobs."""
    from wolfsift.html import study_charts, study_verdict, verdict
    from wolfsift.studies import findings

    titles = wording.dataset_titles(report, names or {})
    return _pages.get_template("study.html").render(
        report=report,
        verdict=study_verdict.of_study(report, titles),
        titles=titles,
        jobs={(job.dataset, job.label): job.id for job in study.jobs} if study else {},
        work=study,
        frame=frame,
        findings=findings,
        doubts_in=verdict.doubts_in,
        charts=study_charts,
    )


def render_progress(work: Job | Study) -> str:
    """The page of a job or a study that has no report. It reloads itself until the work has ended."""
    kind = "job" if isinstance(work, Job) else "study"
    return _pages.get_template("progress.html").render(work=work, kind=kind, frame=None)
