"""Sharing a few threads or processes among owners, so that one's backlog does not hold up another."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, Protocol, TypeVar

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from starlette.requests import ClientDisconnect, Request

LOOK_SECONDS = 0.2
"""How often unfinished work looks whether its caller is still there."""
Answer = TypeVar("Answer")


class Asker(Protocol):
    owner: str
    request: Request
    """Its body must have been read by now: looking for a disconnection would take from it."""


class Turns:
    """Any owner may fill the `shared` places. The `spare` ones are kept for owners who have no place at all.

    A free place goes to the waiting owner who holds the fewest, and among those to the one served longest ago.
    """

    def __init__(self, shared: int, spare: int) -> None:
        self._shared, self._places = shared, shared + spare
        self._threads = CapacityLimiter(self._places)
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    async def run(
        self, asker: Asker, function: Callable[..., Answer], *arguments: Any, stop: Callable[[], object] | None = None
    ) -> Answer:
        """Call `function` on a thread, in the owner's turn.

        If the caller leaves before then, it is never called. Afterwards only `stop` can make it end early.
        """
        async with self._place(asker):
            work = asyncio.ensure_future(run_sync(function, *arguments, limiter=self._threads))
            if stop and not await _stays_for(asker, work):
                stop()
                await asyncio.gather(work, return_exceptions=True)
                raise ClientDisconnect
            return await work

    @asynccontextmanager
    async def _place(self, asker: Asker) -> AsyncIterator[None]:
        owner, turn = asker.owner, asyncio.get_running_loop().create_future()
        self._waiting.setdefault(owner, deque()).append(turn)
        self._admit()
        try:
            if not turn.done() and not await _stays_for(asker, turn):
                raise ClientDisconnect
            yield
        finally:
            if turn.done():
                self._held[owner] -= 1
                self._admit()
            else:
                self._waiting[owner].remove(turn)
                if not self._waiting[owner]:
                    del self._waiting[owner]

    def _admit(self) -> None:
        while self._waiting:
            owner = min(self._waiting, key=self._held.__getitem__)
            if self._held.total() >= (self._shared if self._held[owner] else self._places):
                return
            line = self._waiting.pop(owner)
            line.popleft().set_result(None)
            self._held[owner] += 1
            if line:
                self._waiting[owner] = line  # Now last among the owners.


async def _stays_for(asker: Asker, awaited: asyncio.Future[Any]) -> bool:
    """Wait until it is done, or the caller has left. False if the caller has."""
    while True:
        done, _ = await asyncio.wait([awaited], timeout=LOOK_SECONDS)
        if await asker.request.is_disconnected():
            return False
        if done:
            return True
