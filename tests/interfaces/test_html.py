"""A job's page, in a browser."""

import csv
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

import wolfsift
from tests.interfaces import reports
from tests.interfaces.reports import KINDS, LOOK_ALIKES, assert_usable, printed, report_of, select
from tests.interfaces.tables import AWKWARD_LABELS, AWKWARD_NAMES, ENDLESS, QUICK, awkward, planted
from tests.support.browser import LAPTOP
from wolfsift.html import Frame, render_progress, render_report, render_study
from wolfsift.html.verdict import of_job
from wolfsift.text import printable
from wolfsift_contract.studies import StudyReport

page = reports.page
pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing from font")
CHARTS = {"regression": 6, "not validated": 2, "odd names": 8}


def chart_texts(page, name):
    return page.get_by_role("img", name=name).locator("text").all_text_contents()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).press("Enter")
    return Path(started.value.path())


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_opens_with_its_verdict_and_prints_every_feature(kind, page):
    report = report_of(kind)
    verdict = of_job(report)
    page.set_content(render_report(report))
    assert page.inner_text("h1") == verdict.title
    assert page.locator("h1").bounding_box()["y"] < LAPTOP["height"] / 4
    assert " ".join(page.locator(".finding").all_text_contents()).replace("\xa0", " ") == verdict.text
    assert page.locator(".verdict li").all_text_contents() == verdict.cautions + verdict.notes
    sections = page.locator("h2[id]").evaluate_all("all => all.map(each => each.id)")
    assert sections == ["features", *["held-out"] * bool(report.validation), "methods", "search"]
    assert json.loads(page.text_content("pre")) == report.spec
    assert page.locator("svg").count() == page.locator("[download$='.svg']").count() == CHARTS.get(kind, 9)
    assert_usable(page)
    assert printed(page, ".features .name") == [feature.name for feature in report.ranking]
    assert len(printed(page, "td, svg")) == page.locator("td, svg").count()


def test_a_report_shows_the_evidence(page):
    report = report_of("evidence")
    page.set_content(render_report(report))
    text = page.inner_text("main").replace("\xa0", " ")
    gain, number = report.validation.gains["required_only"], next(each for each in report.ranking if each.stand_ins)
    for words in (
        "model knn",
        report.design.reason,
        report.methods,
        "Sensitivity of 'ill'",
        "at 'north', fewer 'ill'",
        f"{gain.interval[0]:+.3f} to {gain.interval[1]:+.3f}",
        f"{number.effects[0].size:+.2f} SD",
        f"{number.q_value:#.2g}",
        f"{number.stand_ins[0].name} ({number.stand_ins[0].correlation:.2f})",
    ):
        assert words in text
    assert any(label.startswith("site = ") for label in chart_texts(page, "means in each class"))
    values = {f"{point.held_out.balanced_accuracy:.3f}" for point in report.validation.by_size}
    assert values <= {*chart_texts(page, "number of features kept")}


def test_on_noise_chance_is_drawn_and_agreement_is_one_bar(page):
    page.set_content(render_report(report_of("noise")))
    assert {"Chance", "0.500"} <= {*chart_texts(page, "of the baselines")}
    assert "chance" in chart_texts(page, "number of features kept")
    assert "may be the work of chance" in page.inner_text("#features + *")
    texts = chart_texts(page, "chosen by all the searches")
    assert texts[-10:] == [*(f"{folds} of 5 folds" for folds in range(5, 0, -1)), "51", "0", "0", "0", "0"]


def test_look_alike_names_are_told_apart_in_a_chart(page):
    page.set_content(render_report(report_of("odd names")))
    names = chart_texts(page, "means in each class")[: len(LOOK_ALIKES)]
    for difference in ("visit 1 ", "visit 2 ", "visit 11", "初回", "二回"):
        assert sum(difference in name for name in names) == 1


def test_counts_are_whole_and_true_classes_are_in_rows(page):
    report = select(*planted(40, classes=10), validation={"folds": 2})
    report.validation.confusion = np.pad([[11, 1041], [7, 23]], (0, 8)).tolist()
    page.set_content(render_report(report))
    chart = page.get_by_role("img", name="predicted class")
    box = {count: chart.get_by_text(count, exact=True).bounding_box() for count in ("11", "1,041", "23")}
    assert box["11"]["x"] + box["11"]["width"] < box["1,041"]["x"]
    assert box["11"]["y"] == box["1,041"]["y"] < box["23"]["y"]


@pytest.mark.parametrize(("centre", "spread"), [(1e6, 1), (0, 1e-9), (0, 1e15)])
def test_an_axis_has_distinct_numbers_that_do_not_overprint(page, centre, spread):
    report = report_of("regression")
    report.curves.predicted_against_true = (centre + spread * np.array(report.curves.predicted_against_true)).tolist()
    page.set_content(render_report(report))
    texts = page.get_by_role("img", name="against its true value").locator("text").all()
    across = texts[: [each.text_content() for each in texts].index("true")]
    edges = [edge for box in (each.bounding_box() for each in across) for edge in (box["x"], box["x"] + box["width"])]
    assert len({each.text_content() for each in across}) == len(across) > 1
    assert edges == sorted(edges)


def test_users_text_stays_text_on_the_saved_page_and_in_its_downloads(page, tmp_path):
    report = select(awkward(), target=-1, require=AWKWARD_NAMES)
    html = render_report(report)
    (tmp_path / "saved.html").write_text(html, "utf-8")
    page.goto((tmp_path / "saved.html").as_uri())
    assert page.locator("script, img").count() == 0
    assert not re.search("[\x1b\x9b\u202e]|https?://", html)
    assert "</title><b>" in page.title()
    assert {*map(printable, AWKWARD_NAMES + AWKWARD_LABELS)} <= {*page.locator("th bdi").all_text_contents()}

    with download(page, "the feature list").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == [each.name.replace("=1+1", "'=1+1") for each in report.ranking]
    assert [float(row["effect"]) for row in rows] == [each.effects[0].size for each in report.ranking]
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    figure = ElementTree.parse(download(page, "the figure Means by class"))
    texts = {each.text for each in figure.iter("{http://www.w3.org/2000/svg}text")}
    assert {"$x^{$", "$\\bad$\\x9b", "=1+1", "{{ 7*7 }}"} <= texts
    assert json.loads(download(page, "the spec").read_text()) == report.spec


def test_a_job_s_page_names_its_file_date_and_id_and_takes_a_frame(page, client, tmp_path):
    awkward().iloc[:, [2, -1]].to_csv(tmp_path / "a&b.csv", index=False)
    job = client.wait(client.submit(tmp_path / "a&b.csv", target=-1, optimizer=QUICK, validation=None))
    frame = Frame(navigation="<nav>Jobs</nav>", actions="<button>Delete</button>", panel='<h2 id="predict">New</h2>')
    page.set_content(render_report(client.report(job), job, frame))
    for words in ("a&b.csv", job.id, f"{job.created_at:%Y-%m-%d %H:%M}", "Delete"):
        assert words in page.inner_text(".masthead")
    assert page.locator(".contents a").all_text_contents() == ["Features", "Predict", "Methods and data", "The search"]


def test_reports_of_earlier_releases_render():
    for file in Path(__file__).parents[1].glob("service/stored/*/answers.json"):
        stored = {path: answer for path, answer in json.loads(file.read_text()).items() if path.endswith("/report")}
        assert stored
        for path, answer in stored.items():
            if path.startswith("/jobs"):
                assert f">{answer['names'][0]}<" in render_report(wolfsift.Report.model_validate(answer))
            else:
                assert f">{answer['labels'][0]}<" in render_study(StudyReport.model_validate(answer))


def test_work_without_a_report_says_what_to_do(page, client):
    job = client.submit(*planted(), **ENDLESS)
    cancelled = client.cancel(job)
    assert 'http-equiv="refresh"' in render_progress(job)
    assert "0 of 1 search done" in render_progress(job)
    page.set_content(render_progress(cancelled.model_copy(update={"status": "failed", "error": "<b>cause"})))
    assert (page.inner_text("h1"), page.inner_text(".notice")) == ("This job failed", "<b>cause")
    assert "try again" not in page.inner_text("main")
    assert page.locator("meta[http-equiv=refresh]").count() == 0
    assert_usable(page)


def test_threads_draw_the_same_page_whatever_the_callers_style():
    X, y = planted()
    report = select(X, np.where(y, "$a$", "b"), validation=None)
    alone = render_report(report)
    with mpl.rc_context({"text.usetex": True, "font.size": 30}), ThreadPoolExecutor(4) as pool:
        assert set(pool.map(render_report, [report] * 4)) == {alone}
        assert mpl.rcParams["font.size"] == 30
