import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wolfsift
from benchmarks import q_values
from tests.model.tables import QUICK, clinic, spec_for
from wolfsift.kernels.keyed_ranks import ranks


def explained(data, **fields):
    report = wolfsift.select(data, **fields)
    return report, {feature.name: feature for feature in report.ranking}


def test_ranks_share_ties_and_leave_blanks_in_the_middle():
    block = np.random.default_rng(0).integers(-3, 4, (30, 41)) * np.logspace(-200, 200, 30)[:, None] + 0.0
    block[::2, ::5] = np.nan
    expected = stats.rankdata(block, axis=1, nan_policy="omit")
    assert ranks(block.copy()) == pytest.approx(np.nan_to_num(expected - np.nanmean(expected, 1, keepdims=True)))


def test_q_values_are_those_of_the_rank_test_over_all_features():
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    X = rng.normal(size=(100, 300)) + np.outer(y, np.linspace(1, 0, 300) ** 8)
    report = wolfsift.select(X, y, **QUICK)
    p_values = stats.mannwhitneyu(X[y == 1], X[y == 0], use_continuity=False, method="asymptotic").pvalue
    expected = stats.false_discovery_control(p_values)[[feature.index for feature in report.ranking]]
    assert [feature.q_value for feature in report.ranking] == pytest.approx(expected, rel=1e-3)
    assert expected.min() < 0.01


@pytest.mark.parametrize("scenario", q_values.SCENARIOS)
def test_noise_seldom_has_a_small_q_value(scenario):
    assert q_values.false_alarms(scenario, 20) <= 0.15


@pytest.mark.parametrize("scenario", ["30 groups of 4", "A batch that agrees 9 times in 10", "Random walks"])
def test_that_noise_would_mislead_a_test_that_ignored_its_design(scenario):
    features, target, _ = q_values.SCENARIOS[scenario](np.random.default_rng(0))
    assert q_values.q_values((features, target, {})).min() < 0.001


@pytest.mark.parametrize("scenario", ["30 groups of 4", "30 pairs, one of each class", "60 rows, six classes"])
def test_a_planted_feature_has_a_small_q_value(scenario):
    assert q_values.power(scenario, 10) >= 0.7


def test_effects_on_a_class():
    frame = clinic()
    report, features = explained(frame, **spec_for("classification", positive_class="well"))
    well = frame.outcome == "well"
    for name, direction in (("dose", "higher"), ("marker", "lower")):
        effect, (first, second) = features[name].effects[0], (frame[name][rows].dropna() for rows in (well, ~well))
        size = stats.ttest_ind(first, second).statistic * np.sqrt(1 / len(first) + 1 / len(second))
        assert (effect.label, effect.direction, effect.size) == ("well", direction, pytest.approx(size, abs=1e-4))
        assert np.ptp(effect.interval) == pytest.approx(3.96 * np.sqrt((4 + size**2 / 2) / len(frame)), rel=0.1)
    assert features["marker"].effects[1].level == ""
    for effect in features["site"].effects:
        here = frame.site == effect.level
        assert effect.size == pytest.approx(well[here].mean() - well[~here].mean(), abs=1e-4)
    assert {effect.level for effect in features["site"].effects} == {"north", "south", "west"}
    assert (report.curves, features["dose"].loss_without) == (None, None)


def test_effects_on_a_quantity_follow_groups_and_adjustment():
    frame = clinic()
    _, features = explained(frame, **spec_for("regression"))
    effect, expected = features["dose"].effects[0], stats.pearsonr(frame.dose, frame.amount)
    assert effect.size == pytest.approx(expected.statistic, abs=1e-4)
    assert effect.interval == pytest.approx(expected.confidence_interval(), abs=0.02)
    north = next(each for each in features["site"].effects if each.level == "north")
    assert north.size == pytest.approx(np.diff(frame.amount.groupby(frame.site == "north").mean())[0])

    copies = pd.concat([frame.assign(person=frame.index)] * 5)
    grouped = explained(copies, **spec_for("regression", groups="person"))[1]["dose"]
    assert grouped.effects[0].interval == pytest.approx(effect.interval, abs=1e-3)
    assert grouped.q_value == pytest.approx(features["dose"].q_value, rel=1e-2)

    shift = 9 * (frame.index % 2)
    shifted = frame.assign(batch=np.where(shift, "a", "b"), dose=frame.dose - shift, amount=frame.amount + shift)
    adjusted = explained(shifted, **spec_for("regression", adjust=["batch"]))[1]["dose"].effects[0]
    assert adjusted.size == pytest.approx(effect.size, abs=0.02)


def test_stand_ins_are_the_five_best_rank_correlations_of_a_wide_table():
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    X = rng.normal(size=(100, 30))[:, rng.integers(30, size=1500)] * rng.choice([-1, 1], 1500)
    X += rng.normal(size=X.shape) * rng.uniform(0.3, 1.5, 1500)
    report = wolfsift.select(X, y, optimizer={"name": "bpso", "iterations": 1}, max_features=40, validation=None)
    correlations = stats.spearmanr(X).statistic
    correlations[:, report.indices] = 0
    for feature in report.ranking:
        row = correlations[feature.index]
        expected = {at: row[at] for at in np.argsort(-abs(row))[:5] if abs(row[at]) > 0.7}
        assert [each.index for each in feature.stand_ins] == list(expected)
        assert [each.correlation for each in feature.stand_ins] == pytest.approx(list(expected.values()), abs=6e-4)
    assert {0, 5} < {len(feature.stand_ins) for feature in report.ranking}


@pytest.mark.parametrize(("optimizer", "detailed"), [("auto", 600), ({"name": "bpso", "iterations": 1}, 20)])
def test_a_long_list_is_detailed_in_full_if_the_default_optimizer_made_it(optimizer, detailed):
    X, y = np.random.default_rng(0).normal(size=(30, 700)), np.arange(30) % 2
    report = wolfsift.select(X, y, optimizer=optimizer, min_features=600, max_features=600, validation=None)
    assert sum(bool(each.effects) and each.stand_ins is not None for each in report.ranking) == detailed


def test_stand_ins_are_the_unselected_columns_that_say_the_same():
    frame = clinic()
    frame = frame.assign(mirror=np.exp(-frame.dose) + frame.noise / 50, region=frame.site.str.upper())
    _, features = explained(frame, **spec_for("classification"))
    found = {name: [(each.name, round(each.correlation, 1)) for each in features[name].stand_ins] for name in features}
    assert found == {"dose": [("mirror", -1)], "site": [("region", 1)], "marker": []}
    both = spec_for("classification", require=["dose", "mirror"], max_features=2)
    assert explained(frame, **both)[1]["dose"].stand_ins == []


@pytest.mark.parametrize(("model", "tolerance"), [("knn", 1e-6), ("logistic", 0.02)])
@pytest.mark.parametrize(("task", "scoring"), [("regression", "r2"), ("classification", "roc_auc")])
def test_the_loss_without_a_feature_is_what_a_refit_would_lose(task, scoring, model, tolerance):
    frame = clinic(200)
    frame["twin"] = frame.dose + frame.noise / 5

    def job(names):
        fields = {"require": names, "max_features": len(names), "fitness": {"model": model, "scoring": scoring}}
        return wolfsift.select(frame, **spec_for(task, validation={}, **fields))

    whole = job(names := ["dose", "twin", "site", "marker"])
    for feature in whole.ranking:
        without = job([name for name in names if name != feature.name])
        expected = getattr(whole.held_out, scoring) - getattr(without.held_out, scoring)
        assert feature.loss_without == pytest.approx(expected, abs=tolerance), feature.name
    assert max(feature.loss_without for feature in whole.ranking) > 0.1


def test_a_spectrum_loses_little_without_one_of_its_channels():
    rng = np.random.default_rng(0)
    parts = rng.normal(size=(100, 4))
    spectra = (parts * [1, 0.1, 0.01, 0.001]) @ rng.normal(size=(4, 12)) + rng.normal(0, 1e-5, (100, 12))
    fields = {"require": list(range(12)), "fitness": {"model": {"name": "logistic", "C": 1e6}, "scale": "standard"}}
    report = wolfsift.select(spectra, parts[:, 3], **QUICK | fields | {"task": "regression", "validation": {}})
    assert report.held_out.r2 > 0.9
    assert max(abs(feature.loss_without) for feature in report.ranking) < 0.05


@pytest.mark.parametrize("classes", [2, 3])
def test_the_curves_have_the_areas_that_the_scores_state(classes):
    report = wolfsift.select(clinic(300, classes=classes), **spec_for("classification", "logistic", validation={}))
    curves = report.curves.classes
    assert [each.label for each in curves] == (
        [report.positive_class] if classes == 2 else list(report.dataset.classes)
    )
    for metric, curve in (("roc_auc", "roc"), ("average_precision", "precision_recall")):
        area = np.mean([np.trapezoid(*np.transpose(getattr(each, curve))[::-1]) for each in curves])
        assert area == pytest.approx(getattr(report.held_out, metric), abs=0.01)
    points = report.curves.calibration
    assert sum(point.rows for point in points) == 300
    assert np.mean([abs(point.predicted - point.observed) for point in points]) < 0.1


def test_the_methods_say_what_was_done():
    frame = clinic(700).assign(person=np.arange(700) // 2)
    report = wolfsift.select(
        frame, **spec_for("regression", groups="person", adjust=["other"], validation={"folds": 3})
    )
    assert len(report.curves.predicted_against_true) == 500
    assert np.corrcoef(np.transpose(report.curves.predicted_against_true))[0, 1] > 0.8
    for words in (f"Wolfsift {wolfsift.__version__}", "bpso", "3 outer folds", "350 groups", "adjusting for 'other'"):
        assert words in report.methods
    assert f"R² {report.held_out.r2:.3f}" in report.methods
    assert "not estimated" in wolfsift.select(frame, **spec_for("regression")).methods
