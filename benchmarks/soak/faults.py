"""What the soak does to its own servers. A fault is in force inside its block, and is over once that is left."""

import os
import random
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from benchmarks.soak import disk
from tests.support import Cluster, eventually
from tests.support.processes import Process
from tests.support.servers import Postgres
from tests.support.wolfsift import Part

LEASE_SECONDS = 4
LONG_SECONDS = 7
"""Longer than a lease, and than the service waits for its database."""
OUR_NAME = "soak"
"""The `application_name` of the connections that are not the service's."""
FELT_BY_CALLERS = ("table locked", "disk full")
"""A soak in which these cause no 503 has not tested them."""
Fault = Callable[[], AbstractContextManager[None]]


def catalogue(cluster: Cluster, postgres: Postgres, small_disk: Path, rng: random.Random) -> dict[str, Fault]:
    return {
        "worker process killed": lambda: _worker_process_killed(rng.choice(cluster.workers)),
        "worker killed": lambda: _killed(rng, rng.choice(cluster.workers)),
        "API killed": lambda: _killed(rng, cluster.api),
        "Redis killed": lambda: _killed(rng, cluster.redis),
        "all three killed": lambda: _killed(rng, cluster.redis, cluster.api, *cluster.workers),
        "PostgreSQL crashed": lambda: _crashed(postgres, cluster.settings["database_url"]),
        "worker frozen": lambda: _frozen(rng.choice(cluster.workers)),
        "API frozen": lambda: _frozen(cluster.api),
        "Redis frozen": lambda: _frozen(cluster.redis),
        "PostgreSQL frozen": lambda: _frozen(postgres),
        "table locked": lambda: _locked(cluster.settings["database_url"], rng.choice(["jobs", "searches"])),
        "disk full": lambda: _full(small_disk),
    }


@contextmanager
def _worker_process_killed(worker: Part) -> Iterator[None]:
    os.kill(victim := worker.child("worker-0"), signal.SIGKILL)
    yield
    eventually(lambda: worker.child("worker-0") != victim, pause=0.5)


@contextmanager
def _killed(rng: random.Random, *parts: Process) -> Iterator[None]:
    """They are started again, as by an orchestrator."""
    for part in parts:
        part.kill()
    yield
    time.sleep(rng.random())
    for part in [part.launch() for part in parts]:
        part.wait_until_ready()


@contextmanager
def _crashed(postgres: Postgres, database_url: str) -> Iterator[None]:
    """When one of its processes is killed, it ends the others and recovers from its log."""

    def starts() -> int:
        return postgres.output().count("ready to accept connections")

    earlier = starts()
    with closing(psycopg.connect(database_url, application_name=OUR_NAME)) as sql:
        os.kill(sql.info.backend_pid, signal.SIGKILL)
    yield
    eventually(lambda: starts() > earlier, 120, pause=0.2)


@contextmanager
def _frozen(part: Process) -> Iterator[None]:
    def signal_all(number: int) -> None:
        # By descent, as PostgreSQL's processes leave its group.
        (head := psutil.Process(part.pid)).send_signal(number)
        for process in head.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    try:
        signal_all(signal.SIGSTOP)
        yield
        time.sleep(LONG_SECONDS)
    finally:
        signal_all(signal.SIGCONT)


@contextmanager
def _locked(database_url: str, table: str) -> Iterator[None]:
    with psycopg.connect(database_url, application_name=OUR_NAME) as sql:
        sql.execute(f"LOCK TABLE {table}")
        yield
        time.sleep(LONG_SECONDS)


@contextmanager
def _full(small_disk: Path) -> Iterator[None]:
    with disk.filled(small_disk):
        yield
        time.sleep(LONG_SECONDS / 2)
