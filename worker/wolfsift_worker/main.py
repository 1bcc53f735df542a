"""Celery workers, one to a process, under a parent that has compiled the kernels once for all of them."""

import gc
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from celery.worker.consumer import Consumer

from wolfsift_services import logs, queue, sweep
from wolfsift_services.backend import Backend
from wolfsift_services.broker import TASK, celery_app
from wolfsift_services.errors import Unavailable
from wolfsift_services.processes import LINUX, Supervisor, context, die_first_for_memory, reuse_freed_memory
from wolfsift_services.schema import new_id
from wolfsift_services.settings import Settings
from wolfsift_worker import memory
from wolfsift_worker.runner import Runner
from wolfsift_worker.warmup import warm_up

RECONNECT_SECONDS = 0.5


def run(settings: Settings, on_ready: Callable[[], object]) -> None:
    """Keep `settings.workers` processes at work until told to stop."""
    warm_up()
    gc.freeze()  # The collector would otherwise walk, and so copy, all that the children share.
    with Supervisor(settings.log_level, patience=3) as supervisor:
        family = f"{socket.gethostname()}-{new_id()}"
        ready = context.RawArray("b", settings.workers)
        gauges = {f"worker-{slot}": memory.Gauge() for slot in range(settings.workers)}
        supervisor.add(
            {
                part: partial(_work, settings, family, ready, slot, gauge)
                for slot, (part, gauge) in enumerate(gauges.items())
            }
        )
        supervisor.await_start(lambda: all(ready))
        on_ready()
        supervisor.run(partial(memory.enforce, gauges, settings.max_memory_bytes))


class _EagerConsumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pause between tries grows to half a minute."""

        def report(error: Exception, pause: float) -> None:
            if not pause:
                logs.warning("redis failed", cause=str(error))

        steady = {"interval_start": 0, "interval_step": RECONNECT_SECONDS, "interval_max": RECONNECT_SECONDS}
        return conn.ensure_connection(report, **steady)


def _work(settings: Settings, family: str, ready: Any, slot: int, gauge: memory.Gauge, replaced: int | None) -> None:
    gauge.rest()
    # A handler would have to wait for the main thread, which can be inside one call for minutes.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    backend, name = Backend(settings, connections=1), f"{family}-{slot}"
    runner = Runner(backend, name, gauge)
    reuse_freed_memory()
    die_first_for_memory()

    def await_stop() -> None:
        signal.sigwait([signal.SIGTERM])
        runner.hand_back()

    threading.Thread(target=await_stop, name="stop", daemon=True).start()
    if replaced is not None:
        with suppress(Unavailable):  # Then the lease runs out instead.
            if fault := gauge.take_fault():
                queue.fail_worker(backend, name, fault)
            else:
                queue.release_worker(backend, name, _cause_of_death(replaced))
    if not LINUX:
        warm_up()
    if slot == 0:
        sweep.repeat(sweep.resume_work, backend)

    def on_ready(_: Consumer) -> None:
        ready[slot] = 1
        # Searches may be waiting. It also opens the connections that a first summons would have to wait for.
        backend.broker.summon_worker()

    app = celery_app(settings)
    app.conf.update(broker_connection_retry_on_startup=True, broker_connection_max_retries=None)

    @app.task(name=TASK)
    def run_searches() -> None:
        runner.run_searches()

    app.set_current()
    app.finalize()
    app.WorkController(
        hostname=f"wolfsift@{name}",
        pool_cls="solo",
        concurrency=1,
        consumer_cls=_EagerConsumer,
        ready_callback=on_ready,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"its worker exited with status {status}"
    hint = ", as happens when memory runs out" if status == -signal.SIGKILL else ""
    return f"its worker was killed by {signal.Signals(-status).name}{hint}"
