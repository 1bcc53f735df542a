"""The undisturbed run."""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import httpx
import numpy as np

from benchmarks.soak.callers import KEYS, Callers
from tests.support import Cluster
from tests.support.servers import Postgres
from tests.support.work import ENDLESS, QUICK, finish, submit

POLL_SECONDS = 5


def run(postgres: Postgres, folder: Path, jobs: int, clients: int) -> tuple[list[str | None], dict[str, str]]:
    """Each job's digest, and the figures to print."""
    latencies = {}
    with (
        Cluster(folder, postgres.new_database(), machines=2, api_keys=f"{KEYS},watch:watch-secret") as cluster,
        cluster.client("watch-secret") as http,
        ProcessPoolExecutor(1, get_context("spawn")) as poller,
        ThreadPoolExecutor(clients) as pool,
    ):
        url = f"{cluster.url}/jobs/{finish(http, submit(http, **QUICK))['id']}"
        latencies["idle"] = poller.submit(poll, url).result()
        endless = submit(http, runs=len(cluster.workers), **ENDLESS)
        latencies["while every worker is busy"] = poller.submit(poll, url).result()
        http.delete(f"/jobs/{endless}")

        callers = Callers(cluster, jobs)
        polling, started = poller.submit(poll, url), time.perf_counter()
        digests = list(pool.map(callers.run_job, range(jobs)))
        seconds = time.perf_counter() - started
        latencies["while all clients submit"] = polling.result()
    return digests, {
        "Jobs a second, undisturbed": f"{jobs / seconds:.1f}",
        **{
            f"Polling {state}, ms (median, 99th percentile)": "{:.1f}, {:.1f}".format(*np.percentile(times, [50, 99]))
            for state, times in latencies.items()
        },
    }


def poll(url: str) -> list[float]:
    """Milliseconds for each request. It runs in its own process, so that the clients' threads do not delay it."""
    latencies, deadline = [], time.monotonic() + POLL_SECONDS
    with httpx.Client(headers={"Authorization": "Bearer watch-secret"}, trust_env=False, timeout=60) as http:
        while time.monotonic() < deadline:
            latencies.append(1000 * http.get(url).raise_for_status().elapsed.total_seconds())
            time.sleep(0.01)
    return latencies
