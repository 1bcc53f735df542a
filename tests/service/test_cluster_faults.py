"""Separate workers, Redis and PostgreSQL, killed, frozen and restarted under a job."""

import signal
import time
from itertools import islice

import pytest

from tests.service.long_job import ITERATIONS, LEASE, LONG, assert_undisturbed, started
from tests.support import Cluster
from tests.support.servers import Postgres
from tests.support.work import ENDLESS, QUICK, accepted, events, finish, refusal, submit, table, upload


@pytest.fixture(scope="module")
def database(need, tmp_path_factory):
    need("postgres", "redis-server")
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="module")
def cluster(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with Cluster(folder, database.new_database(), machines=2, lease_seconds=LEASE, sweep_seconds=0.2) as running:
        yield running


@pytest.fixture
def http(cluster):
    with cluster.client() as client:
        yield client


def machine_of(cluster, line):
    return next(worker for worker in cluster.workers if line in worker.records("search started"))


def test_a_lost_machines_search_is_run_by_another_and_no_event_repeats(cluster, http):
    job_id = submit(http, **LONG)
    machine = machine_of(cluster, started(cluster, job_id, search=0))
    stream = events(http, job_id)
    seen = [next(stream)]
    machine.kill()
    seen += stream
    machine.start()
    assert_undisturbed(cluster, job_id)
    assert len(seen) == 2 * ITERATIONS + 1
    assert seen == list(events(http, job_id))
    assert cluster.records("search interrupted", job=job_id, cause="its worker stopped answering")


def test_a_worker_woken_after_its_lease_changes_nothing(cluster, http):
    job_id = submit(http, budget={"seconds": 1}, **ENDLESS)
    sleeper = machine_of(cluster, started(cluster, job_id))
    sleeper.signal_all(signal.SIGSTOP)
    try:
        job, report = finish(http, job_id), accepted(http.get(f"/jobs/{job_id}/report"))
    finally:
        sleeper.signal_all(signal.SIGCONT)
    # Once it has taken other work, it is past any write to this job.
    busy = submit(http, runs=2, **ENDLESS)
    started(sleeper, busy)
    http.delete(f"/jobs/{busy}")
    assert (finish(http, job_id), accepted(http.get(f"/jobs/{job_id}/report"))) == (job, report)
    assert len(cluster.records("job succeeded", job=job_id)) == 1


def test_sigterm_hands_the_search_back(cluster, http):
    job_id = submit(http, **ENDLESS)
    machine = machine_of(cluster, started(cluster, job_id))
    assert machine.stop() == 0
    assert machine.family() == []
    machine.launch()
    started(cluster, job_id, attempt=2)
    http.delete(f"/jobs/{job_id}")
    machine.wait_until_ready()
    assert [line["cause"] for line in cluster.records("search interrupted", job=job_id)] == ["its worker was stopped"]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["emptied", "frozen"])
def test_without_redis_jobs_are_accepted_and_then_run(cluster, http, fault):
    done, running = finish(http, submit(http, **QUICK)), submit(http, **ENDLESS)
    stream = events(http, running)
    seen = [next(stream)]
    cluster.redis.signal_all(fault)
    try:
        waiting = [submit(http, seed=seed, **QUICK) for seed in range(5)]
        assert accepted(http.get(f"/jobs/{done['id']}")) == done
        assert len(list(events(http, done["id"]))) == 6
        assert accepted(http.get("/readyz"))["redis"] is False
        time.sleep(1.5)
    finally:
        if fault == signal.SIGKILL:
            cluster.redis.kill()
            cluster.redis.start()
        cluster.redis.signal_all(signal.SIGCONT)
    assert {finish(http, job_id)["status"] for job_id in waiting} == {"succeeded"}
    reached = int(http.get(f"/jobs/{running}").json()["progress"]["fraction"] * 100_000) + 100
    seen += islice(stream, reached)
    assert [data["iteration"] for _, _, data in seen] == list(range(1, reached + 2))
    assert next(events(http, running)) == seen[0]
    http.delete(f"/jobs/{running}")


def test_without_the_database_it_says_so_and_loses_nothing(cluster, database, http):
    job_id = submit(http, **LONG)
    started(cluster, job_id)
    stored = sorted(cluster.storage.iterdir())
    database.stop()
    try:
        for response in (upload(http, "/jobs", table(seed=62)), http.get(f"/jobs/{job_id}"), http.get("/readyz")):
            assert "database" in refusal(response, 503)
        assert http.get("/healthz").status_code == 200
        time.sleep(1)
    finally:
        database.start()
    assert_undisturbed(cluster, job_id)
    assert sorted(cluster.storage.iterdir()) == stored
