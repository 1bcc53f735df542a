"""Sending callbacks, as Standard Webhooks specifies. Each is a task, so a slow receiver holds only its connections."""

import asyncio
import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property

import httpx
from anyio.to_thread import run_sync
from standardwebhooks import Webhook

from wolfsift_api.news import News
from wolfsift_contract.errors import InvalidInput
from wolfsift_services import callback_queue, callbacks, logs, outbound
from wolfsift_services.backend import Backend
from wolfsift_services.callback_queue import ATTEMPT_SECONDS, Attempt, Reply
from wolfsift_services.errors import surviving_faults

LOOK_SECONDS = 1
PARTING_SECONDS = 1
"""How long the attempts under way are given when the process stops. The rest are made again later."""
DRAINED_BYTES = 2**16


class Courier:
    def __init__(self, backend: Backend, news: News) -> None:
        self._backend, self._news = backend, news
        self._attempts: dict[asyncio.Task[Reply], Attempt] = {}

    async def run(self) -> None:
        """Deliver until the service closes."""
        with self._news.follow(callbacks.TOPIC) as pause:
            while not self._news.closing:
                with surviving_faults():
                    await self._settle()
                    if await self._begin() or any(task.done() for task in self._attempts):
                        continue
                pausing = asyncio.ensure_future(pause(LOOK_SECONDS))
                await asyncio.wait([pausing, *self._under_way], return_when=asyncio.FIRST_COMPLETED)
                pausing.cancel()
        if self._under_way:
            await asyncio.wait(self._under_way, timeout=PARTING_SECONDS)
        with surviving_faults():
            await self._settle()

    @property
    def _under_way(self) -> list[asyncio.Task[Reply]]:
        return [task for task in self._attempts if not task.done()]

    async def _begin(self) -> bool:
        claimed, more = await run_sync(callback_queue.claim, self._backend, list(self._attempts.values()))
        self._attempts |= {asyncio.create_task(self._attempt(attempt)): attempt for attempt in claimed}
        return more

    async def _settle(self) -> None:
        if ended := [task for task in self._attempts if task.done()]:
            replies = [(self._attempts[task], task.result()) for task in ended]
            await run_sync(callback_queue.settle, self._backend, replies)
            for task in ended:
                del self._attempts[task]

    async def _attempt(self, attempt: Attempt) -> Reply:
        reply = None
        try:
            # Asked again, as the operator's list may have changed since the work was accepted.
            address = callbacks.admit(self._backend.settings, attempt.owner, attempt.url)
            async with (
                asyncio.timeout(ATTEMPT_SECONDS),
                self._http.stream("POST", address.url, content=attempt.body, headers=_signed(attempt)) as response,
            ):
                reply = _reply(response)
                # Reading the answer to its end lets the connection be used again.
                async for _ in response.aiter_raw():
                    if response.num_bytes_downloaded > DRAINED_BYTES:
                        break
                return reply
        except InvalidInput as error:
            return Reply(str(error))
        except Exception as error:
            if not isinstance(error, httpx.HTTPError | httpx.InvalidURL | TimeoutError):
                logs.exception("callback broke", work=attempt.work_id)
            return reply or _refusal(outbound.describe_failure(error))

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        return outbound.client(httpx.Timeout(None))


def _signed(attempt: Attempt) -> dict[str, str]:
    now = datetime.now(UTC)
    return {
        "content-type": "application/json",
        "webhook-id": attempt.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(attempt.secret).sign(attempt.message_id, now, attempt.body),
    }


def _reply(response: httpx.Response) -> Reply:
    if response.is_success:
        return Reply()
    cause = outbound.describe_status(response.status_code) + ", and redirects are not followed" * response.is_redirect
    return _refusal(cause, _seconds(response.headers.get("retry-after", "")), response.status_code == httpx.codes.GONE)


def _refusal(cause: str, retry_after: float = 0, final: bool = False) -> Reply:
    return Reply(f"The receiver did not take the call: {cause}.", retry_after, final)


def _seconds(retry_after: str) -> float:
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
