"""Keys and cookies, under a path prefix."""

import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from sqlalchemy import select, update

from tests.support.browser import serious_faults
from tests.support.work import QUICK, accepted, finish, refusal, submit, table
from wolfsift_services import schema, sessions
from wolfsift_services.backend import Backend
from wolfsift_services.settings import Settings

BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


@pytest.fixture(scope="module")
def ann(keyed):
    with keyed.client("ann-secret") as http:
        yield http


@pytest.fixture(scope="module")
def job(ann):
    return finish(ann, submit(ann, **QUICK))["id"]


def sign_in(service, key="ann-secret", headers=None, **form):
    with service.client() as http:
        return http.post("/sign-in", data={"key": key, **form}, headers=headers)


def cookie_of(answer):
    return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}


def test_a_link_leads_through_signing_in_to_its_report_and_out_again(visit, keyed, ann, job, need):
    need("axe-core")
    at = visit(keyed, "/ml")
    assert at.open(f"/jobs/{job}/report.html").status == 401
    at.sign_in("ann")
    assert "not known" in at.refusal_beside(at.field("Key"))
    assert serious_faults(at.page) == []
    at.sign_in(" ann-secret ")
    assert at.arrive("jobs") == job
    (cookie,) = at.page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"], cookie["secure"]) == (True, "Lax", "/ml", False)
    assert at.page.evaluate("document.cookie") == ""

    for place in ("Jobs", "Studies", "Datasets", "API", "New job"):
        at.page.get_by_role("navigation").get_by_role("link", name=place, exact=True).click()
        at.page.locator("nav [aria-current]", has_text=place).wait_for()
        addresses = at.page.locator("[href], [action]").evaluate_all("all => all.map(each => each.href ?? each.action)")
        assert [each for each in addresses if not each.startswith(f"{at.url}/")] == []
    at.drop({"large.csv": table(features=300)})
    assert "the limit is 100,000" in at.refusal_beside(at.page.locator("[data-file=file] input"))
    at.drop({"genes.csv": table(seed=91, features=3)})
    at.understood()
    at.press("Only store the table")
    assert accepted(ann.get(f"/datasets/{at.arrive('datasets')}"))["features"] == 3

    at.press("Sign out")
    at.see("Sign in")
    with keyed.client() as http:
        refusal(http.get("/jobs", headers={"Cookie": f"{cookie['name']}={cookie['value']}"}), 401)
    at.open(f"/pages/jobs/{job}")
    at.sign_in("bob-secret")
    at.see("There is no such job")
    at.follow("See your jobs")
    at.page.get_by_text("There are no jobs yet").wait_for()


def test_a_page_on_another_port_cannot_act_with_the_cookie(visit, keyed, ann, job, tmp_path):
    at = visit(keyed, "/ml")
    at.open()
    at.sign_in("ann-secret")
    at.see("Find the features")
    (tmp_path / "index.html").write_text(
        f'<form method="post" action="{at.url}/jobs/{job}/cancel"><button>Cancel</button></form>'
        f'<form method="post" action="{at.url}/sign-out"><button>Out</button></form>'
        f'<a href="{at.url}/pages/jobs">Jobs</a>'
    )
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as neighbour:
        threading.Thread(target=neighbour.serve_forever, args=(0.01,), daemon=True).start()
        other = at.page.context.new_page()
        try:
            for control, status in (("text=Cancel", 403), ("text=Out", 403), ("text=Jobs", 200)):
                other.goto(f"http://127.0.0.1:{neighbour.server_port}/")
                with other.expect_response(f"{at.url}/**") as answer:
                    other.click(control)
                assert answer.value.status == status
                assert "wolfsift_session" in answer.value.request.all_headers()["cookie"]
        finally:
            other.close()
            neighbour.shutdown()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "same-site", "X-Requested-With": "wolfsift"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://lab.test", "X-Forwarded-Host": "lab.test"}, 200),
        ({"Origin": "http://lab.test", "X-Requested-With": "wolfsift"}, 200),
        ({"Origin": "http://other.lab.test", "X-Forwarded-Host": "lab.test"}, 403),
        ({"Origin": "http://lab.test:81", "X-Forwarded-Host": "lab.test"}, 403),
        ({"Origin": "null"}, 403),
        ({}, 403),
    ],
)
def test_the_cookie_changes_things_only_for_our_own_pages(keyed, job, headers, status):
    host = {name: value for name, value in headers.items() if name == "X-Forwarded-Host"}
    with keyed.client() as http:
        answer = http.post(f"/jobs/{job}/cancel", headers=cookie_of(sign_in(keyed, headers=host)) | headers)
    assert answer.status_code == status


def test_another_site_can_neither_sign_a_browser_in_nor_embed_an_answer(keyed, job):
    refusal(sign_in(keyed, headers={"Origin": "http://other.test"}), 403)
    embedded = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}
    with keyed.client() as http:
        refusal(http.get(f"/jobs/{job}", headers=cookie_of(sign_in(keyed)) | embedded), 403)


@pytest.mark.parametrize("headers", [{"X-Forwarded-Proto": "https"}, {"Origin": "https://a.test", "Host": "a.test"}])
def test_under_https_the_cookie_is_secure(keyed, headers):
    assert "; Secure" in sign_in(keyed, headers=headers).headers["set-cookie"]


def test_signing_in_leads_only_to_our_own_pages(keyed):
    foreign = ["//a.test", "/\\a.test", "https://a.test", "/\t/a.test", "/../x", "/a/%2E./../x", "", "javascript:0"]
    assert {sign_in(keyed, next=each).headers["location"] for each in foreign} == {"/ml/"}
    assert sign_in(keyed, next="/pages/jobs?label=a%3Db").headers["location"] == "/ml/pages/jobs?label=a%3Db"
    with keyed.client() as http:
        page = http.get(keyed.url + "//a.test", headers=BROWSER)
    assert 'data-then="/ml/"' in page.text
    refusal(sign_in(keyed, key="k" * 20_000), 413)


def test_a_session_holds_in_any_process_until_its_key_goes_or_it_expires(keyed):
    token = cookie_of(sign_in(keyed))["Cookie"].partition("=")[2]

    def restarted(keys):
        return Backend(Settings(data_dir=keyed.data_dir, api_keys=keys, redis_url="redis://127.0.0.1:0"))

    same, replaced = restarted("cy:new, ann:ann-secret"), restarted("ann:ann-newer, bob:bob-secret")
    assert (sessions.owner(same, token), sessions.owner(replaced, token)) == ("ann", None)
    with same.database.transaction() as sql:
        assert token not in sql.scalars(select(schema.sessions.c.id)).all()
        sql.execute(update(schema.sessions).values(expires=0))
    assert sessions.owner(same, token) is None
    for backend in (same, replaced):
        backend.close()
    assert not re.search(f"-secret|{token}", keyed.log.read_text())


def test_every_page_needs_a_key_and_its_owners(keyed, ann, job):
    dataset = accepted(ann.get(f"/jobs/{job}"))["dataset"]["id"]
    study = accepted(ann.post("/studies", json={"datasets": [dataset], "optimizers": {"a": QUICK["optimizer"]}}))["id"]
    works = [f"/pages/jobs/{job}", f"/pages/studies/{study}"]
    hers = [work + part for work in works for part in ("", "/progress", "/report.html")]
    hers += [f"/pages/datasets/{dataset}", f"/?job={job}", f"/?dataset={dataset}", f"/pages/new-study?study={study}"]
    with keyed.client("bob-secret") as bob, keyed.client() as nobody:
        for path in hers:
            refusal(bob.get(path), 404)
        refusal(bob.post("/pages/preview", json={"dataset": dataset}), 404)
        refusal(bob.post(f"/pages/jobs/{job}/predictions", files={"file": table()}), 404)
        assert "genes.csv" not in bob.get(f"/pages/new-study?dataset={dataset}").text
        for path in (*hers, "/", "/pages/jobs", "/pages/studies", "/pages/datasets", "/pages/samples/genes.csv"):
            refusal(nobody.get(path), 401)
        refusal(nobody.post("/pages/preview", files={"file": table()}), 401)


def test_pages_work_behind_a_proxy_that_takes_the_prefix_off(keyed):
    with keyed.client() as proxy:
        assert proxy.get("/ml").headers["location"] == "/ml/"
        sheet = re.search(r'href="/ml(/\S+\.css)"', proxy.get("/docs").text)[1]
        assert proxy.get(sheet).headers["cache-control"].endswith("immutable")
        assert (
            'data-then="/ml/pages/jobs?status=failed"' in proxy.get("/pages/jobs?status=failed", headers=BROWSER).text
        )


def test_programs_get_what_they_did(ann, job):
    java = {"Accept": "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "User-Agent": "Java/17"}
    for headers in ({}, java, {"Accept": "application/json, text/html"}):
        refusal(ann.get("/jobs/0", headers=headers), 404)
    page = ann.get("/jobs/0", headers=BROWSER)
    assert (page.status_code, page.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert "'unsafe" not in page.headers["content-security-policy"]
    assert ann.get(f"/jobs/{job}", headers=BROWSER).json()["id"] == job
    saved = ann.get(f"/jobs/{job}/report.html", headers=BROWSER)
    assert saved.status_code == 200
    assert not re.search("<(script|link)", saved.text)
