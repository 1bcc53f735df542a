"""Progress, reports, lists and studies, in a browser."""

import io
import json

import pandas as pd
import pytest

import wolfsift
from tests.interfaces.tables import AWKWARD_LABELS, awkward
from tests.support.browser import PHONE, serious_faults
from tests.support.work import ENDLESS, QUICK, WAIT, accepted, finish, submit, table, upload
from wolfsift.text import printable

FILE_NAME = f"<img src=x onerror=alert(1)>{'long' * 30}.csv"
TOO_WIDE = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture
def at(visit, service):
    return visit(service)


@pytest.fixture(scope="module")
def job(service):
    """Its names and labels are markup."""
    spec = {"target": -1, "optimizer": QUICK["optimizer"], "labels": {"who": "<img src=x>"}}
    files = {"file": (FILE_NAME, awkward().to_csv(index=False))}
    with service.client() as http:
        return accepted(http.post("/jobs", files=files, data={"spec": json.dumps(spec)}, headers=WAIT))


def test_a_running_job_draws_its_curves_and_can_be_cancelled(at, http):
    running = submit(http, **ENDLESS)
    try:
        at.open(f"/jobs/{running}/report.html")
        at.page.wait_for_selector("[data-plots=size] path.run", state="attached")
        first = at.page.inner_text("#latest")
        at.page.wait_for_function("first => document.querySelector('#latest').textContent !== first", arg=first)
        at.press("Cancel the job")
        at.see("was cancelled")
        assert accepted(http.get(f"/jobs/{running}"))["status"] == "cancelled"
    finally:
        http.delete(f"/jobs/{running}")


def test_an_open_page_outlasts_an_outage_and_hears_of_the_end(at, http):
    running = submit(http, **ENDLESS)
    try:
        at.page.route("**/progress", lambda route: route.abort())
        at.open(f"/pages/jobs/{running}")
        at.page.get_by_text("cannot be reached").wait_for()
    finally:
        http.delete(f"/jobs/{running}")
    at.page.unroute("**/progress")
    at.see("There is no such job")


def test_a_report_predicts_and_gives_its_files(at, http, job, browser, tmp_path):
    at.open(f"/pages/jobs/{job['id']}")
    at.drop({"other.csv": table()})
    assert "$x^{$" in at.refusal_beside(at.page.locator("[data-file=file] input"))
    rows = awkward().to_csv(index=False).encode()
    at.drop({"new.csv": rows})
    at.see("60 predictions")
    assert at.page.locator("#predictions td.text").all_inner_texts() == [*map(printable, AWKWARD_LABELS)] * 20
    expected = http.post(f"/jobs/{job['id']}/predictions?format=csv", files={"file": rows}).content
    assert at.download(at.page.get_by_role("button", name="Download the predictions")) == expected

    def fetch(name):
        at.unfold("Download")
        return at.download(at.page.locator(".menu").get_by_role("link", name=name).first)

    (tmp_path / "model").write_bytes(fetch("The model"))
    assert list(wolfsift.load_model(tmp_path / "model").predict(awkward())) == AWKWARD_LABELS * 20
    assert len(pd.read_csv(io.BytesIO(fetch("Held-out predictions")))) == 60
    assert len(pd.read_csv(io.BytesIO(fetch("The feature list")))) == len(job["result"]["names"])
    at.unfold("Download")
    assert b"<svg" in at.download(at.page.locator(".menu .figures a").last)

    (tmp_path / "report.html").write_bytes(fetch("This report"))
    with browser.new_context(offline=True) as offline:
        saved, asked = offline.new_page(), []
        saved.on("request", lambda request: asked.append(request.url))
        saved.goto((tmp_path / "report.html").as_uri())
        assert asked == [saved.url]
        assert saved.inner_text("h1") == at.page.inner_text("h1")
        assert saved.locator("script, nav.site").count() == 0


def test_lists_are_filtered_and_paged(at, http):
    for number in range(27):
        files = {"file": (f"paged-{number:02}.csv", table(seed=800 + number, rows=10, features=2))}
        accepted(http.post("/datasets", files=files, data={"spec": '{"target": "label"}'}))
    at.open("/pages/datasets")
    at.field("File name").fill("PAGED-")
    at.press("Filter")
    at.page.wait_for_url("**name=PAGED-**")
    assert at.rows() == [f"paged-{number:02}.csv" for number in range(26, 1, -1)]
    at.follow("Older")
    at.page.wait_for_url("**cursor=**")
    assert at.rows() == ["paged-01.csv", "paged-00.csv"]

    labelled = finish(http, submit(http, labels={"batch": "a&b"}, **QUICK))
    at.open("/pages/jobs")
    at.field("Label").fill("batch=a&b")
    for status, found in (("failed", 0), ("succeeded", 1)):
        at.field("Status").select_option(status)
        at.press("Filter")
        at.page.wait_for_url(f"**status={status}**")
        assert len(at.rows()) == found
    at.follow("genes.csv")
    assert at.arrive("jobs") == labelled["id"]


def test_a_study_is_started_read_run_again_and_deleted(at, http):
    dataset = accepted(upload(http, "/datasets", table(seed=81)))["id"]
    at.open("/pages/new-study")
    at.press("Start the study")
    at.page.locator("[data-key=datasets] .refusal").wait_for()
    at.open(f"/pages/datasets/{dataset}")
    at.follow("Start a study")
    at.field("Optimizer").first.select_option(label="ibgwo4")
    for settings in at.page.get_by_text("Its settings").all():
        settings.click()
    at.field("Iterations").first.fill("2")
    at.field("Iterations").last.fill("0")
    at.press("Start the study")
    assert "1" in at.refusal_beside(at.field("Iterations").last)
    at.field("Iterations").last.fill("3")
    at.press("Start the study")
    study = finish(http, at.arrive("studies"), "studies")
    iterations = {label: each["iterations"] for label, each in study["spec"]["optimizers"].items()}
    assert (study["spec"]["datasets"], iterations) == ([dataset], {"ibgwo4": 2, "ibgwo4-2": 3})

    at.page.locator(".menu").wait_for()
    assert at.page.locator(f"a[href$='/pages/jobs/{study['jobs'][0]['id']}']").count()
    at.follow("Run again")
    at.press("Start the study")
    again = finish(http, at.arrive("studies"), "studies")
    assert again["id"] != study["id"]
    assert again["spec"] == study["spec"]
    at.page.locator(".menu").wait_for()
    at.press("Delete")
    at.press("Keep it")
    assert http.get(f"/studies/{again['id']}").status_code == 200
    at.press("Delete")
    at.press("Delete the study")
    at.see("Studies")
    assert http.get(f"/studies/{again['id']}").status_code == 404


def test_the_reference_lists_every_operation_and_tries_one(at, http):
    paths = accepted(http.get("/openapi.json"))["paths"]
    assert not [path for path in paths if path == "/" or path.startswith(("/pages", "/sign", "/docs"))]
    at.open("/docs#create_dataset")
    shown = at.page.locator(".trial").evaluate_all("forms => forms.map(({dataset}) => [dataset.verb, dataset.path])")
    assert sorted(shown) == sorted([method.upper(), path] for path in paths for method in paths[path])
    at.press("Send")
    at.page.locator("#create_dataset pre", has_text='"rows": 8').wait_for()


def test_every_page_is_accessible_fits_a_phone_and_keeps_text_as_text(visit, service, http, job, need):
    need("axe-core")
    at, dataset = visit(service, viewport=PHONE), job["dataset"]["id"]
    fields = {"datasets": [dataset], "optimizers": {"<img src=x>": QUICK["optimizer"], "b": QUICK["optimizer"]}}
    study = accepted(http.post("/studies", json=fields, headers=WAIT))["id"]
    stopped = accepted(http.post("/studies", json=fields | {"optimizers": {"<img src=x>": ENDLESS["optimizer"]}}))
    http.post(f"/studies/{stopped['id']}/cancel")
    rows = {FILE_NAME: awkward().to_csv(index=False).encode()}

    def preview():
        at.drop(rows)
        at.understood()
        at.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        at.field("Optimizer").select_option(label="auto")
        at.field("Always keep").select_option(index=1)
        at.field("Most features").fill("0")
        at.press("Select features")
        at.page.wait_for_selector(".refusal")

    def predict():
        at.drop(rows)
        at.see("60 predictions")

    pages = {
        "/": preview,
        f"/pages/jobs/{job['id']}": predict,
        f"/pages/jobs/{stopped['jobs'][0]['id']}": None,
        f"/pages/studies/{stopped['id']}": lambda: at.press("Delete"),
        f"/pages/datasets/{dataset}": None,
        f"/pages/new-study?study={study}": None,
        f"/pages/jobs?dataset={dataset}&study=all": None,
        "/pages/studies": None,
        "/pages/datasets?name=onerror": None,
        "/pages/jobs/<img src=x>": None,
        "/docs#submit_job": None,
    }
    for path, prepare in pages.items():
        at.open(path)
        if prepare:
            prepare()
        assert (path, at.page.locator("main img").count(), at.page.evaluate(TOO_WIDE)) == (path, 0, 0)
        assert (path, serious_faults(at.page)) == (path, [])
