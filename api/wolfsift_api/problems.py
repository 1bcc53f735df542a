"""Every error as application/problem+json."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import compile_path

from wolfsift.options import describe_faults
from wolfsift_api.links import link, route_path
from wolfsift_contract.errors import InvalidInput, TooLarge
from wolfsift_contract.resources import Problem
from wolfsift_services.errors import Conflict, NotFound, QueueFull, Unavailable

MEDIA_TYPE = "application/problem+json"
STATUSES = {InvalidInput: 422, TooLarge: 413, NotFound: 404, Conflict: 409, QueueFull: 429, Unavailable: 503}
RETRY_AFTER = {429: "5", 503: "2"}
MEANINGS = {
    400: "The body is not well formed.",
    401: "The key is missing or wrong.",
    403: "The request came from another site's page, or reached a service without keys under a foreign Host.",
    404: "There is no such resource for this key.",
    408: "The body stopped arriving.",
    409: "The resource's state does not allow this.",
    413: "The data, or the work asked for, is past a limit.",
    415: "The body is of another media type.",
    422: "The data, the spec or a parameter cannot be used.",
    429: "The queue is full. Try again after Retry-After seconds.",
    503: "The database, the disk or the storage failed. Try again after Retry-After seconds.",
}
BODY_FAULTS = (400, 408, 413, 415)
MAX_DETAIL = 4000


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail[:MAX_DETAIL])
    retry = {"Retry-After": RETRY_AFTER[status]} if status in RETRY_AFTER else {}
    return Response(json.dumps(dict(body)), status, {**(headers or {}), **retry}, MEDIA_TYPE)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's errors, for OpenAPI."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": MEANINGS[status], "content": content} for status in statuses}


def install(app: FastAPI) -> None:
    async def refused(_: Request, error: Exception) -> Response:
        return problem(next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES), str(error))

    for kind in STATUSES:
        app.add_exception_handler(kind, refused)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(_: Request, error: RequestValidationError) -> Response:
        return problem(422, describe_faults({**fault, "loc": fault["loc"][1:]} for fault in error.errors()))

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        if error.status_code == 405:
            allowed = _allowed_methods(app, route_path(request)) or (error.headers or {}).get("Allow", "GET")
            return problem(405, f"This path takes {allowed}.", {"Allow": allowed})
        unknown = f"There is no such path. {link(request, '/docs')} lists them."
        detail = unknown if error.status_code == 404 else error.detail
        return problem(error.status_code, detail, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def caller_left(_: Request, __: ClientDisconnect) -> Response:
        return problem(400, "The connection was closed before the body had arrived.")


def _allowed_methods(app: FastAPI, path: str) -> str:
    """Starlette's own answer names only the first route on the path."""
    paths = app.openapi()["paths"]
    return ", ".join(method.upper() for each in paths if compile_path(each)[0].match(path) for method in paths[each])
