import json
import subprocess
import sys
from importlib import import_module
from itertools import islice
from operator import methodcaller
from pkgutil import iter_modules

import httpx
import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel
from scipy import sparse
from sklearn.svm import SVC

import wolfsift
import wolfsift_contract
from tests.interfaces.tables import ENDLESS, QUICK, planted
from wolfsift_client import Client, NoResult, ServerError, Unreachable


def relay(request, service):
    headers = {name: value for name, value in request.headers.items() if name != "Host"}
    url = service.url + request.path
    return httpx.request(request.method, url, headers=headers, content=request.body, timeout=60, trust_env=False)


def test_importing_it_loads_neither_numba_nor_the_server():
    script = "import sys, wolfsift_client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"numba", "numpy", "pandas", "fastapi", "sqlalchemy", "wolfsift_services"}


def forms():
    X, y = planted()
    mixed = X.assign(site=pd.Categorical(["n", None, "s"] * 20), id=range(60), mix=[1, "a", None] * 20)
    mixed.loc[4, "x1"] = np.nan
    numbers = X.astype({"x0": int})
    numbers.insert(1, "the kind", y.map({0: "a", 1: "b"}).where(y.index != 5))
    return {
        "frame with its target": (mixed.assign(kind=y), None, {"target": "kind"}),
        "frame and labels": (mixed.set_axis(range(60, 0, -1)), y.map({0: "None", 1: "01"}), {"ignore": ["x0", 1]}),
        "repeated names": (X.set_axis(["a", "a", "kind", 3, "b", "b"], axis=1), y, {}),
        "groups": (X.assign(patient=np.arange(60) // 4), y, {"groups": "patient"}),
        "features in rows": (X.assign(kind=y).T, None, {"target": "kind", "read": {"transpose": True}}),
        "numbers and a target among them": (numbers, None, {"target": "the kind", "ignore": [2]}),
        "labels named X": (X, y.rename("X"), {}),
        "long group ids": (X.assign(patient=2**60 + np.arange(60) // 4), y, {"groups": "patient"}),
        "arrays": (X.to_numpy(np.float32), y.to_numpy(bool), {"seed": np.int64(2), "require": np.array([1])}),
        "lists": (X.to_numpy().tolist(), list(X["x2"]), {"task": "regression"}),
        "lists with text and gaps": (
            mixed.astype(object).where(mixed.notna(), None).to_numpy().tolist(),
            y.tolist(),
            {},
        ),
        "an array of objects": (mixed.to_numpy(), y, {}),
        "a dict": ({"X": X.to_numpy(), "y": y, "feature_names": list(X)}, None, {"target": "sort"}),
        "sparse": (sparse.csr_array(X.clip(0).to_numpy()), y, {}),
    }


@pytest.mark.parametrize("form", forms())
def test_every_form_of_data_gives_the_librarys_result(client, form):
    data, y, fields = forms()[form]
    remote = client.select(data, y, optimizer=QUICK, **fields)
    plain = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in fields.items()}
    local = wolfsift.select(data, y, optimizer=QUICK, **plain)
    assert remote.result == local.result
    assert remote.dataset.model_dump(exclude={"read"}) == local.dataset.model_dump(exclude={"read"})


def test_datasets_jobs_and_studies(client, folder, capsys):
    dataset = client.upload("wine.csv", target="cultivar", ignore=["ash"])
    assert client.dataset(dataset.id).rows == 178
    assert dataset.id in [each.id for each in client.datasets()]
    job = client.wait(client.submit(dataset, optimizer=QUICK), progress=True)
    assert "100%" in capsys.readouterr().err
    assert client.features(job).mask == client.report(job.id).mask
    assert job.result.names[0] in client.report_html(job)
    assert client.select(**job.spec).result == job.result

    study = client.wait(client.submit_study([dataset], {"a": QUICK, "b": QUICK | {"transfer": "s1"}}))
    assert client.report(study).best[dataset.id]["a"].names == job.result.names
    assert next(client.studies("succeeded")).id == study.id
    assert "wine.csv" in client.report_html(study)
    assert "ibgwo4" in [method.name for method in client.optimizers()]
    for resource, fetch in ((study, client.study), (job, client.job), (dataset, client.dataset)):
        client.delete(resource)
        with pytest.raises(ServerError) as raised:
            fetch(resource.id)
        assert raised.value.status == 404


def test_a_jobs_model_predicts_alike_on_the_server_and_here(client, folder):
    job = client.wait(client.submit("cancer.csv", target="diagnosis", optimizer=QUICK))
    model, new = client.model(job), pd.read_csv("cancer-new.csv")
    answer = client.predict(job, "cancer-new.csv")
    assert answer == model.answer("cancer-new.csv")
    assert answer.scores.balanced_accuracy > 0.85
    needed = new[model.columns]
    for rows in (new, needed, {"X": needed.to_numpy(), "feature_names": model.columns}):
        assert client.predict(job.id, rows).probabilities == answer.probabilities
    assert sorted(int(row.id) for row in client.held_out(job).rows) == sorted(pd.read_csv("cancer.csv")["id"])
    kept = [*job.result.names, "diagnosis"]
    assert client.reduced(job)[kept].to_dict() == pd.read_csv("cancer.csv")[kept].to_dict()


def test_a_sample_sheet_goes_with_jobs_datasets_and_predictions(client):
    X, y = planted()
    X.index = [f"s{row}" for row in range(len(X))]
    sheet = pd.DataFrame({"sample": X.index, "kind": y.to_numpy()})[::-1]
    job = client.wait(client.submit(X.T, samples=sheet, target="kind", optimizer=QUICK))
    assert job.result.names == ["x2"]
    assert client.upload(X.T, samples=sheet, target="kind").id == job.dataset.id
    assert client.predict(job, X.T, samples=sheet).scores.accuracy == 1
    with pytest.raises(wolfsift.InvalidInput, match="stored dataset"):
        client.submit(job.dataset, samples=sheet)


def with_new_fields(answer, kind):
    """As a later release might send it: every record, however deep, has a field that this one does not know."""
    if isinstance(kind, BaseModel):
        return {name: with_new_fields(value, getattr(kind, name)) for name, value in answer.items()} | {"later": [1]}
    if isinstance(kind, dict):
        return {name: with_new_fields(value, kind.get(name)) for name, value in answer.items()}
    return list(map(with_new_fields, answer, kind)) if isinstance(kind, list) else answer


def test_fields_that_a_later_release_adds_are_overlooked(client, service, stand_in):
    dataset = client.upload(*planted())
    job = client.wait(client.submit(dataset, optimizer=QUICK, require=["x0"]))
    study = client.wait(client.submit_study([dataset], {"a": QUICK, "b": QUICK}))
    for ask in (
        *(methodcaller(name, job) for name in ("features", "report", "held_out")),
        *(methodcaller(name, each.id) for name, each in {"job": job, "study": study, "dataset": dataset}.items()),
        methodcaller("report", study),
        methodcaller("predict", job, planted()[0].assign(kind=planted()[1])),
        methodcaller("optimizers"),
    ):
        known = ask(client)

        def later(request, known=known):
            return 200, {}, json.dumps(with_new_fields(relay(request, service).json(), known)).encode()

        assert ask(Client(stand_in(later).url)) == known


def test_no_record_refuses_a_new_field():
    modules = [import_module(f"wolfsift_contract.{each.name}") for each in iter_modules(wolfsift_contract.__path__)]
    records = {each for module in modules for each in vars(module).values() if isinstance(each, type(BaseModel))}
    assert len(records) > 30
    assert [each for each in records if each.model_config.get("extra") == "forbid"] == []


def test_listing_follows_pages(client, service, stand_in):
    ids = [client.submit(*planted(), optimizer=QUICK, validation=None).id for _ in range(3)]

    def one_at_a_time(request):
        request.path += "&limit=1" if "?" in request.path else "?limit=1"
        return 200, {}, relay(request, service).content

    assert [job.id for job in islice(Client(stand_in(one_at_a_time).url).jobs(), 3)] == ids[::-1]


def test_waiting_times_out_and_cancelling_leaves_no_result(client):
    job = client.submit(*planted(), **ENDLESS)
    try:
        with pytest.raises(TimeoutError, match=job.id):
            client.wait(job, timeout=0)
    finally:
        client.cancel(job)
    with pytest.raises(NoResult, match="was cancelled"):
        client.wait(job)


def test_refusals_name_their_cause(client):
    X, y = planted()
    with pytest.raises(ServerError, match="max_feature: no such option") as raised:
        client.submit(X, y, max_feature=3)
    assert raised.value.status == 422
    with pytest.raises(wolfsift.InvalidInput, match="SVC cannot be sent"):
        client.submit(X, y, fitness={"model": SVC()})
    with pytest.raises(wolfsift.InvalidInput, match="59"):
        client.submit(X, y[:-1])


def test_a_lost_answer_starts_no_second_job(service, stand_in, folder):
    started = []

    def lose_the_first_answer(request):
        response = relay(request, service)
        started.append(response.json()["id"])
        return (response.status_code, {}, response.content) if len(started) > 1 else None

    job = Client(stand_in(lose_the_first_answer).url).submit("wine.csv", target="cultivar", optimizer=QUICK)
    assert started == [job.id, job.id]


def test_events_resume_after_a_dropped_connection(client, service, stand_in):
    job = client.wait(client.submit(*planted(), optimizer=QUICK))

    def break_off(request):
        whole = relay(request, service).content
        return 200, {"Content-Length": len(whole), "Content-Type": "text/event-stream"}, whole[:1000]

    flaky = stand_in(break_off)
    *iterations, end = Client(flaky.url, patience=5).events(job)
    assert len(flaky.seen) > 2
    assert [(each.search, each.iteration) for each in iterations] == [(s, i) for s in range(6) for i in range(1, 6)]
    assert end.status == "succeeded"


def test_a_busy_server_is_tried_again_within_patience(stand_in):
    busy = (503, {}, json.dumps({"title": "Busy", "status": 503, "detail": "The queue is full."}).encode())
    replies = iter([busy, busy, (200, {}, b"[]")])
    assert Client(stand_in(lambda _: next(replies)).url).optimizers() == []
    with pytest.raises(ServerError, match="The queue is full"):
        Client(stand_in(lambda _: busy).url, patience=0.2).optimizers()
    with pytest.raises(Unreachable):
        Client(stand_in(lambda _: None).url, patience=0.2).optimizers()
    with pytest.raises(wolfsift.WolfsiftError, match="does not answer as a Wolfsift server"):
        Client(stand_in(lambda _: (200, {}, b"<html>")).url).optimizers()


def test_the_key_goes_to_its_own_server_alone(stand_in, monkeypatch):
    other = stand_in(lambda _: (200, {}, b"[]"))
    own = stand_in(lambda _: (307, {"Location": other.url}, b""))
    monkeypatch.setenv("http_proxy", other.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("WOLFSIFT_API_KEY", "secret")
    with pytest.raises(ServerError, match="307"):
        Client(own.url + "/prefix/").job(other.url + "/../x?y")
    (request,) = own.seen
    assert request.headers["Authorization"] == "Bearer secret"
    assert request.path.startswith("/prefix/jobs/http%3A%2F%2F")
    assert other.seen == []
    with pytest.raises(wolfsift.InvalidInput) as raised:
        Client(own.url, "secret\n")
    assert "secret" not in str(raised.value)
