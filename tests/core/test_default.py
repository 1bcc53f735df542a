"""The default gives a good subset and a usable model on tables that do not suit nearest neighbours."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, r2_score

from tests.core.tables import QUICK, planted
from wolfsift import InvalidInput, Spec, fit, select
from wolfsift.data import oddities
from wolfsift.selection import search


def noted(report, *words):
    return any(all(word in note for word in words) for note in report.notes)


def spectra(rows, seed):
    """A faint peak on a baseline that shifts and tilts from row to row, so that every column copies the next."""
    rng, waves = np.random.default_rng(seed), np.linspace(-1, 1, 60)
    amounts = rng.normal(size=rows)
    baselines = 30 * rng.normal(size=(rows, 1)) + 5 * np.outer(rng.normal(size=rows), waves)
    return baselines + np.outer(amounts, np.exp(-np.square(waves / 0.2))) + rng.normal(0, 0.03, (rows, 60)), amounts


def test_a_signal_in_the_differences_between_like_columns_is_found():
    model = fit(*spectra(110, 0), task="regression", max_features=20, validation=None)
    new, amounts = spectra(500, 1)
    assert r2_score(amounts, model.predict(new)) > 0.98


def test_a_feature_that_matters_only_beside_another_is_kept():
    rng = np.random.default_rng(0)
    values, amounts = rng.normal(size=(100, 40)), rng.normal(size=100)
    values[:, 3], values[:, 30] = amounts + 3 * values[:, 30], 3 * values[:, 30]
    assert select(values, amounts, task="regression", validation=None).indices == [3, 30]


def test_many_weak_features_are_kept_and_smaller_panels_are_priced():
    report = select(*planted(120, 400, informative=150, shift=0.35))
    assert len(report.indices) >= 100
    assert report.validation.by_size[4].held_out.roc_auc < report.held_out.roc_auc - 0.1
    assert noted(report, "each adds a little")


def rare(rows, seed):
    values, labels = np.random.default_rng(seed).normal(size=(rows, 3)), np.arange(rows) % 50 == 0
    values[:, 1] += 2 * labels
    return values, labels


@pytest.mark.parametrize("model", ["auto", "logistic"])
def test_the_predicted_class_suits_the_scoring(model):
    new, labels = rare(20_000, 1)

    def called(scoring):
        fitness = {"scoring": scoring, "model": model}
        return fit(*rare(1500, 0), fitness=fitness, max_rows=500, validation=None).predict(new).astype(bool)

    balanced, by_f1, by_accuracy = map(called, ("balanced_accuracy", "f1", "accuracy"))
    assert balanced_accuracy_score(labels, balanced) > 0.8
    assert by_accuracy.mean() <= by_f1.mean() < balanced.mean() / 2
    assert (by_accuracy == labels).mean() > 0.975


def test_probabilities_follow_the_table_s_shares_and_not_the_sample_s():
    values, labels = rare(20_000, 0)
    model = fit(values, labels, max_rows=400, validation={"folds": 2, "max_rows": 400})
    assert model.predict_proba(values)[:, 1].mean() == pytest.approx(0.02, rel=0.3)
    called = model.predict(values).astype(bool)
    assert model.report.held_out.precision == pytest.approx(labels[called].mean(), abs=0.04)


def test_the_baselines_get_a_model_that_suits_them():
    report = select(*planted(80, 600, informative=200, shift=0.5), max_features=3)
    assert report.validation.baselines.all_features.balanced_accuracy > 0.95 > report.held_out.balanced_accuracy


def test_one_wild_cell_changes_nothing_and_is_named():
    values, labels = planted(120, 20, shift=2)
    clean = select(values, labels)
    values[6, 0] = 9999
    report = select(values, labels)
    assert report.indices == clean.indices
    assert report.held_out.balanced_accuracy == pytest.approx(clean.held_out.balanced_accuracy, abs=0.02)
    assert noted(report, "9999 in row 7 of 'x0'")
    assert not noted(clean, "wild")


def test_a_wild_cell_in_a_new_row_does_not_throw_a_quantity_off():
    values = np.random.default_rng(0).normal(size=(100, 4))
    model = fit(values, values[:, 0] + values[:, 1], task="regression", validation=None)
    assert model.predict(np.array([[9999, 1, 0, 0], [4, 1, 0, 0]])) == pytest.approx([1, 5], abs=0.3)


@pytest.mark.parametrize("rows", [10, 39, 72, 400])
def test_the_quick_look_for_wild_cells_overlooks_none(rows):
    rng = np.random.default_rng(rows)
    block, strata = rng.standard_t(rng.uniform(0.3, 9, (2000, 1)), (2000, rows)).round(1), np.arange(rows) % 2
    block[rng.random(block.shape) < rng.uniform(-1, 1, (2000, 1))] = np.nan
    block[::7].sort()
    quick, thorough = oddities.find_wild(block, strata), oddities._find_by_sorting(block, strata)
    assert len(thorough[0]) > 10
    assert all(map(np.array_equal, quick, thorough))


def test_a_wild_row_costs_little_and_is_named():
    values, labels = planted(80, 300, informative=10, shift=1.5)
    values[11] = -9999
    report = select(values, labels)
    assert report.held_out.balanced_accuracy > 0.93
    assert noted(report, "Most cells", "row 12")


@pytest.mark.parametrize("noise", [0, 1], ids=["flag", "marker"])
def test_what_is_high_in_one_small_class_is_not_wild(noise):
    values, labels = planted(100, 30, shift=2)
    values[:, 20] *= noise
    labels[:4], values[:4, 20] = 2, values[:4, 20] + 500
    report = select(values, labels)
    assert 20 in report.indices
    assert report.validation.by_class[2].sensitivity == 1
    assert not noted(report, "wild")


def ordered_for_cases(features):
    values, labels = planted(80, features, informative=0)
    values[labels == 0, 7] = np.nan
    return values, labels


def test_blanks_that_follow_the_class_are_evidence_and_a_note_says_so():
    report = select(*ordered_for_cases(1000))
    assert (report.indices, report.held_out.balanced_accuracy) == ([7], 1)
    assert noted(report, "blank", "'x7'", "fitness.blanks")


def test_blanks_can_be_made_to_say_nothing():
    report = select(*ordered_for_cases(10), fitness={"blanks": "ignore"})
    assert not report.signal.found
    assert report.held_out.balanced_accuracy < 0.65


def test_junk_is_seldom_added_to_required_features():
    sizes = [
        len(select(*planted(120, 100, shift=1, seed=seed), require=[0, 1, 2], max_features=10, validation=None).indices)
        for seed in range(10)
    ]
    assert sizes.count(3) >= 9
    assert select(*planted(120, 100, shift=1.3), require=[0, 50], validation=None).indices[:3] == [0, 1, 2]


def test_class_names_move_no_score():
    values, labels = planted(50, 30, shift=0.8)
    values = values.round()
    first, second = (select(values, np.array(names)[labels], positive_class="a") for names in (["a", "b"], ["b", "a"]))
    assert first.indices == second.indices
    assert first.held_out.balanced_accuracy == second.held_out.balanced_accuracy


@pytest.mark.parametrize("optimizer", ["auto", QUICK], ids=["auto", "ibgwo4"])
@pytest.mark.parametrize("model", [None, "knn"])
def test_an_exact_size_can_be_asked_for(optimizer, model):
    fields = {"optimizer": optimizer, "fitness": {"model": model}, "require": [20], "validation": {"folds": 2}}
    report = select(*planted(60, 25, informative=1, shift=4), min_features=6, max_features=6, **fields)
    assert {0, 20} <= set(report.indices)
    assert {len(report.indices), *(fold.size for fold in report.validation.folds)} == {6}


@pytest.mark.parametrize("evaluations", [1, 40, 600])
def test_a_budget_holds_over_every_trail(evaluations):
    report = select(*planted(), budget={"evaluations": evaluations}, validation=None)
    assert report.search.evaluations <= evaluations
    assert report.search.stopped_by == "evaluations"
    assert {0, 1, 2} <= set(report.indices)


def test_a_table_that_is_screened_in_blocks_keeps_its_signal_and_gains_no_noise(monkeypatch):
    monkeypatch.setattr(search, "CHOOSING_CELLS", 100 * 600)
    values, labels = planted(100, 3000, informative=4, shift=1.5)
    indices = select(values[:, ::-1], labels, validation=None).indices
    assert indices[-4:] == [2996, 2997, 2998, 2999]
    assert len(indices) < 8


def test_what_a_batch_explains_earns_no_place():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 20))).add_prefix("g").assign(batch=rng.choice(list("abcd"), 100))
    shifts = frame["batch"].map({"a": 0, "b": 5, "c": -4, "d": 9})
    frame["g3"] += shifts
    frame["y"] = 3 * shifts + frame["g7"] + rng.normal(0, 0.3, 100)
    report = select(frame, target="y", task="regression", adjust=["batch"])
    assert report.names == ["g7"]
    assert report.held_out.r2 > 0.8


def test_the_model_follows_from_the_optimizer_unless_named():
    def model(**fields):
        spec = Spec.parse(fields)
        assert Spec.parse(spec.model_dump(mode="json")) == spec
        return spec.fitness.model.name

    assert (model(), model(optimizer="ibgwo4"), model(fitness={"k": 3})) == ("auto", "knn", "knn")
    with pytest.raises(InvalidInput, match=r"validation\.model"):
        model(optimizer="ibgwo4", fitness={"model": "auto"})
    with pytest.raises(InvalidInput, match="above max_features"):
        model(min_features=3, max_features=2)
    assert select(*planted(60, 5), validation={"model": "svm"}).model.name == "svm"
    assert "ridge" in select(*planted(60, 5), optimizer=QUICK, validation={"model": "auto"}).model.name


def test_what_only_trees_can_see_is_found_without_a_crowd_of_others():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, 60))
    labels = (np.abs(values[:, :8]) < 0.67).sum(1) + rng.normal(size=2000) > 4
    indices = select(values, labels, validation=None).indices
    assert indices[:8] == list(range(8))
    assert len(indices) <= 10


@pytest.mark.parametrize("seed", [4, 6, 9])
def test_luck_does_not_leave_a_long_table_with_its_noise(seed):
    values, labels = planted(3000, 50, informative=5, shift=1.5, seed=seed)
    indices = select(values, labels, validation=None).indices
    assert indices[:5] == [0, 1, 2, 3, 4]
    assert len(indices) <= 10
