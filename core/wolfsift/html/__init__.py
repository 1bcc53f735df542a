"""Reports as self-contained pages: inline styles and SVG, no script, nothing fetched."""

from html import escape
from typing import Any


def render_report(report: Any) -> str:
    return f"<!doctype html><title>Wolfsift</title><pre>{escape(report.model_dump_json(indent=2))}</pre>"


render_study = render_progress = render_report
