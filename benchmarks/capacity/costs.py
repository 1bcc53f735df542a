"""What a worker's calls cost PostgreSQL, with a long queue of several owners."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import psutil

from tests.support.servers import Postgres, Redis
from tests.support.work import QUICK, table
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.plan import Plan
from wolfsift.selection.search import run_search
from wolfsift.spec.selection import Spec
from wolfsift_services import intake, queue
from wolfsift_services.backend import Backend
from wolfsift_services.settings import Settings
from wolfsift_services.submission import submit_job
from wolfsift_worker.runner import RENEW_SECONDS, TICK_SECONDS

OWNERS, SEARCHES_EACH, RUNNING, CALLS = 10, 1000, 200, 1000
SEARCH_SECONDS = (0.1, 1, 10)
LOAD = 0.5
"""The share of a core that the workers are allowed, which leaves room for the API and for vacuuming."""


def measure(postgres: Postgres, folder: Path) -> dict[str, str]:
    with Redis(folder) as redis:
        settings = Settings(
            data_dir=folder, database_url=postgres.new_database(), redis_url=redis.url, storage_url=None
        )
        with closing(Backend(settings, connections=1)) as backend:
            costs = _costs(postgres, backend, _fill_queue(backend, folder))
    renewing = TICK_SECONDS / RENEW_SECONDS
    holding = (renewing * costs["heartbeat"][0] + (1 - renewing) * costs["look for a cancel"][0]) / TICK_SECONDS
    each_search = costs["claim"][0] + costs["record an outcome"][0]
    return {
        "Searches queued, running": f"{OWNERS * SEARCHES_EACH:,}, {RUNNING}",
        **{
            f"{name.capitalize()}, ms (server's CPU, elapsed)": f"{1000 * cpu:.2f}, {1000 * elapsed:.2f}"
            for name, (cpu, elapsed) in costs.items()
        },
        **{
            f"Workers on half a core, searches of {seconds:g} s": f"{LOAD / (holding + each_search / seconds):,.0f}"
            for seconds in SEARCH_SECONDS
        },
    }


def _fill_queue(backend: Backend, folder: Path) -> Any:
    """Gives an outcome to record."""
    backend.database.migrate()
    (upload := folder / "upload").write_bytes(table())
    body = intake.Body(Spec(target="label", runs=SEARCHES_EACH, **QUICK).model_dump_json().encode(), upload)
    submission = intake.receive(body, Spec, backend.settings.limits, folder / "table")
    jobs = [submit_job(backend, f"owner-{number}", submission, None) for number in range(OWNERS)]
    return run_search(Plan(backend.storage.table(jobs[0].dataset.id), Spec(target="label", **QUICK)), 0, Watcher())


def _costs(postgres: Postgres, backend: Backend, outcome: Any) -> dict[str, tuple[float, float]]:
    """Seconds of the server's CPU, and seconds elapsed, for one of each call."""

    def server_seconds() -> float:
        server = psutil.Process(postgres.pid)
        return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children()))

    def count(name: str, call: Callable[[Any], Any], arguments: Iterable[Any]) -> list[Any]:
        cpu, began = server_seconds(), time.perf_counter()
        answers = [call(argument) for argument in arguments]
        elapsed[name] += (time.perf_counter() - began) / CALLS
        on_server[name] += (server_seconds() - cpu) / CALLS
        return answers

    on_server, elapsed = defaultdict[str, float](float), defaultdict[str, float](float)
    for _ in range(CALLS // RUNNING):
        claims = count("claim", lambda number: queue.claim(backend, f"worker-{number}"), range(RUNNING))
        assert all(count("heartbeat", lambda claim: queue.renew(backend, claim, 0.5), claims))
        assert all(count("look for a cancel", lambda claim: queue.is_held(backend, claim), claims))
        count("record an outcome", lambda claim: queue.record(backend, claim, outcome), claims)
    return {name: (on_server[name], elapsed[name]) for name in elapsed}
