"""What becomes of each column, and of the target."""

import numpy as np
import pandas as pd
import pytest

from tests.data.samples import CSV, FRAME, X, Y, read, with_column, with_labels
from wolfsift import InvalidInput

MEASURED = [(row * 37) % 101 for row in range(40)]


def reasons(table):
    return {ignored.index: ignored.reason for ignored in table.summary.ignored}


def notes(table):
    return " ".join(table.summary.notes)


@pytest.mark.parametrize(
    ("cells", "name", "reason"),
    [
        (range(1001, 1041), "x", "an ID: a row counter"),
        *((MEASURED, name, "named like an ID") for name in ("id", "ID_REF", "PassengerId", "patientid", "Sample no")),
        ([f"Smith {each}" for each in MEASURED], "x", "free text"),
        ([f"PC {each}" if each % 4 == 0 else each for each in MEASURED], "x", "free text"),
        ([f"2024-01-{day:02}" for day in range(1, 31)], "x", "free text"),
        (["3", "3.0", ""] * 9, "x", "constant"),
        (["yes"] * 9, "x", "constant"),
        (["", "NA", "-"] * 9, "x", "empty"),
    ],
)
def test_ignored_columns_keep_their_places(cells, name, reason):
    table = with_column(cells, name)
    assert (reasons(table), table.names, table.positions.tolist()) == ({1: reason}, ["first", name], [0])


@pytest.mark.parametrize("name", ["count", "lipid", "BID", "ID2", "ARID1A", "body mass index"])
def test_an_integer_measurement_is_kept_though_no_value_repeats(name):
    assert with_column(sorted(MEASURED), name).values[1].tolist() == sorted(MEASURED)


def test_fractions_are_no_id():
    assert not reasons(with_column([each / 7 for each in MEASURED], "index"))


def test_a_counter_is_found_although_rows_are_dropped():
    frame = pd.DataFrame({"n": range(24), "x": X[:, 0], "y": np.where(np.arange(24) == 5, None, Y)})
    table = read(frame, target="y")
    assert (reasons(table), table.summary.dropped_rows) == ({0: "an ID: a row counter"}, 1)
    assert table.values[0].tolist() == np.delete(X[:, 0], 5).tolist()
    assert "Dropped 1 row" in notes(table)


@pytest.mark.parametrize("cell", ["abc", "<0.1", "#DIV/0!", "inf", "-Infinity", "1e999"])
@pytest.mark.parametrize("others", [MEASURED, [0, 1] * 20])
def test_a_stray_word_or_an_infinity_is_refused_by_its_place(cell, others):
    cells = [*others[:5], cell, *others[5:]]
    with pytest.raises(InvalidInput, match=f"Row 7, column 'x', holds '{cell}'"):
        with_column(cells)
    assert reasons(with_column(cells, ignore=["x"])) == {1: "named in ignore"}


def test_many_censored_values_are_not_taken_for_categories():
    with pytest.raises(InvalidInput, match="among numbers"):
        with_column(["<LOD" if each % 3 else each / 7 for each in MEASURED])


def test_categories():
    table = with_column(["None", "mild", "NA", "-", "mild"] * 4)
    np.testing.assert_array_equal(table.values[1, :5], [1, 2, np.nan, 0, 2])
    assert (table.summary.imputed_cells, table.categorical.tolist()) == (4, [False, True])
    graded = with_column(["0", "10", "2", "12+"] * 5)
    assert graded.values[1, :4].tolist() == [0, 2, 1, 3]
    assert "Read as categories" in notes(graded)
    assert with_column([30, 10, 20] * 4, "site_id", read={"categorical": [1]}).values[1, :3].tolist() == [2, 0, 1]


def test_the_target_counts_in_the_whole_table_and_other_positions_do_not():
    table = read(FRAME[["größe", "class", "income", "site", "change"]], target=1, ignore=[1], groups=2)
    assert reasons(table) == {1: "named in ignore", 2: "holds the groups"}
    assert (table.names, table.positions.tolist()) == (["größe", "income", "site", "change"], [0, 3])
    assert (table.groups[:4].tolist(), table.summary.groups) == ([0, 2, 1, 0], 3)


def test_long_ids_stay_apart_as_groups():
    frame = FRAME.assign(patient=10**18 + np.arange(24) // 2)
    for data in (frame, frame.to_csv(index=False)):
        assert read(data, target="class", groups="patient").summary.groups == 12


def test_repeated_names_stay_addressable():
    text = "a,a,A,y\n1,2,3,p\n3,5,4,q\n"
    assert read(text, target="y", ignore=[1]).positions.tolist() == [0, 2]
    assert read(text, target="y", ignore=["a"]).positions.tolist() == [2]
    with pytest.raises(InvalidInput, match=r"columns at \[0, 1\]"):
        read(text, target="a")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "target: name the column.*'größe'"),
        ({"target": "klass"}, "no column is named 'klass'.*'class'"),
        ({"target": 5}, "no position 5"),
        ({"target": -1, "ignore": [4]}, "from 0 to 3"),
        ({"target": -1, "ignore": [-1]}, "from 0 to 3"),
        ({"target": -1, "groups": "class"}, "is the target"),
        ({"target": -1, "groups": "change"}, "Row 6, column 'change', is missing"),
        ({"target": -1, "ignore": [0, 1, 2, 3]}, "No column is usable"),
        ({"target": "income"}, "regression"),
        ({"target": "site", "task": "regression"}, "Row 2, column 'site', holds 'Köln'"),
    ],
)
def test_refusals(fields, message):
    with pytest.raises(InvalidInput, match=message):
        read(CSV, **fields)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "+2", "-1", "2.0"], {"-1": 1, "+2": 2, "10": 1}),
        (["b", "10", "B", "9"], {"10": 1, "9": 1, "B": 1, "b": 1}),
        (["None", "Mild", "NA", ""], {"Mild": 1, "None": 1}),
        (["0", "1", ".", "?"], {"0": 1, "1": 1}),
        (["+", "-"], {"+": 1, "-": 1}),
        (["TRUE", "FALSE"], {"FALSE": 1, "TRUE": 1}),
        (["INF", "CTRL"], {"CTRL": 1, "INF": 1}),
        (["0.5", "1.5"] * 3, {"0.5": 3, "1.5": 3}),
    ],
)
def test_labels_are_as_typed_and_in_order(labels, classes):
    assert list(with_labels(labels).summary.classes.items()) == list(classes.items())


def test_likely_slips_in_typing_are_noted():
    assert notes(with_labels(["yes", "no", "Yes", "yes."])).endswith("separate classes: 'Yes', 'yes', 'yes.'.")
    assert "separate categories in: 'x'." in notes(with_column(["male", "female"] * 9 + ["MALE"]))
    assert "separate" not in notes(with_column(["male", "female"] * 9))


def test_truth_values_as_labels():
    assert read(X, Y > 2).classes == read(X, (Y > 2).tolist()).classes == ["False", "True"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a"] * 9, "one class only, 'a'"), ([each * 1000 for each in MEASURED], "regression"), ([1, "inf"], "infinite")],
)
def test_targets_that_are_no_classes(labels, message):
    with pytest.raises(InvalidInput, match=message):
        with_labels(labels)


def test_regression():
    table = with_labels([2.5, "-", -1, ""], task="regression")
    assert (table.labels.tolist(), table.summary.classes, table.summary.dropped_rows) == ([2.5, -1], None, 2)


def test_repeated_rows_are_counted():
    data = np.random.default_rng(0).integers(0, 3, (300, 200)).astype(float)
    data[0, :2] = np.nan, 0
    data[1:4] = data[0]
    data[1, 1], data[3, 1] = -0.0, 9
    assert "Found 2 repeated rows" in notes(read(data, np.arange(300) % 2))
    assert "repeated" not in notes(read(data[3:], np.arange(297) % 2))


def test_a_column_that_copies_the_target_is_named():
    frame = FRAME.assign(code=[7, 3] * 12, word=["u", "v"] * 11 + ["u", None], near=[3] + [3, 7] * 11 + [3])
    assert notes(read(frame, target="class")).endswith("'code', 'word'.")
    assert notes(read(FRAME.assign(cents=FRAME.income * 100), target="income", task="regression")).endswith(
        ": 'cents'."
    )
    assert "copies" not in notes(read(FRAME, target="income", task="regression"))


def test_the_summary_stays_small():
    data = np.zeros((4, 50_000))
    data[:, 0], data[:, -2] = [1, 5, 2, 3], [1, 1, 2, 3]
    summary = read(data, [0, 1, 0, 1], ignore=[49_998]).summary
    assert (summary.ignored_columns, summary.ignored[-1].index) == (49_999, 49_998)
    assert len(summary.model_dump_json()) < 60_000
