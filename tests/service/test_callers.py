"""Other services as callers, against one service that has keys, a path prefix, and a peer that it may contact."""

import gzip
import json
import re
import socket
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from tests.service.integrating import ROWS, Reader, example
from tests.service.peers import SECRET, Nginx, running_peer
from tests.support import Serve, eventually
from tests.support.processes import free_port
from tests.support.servers import program
from tests.support.work import QUICK, WAIT, accepted, refusal, table, upload

peer = pytest.fixture(running_peer, scope="module")


@pytest.fixture(scope="module")
def served(peer, tmp_path_factory):
    port = free_port()
    lists = {
        "allowed_sources": f"{peer.url}/open,{peer.url}/users/{{owner}},http://127.0.0.1:{port}",
        "allowed_callbacks": f"{peer.url}/hooks",
    }
    options = {"api_keys": "ann:ann-key,bob:bob-key", "root_path": "/ml", "log_level": "debug"}
    with Serve(tmp_path_factory.mktemp("callers"), 1, port, **lists, **options) as service:
        yield service


@pytest.fixture
def ann(served):
    with served.client("ann-key") as client:
        yield client


def by_url(http, url, path="/jobs", headers=WAIT, **fields):
    spec = {"dataset": {"url": url}, "target": "label"} | (QUICK if path == "/jobs" else {}) | fields
    return http.post(path, json=spec, headers=headers)


def test_a_job_by_url_is_the_uploads_job_and_is_called_back(served, ann, peer):
    peer.routes["/open/genes.csv.gz"] = gzip.compress(table(1))
    source = peer.url.replace("//", "//ann:PASSWORD@") + "/open/genes.csv.gz?signature=SIGNED"
    callback = {"url": f"{peer.url}/hooks/1?token=TOKEN", "secret": SECRET}
    job = accepted(by_url(ann, source, callback=callback, labels={"cohort": "spring"}))
    uploaded = accepted(upload(ann, "/jobs", gzip.compress(table(1)), WAIT, **QUICK))
    assert (job["dataset"]["id"], job["dataset"]["name"]) == (uploaded["dataset"]["id"], "genes.csv.gz")
    assert (job["spec"], job["result"]["indices"]) == (uploaded["spec"], uploaded["result"]["indices"])

    eventually(lambda: ann.get(f"/jobs/{job['id']}").json()["callback"]["state"] == "delivered")
    (event,) = peer.events(job["id"])
    assert event["type"] == "job.succeeded"
    assert event["data"] == {"id": job["id"], "status": "succeeded", "labels": {"cohort": "spring"}}

    paths = ["/jobs", "/datasets", *(f"/jobs/{job['id']}{end}" for end in ("", "/report", "/report.html", "/model"))]
    shown = json.dumps(job) + served.log.read_text() + "".join(ann.get(path).raise_for_status().text for path in paths)
    assert not [secret for secret in ("PASSWORD", "SIGNED", "TOKEN", SECRET[6:-1]) if secret in shown]
    stored = b"".join(path.read_bytes() for path in served.data_dir.rglob("*") if path.is_file())
    assert not [secret for secret in (b"PASSWORD", b"SIGNED") if secret in stored]


def test_a_repeat_under_one_key_fetches_nothing(ann, peer):
    peer.routes["/open/once.csv"], key = table(2), {"Idempotency-Key": "once"}
    first = accepted(by_url(ann, f"{peer.url}/open/once.csv", headers=key))
    del peer.routes["/open/once.csv"]
    assert accepted(by_url(ann, f"{peer.url}/open/once.csv", headers=key))["id"] == first["id"]
    for query, fields in (("?version=2", {}), ("", {"labels": {"a": "b"}})):
        assert "Idempotency-Key" in refusal(by_url(ann, f"{peer.url}/open/once.csv{query}", headers=key, **fields), 422)
    assert len(peer.at("/open/once.csv")) == 1


def test_a_dataset_by_url_takes_labels_and_a_sample_sheet(ann, peer):
    peer.routes["/users/ann/m.csv"] = b"id,a,b\n" + b"".join(b"s%d,%d,%d\n" % (n, n % 2, n % 5) for n in range(20))
    sheet = b"id,kind\n" + b"".join(b"s%d,%c\n" % (n, b"pq"[n % 2]) for n in reversed(range(20)))
    spec = {"dataset": {"url": f"{peer.url}/users/ann/m.csv"}, "target": "kind", "labels": {"a": "b"}}
    dataset = accepted(ann.post("/datasets", files={"samples": sheet}, data={"spec": json.dumps(spec)}))
    assert (dataset["classes"], dataset["labels"]) == ({"p": 10, "q": 10}, {"a": "b"})


def test_what_is_refused_contacts_nothing_and_leaves_nothing(served, ann, peer):
    before, url = len(peer.seen), f"{peer.url}/open/a.csv"
    hook, elsewhere = ({"url": peer.url + path, "secret": SECRET} for path in ("/hooks", "/hooks2"))
    study = {"datasets": ["0" * 32], "optimizers": ["bpso"], "callback": elsewhere}
    for words, response in [
        ("WOLFSIFT_ALLOWED_SOURCES", by_url(ann, f"{peer.url}/users/bob/a.csv")),
        ("WOLFSIFT_ALLOWED_CALLBACKS", by_url(ann, url, callback=elsewhere)),
        ("WOLFSIFT_ALLOWED_CALLBACKS", upload(ann, "/jobs", table(3), callback=elsewhere)),
        ("WOLFSIFT_ALLOWED_CALLBACKS", ann.post("/studies", json=study)),
        ("to /datasets first", ann.post("/studies", json=study | {"datasets": [{"url": url}]})),
        ("callback.secret: it is required", by_url(ann, url, callback={"url": url})),
        ("Give it to a job or a study", by_url(ann, url, "/datasets", callback=hook)),
        ("colour: no such option", by_url(ann, url, colour=1)),
        ('Give a URL as {"url"', ann.post("/jobs", json={"dataset": url})),
        ("in one way", upload(ann, "/jobs", table(3), dataset={"url": url})),
        ("403 Forbidden", by_url(ann, f"{served.url}/openapi.json")),
    ]:
        assert words in refusal(response, 422)
        assert SECRET not in response.text
    assert len(peer.seen) == before
    assert not list((served.data_dir / "spool").iterdir())


def test_a_reports_spec_goes_with_the_file_and_every_prefer_line_counts(served, ann):
    job = accepted(upload(ann, "/jobs", table(4), WAIT, **QUICK))
    spec = accepted(ann.get(f"/jobs/{job['id']}/report"))["spec"] | {"dataset": job["dataset"]["id"]}
    with served.client("bob-key") as bob:
        again = accepted(upload(bob, "/jobs", table(4), [("Prefer", "respond-async"), *WAIT.items()], **spec))
    assert (again["status"], again["result"]["indices"]) == ("succeeded", job["result"]["indices"])


@pytest.mark.parametrize("piece", [7, 10**6])
def test_an_offer_of_http2_keeps_the_body_and_the_connection(served, piece):
    body = json.dumps({"dataset": ROWS}).encode()
    head = b"POST /datasets HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ann-key\r\n"
    head += b"Content-Type: application/json\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\nConnection: Upgrade"
    sized = head + b", HTTP2-Settings\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
    chunked = head + b", close\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    with socket.create_connection(("127.0.0.1", urlsplit(served.url).port), 100) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for start in range(0, len(sized + chunked), piece):
            connection.sendall((sized + chunked)[start : start + piece])
        answers = connection.makefile("rb").read()
    assert answers.count(b"HTTP/1.1 201 Created") == answers.count(b'"rows":20') == 2
    assert "upgrade" not in served.log.read_text().lower()


@pytest.mark.parametrize("upstream_path", ["", "/"], ids=["kept", "stripped"])
def test_links_are_right_behind_nginx(need, served, tmp_path, upstream_path):
    need("nginx")
    with (
        Nginx(tmp_path, "/ml/", f"http://127.0.0.1:{urlsplit(served.url).port}{upstream_path}") as proxy,
        httpx.Client(base_url=proxy.url, timeout=120, trust_env=False) as http,
    ):
        assert http.get("/ml/healthz").is_success
        assert accepted(http.get("/ml/openapi.json"))["servers"] == [{"url": "/ml"}]
        assert "/ml/openapi.json" in http.get("/ml/docs").raise_for_status().text
        http.headers["Authorization"] = "Bearer ann-key"
        dataset = upload(http, "/ml/datasets", table())
        stored = accepted(dataset)["id"]
        job = http.post("/ml/jobs", json={"dataset": stored} | QUICK, headers=WAIT)
        study = {"datasets": [stored], "optimizers": {"a": QUICK["optimizer"]}, "validation": None}
        for created in (dataset, job, http.post("/ml/studies", json=study, headers=WAIT)):
            assert accepted(http.get(created.headers["Location"]))["id"] == created.json()["id"]
        assert "event: end" in http.get(f"{job.headers['Location']}/events").text
        assert http.put(job.headers["Location"]).headers["Allow"] == "GET, DELETE"
        assert "/ml/docs" in refusal(http.get("/ml/nowhere"), 404)
        for page in ("/ml/", "/ml/nowhere", f"{job.headers['Location']}/report.html"):
            html = http.get(
                page, headers={"Accept": "text/html", "Sec-Fetch-Mode": "navigate"}, follow_redirects=True
            ).text
            links = re.findall(r'(?:href|src|action)="(/[^"]*)"', html)
            assert links
            assert all(link.startswith("/ml/") for link in links), links


def test_a_generated_python_client_submits_a_file_and_json(need, served, tmp_path):
    need("openapi-python-client")
    reader = Reader(tmp_path, served.url, "ann-key")
    reader.run(program("openapi-python-client"), "generate", "--url", f"{served.url}/openapi.json")
    # A default that the client sent by itself would contradict the task, or the dataset.
    more = f"""
import importlib, pkgutil, wolfsift_api_client
for module in pkgutil.walk_packages(wolfsift_api_client.__path__, "wolfsift_api_client."):
    importlib.import_module(module.name)

from wolfsift_api_client.api.datasets import create_dataset
from wolfsift_api_client.api.jobs import get_job_report
from wolfsift_api_client.api.studies import get_study_report, submit_study
from wolfsift_api_client.models import *

rows = InlineData.from_dict({ROWS})
dataset = create_dataset.sync(client=client, body=DatasetRequest(rows, task=DatasetRequestTask.REGRESSION))
body = JobRequest(dataset.id, optimizer=Ibgwo4("ibgwo4", iterations=5), fitness=FitnessSpec(k=3))
job = submit_job.sync(client=client, body=body, prefer="wait=100")
print(get_job_report.sync(job.id, client=client).indices)
body = StudyRequest.from_dict({{"datasets": [dataset.id], "optimizers": {{"a": "random"}}, "validation": None}})
study = submit_study.sync(client=client, body=body, prefer="wait=100")
assert isinstance(get_study_report.sync(study.id, client=client), StudyReport)
"""
    script = tmp_path / "wolfsift-api-client/example.py"
    script.write_text(example("python") + more)
    reader.check_indices(sys.executable, script)
