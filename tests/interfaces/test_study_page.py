"""A study's verdict and page."""

import numpy as np
import pytest

from tests.interfaces import reports
from tests.interfaces.reports import assert_usable, printed, report_of, scoring, study_of
from tests.interfaces.tables import QUICK, planted
from wolfsift.html import Frame, render_study, wording
from wolfsift.html.study_verdict import of_study

page = reports.page


def scored(table, labels="abc", **fields):
    """A row of held-out scores for each dataset."""
    job = report_of("evidence")
    rows = [{label: scoring(job, score) for label, score in zip(labels, row, strict=False)} for row in table]
    return study_of({f"table {place}": row for place, row in enumerate(rows)}, **fields)


def verdict_of(study):
    return of_study(study, {dataset: f"{dataset}.csv" for dataset in study.datasets})


STEADY = 0.9 - np.outer(np.arange(1, 11), [0.02, 0, 0.01])
CLOSE = STEADY + np.outer([1] * 3 + [0] * 7, [0, 0, 0.1])


@pytest.mark.parametrize(
    ("table", "title", "words"),
    [
        (STEADY, "b leads by more than chance", "The lead is real"),
        (STEADY[:6], "b is ahead, but that may be luck", "takes at least 7 datasets"),
        (CLOSE, "b is ahead, but that may be luck", "but its lead over 'c' may be luck"),
        (CLOSE[:, 1:], "a is ahead, but that may be luck", "No gap to another method is beyond chance"),
        ([[0.8, 0.9], [0.9, 0.8]], "No method leads", "shared by 'a', 'b'"),
        ([[0.8]], "Only a ran, so there is no lead to judge", "0.800 on one dataset"),
    ],
)
def test_it_says_whether_a_lead_is_real(table, title, words):
    verdict = verdict_of(scored(table))
    assert verdict.title == title
    assert words in verdict.text


def test_without_signal_there_is_no_winner():
    noise, real = report_of("noise"), report_of("evidence")
    row = {"a": scoring(noise, 0.55), "b": noise}
    barren = study_of({"shuffled": row})
    assert verdict_of(barren).title == "No signal found, so the order of the methods may be luck"
    assert 'class="best"' not in render_study(barren)
    mixed = verdict_of(study_of({"shuffled": row, "real": {"a": real, "b": real}}))
    assert "signal in 1 of 2 datasets, but none was found in 'shuffled.csv'" in mixed.text


def test_a_leaking_dataset_and_a_lack_of_validation_are_warned_of():
    verdict = verdict_of(study_of({"leaky": {"only": report_of("not validated")}}, validation=None))
    assert verdict.title.startswith("Not validated")
    assert verdict.cautions[0].startswith("In 'leaky.csv', a column may leak the answer")


def test_unequal_iterations_are_not_called_equal():
    optimizers = {"a": QUICK, "b": QUICK | {"iterations": 100}}
    assert wording.study_limits(scored([[0.8, 0.9]], optimizers=optimizers)) == "unequal iterations, from 5 to 100"
    assert wording.study_limits(scored([[0.8, 0.9]])) == "up to 5 iterations a search"
    assert wording.study_limits(scored([[0.8]], budget={"evaluations": 1500})) == "up to 1,500 evaluations a search"


def test_each_task_has_its_own_standing_and_features_kept(page):
    classes, quantity = report_of("noise"), report_of("regression")
    page.set_content(render_study(study_of({"classes": {"a": classes}, "quantity": {"a": quantity}})))
    kept = page.locator(".verdict tbody td:last-child").all_text_contents()
    assert kept == ["51.0", f"{len(quantity.indices)}.0"]
    assert page.locator(".verdict h2").all_text_contents() == [
        "Held-out balanced accuracy, on 1 dataset",
        "Held-out R², on 1 dataset",
    ]


def test_ten_datasets_and_many_methods_print_whole(page):
    labels = ["<script>", "$a$", *(f"a method with a very long label, number {each}, tuned" for each in range(6))]
    table = np.linspace(0.6, 0.99, 80).reshape(10, 8)
    page.set_content(render_study(scored(table, labels), {"table 0": "<i>first.csv"}))
    assert (page.locator("svg").count(), page.locator("script, i").count()) == (1 + 2 * 10, 0)
    assert_usable(page)
    assert {f"{each:.3f}" for each in [*table.flat, *table.mean(0)]} <= {*printed(page, "#scores + * td")}
    assert len(printed(page, "td")) == page.locator("td").count()


def test_a_served_study_links_its_jobs_and_a_saved_one_nothing(page, client):
    dataset = client.upload(*planted())
    study = client.wait(client.submit_study([dataset], optimizers={"a": QUICK, "b": QUICK}))
    report = client.report(study)
    page.set_content(render_study(report, study=study, frame=Frame(jobs_url="/under/jobs/")))
    for job in study.jobs:
        assert page.get_by_role("link", name=job.label, exact=True).get_attribute("href") == f"/under/jobs/{job.id}"
    saved = render_study(report, study=study)
    assert (study.id in saved, "/jobs/" in saved) == (True, False)
