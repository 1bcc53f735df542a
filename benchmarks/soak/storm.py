"""The run under faults."""

import os
import random
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from benchmarks.soak import disk, faults
from benchmarks.soak.callers import KEYS, OWNERS, Callers
from benchmarks.soak.checks import Listed, Seen
from benchmarks.soak.witnesses import Receiver, counting_connections
from tests.support import Cluster, eventually
from tests.support.servers import Postgres
from wolfsift_services.database import CONNECTIONS

MACHINES = 2
ALLOWED_CONNECTIONS = CONNECTIONS + MACHINES
DISK_BYTES, DISK_BYTES_A_JOB = 100 * 2**20, 100 * 2**10
CALLBACK_SECONDS = 90
"""The wait for the last callbacks. One whose sender was killed is sent again only when its lease has run out."""


def run(
    postgres: Postgres, folder: Path, recipes: int, jobs: int, clients: int, rounds: int, seed: int
) -> tuple[Seen, dict[str, str]]:
    """What was seen, and the figures to print. Every fault strikes once a round, in a random order."""
    rng = random.Random(seed)
    with ExitStack() as stack:
        small_disk = stack.enter_context(disk.mounted(DISK_BYTES + jobs * DISK_BYTES_A_JOB))
        receiver = stack.enter_context(Receiver())
        cluster = stack.enter_context(_cluster_on(small_disk, postgres, folder, allowed_callbacks=receiver.url))
        connections = stack.enter_context(counting_connections(cluster.settings["database_url"], ALLOWED_CONNECTIONS))
        callers = Callers(cluster, recipes, callback={"url": receiver.url, "secret": receiver.secret})
        strikes = faults.catalogue(cluster, postgres, small_disk, rng)
        order = [name for _ in range(rounds) for name in rng.sample(list(strikes), len(strikes))]

        started = time.perf_counter()
        digests, unfelt = _weather(callers, jobs, clients, [(name, strikes[name]) for name in order], rng)
        seconds = time.perf_counter() - started
        listed = [Listed(int(job["labels"]["number"]), job["id"], job["status"]) for job in callers.listed()]
        with suppress(AssertionError):
            eventually(lambda: len(set(receiver.verified)) >= len(listed), CALLBACK_SECONDS, pause=0.5)

    seen = Seen(
        digests=digests,
        listed=listed,
        endings=[line["job"] for line in cluster.records("job succeeded")],
        callbacks=receiver.verified,
        forged_callbacks=len(receiver.forged),
        connections=connections,
        allowed_connections=ALLOWED_CONNECTIONS,
        unfelt_faults=unfelt,
    )
    return seen, {
        "Jobs, owners, clients": f"{jobs:,}, {len(OWNERS)}, {clients}",
        "Faults": f"{rounds} of each: {', '.join(strikes)}",
        "Searches interrupted and run again": f"{len(cluster.records('search interrupted')):,}",
        "Requests answered with 503": f"{callers.statuses[503]:,}",
        "Callbacks received": f"{len(receiver.verified):,}",
        "Connections: documented, most held, most at an instant": (
            f"{ALLOWED_CONNECTIONS}, {seen.most_connections}, {max(connections)}"
        ),
        "Jobs a second, under faults": f"{jobs / seconds:.1f}",
    }


def _cluster_on(small_disk: Path, postgres: Postgres, folder: Path, **settings: str) -> Cluster:
    """Uploads, stored files and SQL tables are on the small disk. Logs are not, nor is the write-ahead log."""
    (tables := small_disk / "tables").mkdir()
    os.chown(tables, postgres.data.stat().st_uid, -1)
    postgres.run(f"CREATE TABLESPACE small LOCATION '{tables}'")
    url = postgres.new_database("TABLESPACE small")
    cluster = Cluster(folder, url, MACHINES, api_keys=KEYS, lease_seconds=faults.LEASE_SECONDS, **settings)
    for path in (cluster.storage, cluster.api.data_dir):
        (small_disk / path.name).mkdir()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(small_disk / path.name)
    return cluster


def _weather(
    callers: Callers, jobs: int, clients: int, strikes: list[tuple[str, faults.Fault]], rng: random.Random
) -> tuple[list[str | None], int]:
    """Each fault falls early in its own share of the jobs, so that it meets work in progress, and one new job."""
    running: list[Future[str | None]] = []
    unfelt = 0
    with ThreadPoolExecutor(clients) as pool, ThreadPoolExecutor() as latecomer:
        for (name, strike), share in zip(strikes, np.array_split(range(jobs), len(strikes)), strict=True):
            early = len(running) + rng.randrange(len(share) // 4 + 1)
            running += [pool.submit(callers.run_job, int(number)) for number in share[:-1]]
            wait(running[:early])
            print(f"{early:,} jobs done: {name}", file=sys.stderr, flush=True)
            with strike():
                refused = callers.statuses[503]
                running.append(latecomer.submit(callers.run_job, int(share[-1])))
            unfelt += name in faults.FELT_BY_CALLERS and callers.statuses[503] == refused
            wait(running[: -clients // 2])
    return [job.result() for job in running], unfelt
