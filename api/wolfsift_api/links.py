"""The service's own addresses, under the prefix that a proxy may give it."""

import re
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import RedirectResponse
from starlette._utils import get_route_path

_OWN_PATH = re.compile(r"(?!//|[^?]*/(\.|%2e){1,2}(/|\?|#|$))/[!-\[\]-~]*", re.IGNORECASE)


def link(request: Request, path: str, /, **query: Any) -> str:
    """Empty parameters are left out."""
    asked = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{request.scope.get('root_path', '')}{path}{'?' if asked else ''}{asked}"


def redirect(request: Request, path: str) -> RedirectResponse:
    return RedirectResponse(link(request, path), 303)


def own_path(path: str) -> str:
    """A caller's path, unless a browser could take it for another host's or for one above the prefix."""
    return path if _OWN_PATH.fullmatch(path) else "/"


def route_path(request: Request) -> str:
    """The path just as the router sees it: without the prefix, which a proxy may or may not have taken off."""
    return get_route_path(request.scope)
