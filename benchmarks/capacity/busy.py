"""The share of workers that are busy under a backlog, counted from the moment it arrives at an idle service."""

import sys
import time
from pathlib import Path

import psycopg

from benchmarks.capacity import waiting_worker
from tests.support import Cluster, eventually
from tests.support.servers import Postgres
from tests.support.wolfsift import COMMAND
from tests.support.work import QUICK, accepted, table, upload

OWNERS = ("ann", "bob", "cat", "dan")
ROUNDS = 10
"""Searches for each worker."""
CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def measure(postgres: Postgres, folder: Path, workers: int) -> tuple[float, dict[str, str]]:
    """The busy share, and the figures to print."""
    url, keys = postgres.new_database(), ",".join(f"{owner}:{owner}-secret" for owner in OWNERS)
    cluster = Cluster(folder, url, workers=workers, api_keys=keys, OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)
    cluster.workers[0].command[: len(COMMAND)] = [sys.executable, "-m", waiting_worker.__name__]
    with cluster, psycopg.connect(url, autocommit=True) as sql:
        arrived, jobs = _submit_backlog(cluster, workers)
        eventually(lambda: len(cluster.records("job succeeded")) == jobs, 300, pause=1)
        waits, (connections,) = cluster.records("waited"), sql.execute(CONNECTIONS).fetchone()

    drained = max(wait["began"] for wait in waits)
    busy = sum(min(wait["ended"], drained) - wait["began"] for wait in waits) / (workers * (drained - arrived))
    first_search = {wait["pid"]: wait["began"] for wait in reversed(waits)}
    return busy, {
        "Worker processes, owners, searches": f"{workers}, {len(OWNERS)}, {len(waits)}",
        "Busy until the backlog was gone": f"{busy:.1%}",
        "Workers that took part": f"{len(first_search)}",
        "Seconds until the last of them began": f"{max(first_search.values()) - arrived:.2f}",
        "Database connections, with the API's": f"{connections}",
    }


def _submit_backlog(cluster: Cluster, workers: int) -> tuple[float, int]:
    """One large job, whose single summons must reach every worker, and then the other owners' small ones."""
    clients = [cluster.client(f"{owner}-secret") for owner in OWNERS]
    datasets = [accepted(upload(http, "/datasets", table()))["id"] for http in clients]

    def submit(owner: int, **fields: int) -> None:
        accepted(clients[owner].post("/jobs", json={"dataset": datasets[owner], **QUICK, **fields}))

    half = workers * ROUNDS // 2
    submit(0, runs=half)
    arrived = time.time()
    time.sleep(waiting_worker.WAIT_SECONDS)
    for seed in range(half):
        submit(1 + seed % (len(OWNERS) - 1), seed=seed)
    return arrived, 1 + half
