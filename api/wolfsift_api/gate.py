"""What every request passes first: who is calling, and whether they may. It also logs and times the request."""

import hashlib
import hmac
import json
import time
from urllib.parse import urlsplit

from anyio.to_thread import run_sync
from fastapi import Request, Response
from prometheus_client import Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wolfsift_api import browsers
from wolfsift_api.links import redirect, route_path
from wolfsift_api.problems import MEDIA_TYPE, problem
from wolfsift_api.web import OPEN_PAGES, refusals
from wolfsift_services import logs, outbound, sessions
from wolfsift_services.errors import Unavailable
from wolfsift_services.settings import Settings, is_loopback

LOCAL_OWNER = "local"
"""Who owns everything in a service without keys."""
OPEN_PATHS = {"/healthz", "/readyz", "/openapi.json", *OPEN_PAGES}
NO_SNIFFING, NO_STORING = (b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")

ONLY_LOCAL = "Without WOLFSIFT_API_KEYS, the service answers only to localhost and its own pages."


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, timings: Histogram) -> None:
        self._app, self._timings = app, timings
        self._keys = [(name, _digest(secret.get_secret_value().encode())) for name, secret in settings.api_keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, request = time.perf_counter(), 0, Request(scope)
        request.state.owner = None

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], message["headers"]
                cached = any(name == NO_STORING[0] for name, _ in headers)
                message["headers"] = [*headers, NO_SNIFFING, *([] if cached else [NO_STORING])]
            await send(message)

        reply = _with_problems_as_pages(request, receive, answer) if browsers.wants_page(request.headers) else answer
        try:
            await (await self._refusal(request) or self._app)(scope, receive, reply)
        except Exception:
            logs.exception("request failed")
            if not status:
                await problem(500, "The service has a fault. Its log has the details.")(scope, receive, reply)
        return self._note(scope, status, time.perf_counter() - started)

    async def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        if outbound.MARK in headers:
            return problem(403, "The service does not call itself. Name a dataset by its id.")
        if not route_path(request):
            return redirect(request, "/")  # The prefix, without its slash.
        if not self._keys:
            request.state.owner = LOCAL_OWNER
            return problem(403, ONLY_LOCAL) if _is_foreign(headers) else None
        is_open = route_path(request) in OPEN_PATHS
        request.state.owner = self._owner(headers)
        if request.state.owner is None and (token := browsers.session_token(request)):
            if not browsers.may_use_cookie(request.method, headers):
                return None if is_open else problem(403, refusals.CROSS_SITE)
            try:
                request.state.owner = await run_sync(sessions.owner, request.app.state.service.backend, token)
            except Unavailable as error:
                return None if is_open else problem(503, str(error))
        if request.state.owner is None and not is_open:
            return problem(401, "Send a valid key as `Authorization: Bearer SECRET`.", {"WWW-Authenticate": "Bearer"})
        return None

    def _owner(self, headers: Headers) -> str | None:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        # Digests have one length, and all are compared, so the time taken tells nothing.
        offered = _digest(secret.strip().encode("latin-1"))
        matches = [name for name, digest in self._keys if hmac.compare_digest(digest, offered)]
        return matches[0] if matches and scheme.lower() == "bearer" else None

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        # The route, never the path or query as typed: they could hold a key, and would make labels without end.
        route = getattr(scope.get("route"), "name", "other")
        self._timings.labels(route, status).observe(seconds)
        if status >= 400:
            logs.info(
                "request refused", route=route, status=status, owner=scope["state"]["owner"], seconds=round(seconds, 4)
            )


def _with_problems_as_pages(request: Request, receive: Receive, send: Send) -> Send:
    """Wherever a problem was raised, a browser gets it as a page, under the same status."""
    held: Headers | None = None

    async def reply(message: Message) -> None:
        nonlocal held
        if held:
            await refusals.page(request, json.loads(message["body"]), held)(request.scope, receive, send)
        elif (headers := Headers(raw=message.get("headers", []))).get("content-type") == MEDIA_TYPE:
            held = headers
        else:
            await send(message)

    return reply


def _digest(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()


def _is_foreign(headers: Headers) -> bool:
    """A web page can reach loopback from its own origin, or by pointing its own name there."""
    try:
        local = is_loopback(urlsplit(f"//{headers.get('host', 'localhost')}").hostname)
    except ValueError:
        return True
    return not local or ("origin" in headers and not browsers.is_from_own_page(headers))
