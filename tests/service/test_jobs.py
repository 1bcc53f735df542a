import gzip
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from uuid import uuid4

import pytest
from prometheus_client.parser import text_string_to_metric_families

import wolfsift
from tests.support import eventually
from tests.support.work import (
    ENDLESS,
    QUICK,
    WAIT,
    accepted,
    events,
    finish,
    refusal,
    submit,
    table,
    upload,
    without_clock,
)
from wolfsift.optimizers import REGISTRY

NESTED = {"optimizer": {"name": "ibgwo4", "iterations": 10}, "runs": 4, "seed": 7}


def test_a_job_gives_the_librarys_report(http):
    response = upload(http, "/jobs", table(), **NESTED)
    assert response.status_code == 202
    path = response.headers["Location"]
    job = accepted(http.get(path, headers=WAIT))
    expected = wolfsift.select(table(), target="label", **NESTED)

    assert (job["status"], job["error"]) == ("succeeded", None)
    assert job["progress"] == {"fraction": 1.0, "searches": 9, "searches_done": 9}
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert job["dataset"].items() >= {"rows": 60, "features": 20, "classes": {"a": 30, "b": 30}}.items()
    assert job["result"] == expected.result.model_dump(mode="json")
    report = accepted(http.get(f"{path}/report"))
    assert without_clock(report) == without_clock(expected.model_dump(mode="json"))
    assert report["spec"] == job["spec"]
    features = {"indices": expected.indices, "names": expected.names, "mask": expected.mask}
    assert accepted(http.get(f"{path}/features")) == features


@pytest.mark.parametrize(
    "fields", [NESTED, {"preset": "ibgwo-2025", "runs": 2}, {"task": "regression", "target": "g0"}]
)
def test_a_jobs_spec_repeats_it(http, fields):
    first = accepted(upload(http, "/jobs", gzip.compress(table()), WAIT, **fields))
    again = accepted(http.post("/jobs", json=first["spec"], headers=WAIT))
    assert first["status"] == "succeeded"
    assert again["id"] != first["id"]
    assert (again["spec"], again["result"]) == (first["spec"], first["result"])


def test_inline_rows(http):
    rows = [[row % 2 * 10 + row / 100, (row * 7) % 5] for row in range(20)]
    dataset = {"X": rows, "y": ["no", "yes"] * 10, "feature_names": ["signal", "noise"]}
    job = accepted(http.post("/jobs", json={"dataset": dataset, **QUICK}, headers=WAIT))
    assert job["result"]["names"] == ["signal"]


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"target": "nothing"}, 422, "nothing"),
        ({"colour": 1}, 422, "colour: no such option"),
        ({"require": ["g99"]}, 422, "g99"),
        ({"optimizer": {"name": "ibgwo4", "population": 1}}, 422, "population"),
        ({"dataset": {"X": [[1]]}}, 422, "in one way"),
        ({"runs": 1000, "validation": {"folds": 60, "repeats": 100}}, 413, "max_searches"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(http, fields, status, cause):
    before = [accepted(http.get(path, params={"limit": 1})) for path in ("/jobs", "/datasets")]
    assert cause in refusal(upload(http, "/jobs", table(seed=99), **fields), status)
    after = [accepted(http.get(path, params={"limit": 1})) for path in ("/jobs", "/datasets")]
    assert [[item["id"] for item in page["items"]] for page in after] == [
        [item["id"] for item in page["items"]] for page in before
    ]


def test_a_running_job_can_be_followed_and_cancelled(http):
    job_id = submit(http, **ENDLESS)
    stream = events(http, job_id)
    live = list(islice(stream, 30))
    assert [data["iteration"] for _, _, data in live] == list(range(1, 31))
    assert next(events(http, job_id, after="0-12")) == live[12]
    eventually(lambda: http.get(f"/jobs/{job_id}").json()["progress"]["fraction"] > 0)

    response = http.get(f"/jobs/{job_id}", headers={"Prefer": "wait=1"})
    assert (response.json()["status"], response.headers["Retry-After"]) == ("running", "1")
    assert response.elapsed.total_seconds() >= 1
    for part in ("features", "report"):
        assert "no result yet" in refusal(http.get(f"/jobs/{job_id}/{part}"), 409)
    assert "running" in http.get(f"/jobs/{job_id}/report.html").text.lower()

    assert accepted(http.post(f"/jobs/{job_id}/cancel"))["status"] == "cancelled"
    assert list(stream)[-1] == ("end", "end", {"status": "cancelled", "error": None})
    assert "cancelled" in refusal(http.get(f"/jobs/{job_id}/features"), 409)
    assert finish(http, submit(http, **QUICK))["status"] == "succeeded"


def test_cancelling_an_ended_job_changes_nothing(http):
    job = finish(http, submit(http, **QUICK))
    assert accepted(http.post(f"/jobs/{job['id']}/cancel")) == job


def test_events_are_the_reports_curves_live_replayed_and_resumed(http):
    job_id = submit(http, **NESTED)
    live = list(events(http, job_id))
    report = accepted(http.get(f"/jobs/{job_id}/report"))
    expected = [
        {"search": search["search"], "iteration": iteration, "fitness": fitness, "size": size}
        for search in report["runs"] + report["validation"]["folds"]
        for iteration, (fitness, size) in enumerate(zip(*search["curve"].values(), strict=True), 1)
    ]
    assert len(expected) == 90
    assert [data for _, _, data in live] == [*expected, {"status": "succeeded", "error": None}]
    assert list(events(http, job_id)) == live
    for seen in (0, 9, 44, 89):
        assert list(events(http, job_id, after=live[seen][0])) == live[seen + 1 :]
    assert http.get(f"/jobs/{job_id}/events", headers={"Last-Event-ID": "end"}).status_code == 204
    assert "Last-Event-ID" in refusal(http.get(f"/jobs/{job_id}/events", headers={"Last-Event-ID": "x"}), 422)


def test_pages_hold_each_job_once(http):
    made = [finish(http, submit(http, seed=seed, **QUICK))["id"] for seed in range(5)]
    first = accepted(http.get("/jobs", params={"status": "succeeded", "limit": 3}))
    second = accepted(http.get("/jobs", params={"status": "succeeded", "limit": 2, "cursor": first["next"]}))
    assert [job["id"] for job in first["items"] + second["items"]] == made[::-1]
    assert not {job["id"] for job in accepted(http.get("/jobs?status=cancelled"))["items"]} & set(made)
    assert "status" in refusal(http.get("/jobs?status=done"), 422)
    assert "cursor" in refusal(http.get("/jobs?cursor=%00"), 422)


def test_concurrent_retries_under_one_key_make_one_job(http):
    key, content = {"Idempotency-Key": uuid4().hex}, table(seed=11)
    with ThreadPoolExecutor(8) as pool:
        jobs = list(pool.map(lambda _: accepted(upload(http, "/jobs", content, key, **QUICK)), range(8)))
    assert len({job["id"] for job in jobs}) == 1
    listed = accepted(http.get("/jobs"))["items"]
    assert [job["id"] for job in listed if job["dataset"]["id"] == jobs[0]["dataset"]["id"]] == [jobs[0]["id"]]
    assert "Idempotency-Key" in refusal(upload(http, "/jobs", content, key, seed=1, **QUICK), 422)
    assert "Idempotency-Key" in refusal(upload(http, "/jobs", table(seed=12), key, **QUICK), 422)


def test_an_empty_key_is_no_key(http):
    first, second = (accepted(upload(http, "/jobs", table(), {"Idempotency-Key": ""}, **QUICK)) for _ in range(2))
    assert first["id"] != second["id"]


def test_the_page_runs_no_script_and_keeps_names_as_text(http):
    content = table().replace(b"g0", b"<script>alert(1)</script>")
    job_id = finish(http, submit(http, content, require=[0], **QUICK))["id"]
    page = http.get(f"/jobs/{job_id}/report.html")
    assert page.headers["content-type"] == "text/html; charset=utf-8"
    assert page.headers["content-security-policy"].startswith("default-src 'none'")
    assert "script-src" not in page.headers["content-security-policy"]
    assert "&lt;script&gt;" in page.text
    assert "<script" not in page.text


def test_optimizers_and_health(http):
    listed = {each["name"]: each for each in accepted(http.get("/optimizers"))}
    assert listed.keys() == REGISTRY.keys()
    assert "transfer" in listed["ibgwo4"]["parameters"]["properties"]
    assert accepted(http.get("/readyz")) == {"status": "ok", "redis": True}
    assert "GET, DELETE" in refusal(http.put("/jobs/1"), 405)
    assert "/docs" in refusal(http.get("/nothing"), 404)


def test_metrics_count_what_happened(http):
    def read():
        families = text_string_to_metric_families(http.get("/metrics").text)
        return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}

    before = read()
    finish(http, submit(http, **QUICK))
    job_id = submit(http, runs=5, **ENDLESS)
    during = eventually(lambda: (now := read())["wolfsift_searches_running",] and now)
    http.post(f"/jobs/{job_id}/cancel")
    after = read()

    assert during["wolfsift_queue_depth",] >= 3
    assert during["wolfsift_queue_age_seconds",] > 0
    assert after["wolfsift_queue_depth",] == 0
    for name in ("wolfsift_jobs_ended_total", "wolfsift_job_duration_seconds_count"):
        assert [after[name, end] - before[name, end] for end in ("succeeded", "failed", "cancelled")] == [1, 0, 1]


def test_a_jobs_searches_spread_over_the_workers(service):
    with service.client() as http:
        job_id = submit(http, runs=2, **ENDLESS)
        eventually(lambda: len({line["pid"] for line in service.records("search started", job=job_id)}) == 2)
        assert http.delete(f"/jobs/{job_id}").status_code == 204
        eventually(lambda: len(service.records("search abandoned", job=job_id)) == 2)
