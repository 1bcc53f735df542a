"""The parts of `wolfsift serve`, killed under a job."""

import os
import signal
import time
from contextlib import closing

import pytest

import wolfsift
from tests.service.long_job import LEASE, LONG, assert_undisturbed, started, starts
from tests.support import Serve, eventually
from tests.support.processes import free_port
from tests.support.work import ENDLESS, QUICK, accepted, events, finish, submit, table, upload, without_clock
from wolfsift_services.backend import Backend
from wolfsift_services.intake import Submission
from wolfsift_services.settings import Settings
from wolfsift_services.submission import submit_job

MEMORY = 800 * 2**20


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    settings = {"lease_seconds": LEASE, "sweep_seconds": 0.2, "max_attempts": 3, "max_memory_bytes": MEMORY}
    with Serve(tmp_path_factory.mktemp("faults"), workers=1, port=free_port(), **settings) as service:
        yield service


@pytest.fixture
def http(serve):
    with serve.client() as client:
        yield client


@pytest.mark.parametrize("part", ["worker-0", "workers", "api", "redis"])
def test_a_killed_part_is_replaced_and_finished_searches_are_kept(serve, http, part):
    job_id, victim = submit(http, **LONG), serve.child(part)
    started(serve, job_id, search=1)
    os.kill(victim, signal.SIGKILL)
    eventually(lambda: serve.child(part) != victim)
    assert_undisturbed(serve, job_id)
    assert starts(serve, job_id) == {0: 1, 1: 2 if part.startswith("worker") else 1}


@pytest.mark.parametrize("everything", [True, False], ids=["every process", "the supervisor"])
def test_it_starts_cleanly_after_being_killed(serve, http, everything):
    job_id = submit(http, **LONG)
    started(serve, job_id, search=1)
    serve.signal_all(signal.SIGKILL) if everything else serve.process.kill()
    eventually(lambda: not serve.family(), seconds=20)
    serve.process.wait()
    serve.start()
    assert_undisturbed(serve, job_id)
    assert starts(serve, job_id) == {0: 1, 1: 2}


def test_a_search_that_outlasts_its_lease_starts_once(serve, http):
    job = finish(http, submit(http, budget={"seconds": 2 * LEASE}, **ENDLESS))
    assert job["result"]["search"]["stopped_by"] == "seconds"
    assert starts(serve, job["id"]) == {0: 1}


def test_a_search_that_keeps_killing_its_worker_fails_and_others_go_on(serve, http):
    doomed, other = submit(http, **ENDLESS), submit(http, **QUICK)
    for attempt in (1, 2, 3):
        os.kill(started(serve, doomed, attempt=attempt)["pid"], signal.SIGKILL)
    job = finish(http, doomed)
    assert job["status"] == "failed"
    assert "3 times" in job["error"]
    assert "SIGKILL" in job["error"]
    assert list(events(http, doomed))[-1][2] == {"status": "failed", "error": job["error"]}
    assert finish(http, other)["status"] == "succeeded"


def test_cancel_frees_the_worker_from_inside_a_long_fit(serve, http):
    fitness = {"model": {"name": "random_forest", "n_estimators": 2000}, "cv": 2}
    quick = {"optimizer": {"name": "random", "iterations": 1, "population": 3}, "validation": None}
    finish(http, submit(http, fitness={"model": "logistic", "cv": 2}, **quick))  # Loads scikit-learn.
    job_id = submit(http, table(rows=3000), fitness=fitness, **quick)
    busy = started(serve, job_id)["pid"]
    time.sleep(1)
    http.post(f"/jobs/{job_id}/cancel")
    assert finish(http, submit(http, **QUICK))["status"] == "succeeded"
    # The fit had many seconds to go, so only ending its process can have freed the core.
    assert serve.records("part ended", child=busy)


def test_a_missing_table_fails_its_job_clearly(serve, http):
    blocker = submit(http, **ENDLESS)
    job = accepted(upload(http, "/jobs", table(seed=61), **QUICK))
    (serve.data_dir / "datasets" / f"{job['dataset']['id']}.table").unlink()
    http.post(f"/jobs/{blocker}/cancel")
    assert "WOLFSIFT_STORAGE_URL" in finish(http, job["id"])["error"]


def test_a_table_that_was_damaged_fails_its_job_and_is_good_once_repaired(serve, http):
    content, blocker = table(seed=62), submit(http, **ENDLESS)
    job = accepted(upload(http, "/jobs", content, **QUICK))
    stored = serve.data_dir / "datasets" / f"{job['dataset']['id']}.table"
    whole = stored.read_bytes()
    stored.write_bytes(whole[:-2000] + bytes(1000) + whole[-1000:])
    http.post(f"/jobs/{blocker}/cancel")
    assert "damaged" in finish(http, job["id"])["error"]
    assert starts(serve, job["id"]) == {0: 1}

    repaired = finish(http, submit(http, content, **QUICK))
    assert repaired["dataset"]["id"] == job["dataset"]["id"]
    expected = wolfsift.select(content, target="label", **QUICK).result.model_dump(mode="json")
    assert without_clock(repaired["result"]) == without_clock(expected)


def test_a_search_that_outgrows_its_memory_fails_once_and_harms_no_other(serve, http, redis):
    dataset_id = accepted(upload(http, "/datasets", table(rows=10, features=150_000)))["id"]
    fields = {"optimizer": {"name": "bpso", "iterations": 2, "population": 1000}, "validation": None}
    # Accepted as by an API with higher limits than this worker's, or whose forecast was too low.
    lax = {"max_memory_bytes": 2**40, "max_memory_ratio": 10**9, "max_population_cells": 10**9}
    with closing(Backend(Settings(data_dir=serve.data_dir, redis_url=redis.url, **lax))) as backend:
        greedy = submit_job(backend, "local", Submission(fields, dataset_id), None).id
    others = {part: serve.child(part) for part in ("api", "redis", "workers")}
    other = submit(http, **QUICK)

    error = finish(http, greedy)["error"]
    assert f"{MEMORY:,} bytes" in error
    assert "population" in error
    assert "max_memory_bytes" in error
    assert finish(http, other)["status"] == "succeeded"
    assert starts(serve, greedy) == starts(serve, other) == {0: 1}
    assert {part: serve.child(part) for part in others} == others


def test_by_default_a_lost_search_is_requeued_well_within_30_seconds():
    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    # One sweep finds the lease expired. If its summons is lost, the next one summons again.
    assert defaults["lease_seconds"] + 2 * defaults["sweep_seconds"] <= 20
