"""What the soak does to its own servers. Each fault is over, and its victims are back, when the call returns."""

import os
import random
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import psycopg

from benchmarks.soak import disk
from tests.support import Cluster, eventually
from tests.support.processes import Process
from tests.support.servers import Postgres

LEASE_SECONDS = 4
LONG_SECONDS = 7
"""Longer than a lease, and than the service waits for its database."""
OUR_NAME = "soak"
"""The `application_name` of the connections that are not the service's."""
FELT_BY_CALLERS = ("table locked", "disk full")
"""A soak in which these cause no 503 has not tested them."""


def catalogue(
    cluster: Cluster, postgres: Postgres, small_disk: Path, rng: random.Random
) -> dict[str, Callable[[], None]]:
    def kill(*parts: Process) -> None:
        for part in parts:
            part.kill()
        time.sleep(rng.random())
        for part in [part.launch() for part in parts]:
            part.wait_until_ready()

    def kill_worker_process() -> None:
        os.kill(rng.choice(cluster.workers).child("worker-0"), signal.SIGKILL)

    def crash_postgres() -> None:
        """When one of its processes is killed, it ends the others and recovers from its log."""
        recoveries = postgres.output().count("ready to accept connections")
        next(each for each in _family(postgres) if "checkpointer" in " ".join(each.cmdline())).kill()
        eventually(lambda: postgres.output().count("ready to accept connections") > recoveries, 120)

    def lock_table() -> None:
        with psycopg.connect(cluster.settings["database_url"], application_name=OUR_NAME) as sql:
            sql.execute(f"LOCK TABLE {rng.choice(['jobs', 'searches'])}")
            time.sleep(LONG_SECONDS)

    def fill_disk() -> None:
        with disk.filled(small_disk):
            time.sleep(LONG_SECONDS / 2)

    return {
        "worker process killed": kill_worker_process,
        "worker killed": lambda: kill(rng.choice(cluster.workers)),
        "API killed": partial(kill, cluster.api),
        "Redis killed": partial(kill, cluster.redis),
        "all three killed": partial(kill, cluster.redis, cluster.api, *cluster.workers),
        "PostgreSQL crashed": crash_postgres,
        "worker frozen": lambda: _freeze(rng.choice(cluster.workers)),
        "API frozen": partial(_freeze, cluster.api),
        "Redis frozen": partial(_freeze, cluster.redis),
        "PostgreSQL frozen": partial(_freeze, postgres),
        "table locked": lock_table,
        "disk full": fill_disk,
    }


def _family(part: Process) -> list[psutil.Process]:
    """By descent, as PostgreSQL's processes leave its group."""
    head = psutil.Process(part.pid)
    return [head, *head.children(recursive=True)]


def _freeze(part: Process) -> None:
    def signal_all(number: int) -> None:
        for process in _family(part):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    try:
        signal_all(signal.SIGSTOP)
        time.sleep(LONG_SECONDS)
    finally:
        signal_all(signal.SIGCONT)
