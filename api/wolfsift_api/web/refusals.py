"""Problems, as pages that say what to do."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response

from wolfsift_api.browsers import SAFE_METHODS
from wolfsift_api.links import own_path, route_path
from wolfsift_api.web.rendering import page as render

CROSS_SITE = "This request did not come from the service's own pages. Open them and try again, or send a key."
KEPT_HEADERS = ("allow", "retry-after", "www-authenticate")


def page(request: Request, problem: Mapping[str, Any], headers: Mapping[str, str]) -> Response:
    path, query = route_path(request), request.scope["query_string"].decode("latin-1")
    here = f"{quote(path)}{'?' if query else ''}{query}" if request.method in SAFE_METHODS else "/"
    if problem["status"] == 401:
        response = render(request, "sign_in.html", 401, next=own_path(here), refusal=None)
    else:
        kind = next((kind for kind in ("jobs", "studies", "datasets") if f"/{kind}/" in path), None)
        response = render(request, "problem.html", problem["status"], problem=problem, kind=kind)
    response.headers.update({name: headers[name] for name in KEPT_HEADERS if name in headers})
    return response
