"""The service's own addresses, under the prefix that a proxy may give it."""

from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import RedirectResponse
from starlette._utils import get_route_path


def link(request: Request, path: str, /, **query: Any) -> str:
    """Empty parameters are left out."""
    asked = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{request.scope.get('root_path', '')}{path}{'?' if asked else ''}{asked}"


def redirect(request: Request, path: str) -> RedirectResponse:
    return RedirectResponse(link(request, path), 303)


def route_path(request: Request) -> str:
    """The path just as the router sees it: without the prefix, which a proxy may or may not have taken off."""
    return get_route_path(request.scope)
