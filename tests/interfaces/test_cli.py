import json
import os
import pty
import re
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wolfsift
from tests.interfaces.tables import AWKWARD_NAMES, ENDLESS, QUICK, QUICKLY, WINE, awkward
from wolfsift.html.wording import signed
from wolfsift.text import printable
from wolfsift_cli import flags


def test_help_loads_nothing_heavy():
    script = "import sys, wolfsift_cli.main as m; m.run(['select', '--help']); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "--max-features" in words
    assert not words & {"numpy", "wolfsift.spec.selection", "httpx", "rich"}


def test_the_summary_and_json_give_the_librarys_answer(command):
    report = wolfsift.select("wine.csv", target="cultivar", optimizer=QUICK, seed=3, max_features=4)
    arguments = (*WINE, "--seed", "3", "--max-features", "4")
    assert json.loads(command(*arguments, "--json")) == report.result.model_dump(mode="json")
    summary = command(*arguments)
    assert f"Held-out balanced accuracy: {report.held_out.balanced_accuracy:.3f} (95% interval" in summary
    assert all(name in summary for name in report.names)
    assert f"Model: {report.model.name}\n" in summary
    assert summary.startswith("Signal found: 4 of 13 features")
    assert f"ours is {signed(report.validation.gains['all_features'].difference)} (" in summary


def test_flags_override_the_spec_file_and_set_overrides_both(tmp_path):
    file = tmp_path / "spec.json"
    file.write_text('{"dataset": "id", "seed": 1, "runs": 2, "optimizer": "bgwo", "fitness": {"k": 3}}')
    changes = ["optimizer.iterations=7", "runs=4", "read.separator=;"]
    assert flags.spec_fields(file, {"seed": 0, "runs": 3, "task": None, "fitness.model": "svm"}, True, changes) == {
        "seed": 0,
        "runs": 4,
        "optimizer": {"name": "bgwo", "iterations": 7},
        "fitness": {"k": 3, "model": "svm"},
        "validation": None,
        "read": {"separator": ";"},
    }


def test_a_reports_spec_repeats_it(command):
    report = wolfsift.select("diabetes.csv", target=0, task="regression", optimizer=QUICK, seed=5)
    Path("spec.json").write_text(json.dumps(report.spec))
    printed = command("select", "diabetes.csv", "--spec", "spec.json", "--json")
    assert json.loads(printed) == report.result.model_dump(mode="json")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("select", "absent.csv"), "does not exist"),
        (("select", "wine.csv"), "target"),
        (("select", "wine.csv", "--target", "colour\n"), "colour"),
        ((*WINE, "--runs", "0"), "runs"),
        ((*WINE, "--set", "fitness.kk=1"), "fitness.kk: no such option"),
        ((*WINE, "--set", "seed"), "FIELD=VALUE"),
        ((*WINE, "--spec", "cancer.csv"), "JSON"),
        ((*WINE, "--set", "data=other.csv"), "command line"),
        ((*WINE, "--set", "limits.max_rows=100"), "the limit is 100"),
        ((*WINE, "--bogus"), "--bogus"),
        ((*WINE, "--detach"), "--server"),
        ((*WINE, "--label", "a=b"), "Add --server"),
        ((*WINE, "--label", "a"), "NAME=VALUE"),
        ((*WINE, "--callback", "http://receiver.invalid"), "WOLFSIFT_CALLBACK_SECRET"),
        ((*WINE, "--n-jobs", "0"), "n_jobs"),
        ((*WINE, "--dataset", "id"), "one table"),
        (("select", "file:///wine.csv", "-t", "cultivar"), "https://"),
        ((*WINE, "--server", "nowhere"), "http://"),
        ((*WINE, "--html", "absent/report.html"), "cannot be written"),
        ((*WINE, "--reduced", "small.docx"), ".csv"),
        ((*WINE, "--html", "same.csv", "--reduced", "./same.csv"), "another file"),
        ((*WINE, "--held-out", "rows.csv", "--no-validation"), "needs validation"),
        ((*WINE, "--held-out", "rows.xlsx"), ".json"),
        ((*WINE, "--scoring", "r2"), "does not apply"),
        (("predict", "absent.wolfsift", "wine.csv"), "--save-model"),
        (("predict", "wine.csv", "wine.csv"), "not a Wolfsift model"),
        (("predict", "model", "wine.csv", "-o", "wine.csv"), "another file"),
        (("predict", "model", "wine.csv", "--set", "seed=1"), "seed"),
        (("sample", "iris.csv"), "cancer.csv"),
        (("study", "wine.csv", "--target", "cultivar"), "optimizers"),
        (("study", "wine.csv", "cancer.csv", "-t", "cultivar", "--optimizer", "random"), "cancer.csv: target"),
    ],
)
def test_bad_input_is_one_line_and_exit_code_2(command, arguments, cause):
    assert cause in command(*arguments, code=2)


@pytest.mark.parametrize("flag", ["--html", "--reduced", "--save-model", "--held-out"])
def test_the_input_is_never_overwritten(command, flag):
    table = Path("wine.csv")
    before = table.read_bytes()
    Path("soft.csv").symlink_to(table)
    Path("hard.csv").hardlink_to(table)
    for name in (str(table.resolve()), "soft.csv", "hard.csv"):
        assert "another file" in command(*WINE, flag, name, code=2)
    assert table.read_bytes() == before


@pytest.mark.parametrize(("name", "read"), [("small.csv", pd.read_csv), ("small.parquet", pd.read_parquet)])
def test_the_reduced_table_has_the_selected_columns(command, name, read):
    arguments = ("select", "cancer.csv", "-t", "diagnosis", *QUICKLY, "--reduced", name, "--html", "report.html")
    names = json.loads(command(*arguments, "--json"))["names"]
    pd.testing.assert_frame_equal(read(name), pd.read_csv("cancer.csv")[[*names, "diagnosis"]])
    assert names[0] in Path("report.html").read_text("utf-8")


def test_the_version_is_the_librarys(command):
    assert command("--version") == f"wolfsift {wolfsift.__version__}\n"


def test_the_sample_keeps_its_new_rows_apart_and_replaces_no_file_of_the_users(command):
    command("sample")
    old, new = (set(pd.read_csv(name)["id"]) for name in ("cancer.csv", "cancer-new.csv"))
    assert (len(old), len(new), old & new) == (500, 69, set())
    Path("cancer-new.csv").write_text("mine")
    assert "exists" in command("sample", code=2)
    assert Path("cancer-new.csv").read_text() == "mine"


def test_a_selection_delivers_the_same_here_and_on_a_server(command, service):
    def written(*arguments):
        names = {"--save-model": "model.wolfsift", "--held-out": "rows.csv", "--reduced": "small.tsv.gz"}
        command(*arguments, *(word for pair in names.items() for word in pair))
        small = pd.read_csv("small.tsv.gz", sep="\t").drop(columns="id", errors="ignore")
        return command("predict", "model.wolfsift", "cancer-new.csv"), Path("rows.csv").read_text(), small.to_dict()

    select, server = ("select", "cancer.csv", "-t", "diagnosis", *QUICKLY), ("--server", service.url)
    here, id = written(*select), command(*select, *server, "--detach").strip()
    assert written(*select, *server) == here
    assert written("show", id, "--wait", *server) == here
    assert command("predict", id, "cancer-new.csv", *server) == here[0]
    command("predict", id, "cancer-new.csv", *server, "--output", "predicted.csv")
    predicted, new = pd.read_csv("predicted.csv"), pd.read_csv("cancer-new.csv")
    assert predicted["id"].equals(new["id"])
    scores = json.loads(command("predict", "model.wolfsift", "cancer-new.csv", "--json"))["scores"]
    assert scores["accuracy"] == pytest.approx((predicted["prediction"] == new["diagnosis"]).mean())


def test_the_flags_for_a_design_reach_the_spec(command):
    genes = pd.read_csv("genes.csv").rename("s{}".format).rename_axis("sample")
    genes[["class"]].assign(day=range(60), batch=["u", "v", "w"] * 20)[::-1].to_csv("sheet.csv")
    genes.filter(like="gene_").T.to_csv("matrix.csv")
    design = ("--samples", "sheet.csv", "--time", "day", "--adjust", "batch", "--groups", "false")
    sizes = ("--min-features", "3", "--max-features", "3", "--scoring", "roc_auc", "--positive-class", "well")
    summary = command("select", "matrix.csv", "-t", "class", *QUICKLY, *design, *sizes, "--save-model", "model")
    report = wolfsift.load_model("model").report
    assert [report.spec[name] for name in ("time", "adjust", "groups")] == ["day", ["batch"], False]
    assert (len(report.names), report.scoring, report.positive_class) == (3, "roc_auc", "well")
    assert report.file_name == "matrix.csv"
    assert report.design.reason in " ".join(summary.split())
    assert len(command("predict", "model", "matrix.csv", "--samples", "sheet.csv").splitlines()) == 61


def test_users_text_stays_text(command):
    table = awkward().assign(sign=["+1", "-1", "-", "-1+cmd|x", " =A1", "+A1"] * 10)
    table.to_csv("awkward.csv", index=False)
    required = ("--set", f"require={json.dumps([*AWKWARD_NAMES, 'sign'])}")
    arguments = ("select", "awkward.csv", "-t", "-2", *QUICKLY, *required)
    summary = command(*arguments, "--reduced", "small.csv")
    assert all(printable(name) in summary for name in AWKWARD_NAMES)
    assert (summary + command(*arguments, "--json")).replace("\n", "").isprintable()
    small = pd.read_csv("small.csv")
    assert small.columns[1] == "'=1+1"
    assert "'@SUM(1)" in set(small.iloc[:, -1])
    assert small["sign"][:6].str.replace(" ", "").tolist() == ["+1", "-1", "-", "'-1+cmd|x", "'=A1", "'+A1"]


@settings(derandomize=True, database=None)
@given(st.text(st.characters(categories=["Cc", "Cs", "Zl", "Zp"])), st.text(st.characters(categories=["L", "N"])))
def test_printable_spells_out_controls_and_keeps_letters(controls, letters):
    assert printable(controls).isprintable()
    assert printable(controls + letters) == printable(controls) + letters


def test_a_terminal_sees_progress_while_json_stays_clean(folder):
    ours, theirs = pty.openpty()
    arguments = [sys.executable, "-m", "wolfsift_cli", *WINE, "--json"]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as child:
        os.close(theirs)
        screen = b""
        while b"100%" not in screen:
            screen += os.read(ours, 4096)
        assert json.load(child.stdout)["names"]
    os.close(ours)
    assert child.returncode == 0


def test_a_study_is_the_same_here_and_on_a_server(command, service):
    variant = "short=" + json.dumps(QUICK)
    arguments = ("study", "wine.csv", "--target", "cultivar", "--optimizer", "random", "--optimizer", variant)
    here = command(*arguments, "--html", "study.html")
    assert "2 optimizers on 1 dataset" in here
    assert "wine.csv" in Path("study.html").read_text("utf-8")
    assert command(*arguments, "--server", service.url) == here
    id = command(*arguments, "--server", service.url, "--detach").strip()
    assert command("show", id, "--wait", "--server", service.url).splitlines()[2:] == here.splitlines()[2:]
    assert id in command("studies", "--server", service.url)


def test_jobs_are_listed_shown_cancelled_and_deleted(command, service, monkeypatch):
    monkeypatch.setenv("WOLFSIFT_SERVER", service.url)
    done = command(*WINE, "--server", service.url, "--detach").strip()
    assert command("show", done, "--wait", "--html", "report.html") == command(*WINE)
    assert "<svg" in Path("report.html").read_text("utf-8")

    Path("endless.json").write_text(json.dumps(ENDLESS))
    endless = command(*WINE[:4], "--spec", "endless.json", "--server", service.url, "--detach").strip()
    try:
        assert re.search(f"{endless} +(queued|running)", command("show", endless))
    finally:
        assert "cancelled" in command("cancel", endless)
    assert "was cancelled" in command("show", endless, code=1)
    assert [job["id"] for job in json.loads(command("jobs", "--limit", "2", "--json"))] == [endless, done]
    assert endless not in command("jobs", "--status", "succeeded")
    command("delete", endless)
    command("show", endless, code=2)


def test_a_servers_refusal_is_exit_code_2_and_its_absence_3(command, service):
    assert "colour" in command("select", "wine.csv", "--target", "colour", "--server", service.url, code=2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No answer" in command("jobs", "--server", f"http://127.0.0.1:{deaf.getsockname()[1]}", code=3)
