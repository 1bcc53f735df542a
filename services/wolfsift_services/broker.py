"""Redis: it wakes workers through Celery, wakes waiting requests, and carries running searches' iterations.

Nothing here is the only copy of anything. So a write is sent from a thread of its own, nobody waits for it, and one
that fails is dropped: the sweep and the readers' fallback to SQL make up for it.
"""

import json
import os
import ssl
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

import redis
from celery import Celery
from kombu.exceptions import KombuError
from redis.backoff import NoBackoff
from redis.retry import Retry

from wolfsift_services import logs
from wolfsift_services.redis_address import TIMEOUTS, celery_settings, redis_url, refusal
from wolfsift_services.settings import Settings

QUEUE = "wolfsift"
TASK = "wolfsift.run_searches"
CHANNEL = "wolfsift:news"
REST_SECONDS = 1
"""After a failure, Redis is left alone for this long."""
STREAM_SECONDS = 600

Point = tuple[float, int]
"""An iteration's fitness and size."""
Answer = TypeVar("Answer")


def celery_app(settings: Settings, **transport: Any) -> Celery:
    # They are another program's, and Celery would put them above any setting of ours.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("wolfsift", set_as_current=False, fixups=[])
    address = celery_settings(redis_url(settings))
    # A message is only a summons. The lease in SQL does what acknowledgements would.
    address["broker_transport_options"] |= {"ack_emulation": False, "priority_steps": [0], **transport}
    app.conf.update(
        **address,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
    )
    return app


def events_topic(job_id: str) -> str:
    """Announced when a job has new events. Its bare id is announced when it ends."""
    return f"{job_id}:events"


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._celery = celery_app(settings, max_retries=0)
        self._redis = redis.Redis.from_url(redis_url(settings), retry=Retry(NoBackoff(), 0), **TIMEOUTS)
        self._sender = ThreadPoolExecutor(1, "broker")
        self._resting_until, self._down = 0.0, False
        self._streamed: dict[str, int] = {}

    def try_out(self) -> None:
        """Refuse a server that cannot work. One that is down may come back, and is only logged."""
        try:
            server: Any = {}
            with suppress(redis.ResponseError):  # Some hosts withhold this command.
                server = self._redis.info("cluster")
            if server.get("cluster_enabled"):
                raise refusal("the server is part of a cluster, which Celery cannot use. Name a single server")
            self._redis.llen(QUEUE)
            self._redis.delete(_stream_key("", 0))
            self._redis.publish(CHANNEL, "")
            with self._celery.connection_for_write() as connection:
                connection.channel().close()
        except (redis.RedisError, KombuError, OSError) as error:
            refused = isinstance(error, (redis.ResponseError, redis.AuthenticationError))
            if refused or isinstance(error.__context__, ssl.SSLError):
                raise refusal(error) from None
            logs.warning("redis failed", cause=str(error))

    def reachable(self) -> bool:
        return bool(self._attempt(self._redis.ping))

    def summon_worker(self) -> None:
        """Tell one idle worker that SQL has searches for it. It summons the next, so one waiting message is enough."""

        def summon() -> None:
            if not self._redis.llen(QUEUE):
                self._celery.send_task(TASK, ignore_result=True)

        self._send(summon)

    def announce(self, topics: Iterable[str]) -> None:
        if news := " ".join(topics):
            self._send(lambda: self._redis.publish(CHANNEL, news))

    def stream(self, job_id: str, search: int, curve: list[Point]) -> None:
        """Append what the search's stream lacks of `curve`, which may still be growing."""
        key = _stream_key(job_id, search)

        def append() -> None:
            sent = self._streamed.get(key, 0)
            fresh = curve[sent:]
            batch = self._redis.pipeline(transaction=False)
            batch.expire(key, STREAM_SECONDS)
            if fresh:
                entry = f"{sent + len(fresh)}-0"
                batch.xadd(key, {"points": json.dumps(fresh)}, entry, nomkstream=sent > 0)
                batch.expire(key, STREAM_SECONDS)
                batch.publish(CHANNEL, events_topic(job_id))
            # An entry is refused while an earlier attempt's are ahead of it.
            existed, *added = batch.execute(raise_on_error=False)
            if sent and not existed:
                self._streamed[key] = 0  # Redis was emptied: start over.
            elif fresh and isinstance(added[0], bytes):
                self._streamed[key] = sent + len(fresh)

        self._send(append)

    def streamed(self, job_id: str, search: int, after: int) -> list[Point]:
        """The iterations that follow `after`, as far as they run without a gap."""
        entries: Any = self._attempt(lambda: self._redis.xrange(_stream_key(job_id, search), f"{after + 1}-0"))
        points: list[Point] = []
        for entry, fields in entries or []:
            batch = json.loads(fields[b"points"])
            first = int(entry.partition(b"-")[0]) - len(batch)
            if first > after + len(points):
                break
            points += batch[after + len(points) - first :]
        return points

    def drop_streams(self, searches: Iterable[tuple[str, int]]) -> None:
        def drop() -> None:
            for key in keys:
                self._streamed.pop(key, None)
            self._attempt(lambda: self._redis.delete(*keys))

        if keys := [_stream_key(*search) for search in searches]:
            self._sender.submit(drop)

    def flush(self, seconds: float) -> None:
        """Wait a while for the writes so far."""
        wait([self._sender.submit(lambda: None)], seconds)

    def close(self) -> None:
        self._sender.shutdown()
        self._redis.close()
        self._celery.close()

    def _send(self, write: Callable[[], object]) -> None:
        self._sender.submit(self._attempt, write)

    def _attempt(self, call: Callable[[], Answer]) -> Answer | None:
        if time.monotonic() < self._resting_until:
            return None
        try:
            answer = call()
        except (redis.RedisError, KombuError, OSError) as error:
            if not self._down:
                logs.warning("redis failed", cause=str(error))
            self._resting_until, self._down = time.monotonic() + REST_SECONDS, True
            return None
        self._down = False
        return answer


def _stream_key(job_id: str, search: int) -> str:
    return f"wolfsift:events:{job_id}:{search}"
