"""Requests to one server: its key, its errors, and trying again."""

import random
import re
import ssl
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from functools import cache
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from wolfsift_client.errors import ServerError, Unreachable
from wolfsift_client.transports import Transport
from wolfsift_contract.errors import InvalidInput, WolfsiftError
from wolfsift_contract.resources import Problem

PASSING_FAULTS = (429, 502, 503, 504)
THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 5.0
Answer = TypeVar("Answer")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Connection:
    """Every request that it sends is safe to repeat."""

    def __init__(self, url: str, key: str | None, timeout: float, patience: float, transport: type[Transport]) -> None:
        address = _address(url)
        if key and not re.fullmatch(r"[ -~]*[!-~]", key):
            raise InvalidInput("The API key has a character that a header cannot hold, such as a line break.")
        self.url, self.patience = str(address.copy_with(userinfo=b"")).rstrip("/"), patience
        self._reached = False
        # Redirects are not followed, and no proxy stands before this machine, so the key goes nowhere else.
        self.transport = transport(
            base_url=address,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=timeout,
            # Each wait holds a connection, and must not keep a submission or a cancel from getting one.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
            trust_env=address.host not in THIS_MACHINE,
            # Loading the certificates takes longer than a short job, and plain HTTP has no use for them.
            verify=address.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    async def ask(self, kind: type[Answer], method: str, path: str, **options: Any) -> Answer:
        try:
            return _adapter(kind).validate_json((await self.request(method, path, **options)).content)
        except ValidationError as error:
            raise WolfsiftError(f"{self.url} does not answer as a Wolfsift server does.") from error

    async def request(self, method: str, path: str, *, stream: bool = False, **options: Any) -> httpx.Response:
        """The successful response, after as many tries as patience allows."""
        give_up, pause = time.monotonic() + self.patience, FIRST_PAUSE
        while True:
            delay = pause * random.uniform(0.5, 1)
            try:
                response = await self.transport.send(self.transport.http.build_request(method, path, **options), stream)
                self._reached = True
                if response.is_success:
                    return response
            except httpx.TransportError as error:
                # A server that has never answered is more likely misnamed than restarting.
                mistaken = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) and not self._reached
                if mistaken or time.monotonic() + delay > give_up:
                    raise self.unreachable(str(error) or type(error).__name__) from None
            else:
                asked = response.headers.get("Retry-After", "")
                delay = max(delay, int(asked) if asked.isdecimal() else 0)
                if response.status_code not in PASSING_FAULTS or time.monotonic() + delay > give_up:
                    raise ServerError(self._detail(response), response.status_code)
            await self.transport.sleep(delay)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def events(self, path: str) -> AsyncGenerator[tuple[str, str], None]:
        """Server-sent events as (name, data), for as long as the caller reads: a broken stream is resumed."""
        heard, resuming = time.monotonic(), dict[str, str]()
        while True:
            response = await self.request("GET", path, stream=True, headers=resuming)
            with suppress(httpx.TransportError):
                async with aclosing(self.transport.events(response)) as events:
                    async for event in events:
                        if event.data:
                            resuming = {"Last-Event-ID": event.id}
                            yield event.event, event.data
            if response.num_bytes_downloaded:
                heard = time.monotonic()
            if time.monotonic() - heard > self.patience:
                raise self.unreachable("its event stream keeps closing")
            await self.transport.sleep(FIRST_PAUSE)

    def unreachable(self, cause: str) -> Unreachable:
        return Unreachable(f"No answer from {self.url}: {cause}. Check the address, and that the server is running.")

    def _detail(self, response: httpx.Response) -> str:
        try:
            return Problem.model_validate_json(response.content).detail
        except ValidationError:
            moved = f" It points to {response.headers['Location']}." if response.has_redirect_location else ""
            return f"{self.url} answered {response.status_code} {response.reason_phrase}.{moved}"


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise InvalidInput(f"The server's address cannot be read: {error}.") from None
    if address.scheme not in ("http", "https") or not address.host:
        raise InvalidInput("The server's address must start with http:// or https://, and name a host.")
    return address
