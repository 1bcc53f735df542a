"""Tables by URL, labels, callbacks and filters, through the client and the command line."""

import base64
import json
import queue
from pathlib import Path

import pandas as pd
import pytest
from pydantic import SecretStr
from standardwebhooks import Webhook

import wolfsift
from tests.interfaces.tables import QUICK, QUICKLY, WINE, planted
from tests.support import Serve
from tests.support.servers import S3
from wolfsift_client import Client, ServerError

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()


def files(request):
    name = request.path.partition("?")[0].rpartition("/")[2]
    if name == "moved.csv":
        return 302, {"Location": "/wine.csv"}, b""
    return (200, {}, Path(name).read_bytes()) if Path(name).is_file() else (404, {}, b"")


def test_with_no_server_the_command_fetches_a_url_itself(command, stand_in):
    url, options = stand_in(files).url, WINE[2:]
    expected = command(*WINE, "--reduced", "here.csv", "--save-model", "model")
    assert command("select", f"{url}/wine.csv?token=hidden", *options, "--reduced", "there.csv") == expected
    assert Path("here.csv").read_text() == Path("there.csv").read_text()
    assert command("predict", "model", f"{url}/moved.csv") == command("predict", "model", "wine.csv")
    study = command("study", f"{url}/wine.csv?token=hidden", *WINE[2:4], "--optimizer", "random", "--json")
    assert "wine.csv" in study
    absent = command("select", f"{url}/absent.csv?token=hidden", *options, code=2)
    assert "absent.csv cannot be fetched: the answer was 404" in absent
    assert "hidden" not in study + absent
    assert "the limit is 100" in command("select", f"{url}/wine.csv", *options, "--set", "limits.max_bytes=100", code=2)
    with pytest.raises(wolfsift.InvalidInput, match="fetches no URL"):
        wolfsift.select(f"{url}/wine.csv", target="cultivar")


def test_a_server_fetches_urls_and_calls_back(command, stand_in, folder, monkeypatch):
    calls = queue.SimpleQueue()
    source, receiver = stand_in(files), stand_in(lambda request: calls.put(request) or (200, {}, b""))
    wine, callback = f"{source.url}/wine.csv", {"url": f"{receiver.url}/ended", "secret": SecretStr(SECRET)}

    def called():
        request = calls.get(timeout=60)
        return Webhook(SECRET).verify(request.body, dict(request.headers))["data"]

    allowed = {"allowed_sources": source.url + "/", "allowed_callbacks": receiver.url + "/"}
    with Serve(folder / "service", workers=1, **allowed) as service, Client(service.url) as client:
        job = client.submit(wine, target="cultivar", optimizer=QUICK, callback=callback, labels={"by": "client"})
        assert called() == {"id": job.id, "status": "succeeded", "labels": {"by": "client"}}
        assert client.job(job.id).result == wolfsift.select("wine.csv", target="cultivar", optimizer=QUICK).result

        X, y = planted()
        X.rename("s{}".format).rename_axis("sample").to_csv("matrix.csv")
        sheet = pd.DataFrame({"sample": [f"s{row}" for row in X.index], "kind": y})
        assert client.upload(f"{source.url}/matrix.csv", samples=sheet, target="kind").rows == 60

        monkeypatch.setenv("WOLFSIFT_CALLBACK_SECRET", SECRET)
        there = ("--server", service.url, "--callback", callback["url"], "--label", "by=command")
        assert command("select", wine, *WINE[2:], *there, "--reduced", "small.csv") == command(*WINE)
        assert len(pd.read_csv("small.csv")) == 178
        assert called()["labels"] == {"by": "command"}
        study = command("study", wine, *WINE[2:4], "--optimizer", f"a={json.dumps(QUICK)}", *there, "--detach")
        assert called()["id"] == study.strip()


def test_a_url_that_the_server_does_not_allow_is_fetched_by_nobody(client, stand_in, folder):
    source = stand_in(files)
    with pytest.raises(ServerError, match="WOLFSIFT_ALLOWED_SOURCES"):
        client.submit(f"{source.url}/wine.csv", target="cultivar")
    for ask in (lambda url: client.predict("job", url), lambda url: client.submit_study([url], ["random"])):
        with pytest.raises(wolfsift.InvalidInput, match="URL"):
            ask(f"{source.url}/wine.csv")
    assert source.seen == []


def test_labels_and_filters_find_datasets_jobs_and_studies(command, client, service, monkeypatch):
    monkeypatch.setenv("WOLFSIFT_SERVER", service.url)
    server, labels = ("--server", service.url), ("--label", "trial.arm=a&b=c é", "--label", "site=north")

    def listed(*arguments):
        return [each["id"] for each in json.loads(command(*arguments, "--json"))]

    dataset = command("upload", "wine.csv", "-t", "cultivar", "--set", 'ignore=["hue"]', *server, *labels).strip()
    job, other = (
        command("select", "--dataset", dataset, *QUICKLY, *server, *each, "--detach").strip()
        for each in (labels, labels[2:])
    )
    study = command(
        "study", "--dataset", dataset, "--optimizer", f"a={json.dumps(QUICK)}", *server, *labels, "--detach"
    ).strip()
    (inner,) = client.wait(client.study(study)).jobs

    assert listed("datasets", *labels, "--name", "wine") == [dataset]
    assert listed("studies", *labels, "--dataset", dataset) == [study]
    assert [each for each in listed("jobs", *labels) if each != inner.id] == [job]
    assert listed("jobs", "--dataset", dataset) == [inner.id, other, job]
    assert listed("jobs", "--study", study) == [inner.id]
    assert listed("jobs", *labels, "--name", "cancer") == listed("datasets", "--label", "site=south") == []
    assert "site=north" in command("datasets", *labels)
    assert "is a dataset" in command("show", dataset, code=2)
    client.wait(job), client.wait(other)
    command("delete", dataset)
    assert listed("datasets", *labels) == []


def test_with_no_server_the_command_reads_s3_as_the_user(command, stand_in, folder, monkeypatch):
    pytest.importorskip("boto3")
    store = stand_in(files)
    for name, value in (S3(folder).settings | {"AWS_ENDPOINT_URL": store.url}).items():
        monkeypatch.setenv(name, value)
    assert command("select", "s3://lab/wine.csv", *WINE[2:]) == command(*WINE)
    assert (store.seen[0].path, "Credential=dummy" in store.seen[0].headers["Authorization"]) == ("/lab/wine.csv", True)
    assert "absent.csv cannot be fetched" in command("select", "s3://lab/absent.csv", *WINE[2:], code=2)
