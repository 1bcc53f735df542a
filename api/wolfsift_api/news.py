"""Waking requests that wait. One subscription to Redis serves them all, and each falls back on asking SQL."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from redis import RedisError
from redis.asyncio import Redis

from wolfsift_services.broker import CHANNEL
from wolfsift_services.redis_address import TIMEOUTS

FALLBACK_SECONDS = 1.0
RECONNECT_SECONDS = 0.5


class News:
    def __init__(self, url: str) -> None:
        self._url = url
        self._waiters: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self.closing = False

    @contextmanager
    def follow(self, *topics: str) -> Iterator[Callable[[float], Awaitable[None]]]:
        """Gives a pause that ends early on any news since the last one. Follow first, then read, and none is missed."""
        heard = asyncio.Event()

        async def pause(seconds: float) -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(seconds, FALLBACK_SECONDS)):
                    await heard.wait()
            heard.clear()

        for topic in topics:
            self._waiters[topic].add(heard)
        try:
            yield pause
        finally:
            for topic in topics:
                self._waiters[topic].discard(heard)
                if not self._waiters[topic]:
                    del self._waiters[topic]

    def close(self) -> None:
        """Have every waiting request answer now."""
        self.closing = True
        self._wake(list(self._waiters))

    async def listen(self) -> None:
        while True:
            with suppress(RedisError, OSError):
                redis = Redis.from_url(self._url, decode_responses=True, health_check_interval=10, **TIMEOUTS)
                async with redis, redis.pubsub(ignore_subscribe_messages=True) as subscription:
                    await subscription.subscribe(CHANNEL)
                    while True:
                        if message := await subscription.get_message(timeout=10):
                            self._wake(message["data"].split())
            await asyncio.sleep(RECONNECT_SECONDS)

    def _wake(self, topics: list[str]) -> None:
        for topic in topics:
            for heard in self._waiters.get(topic, ()):
                heard.set()
