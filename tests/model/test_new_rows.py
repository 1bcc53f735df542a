import gzip
import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics

import wolfsift
from tests.model.tables import NEEDED, QUICK, clinic, spec_for
from wolfsift import InvalidInput
from wolfsift.model.sheets import held_out_csv, predictions_csv


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def fit(data, y=None, **fields):
    return wolfsift.fit(data, y, **QUICK | {"fitness": {"model": "logistic"}} | fields)


def fit_clinic(data=None, task="classification", **fields):
    return wolfsift.fit(clinic() if data is None else data, **spec_for(task, "logistic", **fields))


@pytest.fixture(scope="module")
def model():
    return fit_clinic(csv(clinic()))


@pytest.fixture(scope="module")
def new():
    return clinic(60, seed=1)


FORMS = {
    "shuffled columns": lambda new: new[["marker", "noise", "site", "dose"]],
    "other letter case": lambda new: new.rename(columns=str.upper),
    "a stream": lambda new: io.BytesIO(gzip.compress(csv(new[NEEDED]))),
    "decimal commas": lambda new: csv(new, sep=";", decimal=","),
    "UTF-16 with tabs": lambda new: new.to_csv(sep="\t").encode("utf-16"),
    "Parquet": lambda new: new.astype({"site": "category"}).to_parquet(),
    "features in rows": lambda new: new[NEEDED].rename(index="s{}".format).T.to_csv().encode(),
    "JSON": lambda new: {"X": new.replace(np.nan, None).to_numpy().tolist(), "feature_names": list(new)},
    "every column, unnamed": lambda new: new.drop(columns="outcome").to_numpy(),
    "the needed columns, unnamed": lambda new: {"X": new[NEEDED].to_numpy().tolist()},
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_the_rows_gives_the_same_answer(form, model, new):
    expected = model.predict_proba(new)
    assert (model.predict_proba(FORMS[form](new)) == expected).all()
    assert (model.predict_proba(FORMS[form](new[:1])) == expected[:1]).all()


def test_what_cannot_be_read_is_refused_by_name(model, new):
    for data, cause in (
        (csv(new.drop(columns=["dose", "site"])), "lacks 2 columns.*'dose', 'site'"),
        (new.rename(columns="the {}".format), "lacks 3 columns"),
        (csv(new.assign(dose=["lots", *new.dose[1:]])), "Row 2, column 'dose', holds 'lots'"),
        (new.assign(dose=np.inf), "'dose'.*infinite"),
        (pd.concat([new, new.dose], axis=1), "2 columns named 'dose'"),
        ({"X": [[1, 2]]}, "2 columns.*Name the columns"),
        ({"X": [[1, "north", 2], [1]], "feature_names": NEEDED}, r"X\[1\] has 1 cell"),
        (csv(new[:0]), "no rows"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            model.answer(data)


def test_blanks_unseen_levels_and_far_values_are_counted_and_noted(model):
    answer = model.answer(b"dose,site,marker\n1,north,0\n,,\n900,east,0\nNA,east,1\n")
    assert (len(answer.predictions), answer.blank_cells, answer.unseen_cells) == (4, 4, 2)
    blank, unseen, far = answer.notes
    assert "4 blank cells" in blank
    assert "'site'" in unseen and "'east'" in unseen  # noqa: PT018
    assert "row 3, 'dose' is 900" in far
    with pytest.warns(UserWarning, match="never saw"):
        model.predict({"X": [[0, "east", 0]], "feature_names": NEEDED})


def test_an_unseen_batch_gets_the_training_average(new):
    train = clinic().assign(batch=["a", "b"] * 60)
    train.loc[train.batch == "b", "dose"] += 3
    model = fit_clinic(train, "regression", adjust=["batch"])
    assert model.columns == [*NEEDED, "batch"]
    first, second, unseen = (model.answer(new.assign(batch=batch)) for batch in "abc")
    assert unseen.predictions == pytest.approx(np.mean([first.predictions, second.predictions], axis=0), abs=1e-4)
    assert abs(first.predictions[0] - second.predictions[0]) > 1
    assert any("batch that training never saw" in note for note in unseen.notes)


def test_a_second_cohort_is_scored(model, new):
    labels = (
        new.outcome.mask(new.index == 0, "").mask(new.index == 1, "dead").mask(new.index == 2, new.outcome.str.upper())
    )
    answer = model.evaluate(csv(new.assign(outcome=labels)))
    truth, ill = new.outcome[2:], np.array(answer.probabilities)[2:, 0]
    assert (len(answer.predictions), answer.scored_rows) == (60, 58)
    assert answer.scores.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(truth, answer.predictions[2:])
    )
    assert answer.scores.roc_auc == pytest.approx(metrics.roc_auc_score(truth == "ill", ill))
    assert all(low <= getattr(answer.scores, name) <= high for name, (low, high) in answer.intervals.items())
    assert any("'dead'" in note for note in answer.notes)
    assert model.evaluate(new[NEEDED][2:], truth).scores == answer.scores
    assert model.evaluate(new[new.outcome == "ill"]).scores.roc_auc is None
    with pytest.raises(InvalidInput, match="'outcome'"):
        model.evaluate(new[NEEDED])

    quantity = fit_clinic(task="regression")
    assert quantity.evaluate(new).scores.r2 == pytest.approx(metrics.r2_score(new.amount, quantity.predict(new)))
    with pytest.raises(InvalidInput, match="no probabilities"):
        quantity.predict_proba(new)


def test_a_cohorts_repeated_subjects_widen_its_intervals(new):
    model = fit_clinic(clinic().assign(patient=np.arange(120) // 2), groups="patient")
    copies = pd.concat([new.assign(patient=new.index)] * 9)
    apart, together = (np.ptp(model.evaluate(each).intervals["accuracy"]) for each in (copies[list(new)], copies))
    assert together > 2 * apart


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["0", "1"], [0.5, 1.5], ["=A1", "b"]])
def test_labels_come_back_as_they_were_given(labels):
    X = np.arange(40.0)[:, None] ** 2
    y = np.repeat(labels, 20)
    model = fit(X, y)
    assert model.predict(X[[0, -1]]).tolist() == labels
    assert [type(label) for label in model.classes.tolist()] == [type(labels[0])] * 2
    assert model.evaluate(X, y).scores.accuracy > 0.9
    assert b"\n=" not in predictions_csv(model.answer(X))


def test_each_training_row_alone_is_read_as_it_was_in_training():
    """Every column here takes other rows, or an option, to be understood."""
    rng, rows = np.random.default_rng(0), 40
    frame = pd.DataFrame(
        {
            "850": [f"{value:.3f}".replace(".", ",") for value in rng.uniform(1, 9, rows)],
            "cells": ["1.250", "12,5", "-9", "2.500"] * 10,
            "level": np.where(rng.random(rows) < 0.3, "<0,5", rng.integers(1, 9, rows).astype(str)),
            "log": np.where(rng.random(rows) < 0.3, "ND", rng.integers(-9, -1, rows).astype(str)),
            "grade": rng.choice(["1", "2", "3+", "<50", "New York"], rows),
            "flag": rng.choice(["x", ""], rows),
            "date": [f"2021-03-{day:02}" for day in rng.integers(1, 29, rows)],
            "y": rng.integers(0, 1000, rows),
        }
    )
    fields = {"target": "y", "task": "regression", "require": list(frame)[:-1], "groups": False, "time": False}
    fields["read"] = {"missing": ["-9"]}
    model = fit(csv(frame, sep="\t"), **fields)
    table = wolfsift.data.reader.read_table(csv(frame, sep="\t"), wolfsift.Spec(**fields))
    expected = np.hstack([each.values for each in model.pipeline.predict_rows(table, np.arange(rows), lambda: None)])
    assert [model.predict(csv(frame[row : row + 1], sep="\t"))[0] for row in range(rows)] == expected.tolist()
    inline = frame[2:3].assign(cells=-9).drop(columns="y")
    assert model.predict({"X": inline.to_numpy().tolist(), "feature_names": list(inline)})[0] == expected[2]
    with pytest.raises(InvalidInput, match="day or the month"):
        model.predict(frame[:1].assign(date="03/04/2021"))


def test_columns_without_names_go_by_position(new):
    frame = clinic()[["dose", "outcome", "noise", "marker"]]
    model, new = fit(csv(frame, header=False), target=1, require=[0, 2], max_features=2), new[list(frame)]
    whole = model.evaluate(csv(new, header=False))
    assert whole.scores.accuracy > 0.7
    assert model.answer(csv(new.drop(columns="outcome")[:1], header=False)).probabilities == whole.probabilities[:1]
    assert model.predict_proba(new.drop(columns="outcome").to_numpy()).tolist() == whole.probabilities


def test_a_column_is_never_taken_for_another_of_the_default_names():
    frame = clinic()[["noise", "dose", "marker"]].set_axis(["x0", "x1", "x2"], axis=1)
    model = fit(frame, clinic().outcome, require=["x1"], max_features=1)
    assert (model.predict(csv(frame[::-1].iloc[:, ::-1]))[::-1] == model.predict(frame)).all()
    for other in (frame[["x0"]], frame.rename(columns={"x1": "x7"}), frame[["x0"]].add_prefix("a")):
        with pytest.raises(InvalidInput, match=r"lacks 1 column.*'x1'"):
            model.predict(other)


def test_columns_that_share_a_name_are_never_confused():
    frame = clinic()[["noise", "dose", "other", "marker", "amount"]].set_axis(["a", "a", "B", "b", "y"], axis=1)
    model = fit(frame, target="y", task="regression", require=[1, 3], max_features=2)
    assert model.evaluate(frame).scores.r2 > 0.7
    assert (model.predict(frame.iloc[:, [3, 1]]) == model.predict(frame)).all()
    with pytest.raises(InvalidInput, match=r"lacks 1 column.*'b'"):
        model.predict(frame.drop(columns="b"))


def test_sparse_rows_and_libsvm():
    rng = np.random.default_rng(0)
    X = rng.integers(1, 9, (40, 6)) * (rng.random((40, 6)) < 0.5)
    X[0] = [0, 0, 5, 0, 0, 0]
    lines = [f"{row[2] + row[5]} " + " ".join(f"{at}:{row[at]}" for at in np.flatnonzero(row)) for row in X]
    model = fit("\n".join(lines).encode(), task="regression", require=[2, 5], max_features=2)
    expected = model.predict(X)
    assert expected == pytest.approx(X[:, 2] + X[:, 5], abs=0.5)
    assert (model.predict(sparse.csr_array(X)) == expected).all()
    assert model.predict(f"{lines[0]}\n".encode()) == expected[:1]


def test_a_matrix_with_a_sample_sheet(new):
    def files(frame):
        frame = frame.rename(index="S{}x".format).rename_axis("sample")
        matrix = frame[["noise", "dose", "marker"]].T.rename_axis("gene")
        return matrix.to_csv().encode(), frame[["site", "outcome"]][::-1].to_csv().encode()

    matrix, samples = files(clinic())
    model = fit(matrix, samples=samples, target="outcome", require=NEEDED, max_features=3)
    matrix, samples = files(new)
    answer = model.evaluate(matrix, samples=samples)
    assert answer.probabilities == model.predict_proba(new).tolist()
    assert answer.ids[:2] == ["S0x", "S1x"]
    with pytest.raises(InvalidInput, match=r"lacks 1 column.*'site'"):
        model.predict(matrix)


def test_ids_and_held_out_rows(new):
    train = clinic().assign(sample_id=[f"={number * 7919 % 1009}" for number in range(120)])
    model = fit_clinic(csv(train), validation={"repeats": 2})
    assert model.answer(csv(train[:2])).ids == list(train.sample_id[:2])
    rows = pd.read_csv(io.BytesIO(held_out_csv(model.held_out)))
    assert list(rows.id) == list("'" + train.sample_id) * 2
    assert list(rows.truth) == list(train.outcome) * 2
    assert list(rows.row) == list(range(2, 122)) * 2
    assert (rows.truth == rows.prediction).mean() == pytest.approx(model.report.held_out.accuracy)
    assert (rows.probability_ill + rows.probability_well).to_numpy() == pytest.approx(1, abs=1e-6)
