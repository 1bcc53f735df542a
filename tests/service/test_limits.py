"""Bodies that are too large, malformed or mangled, and a service with no room."""

import gzip
import io
import os
import random
import resource
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import pytest
import scipy.io

from tests.support import Serve, eventually
from tests.support.work import ENDLESS, QUICK, WAIT, accepted, finish, refusal, submit, table, upload
from wolfsift import InvalidInput, TooLarge
from wolfsift_api.helpers import Helpers
from wolfsift_services.settings import Settings

FORM = {"Content-Type": "multipart/form-data; boundary=x"}
FILE_PART = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    limits = {"max_bytes": 2_000_000, "max_json_bytes": 2000, "max_rows": 500, "max_queued_jobs": 2}
    with Serve(tmp_path_factory.mktemp("small"), workers=1, max_unpacked_bytes=3_000_000, **limits) as service:
        yield service


@pytest.fixture
def http(small):
    with small.client() as client:
        yield client
    assert list((small.data_dir / "spool").iterdir()) == []


def test_each_limit_is_a_setting(http):
    assert "max_bytes" in refusal(upload(http, "/jobs", b"1" * 2_000_001), 413)
    assert "max_unpacked_bytes" in refusal(upload(http, "/jobs", gzip.compress(b"1," * 2_000_000)), 413)
    assert "max_rows" in refusal(upload(http, "/datasets", table(rows=600)), 413)
    assert "max_json_bytes" in refusal(upload(http, "/jobs", table(), ignore=["g1"] * 500), 413)
    assert "max_json_bytes" in refusal(http.post("/studies", json={"datasets": ["a"] * 1000}), 413)
    deep = b'{"a":' * 50 + b"1" + b"}" * 50
    assert "max_json_depth" in refusal(
        http.post("/jobs", content=deep, headers={"Content-Type": "application/json"}), 413
    )


def test_a_dear_job_is_refused_and_nothing_is_queued(http):
    dataset, before = accepted(upload(http, "/datasets", table(seed=70, rows=400)))["id"], accepted(http.get("/jobs"))
    forest = {"name": "random_forest", "n_estimators": 2000}
    for spec, cause in (
        ({"validation": {"folds": 50, "repeats": 100}}, "max_searches"),
        ({"fitness": {"model": forest}, "runs": 100, "optimizer": "bpso"}, "max_work_hours"),
        ({"validation": {"model": forest}, "budget": {"seconds": 1}}, "budget.seconds"),
        ({"optimizer": {"name": "random", "iterations": 100_000}, "runs": 500}, "max_memory"),
    ):
        assert cause in refusal(http.post("/jobs", json=spec | {"dataset": dataset}), 413)
    study = {"datasets": [dataset], "optimizers": ["bpso", "bgwo"], "fitness": {"model": forest}, "runs": 100}
    assert "max_work_hours" in refusal(http.post("/studies", json=study), 413)
    assert accepted(http.get("/jobs")) == before


def test_a_model_that_cannot_be_fitted_fails_its_job_with_the_remedy(http):
    huge = pd.read_csv(io.BytesIO(table(features=3))).assign(g0=lambda frame: frame.g0 * 1e13)
    fitness = {"model": {"name": "svm", "kernel": "poly", "gamma": 1000}, "scale": "none"}
    job = finish(http, submit(http, huge.to_csv(index=False).encode(), fitness=fitness, **QUICK))
    assert job["status"] == "failed"
    assert "fitness.scale" in job["error"]
    assert "ValueError" not in job["error"]


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: 5000000000\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n7fffffff\r\n" + FILE_PART + b"1" * 2_100_000,
    ],
    ids=["declared", "streamed"],
)
def test_a_large_upload_is_refused_before_it_ends(small, rest):
    with socket.create_connection(("127.0.0.1", int(small.url.rpartition(":")[2])), timeout=30) as link:
        link.sendall(
            b"POST /jobs HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=x\r\n" + rest
        )
        assert link.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"content": b"a,b\n1,2", "headers": {"Content-Type": "text/csv"}}, 415, "multipart"),
        ({"content": b"{", "headers": {"Content-Type": "application/json"}}, 422, "JSON"),
        ({"json": []}, 422, "JSON object"),
        ({"json": {"target": "label"}}, 422, "`file`"),
        ({"json": {"dataset": {"X": 3}}}, 422, "dataset.X"),
        ({"files": {"data": b"1"}}, 422, "'data'"),
        ({"files": [("file", b"1"), ("file", b"2")]}, 422, "one `file`"),
        ({"files": {"file": table()}}, 422, "target"),
        ({"content": b"", "headers": {"Content-Type": "multipart/form-data"}}, 400, "boundary"),
        ({"content": b"nonsense", "headers": FORM}, 400, "multipart"),
        ({"content": FILE_PART + table(), "headers": FORM}, 400, "closing boundary"),
    ],
)
def test_a_malformed_body_is_explained(http, request_, status, cause):
    assert cause in refusal(http.post("/jobs", **request_), status)


def in_each_format():
    """A file, its target, and how often to mangle it: seldom where each reading starts a process."""

    def written(write):
        write(file := io.BytesIO())
        return file.getvalue()

    text, arrays = table(rows=24, features=4), {"X": np.arange(96.0).reshape(24, 4) % 7, "y": np.arange(24) % 2}
    frame = pd.read_csv(io.BytesIO(text))
    yield text, "label", 60
    yield gzip.compress(text, mtime=0), "label", 15
    yield written(frame.to_parquet), "label", 15
    yield written(lambda file: frame.to_excel(file, index=False)), "label", 15
    yield written(lambda file: np.savez(file, **arrays)), None, 15
    yield written(lambda file: scipy.io.savemat(file, arrays)), None, 2


def test_a_mangled_upload_ends_in_a_result_or_a_refusal(http):
    rng, outcomes = random.Random(0), set()
    for content, target, tries in in_each_format():
        assert accepted(upload(http, "/jobs", content, WAIT, target=target, **QUICK))["status"] == "succeeded"
        for _ in range(tries):
            mangled = bytearray(content)
            for _ in range(rng.randint(1, 3)):
                start = rng.randrange(len(mangled))
                mangled[start : start + rng.choice([0, 1, 1, 8, 200])] = rng.randbytes(rng.choice([0, 1, 1, 8]))
            response = upload(http, "/jobs", bytes(mangled), WAIT, target=target, **QUICK)
            outcomes.add(response.json()["status"])
    assert {"succeeded", 422} <= outcomes <= {"succeeded", 413, 422}


def test_a_reader_that_crashes_or_hangs_costs_one_request():
    helpers = Helpers(Settings(max_read_seconds=60))
    with pytest.raises(InvalidInput, match="crashed"):
        helpers.call(os._exit, 1)
    idle = helpers.call(os.getpid)
    assert helpers.call(os.getpid) == idle
    with pytest.raises(TooLarge, match="max_read_seconds"):
        Helpers(Settings(max_read_seconds=0.1)).call(time.sleep, 60)


def test_other_requests_go_on_while_uploads_are_being_read(small, http):
    job = finish(http, submit(http, **QUICK))
    parts = {small.pid, *(line["child"] for line in small.records("part started"))}
    readers = set(small.family()) - parts
    with ThreadPoolExecutor(20) as pool:
        for pid in readers:
            os.kill(pid, signal.SIGSTOP)
        try:
            uploads = [pool.submit(upload, http, "/datasets", table()) for _ in range(20)]
            eventually(lambda: len(list((small.data_dir / "spool").iterdir())) == 20)
            assert finish(http, accepted(http.post("/jobs", json=job["spec"]))["id"])["result"] == job["result"]
            assert not any(each.done() for each in uploads)
        finally:
            small.signal_all(signal.SIGCONT)
    assert len({accepted(each.result())["id"] for each in uploads}) == 1


def test_a_full_queue_says_when_to_return(small, http):
    key = {"Idempotency-Key": "first"}
    busy = [accepted(upload(http, "/jobs", table(), key, **ENDLESS))["id"], submit(http, **ENDLESS)]
    stored = sorted((small.data_dir / "datasets").iterdir())
    response = upload(http, "/jobs", table(seed=51), **QUICK)
    assert "limit for each owner" in refusal(response, 429)
    assert int(response.headers["Retry-After"]) > 0
    assert sorted((small.data_dir / "datasets").iterdir()) == stored
    assert accepted(upload(http, "/jobs", table(), key, **ENDLESS))["id"] == busy[0]
    for job_id in busy:
        http.delete(f"/jobs/{job_id}")
    assert finish(http, submit(http, **QUICK))["status"] == "succeeded"


@contextmanager
def files_capped(pids, size):
    """Writes past `size` fail, as on a full disk."""
    for cap in (size, resource.RLIM_INFINITY):
        for pid in pids:
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (cap, resource.RLIM_INFINITY))
        if cap == size:
            yield


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
@pytest.mark.parametrize("room", [100, 200_000, 430_000], ids=["database", "upload", "table"])
def test_a_full_disk_is_a_503_and_leaves_nothing_half_written(small, http, room):
    def state():
        listed = [accepted(http.get(path)) for path in ("/jobs", "/datasets")]
        return listed, sorted((small.data_dir / "datasets").iterdir())

    job = finish(http, submit(http, **QUICK))
    before = state()
    with files_capped(small.family(), room):
        large = table(seed=room, rows=280, features=200)
        response = http.post("/jobs", json=job["spec"]) if room == 100 else upload(http, "/jobs", large, **QUICK)
        reading = http.get(f"/jobs/{job['id']}")
    assert "disk" in refusal(response, 503)
    assert "Retry-After" in response.headers
    assert accepted(reading) == job
    assert state() == before
    assert finish(http, submit(http, large, **QUICK))["status"] == "succeeded"
