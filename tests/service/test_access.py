import subprocess

import pytest

from tests.support.servers import environment
from tests.support.wolfsift import COMMAND
from tests.support.work import QUICK, WAIT, accepted, refusal, table, upload


def operations(http):
    paths = accepted(http.get("/openapi.json"))["paths"]
    return [(method, path) for path, methods in paths.items() for method in methods]


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer ann", "Bearer ann:ann-secret", "Basic ann-secret"])
def test_every_route_but_health_needs_a_key(cluster, header):
    with cluster.client() as http:
        headers = {"Authorization": header} if header else {}
        answers = {each: http.request(*each, headers=headers) for each in operations(http)}
    assert {path for (_, path), answer in answers.items() if answer.status_code != 401} == {"/healthz", "/readyz"}
    assert answers["get", "/jobs"].headers["WWW-Authenticate"] == "Bearer"


def test_what_is_anns_does_not_exist_for_bob(cluster):
    key = {"Idempotency-Key": "same"}
    with cluster.client("ann-secret") as ann, cluster.client("bob-secret") as bob:
        job = accepted(upload(ann, "/jobs", table(seed=41), WAIT | key, **QUICK))
        body = {"datasets": [job["dataset"]["id"]], "optimizers": {"one": QUICK["optimizer"]}}
        study = accepted(ann.post("/studies", json=body, headers=WAIT | key))
        ids = {"jobs": job["id"], "datasets": job["dataset"]["id"], "studies": study["id"]}

        tried = [(method, path, ids[path.split("/")[1]]) for method, path in operations(bob) if "{id}" in path]
        assert len(tried) == 18
        for method, path, known in tried:
            hidden, absent = (refusal(bob.request(method, path.format(id=each)), 404) for each in (known, "0" * 32))
            assert hidden.replace(known, "0" * 32) == absent
        refusal(bob.post("/jobs", json={"dataset": ids["datasets"]}), 404)
        refusal(bob.post("/studies", json=body), 404)
        assert [accepted(bob.get(f"/{kind}"))["items"] for kind in ids] == [[], [], []]

        twin = accepted(upload(bob, "/jobs", table(seed=41), WAIT | key, **QUICK))
        assert not {twin["id"], twin["dataset"]["id"]} & set(ids.values())
        assert twin["dataset"]["created_at"] > job["finished_at"]
        bob.delete(f"/jobs/{twin['id']}")
        assert accepted(ann.post("/jobs", json=job["spec"], headers=WAIT))["result"] == job["result"]

    with cluster.client("ann-newer") as ann:
        assert accepted(ann.get(f"/jobs/{job['id']}")) == job
        ann.get("/jobs/ann-secret?key=ann-secret")
    assert cluster.records("job succeeded", job=job["id"])
    assert not any("-secret" in part.log.read_text() for part in (cluster.api, *cluster.workers))


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Host": "[oops"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_without_keys_foreign_pages_are_refused(service, headers):
    with service.client() as http:
        assert "localhost" in refusal(http.get("/jobs", headers=headers), 403)
        for own in ({"Origin": service.url}, {"Host": "localhost:8000"}, {"Host": "[::1]:8000"}):
            assert http.get("/jobs", headers=own).status_code == 200


def test_a_dataset_is_never_a_path(service, tmp_path):
    (tmp_path / "genes.csv").write_bytes(table())
    with service.client() as http:
        for dataset, status in ((str(tmp_path / "genes.csv"), 404), ((tmp_path / "genes.csv").as_uri(), 422)):
            refusal(http.post("/jobs", json={"dataset": dataset, "target": "label"}), status)


def test_the_data_folder_is_private(service):
    with service.client() as http:
        accepted(upload(http, "/datasets", table()))
    assert [path for path in (service.data_dir, *service.data_dir.rglob("*")) if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["serve", "--host", "0.0.0.0", "--port", "0"], {}, "WOLFSIFT_API_KEYS"),
        (["api", "--host", "0.0.0.0", "--port", "0"], {"WOLFSIFT_API_KEYS": ""}, "WOLFSIFT_API_KEYS"),
        (["serve", "--port", "0"], {"WOLFSIFT_API_KEYS": "hunter2"}, "name:secret"),
        (["serve", "--port", "0"], {"WOLFSIFT_MAX_ROWS": "many"}, "WOLFSIFT_MAX_ROWS"),
        (["worker"], {}, "WOLFSIFT_REDIS_URL"),
        (["worker"], {"WOLFSIFT_DATABASE_URL": "mysql://ann:hunter2@localhost/db"}, "WOLFSIFT_DATABASE_URL"),
    ],
)
def test_an_unsafe_or_wrong_start_is_one_line(tmp_path, arguments, settings, cause):
    command = [*COMMAND, *arguments, "--data-dir", tmp_path]
    ended = subprocess.run(command, env=environment(settings), capture_output=True, text=True, timeout=60)
    assert ended.returncode != 0
    assert cause in ended.stderr
    assert "hunter2" not in ended.stderr
    assert len(ended.stderr.splitlines()) == 1
