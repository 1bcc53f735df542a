"""Labels, filters, and the size of a page."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from sqlalchemy import func, select, update

from tests.service import in_process
from tests.support.work import QUICK, WAIT, accepted, refusal, table, upload, without_clock
from wolfsift_services import datasets, jobs, listing, schema
from wolfsift_services.listing import Filters

PROBES = ("/healthz", "/readyz")


def listed(http, path, **filters):
    return [item["id"] for item in accepted(http.get(path, params=filters))["items"]]


def test_jobs_are_found_by_labels_dataset_status_and_name(http):
    mark, odd = uuid4().hex, "a=b & 100% 'Größe'_"
    labels = [{"run": mark, "cohort": "spring", "note": odd}, {"run": mark, "cohort": "autumn", "note": ""}]
    first, second = (accepted(upload(http, "/jobs", table(51), WAIT, labels=each, **QUICK)) for each in labels)
    assert [first["labels"], accepted(http.get(f"/jobs/{second['id']}"))["labels"]] == labels
    assert (first["dataset"], first["spec"]) == (second["dataset"], second["spec"])
    reports = [without_clock(accepted(http.get(f"/jobs/{job['id']}/report"))) for job in (first, second)]
    assert reports[0] == reports[1]

    ours, both = f"run={mark}", [second["id"], first["id"]]
    assert listed(http, "/jobs", label=ours) == listed(http, "/jobs", dataset=first["dataset"]["id"]) == both
    assert listed(http, "/jobs", label=[f"note={odd}", ours]) == [first["id"]]
    assert listed(http, "/jobs", label=[ours, "note="]) == [second["id"]]
    assert listed(http, "/jobs", label=ours, status="succeeded", name="GENES") == both
    for nothing in ({"status": "failed"}, {"name": "gene_"}, {"dataset": "0" * 32}, {"study": "0" * 32}):
        assert listed(http, "/jobs", label=ours, **nothing) == []
    assert listed(http, "/jobs", label=["cohort=spring", "cohort=autumn"]) == []
    assert listed(http, "/datasets", label=ours) == []


def test_a_study_and_a_dataset_have_labels_of_their_own(http):
    mark = uuid4().hex
    first = accepted(upload(http, "/datasets", table(52), labels={"run": mark, "stage": "raw"}))
    again = accepted(upload(http, "/datasets", table(52), labels={"stage": "checked"}))
    assert (again["id"], again["labels"]) == (first["id"], {"run": mark, "stage": "checked"})
    assert listed(http, "/datasets", label=[f"run={mark}", "stage=checked"], name="genes") == [first["id"]]
    assert listed(http, "/datasets", label=[f"run={mark}", "stage=raw"]) == []
    many = dict.fromkeys(map(str, range(31)), "")
    assert "labels" in refusal(upload(http, "/datasets", table(52), labels=many), 422)

    body = {"datasets": [first["id"]], "optimizers": {"a": QUICK["optimizer"]}, "runs": 1, "validation": None}
    study = accepted(http.post("/studies", json=body | {"labels": {"run": mark}}, headers=WAIT))
    assert study["labels"] == {"run": mark}
    assert listed(http, "/studies", label=f"run={mark}", dataset=first["id"], status="succeeded") == [study["id"]]
    assert listed(http, "/studies", label=f"run={mark}", dataset="0" * 32) == []
    assert listed(http, "/jobs", study=study["id"]) == [job["id"] for job in study["jobs"]]
    assert listed(http, "/jobs", label=f"run={mark}") == []


def test_no_route_overlooks_a_parameter_that_it_does_not_take(service):
    with service.client() as http:
        for path, methods in accepted(http.get("/openapi.json"))["paths"].items():
            for method in () if path in PROBES else methods:
                assert "tag: no such" in refusal(http.request(method, path.format(id="0" * 32) + "?tag=x"), 422)
        for query, cause in {
            "status=queued&status=running": "one value",
            "label=spring": "a name and a value",
            "label=a=%00": "control character",
            "label==b": "label",
            "name=%00": "NUL",
            "dataset=genes.csv": "dataset",
            "&".join(["label=a=b"] * 33): "at most 32",
        }.items():
            assert cause in refusal(http.get(f"/jobs?{query}"), 422)


def pages(backend, filters, limit, owner="ann"):
    cursor, found = None, []
    while True:
        found.append((page := jobs.list_(backend, owner, filters, limit, cursor)).items)
        if not (cursor := page.next):
            return found


@pytest.mark.parametrize("filters", [Filters(), Filters(labels=["a=b"])])
def test_pages_hold_each_of_the_owners_jobs_once(backend, monkeypatch, filters):
    monkeypatch.setattr(listing, "ROWS_AT_ONCE", 2)
    dataset = in_process.store(backend)
    ours = [in_process.submit_on(backend, dataset, labels={"a": "b"}) for _ in range(6)]
    in_process.submit(backend, owner="bob", labels={"a": "b"})
    for limit, sizes in ((2, [2, 2, 2]), (5, [5, 1]), (6, [6])):
        found = pages(backend, filters, limit)
        assert list(map(len, found)) == sizes
        assert [job.id for page in found for job in page] == ours[::-1]


def test_large_jobs_make_short_pages(backend):
    in_process.multiply(backend, in_process.submit(backend), 4)
    with backend.database.transaction() as sql:
        sql.execute(update(schema.jobs).values(error="x" * (listing.PAGE_BYTES // 2)))
    assert list(map(len, pages(backend, Filters(), 50))) == [2, 2, 1]


def test_long_column_names_are_not_stored_in_full_for_each_job(backend):
    names = [f"g{column}" + "é" * 100_000 for column in range(4)]
    header = ",".join([*names, "label"]).encode()
    job_id = in_process.submit(backend, header + b"\n" + table(features=4).partition(b"\n")[2], min_features=4)
    in_process.run_all(backend)
    assert jobs.get(backend, "ann", job_id).result.names == jobs.features(backend, "ann", job_id).names == names
    with backend.database.connect() as sql:
        lengths = select(*map(func.length, schema.jobs.c["spec", "dataset", "result", "report"]))
        assert sum(sql.execute(lengths).one()) < len(header) / 10


def test_uploads_at_once_keep_each_others_labels(backend):
    with ThreadPoolExecutor(6) as pool:
        (dataset,) = set(pool.map(lambda name: in_process.store(backend, **{name: "yes"}), "abcdef"))
    (found,) = datasets.list_(backend, "ann", Filters(labels=[f"{name}=yes" for name in "abcdef"]), 5, None).items
    assert (found.id, sorted(found.labels)) == (dataset, list("abcdef"))
