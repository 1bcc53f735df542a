"""The parts of `wolfsift serve`, killed under a job."""

import os
import signal
import time

import pytest

from tests.service.long_job import LEASE, LONG, assert_undisturbed, started, starts
from tests.support import Serve, eventually
from tests.support.processes import free_port
from tests.support.work import ENDLESS, QUICK, accepted, events, finish, submit, table, upload
from wolfsift_services.settings import Settings


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    settings = {"lease_seconds": LEASE, "sweep_seconds": 0.2, "max_attempts": 3}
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


def test_by_default_a_lost_search_is_requeued_well_within_30_seconds():
    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    # One sweep finds the lease expired. If its summons is lost, the next one summons again.
    assert defaults["lease_seconds"] + 2 * defaults["sweep_seconds"] <= 20
