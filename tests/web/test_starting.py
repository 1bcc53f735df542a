"""The form that starts a job, in a browser."""

import numpy as np
import pandas as pd
import pytest

from tests.support.work import QUICK, WAIT, accepted, finish, table, upload


@pytest.fixture
def at(visit, service):
    start = visit(service)
    start.open()
    return start


def names(http, name):
    return [each["name"] for each in accepted(http.get("/datasets"))["items"] if each["name"] == name]


def test_a_sample_becomes_a_report_by_keyboard_alone(at, http):
    keyboard = at.page.keyboard

    def tab_to(text):
        for _ in range(40):
            keyboard.press("Tab")
            if at.page.evaluate("document.activeElement.innerText").startswith(text):
                return keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {text}")

    tab_to("Genes")
    assert "Rows 60 Features 200" in at.understood()
    assert "There are 30 groups" in at.understood()
    tab_to("Select features")
    job = finish(http, at.arrive("jobs"))
    assert {"gene_7", "gene_42"} <= set(job["result"]["names"])
    at.see("Predict new rows")
    tab_to("Delete")
    tab_to("Delete the job")
    at.see("Jobs")
    assert http.get(f"/jobs/{job['id']}").status_code == 404


def test_any_column_can_be_the_target_when_the_guess_fails_and_nothing_is_kept(at, http, service):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)).round(3), columns=["a", "weight", "b"])
    at.drop({"previewed.csv": frame.assign(label="same", c=frame.a * frame.b).to_csv(index=False).encode()})
    target = at.field("Column to predict")
    assert "one class only" in at.refusal_beside(target)
    target.select_option(label="weight")
    assert "weight is a quantity" in at.understood()
    assert "label (constant)" in at.understood()
    assert at.page.locator(".refusal").count() == 0
    at.field("It holds").select_option(label="Classes")
    assert "too many to be classes" in at.refusal_beside(target)
    assert names(http, "previewed.csv") == []
    assert not any(b"weight" in file.read_bytes() for file in service.data_dir.glob("spool/*/file"))

    at.field("It holds").select_option(label="A quantity")
    at.press("Only store the table")
    stored = accepted(http.get(f"/datasets/{at.arrive('datasets')}"))
    assert (stored["name"], stored["target"], stored["task"]) == ("previewed.csv", "weight", "regression")
    at.press("Delete")
    at.press("Delete the dataset")
    at.see("Datasets")
    assert names(http, "previewed.csv") == []


def test_a_file_that_cannot_be_read_is_refused_where_it_was_dropped(at):
    at.choose_file("empty.csv", b"")
    assert "empty" in at.refusal_beside(at.page.locator("[data-file=file] input"))
    at.choose_file("genes.csv", table())
    assert "Rows 60 Features 20" in at.understood()
    assert at.page.locator(".refusal").count() == 0


def test_a_matrix_of_50_000_features_with_its_sample_sheet(at, http):
    samples = [f"S{number}" for number in range(12)]
    values = np.random.default_rng(0).integers(10, 99, size=(50_000, 12))
    matrix = pd.DataFrame(values, [f"gene{number}" for number in range(50_000)], samples).rename_axis("gene")
    sheet = pd.DataFrame({"sample": samples, "batch": [*"aabb"] * 3, "disease": ["ill", "well"] * 6})
    at.drop({"sheet.csv": sheet.to_csv(index=False).encode(), "matrix.csv": matrix.to_csv().encode()})
    assert "Rows 12 Features 50,000" in at.understood()
    assert at.field("Column to predict").input_value() == '"disease"'

    at.unfold("Study design")
    search = at.field("Search the columns for: Leave out")
    search.fill("gene4999")
    search.press("Enter")
    assert "gene4999 (named in ignore)" in at.understood()
    at.unfold("Columns")
    at.field("Search the columns by name or type").fill("gene49999")
    assert at.page.inner_text("#columns tbody").split()[:3] == ["gene49999", "number", str(values[-1, 0])]
    assert at.page.locator("*").count() < 2500
    at.press("Remove gene4999")
    assert "Features 50,000" in at.understood()


def test_columns_without_names_keep_their_meaning_when_the_target_moves(at, http):
    values = np.random.default_rng(1).normal(size=(30, 5)).round(2)
    values[:, [0, 4]] = np.arange(30)[:, None] % [3, 2]
    file = {"plain.data": pd.DataFrame(values).to_csv(index=False, header=False).encode()}
    at.drop(file)
    at.understood()
    at.unfold("Study design")
    at.field("Leave out").select_option(label="Column 3")
    at.understood()
    at.field("Column to predict").select_option(label="Column 1")
    at.understood()
    assert at.page.locator(".chips button").all_inner_texts() == ["Column 3"]
    at.press("Only store the table")
    spec = accepted(http.get(f"/datasets/{at.arrive('datasets')}"))["spec"]
    assert (spec["target"], spec["ignore"]) == (0, [1])
    at.follow("Start a job")
    stored = at.understood()
    at.drop(file)
    assert at.understood() == stored


def test_each_refusal_is_beside_its_field_and_every_option_arrives(at, http):
    at.drop({"genes.csv": table(seed=71)})
    at.understood()
    at.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    at.field("Optimizer").select_option(label="bpso")
    at.field("Inner validation").select_option(label="One hold-out split")
    for label, text in {"Population": "2", "Share held out": "1.5", "Seed": str(2**62 + 1)}.items():
        at.field(label).fill(text)
    at.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = false)")
    at.press("Select features")
    assert "3" in at.refusal_beside(at.field("Population"))
    assert "between 0 and 1" in at.refusal_beside(at.field("Share held out"))
    assert at.field("Population").is_visible()
    assert at.page.locator(".refusal").count() == 2

    at.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    entered = {"Population": "4", "Iterations": "2", "Share held out": "0.25", "Labels": "cohort = a=b"}
    for label, text in (entered | {"Fewest features": "21"}).items():
        at.field(label).fill(text)
    at.field("Always keep").select_option(label="g5")
    at.field("Positive class").select_option(label="a")
    at.field("Estimate the score on held-out rows").uncheck()
    at.understood()
    at.press("Select features")
    assert "only 20 can be chosen" in at.refusal_beside(at.field("Fewest features"))
    at.field("Fewest features").fill("")
    at.press("Select features")
    job = finish(http, at.arrive("jobs"))
    spec = job["spec"]
    assert spec["optimizer"].items() >= {"name": "bpso", "population": 4, "iterations": 2}.items()
    assert (spec["fitness"]["cv"], spec["seed"], spec["validation"]) == ({"holdout": 0.25}, 2**62 + 1, None)
    assert (spec["require"], spec["positive_class"], job["labels"]) == (["g5"], "a", {"cohort": "a=b"})


def test_running_again_changes_only_what_was_changed(at, http):
    options = {
        "preset": "hgdgwo-2021",
        "optimizer": {"iterations": 1, "population": 6},
        "fitness": {"scale": "robust", "cv": "loo"},
        "validation": {"folds": 2, "model": {"name": "logistic", "C": 0.5}},
        "seed": 2**62 + 1,
        "ignore": ["g3"],
        "require": [7],
        "labels": {"cohort": "spring"},
    }
    first = accepted(upload(http, "/jobs", table(seed=72), WAIT, **options))
    at.open(f"/?job={first['id']}")
    assert "g3 (named in ignore)" in at.understood()
    at.field("Most features").fill("3")
    at.press("Select features")
    second = finish(http, at.arrive("jobs"))
    assert second["spec"] == first["spec"] | {"max_features": 3}
    assert second["labels"] == first["labels"]


def test_a_job_whose_table_is_gone_runs_again_on_the_file(at, http):
    first = accepted(upload(http, "/jobs", table(seed=73), WAIT, ignore=["g3"], **QUICK))
    http.delete(f"/datasets/{first['dataset']['id']}").raise_for_status()
    at.open(f"/?job={first['id']}")
    assert "has been deleted" in at.page.inner_text("#stored")
    at.drop({"genes.csv": table(seed=73)})
    at.understood()
    at.press("Select features")
    assert finish(http, at.arrive("jobs"))["result"] == first["result"]
