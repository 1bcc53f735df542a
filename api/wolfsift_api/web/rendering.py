"""Templates, and the headers of a page."""

import json
import re
from functools import partial
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from wolfsift import text
from wolfsift_api.links import link
from wolfsift_api.web import assets

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'{}; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def prose(description: str) -> Markup:
    """A docstring's `names` as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(" ".join(description.split())))))


def short(name: str) -> str:
    """Long names tend to differ at their ends."""
    return name if len(name) <= 80 else f"{name[:50]}…{name[-25:]}"


_templates = Environment(
    loader=PackageLoader("wolfsift_api.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: value if isinstance(value, Markup) else text.printable(value),
)
_templates.globals.update(count=text.count)
_templates.filters.update(
    figure=text.figure,
    metric=text.metric_name,
    prose=prose,
    short=short,
    json=json.dumps,
    thousands="{:,}".format,
    percent="{:.0%}".format,
    upper_first=lambda words: words[:1].upper() + words[1:],
)


def fragment(template: str, **values: Any) -> Markup:
    return Markup(_templates.get_template(template).render(values))


def linked_fragment(request: Request, template: str, **values: Any) -> Markup:
    settings = request.app.state.service.backend.settings
    return fragment(
        template,
        link=partial(link, request),
        static=lambda name: link(request, f"{assets.FOLDER}/{name}"),
        keyed=bool(settings.api_keys),
        max_bytes=settings.max_bytes,
        owner=request.state.owner,
        **values,
    )


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return respond(linked_fragment(request, template, **values), status)


def respond(html: str, status: int = 200, *, inline_styles: bool = False) -> HTMLResponse:
    """A report has `inline_styles`, as it is also saved as one file."""
    policy = POLICY.format(" 'unsafe-inline'" if inline_styles else "")
    return HTMLResponse(html, status, {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin"})
