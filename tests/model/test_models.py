import hashlib
import io
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import wolfsift
from tests.model.tables import CHOICES, clinic, spec_for
from wolfsift import InvalidInput, TooLarge
from wolfsift.data.reader import read_table
from wolfsift.learners.base import Trained
from wolfsift.limits import Limits
from wolfsift.model.building import build_model
from wolfsift.model.kinds import KINDS
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.fitting import deliver
from wolfsift.selection.plan import Plan
from wolfsift.selection.run import run_plan

TASKS = [("classification", 2), ("classification", 10), ("regression", 2)]


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(("task", "classes"), TASKS)
@pytest.mark.parametrize("choice", CHOICES, ids=str)
def test_a_saved_model_is_the_one_that_was_judged_and_answers_each_row_alike(choice, task, classes):
    train, fields = clinic(200, classes=classes), spec_for(task, choice, adjust=["other"])
    fitted = wolfsift.fit(train, **fields)
    model = wolfsift.load_model(saved(fitted))
    assert saved(model) == saved(fitted)
    assert model.report == fitted.report
    assert model.holds_rows == any(name in model.report.model.name for name in ("knn", "svm", "kernel_ridge"))

    spec = wolfsift.Spec.parse(fields)
    plan = Plan(read_table(train, spec), spec)
    judged = deliver(plan, model.report.indices, model.report.model, lambda: None)
    expected = next(judged.predict_rows(plan.table, np.arange(len(train)), lambda: None))
    if task == "regression":
        assert model.predict(train) == pytest.approx(expected.values, abs=1e-6)
    else:
        assert list(model.predict(train)) == [plan.table.classes[code] for code in expected.values]
        assert model.predict_proba(train) == pytest.approx(expected.probabilities, abs=1e-6)

    new = clinic(1000, seed=1)[model.columns]
    together = model.answer(new)
    assert together == fitted.answer(new)
    for row in (0, 255, 256, 777, 999):
        alone = model.answer({"X": new[row : row + 1].to_numpy().tolist(), "feature_names": model.columns})
        assert alone.predictions == together.predictions[row : row + 1]
        assert alone.probabilities == (together.probabilities and together.probabilities[row : row + 1])


def test_every_model_of_ours_has_a_name_in_the_format():
    def concrete(kind):
        return {each for child in kind.__subclasses__() for each in concrete(child)} or {kind}

    assert {kind.__name__ for kind in concrete(Trained) - set(KINDS.values())} <= {"FittedEstimator"}


def test_an_own_estimator_predicts_and_is_not_saved(tmp_path):
    train = clinic()
    model = wolfsift.fit(train, **spec_for("classification", DecisionTreeClassifier()))
    assert list(model.predict(train)) == list(train.outcome)
    with pytest.raises(InvalidInput, match="own estimator cannot be saved"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_what_the_first_release_stored_says_what_to_do():
    """Its tables have no names for their categories, and its reports no model."""
    spec = wolfsift.Spec.parse(spec_for("classification"))
    plan = Plan(replace(read_table(clinic(), spec), levels={}), spec)
    report = run_plan(plan, Watcher())
    with pytest.raises(InvalidInput, match=r"categories of 'site'.*Upload the file again"):
        build_model(plan, report)
    with pytest.raises(InvalidInput, match=r"kept no model.*submit the same spec"):
        build_model(plan, report.model_copy(update={"model": None}))


def test_files_that_are_no_model_are_refused(tmp_path):
    good = saved(wolfsift.fit(clinic(), **spec_for("classification")))
    for content, cause in (
        (b"", "not a Wolfsift model"),
        (pickle.dumps({}), "not a Wolfsift model"),
        (good[:-40], "damaged or cut short"),
        (good[:-99] + bytes([good[-99] ^ 1]) + good[-98:], "damaged or cut short"),
        (good.replace(b"model 1\n", b"model 2\n", 1), "format 2.*Upgrade"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            wolfsift.load_model(content)
    with pytest.raises(TooLarge):
        wolfsift.load_model(good, limits=Limits(max_bytes=100))
    with pytest.raises(InvalidInput, match="cannot be opened"):
        wolfsift.load_model(tmp_path / "absent")


def places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        if key != "report":
            yield tree, key
            if isinstance(tree[key], dict | list):
                yield from places(tree[key])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("choice", CHOICES[:-2], ids=str)
def test_a_wrongly_written_file_is_refused_or_still_predicts(choice):
    """Each fault comes with a valid checksum, so only the checks of shapes and indices stand before the kernels."""
    train, rng = clinic(200, classes=3), np.random.default_rng(0)
    model = wolfsift.fit(train, **spec_for("classification", choice, adjust=["other"]))
    first, outline, arrays = saved(model)[:-32].split(b"\n", 2)
    tree, refused = json.loads(outline), 0
    holders = list(places(tree))

    def attempt(arrays):
        content = b"\n".join([first, json.dumps(tree).encode(), arrays])
        try:
            assert len(wolfsift.load_model(content + hashlib.sha256(content).digest()).predict(train[:3])) == 3
        except InvalidInput:
            return 1
        return 0

    assert attempt(arrays) == 0
    for holder, key in holders:
        before = holder[key]
        if isinstance(before, dict) and before.get("dtype") == "<i8" and np.prod(before["shape"]):
            at = before["at"] + 8 * rng.integers(np.prod(before["shape"]))
            for wrong in (0, 2**40, -(2**40)):
                refused += attempt(arrays[:at] + np.int64(wrong).tobytes() + arrays[at + 8 :])
        holder[key] = [None, -1, 0, 10**9, "os.system", [], {}][rng.integers(7)]
        refused += attempt(arrays)
        holder[key] = before
    assert refused > len(holders) / 2
