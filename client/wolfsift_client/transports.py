"""The few steps that wait, in two ways. All else in the client is written once, as coroutines that await these."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from itertools import islice
from typing import Any, Protocol, TypeVar

import httpx
from httpx_sse import EventSource, ServerSentEvent

CHUNKS_AT_ONCE = 16
_Result = TypeVar("_Result")


class Transport(Protocol):
    @property
    def http(self) -> httpx.Client | httpx.AsyncClient: ...
    def __init__(self, **options: Any) -> None: ...
    async def send(self, request: httpx.Request, stream: bool) -> httpx.Response:
        """With `stream`, the body of a successful response is left for `events`."""

    def events(self, response: httpx.Response) -> AsyncGenerator[ServerSentEvent, None]:
        """It closes the response."""

    async def sleep(self, seconds: float) -> None: ...
    async def run(self, work: Callable[[], _Result]) -> _Result:
        """Something that uses the disk, or the processor for long."""

    async def close(self) -> None: ...


class Blocking:
    """Nothing here ever suspends, so a coroutine that awaits only this runs to its end with no event loop."""

    def __init__(self, **options: Any) -> None:
        self.http = httpx.Client(**options)

    async def send(self, request: httpx.Request, stream: bool) -> httpx.Response:
        response = self.http.send(request, stream=stream)
        if not response.is_success:
            response.read()
        return response

    async def events(self, response: httpx.Response) -> AsyncGenerator[ServerSentEvent, None]:
        try:
            for event in EventSource(response).iter_sse():
                yield event
        finally:
            response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def run(self, work: Callable[[], _Result]) -> _Result:
        return work()

    async def close(self) -> None:
        self.http.close()


class Awaiting:
    def __init__(self, **options: Any) -> None:
        import anyio.to_thread  # Here, to spare the blocking client its time.

        self.http, self._anyio = httpx.AsyncClient(**options), anyio

    async def send(self, request: httpx.Request, stream: bool) -> httpx.Response:
        if isinstance(request.stream, httpx.SyncByteStream) and not isinstance(request.stream, httpx.ByteStream):
            request.stream = _ReadInThreads(request.stream, self)
        response = await self.http.send(request, stream=stream)
        if not response.is_success:
            await response.aread()
        return response

    async def events(self, response: httpx.Response) -> AsyncGenerator[ServerSentEvent, None]:
        try:
            async for event in EventSource(response).aiter_sse():
                yield event
        finally:
            await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await self._anyio.sleep(seconds)

    async def run(self, work: Callable[[], _Result]) -> _Result:
        return await self._anyio.to_thread.run_sync(work)

    async def close(self) -> None:
        await self.http.aclose()


class _ReadInThreads(httpx.AsyncByteStream):
    """httpx would read a form's files on the event loop."""

    def __init__(self, body: httpx.SyncByteStream, transport: Transport) -> None:
        self._body, self._transport = body, transport

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = iter(self._body)
        while piece := await self._transport.run(lambda: b"".join(islice(chunks, CHUNKS_AT_ONCE))):
            yield piece
