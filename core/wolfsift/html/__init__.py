"""Reports as self-contained pages: inline styles and SVG, no script, nothing fetched."""

import json
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from wolfsift import wording
from wolfsift.results import Report

_pages = Environment(
    loader=PackageLoader(__name__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: value if isinstance(value, Markup) else wording.printable(value),
)
_pages.globals["wording"] = wording
_pages.filters.update(
    figure=wording.figure,
    metric=wording.metric_name,
    percent="{:.0%}".format,
    upper_first=lambda text: text[:1].upper() + text[1:],
    json_lines=lambda value: json.dumps(value, indent=2).splitlines(),
)


def render_report(report: Report) -> str:
    from wolfsift.html import job_charts  # Brings matplotlib, which a progress page does without.

    return _pages.get_template("job.html").render(report=report, charts=job_charts)


def render_study(report: Any) -> str:
    return render_progress(report)


def render_progress(resource: Any) -> str:
    return "<!doctype html><title>Wolfsift</title>"
