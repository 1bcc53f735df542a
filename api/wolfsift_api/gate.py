"""What every request passes first: who is calling, and whether they may. It also logs and times the request."""

import hashlib
import hmac
import time
from urllib.parse import urlsplit

from fastapi import Response
from prometheus_client import Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wolfsift_api.problems import problem
from wolfsift_services import logs
from wolfsift_services.settings import Settings, is_loopback

LOCAL_OWNER = "local"
"""Who owns everything in a service without keys."""
OPEN_PATHS = {"/healthz", "/readyz", "/docs", "/openapi.json"}
EVERY_RESPONSE = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, timings: Histogram) -> None:
        self._app, self._timings = app, timings
        self._keys = [(name, _digest(secret.get_secret_value().encode())) for name, secret in settings.api_keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *EVERY_RESPONSE]
            await send(message)

        try:
            await (self._refusal(scope) or self._app)(scope, receive, answer)
        except Exception:
            logs.exception("request failed")
            if not status:
                await problem(500, "The service has a fault. Its log has the details.")(scope, receive, answer)
        return self._note(scope, status, time.perf_counter() - started)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        owner = self._owner(headers) if self._keys else LOCAL_OWNER
        scope.setdefault("state", {})["owner"] = owner
        if not self._keys and _is_foreign(headers):
            return problem(403, "Without WOLFSIFT_API_KEYS, the service answers only to localhost and its own pages.")
        if owner is None and scope["path"] not in OPEN_PATHS:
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


def _digest(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()


def _is_foreign(headers: Headers) -> bool:
    """A web page can reach loopback from its own origin, or by pointing its own name there."""
    host = headers.get("host", "localhost")
    try:
        return not is_loopback(urlsplit(f"//{host}").hostname) or headers.get("origin") not in (None, f"http://{host}")
    except ValueError:
        return True
