"""Every way in gives the same answer."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse

import wolfsift
from tests.data.samples import Annotated, assert_same, read, values
from wolfsift.selector import WolfSelector
from wolfsift_client import bodies


def test_curl_client_command_and_selector_choose_alike(service, client, folder, shell_path, need):
    need("curl")

    def output(*command):
        return json.loads(subprocess.check_output(command))

    pd.read_csv("cancer.csv", nrows=110).to_csv("cancer.csv", index=False)
    spec = 'spec={"target": "diagnosis"}'
    job = output("curl", "-sf", "-H", "Prefer: wait=200", "-F", "file=@cancer.csv", "-F", spec, f"{service.url}/jobs")
    result, command = job["result"], ("wolfsift", "select", "cancer.csv", "--target", "diagnosis", "--json")
    assert output(*command) == result
    assert output(*command, "--server", service.url) == result
    assert client.select("cancer.csv", target="diagnosis").result.model_dump(mode="json") == result

    X = pd.read_csv("cancer.csv")
    selector = WolfSelector().fit(X, X.pop("diagnosis"))
    assert selector.get_feature_names_out().tolist() == result["names"]
    assert selector.get_support(indices=True).tolist() == result["indices"]


ROWS = 36
COLUMNS = {
    "float": lambda codes: codes / 3,
    "single": lambda codes: (codes / 3).astype("float32"),
    "integer": lambda codes: codes.fillna(9).astype("int16"),
    "nullable": lambda codes: codes.astype("Int64"),
    "long": lambda codes: codes.astype("Int64") * 2**58 + 1,
    "truth": lambda codes: codes > 1,
    "nullable truth": lambda codes: codes.astype("Int64") > 1,
    "decimal": lambda codes: codes.map(lambda code: Decimal(code) / 4, na_action="ignore"),
    "text": lambda codes: codes.map(dict(enumerate(["é", "None", "b b", "-"]))),
    "digits": lambda codes: codes.map("{:02.0f}".format, na_action="ignore"),
    "text category": lambda codes: codes.map(dict(enumerate("zyxw"))).astype("category"),
    "integer category": lambda codes: (codes.astype("Int64") * 5).astype("category"),
    "float category": lambda codes: (codes / 4).astype("category"),
    "time": lambda codes: pd.to_datetime(codes, unit="D", origin="2020-01-01"),
    "day": lambda codes: pd.to_datetime(codes, unit="D", origin="2020-01-01").dt.date,
    "arrow": lambda codes: codes.astype("double[pyarrow]"),
}


def as_the_server_reads(data, y, samples=None, **fields):
    with bodies.table(data, y, fields, samples) as form:
        files = {part: file.getvalue() for part, (_, file) in form["files"].items()}
    return read(files["file"], samples=files.get("samples"), **json.loads(form["data"]["spec"]))


def assert_agree(table, expected):
    assert_same(table, expected)
    assert (table.names, table.levels, table.ids) == (expected.names, expected.levels, expected.ids)
    np.testing.assert_array_equal(values(table), values(expected))
    assert table.roles.tolist() == expected.roles.tolist()
    assert table.summary.model_dump(exclude={"read"}) == expected.summary.model_dump(exclude={"read"})


@settings(derandomize=True, max_examples=6, deadline=None)
@given(
    kinds=st.lists(st.sampled_from(list(COLUMNS)), max_size=5),
    label=st.sampled_from(["integer", "nullable", "truth", "text", "digits", "integer category"]),
    gaps=st.booleans(),
    seed=st.integers(0, 99),
)
@example(kinds=list(COLUMNS), label="text", gaps=True, seed=0)
@example(kinds=list(COLUMNS), label="truth", gaps=False, seed=1)
def test_a_table_is_the_same_through_every_interface(kinds, label, gaps, seed):
    rng = np.random.default_rng(seed)

    def column(kind):
        codes = pd.Series(rng.permutation(ROWS) % 4, dtype=float)
        return COLUMNS[kind](codes.mask(gaps & (rng.random(ROWS) < 0.1)))

    X = pd.DataFrame({"size": rng.normal(size=ROWS)} | {f"{kind} {at}": column(kind) for at, kind in enumerate(kinds)})
    y = column(label).rename("kind")
    whole = X.assign(kind=y)
    expected, arrow = read(whole, target="kind"), pa.Table.from_pandas(whole).replace_schema_metadata()
    assert_agree(read(X, y[::-1]), expected)
    assert_agree(read(arrow, target="kind"), expected)
    assert_agree(read(whole.to_parquet(), target="kind"), expected)
    assert_agree(as_the_server_reads(X, y[::-1]), expected)
    if not any(kind in ("integer category", "float category") for kind in kinds):  # Its categories are text.
        assert_agree(read(pl.from_arrow(arrow), target="kind"), expected)


def omics():
    rng = np.random.default_rng(0)
    ids, genes = [f"s{row}x" for row in range(ROWS)], [f"g{column}" for column in range(8)]
    sheet = pd.DataFrame(
        {"kind": ["a", "b"] * 18, "dose": pd.Categorical([1, 5, 5] * 12), "age": rng.random(ROWS)}, ids
    )
    X = rng.poisson(0.7, (ROWS, 8)) * 1.0
    X[::2, 3] += 3
    counts, target = sparse.csr_array(X), {"target": "kind"}
    return {
        "genes in rows": (pd.DataFrame(X.T, genes, ids), None, sheet[::-1], target),
        "samples in rows": (pd.DataFrame(X, ids, genes), None, sheet[2:].reset_index(names="sample"), target),
        "annotated": (Annotated(counts, sheet, genes), None, None, target | {"require": ["age"]}),
        "a layer and labels": (
            Annotated(X * 0, sheet, genes, n=counts),
            sheet.kind[::-1],
            None,
            {"read": {"sheet": "n"}},
        ),
        "sparse": (counts.tocsc(), sheet.kind, None, {}),
        "polars": (pl.DataFrame(X, genes).with_columns(patient_id=pl.Series(ids)), pl.Series(sheet.kind), None, {}),
    }


@pytest.mark.parametrize("form", omics())
def test_the_client_and_the_library_answer_alike(client, form):
    data, y, samples, fields = omics()[form]
    fields |= {"optimizer": {"name": "bgwo", "population": 6, "iterations": 10}, "validation": None}
    local = wolfsift.select(data, y, samples=samples, **fields)
    assert 3 in local.indices
    assert client.select(data, y, samples=samples, **fields).result == local.result


def test_the_demo_prints_a_result_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    printed = subprocess.check_output([sys.executable, Path(__file__).parents[2] / "examples/demo.py"], text=True)
    assert "of 30 features predict diagnosis" in printed
    assert "Held-out balanced accuracy: 0.9" in printed
    assert list(tmp_path.iterdir()) == []
