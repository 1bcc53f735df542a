"""What a job's scores, verdict and notes say when rows are not plain independent trials."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from benchmarks.calibration import scenarios
from benchmarks.calibration.draws import draw, generator
from tests.core.tables import QUICK, plan_for, planted
from wolfsift import select
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection import allowances
from wolfsift.selection.assemble import assemble
from wolfsift.selection.held_out import held_out_folds
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.search import run_search

KNN = {"fitness": {"model": "knn"}}


def outcomes_of(plan):
    """As the service has them, after storage."""
    searches = (run_search(plan, number, Watcher()) for number in range(plan.searches))
    return [Outcome.model_validate_json(outcome.model_dump_json()) for outcome in searches]


def says(report, words):
    return any(words in note for note in report.notes)


def test_held_out_rows_give_the_reported_scores():
    values, labels = planted(60, 10, shift=1)
    plan = plan_for(values, labels, validation={"repeats": 2}, **KNN)
    outcomes = outcomes_of(plan)
    report, folds = assemble(plan, outcomes), list(held_out_folds(plan, outcomes))
    assert [(fold.repeat, fold.fold) for fold in folds] == [divmod(place, 5) for place in range(10)]
    assert np.bincount(np.concatenate([fold.rows for fold in folds])).tolist() == [2] * 60
    assert all((fold.truth == labels[fold.rows]).all() for fold in folds)
    assert report.held_out.accuracy == pytest.approx(np.mean([fold.values == fold.truth for fold in folds]))
    areas = [metrics.roc_auc_score(fold.truth, fold.probabilities[:, 1]) for fold in folds]
    assert [fold.held_out.roc_auc for fold in report.validation.folds] == pytest.approx(areas)
    assert report.held_out.roc_auc == pytest.approx(np.mean(areas))
    assert report.intervals.keys() == report.held_out.model_dump().keys()


def test_many_classes_are_stored_in_proportion_to_the_rows(monkeypatch):
    labels = np.arange(400) % 100
    values = np.random.default_rng(0).normal(size=(400, 2)) + labels[:, None]
    plan = plan_for(values, labels, optimizer=QUICK, groups=False, validation={"folds": 2})
    whole = outcomes_of(plan)
    monkeypatch.setattr(allowances, "KEPT_CELLS", 400)
    bounded = outcomes_of(plan)
    assert bounded[1].trial.grades.shape[1] == bounded[1].trial.probabilities.shape[1] == 10
    exact, kept = (next(held_out_folds(plan, each)).probabilities for each in (whole, bounded))
    assert kept.sum(1) == pytest.approx(1, abs=1e-5)
    assert kept.max(1) == pytest.approx(exact.max(1))
    assert assemble(plan, bounded).held_out.roc_auc == pytest.approx(assemble(plan, whole).held_out.roc_auc, abs=0.1)


def test_an_outcome_that_holds_counts_still_gives_its_curve():
    outcome = run_search(plan_for(*planted(20, 3), **KNN), 1, Watcher())
    counts = {"actual": [2, 2], "predicted": [2, 2], "hits": [2, 2]}
    trial = {"selected": counts, "all_features": counts, "f_test": counts, "by_size": {}, "confusion": [[2, 0], [0, 2]]}
    old = Outcome.model_validate_json(json.dumps(outcome.model_dump(mode="json") | {"trial": trial}))
    assert (old.curve, old.trial) == (outcome.curve, None)


def test_patients_of_one_class_one_to_a_fold_get_a_true_auc():
    patients = np.arange(48) // 3
    frame = scenarios.table(
        planted(48, 3, informative=0)[0] + 3 * (patients % 2)[:, None], patients % 2, patient=patients
    )
    report = select(
        frame, target="y", groups="patient", validation={"folds": 16}, fitness={"scoring": "roc_auc", "k": 5}
    )
    assert min(report.held_out.roc_auc, report.validation.baselines.f_test.roc_auc) > 0.95
    assert report.signal.found
    assert report.validation.folds[0].held_out.roc_auc is None


def test_leaving_one_out_does_not_bias_the_auc():
    # With every other row as a neighbour, a vote knows only which class was left out.
    report = select(*planted(12, 2, informative=0), validation={"folds": 12}, fitness={"k": 11}, optimizer=QUICK)
    assert (report.held_out.accuracy, report.held_out.roc_auc) == (0, 0.5)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_groups_widen_every_interval(task):
    rng, patients = np.random.default_rng(0), np.arange(400) // 10
    levels = rng.normal(size=(40, 2))
    target = (levels.sum(1) if task == "regression" else levels.sum(1) > 0)[patients]
    frame = scenarios.table(levels[patients, :1] + 0.3 * rng.normal(size=(400, 1)), target)
    fields = {"target": "y", "task": task, "validation": {"model": "logistic"}, **KNN}
    grouped, apart = select(frame.assign(p=patients), groups="p", **fields), select(frame, groups=False, **fields)
    assert all(np.ptp(grouped.intervals[metric]) > 1.8 * np.ptp(narrow) for metric, narrow in apart.intervals.items())


def test_a_few_large_sites_can_show_signal():
    report = select(scenarios.sites(np.random.default_rng(0)), target="y", groups="site", **KNN)
    assert report.signal.found
    assert report.intervals["accuracy"][0] > 0.9


def test_forward_in_time_signal_must_beat_the_latest_level():
    rng, days = np.random.default_rng(0), np.arange(400)
    level = 0.05 * days + rng.normal(size=400).cumsum() * 0.05
    fields = {"target": "y", "time": "day", "task": "regression", "validation": {"model": "logistic"}, **KNN}
    lagging = select(scenarios.table(level[:, None] + 2.5 * rng.normal(size=(400, 1)), level, day=days), **fields)
    assert lagging.validation.baselines.latest_level.r2 > lagging.held_out.r2
    assert not lagging.signal.found
    assert says(lagging, "carrying the latest level on")
    weather = 3 * rng.normal(size=400)
    assert select(scenarios.table(np.c_[level, weather], level + weather, day=days), **fields).signal.found


def test_a_batch_that_trees_can_tell_by_its_spread_earns_nothing():
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 2
    batch = np.where(rng.random(400) < 0.9, labels, 1 - labels)
    frame = scenarios.table(
        rng.normal(size=(400, 4)) * (1 + 5 * batch[:, None]), labels, batch=np.array(["a", "b"])[batch]
    )
    fields = {"target": "y", "validation": {"model": {"name": "random_forest", "n_estimators": 10}}, **KNN}
    adjusted = select(frame, adjust=["batch"], **fields)
    assert np.trace(adjusted.validation.confusion) > 0.75 * 400
    assert (adjusted.held_out.roc_auc, adjusted.held_out.balanced_accuracy) == pytest.approx((0.5, 0.5), abs=0.1)
    assert not adjusted.signal.found
    hopeless = select(frame.assign(y=batch), adjust=["batch"], **fields)
    assert (hopeless.held_out.roc_auc, hopeless.held_out.balanced_accuracy, hopeless.signal.found) == (0.5, 0.5, False)
    assert says(hopeless, "all but fix the class")


def test_a_target_that_the_adjusted_columns_fix_leaves_nothing_to_explain():
    batch = np.arange(40) % 4
    frame = scenarios.table(planted(40, 3)[0], 1.5 * batch, batch=np.array(list("abcd"))[batch])
    report = select(frame, target="y", task="regression", adjust=["batch"], **KNN)
    assert (report.held_out.r2, report.signal.found) == (0, False)


def test_required_features_are_a_baseline_and_do_not_count_as_agreement():
    report = select(*planted(100, 60, informative=4), require=[0, 1, 2, 3], optimizer=QUICK, runs=3)
    gain, alone = report.validation.gains["required_only"], report.validation.baselines.required_only
    assert gain.difference == pytest.approx(report.held_out.balanced_accuracy - alone.balanced_accuracy)
    assert gain.interval[0] < gain.difference < gain.interval[1]
    assert says(report, "required features alone") == (gain.interval[1] < 0)
    assert abs(report.stability) < 0.2
    assert [feature.index for feature in report.frequency if feature.required] == [0, 1, 2, 3]
    for feature in report.frequency:
        assert feature.frequency == np.mean([feature.index in fold.indices for fold in report.validation.folds])


def test_a_baseline_s_lead_within_chance_gets_no_note():
    reports = [select(*planted(60, 30, shift=0.8, seed=seed), optimizer=QUICK) for seed in range(3)]
    gains = [gain for report in reports for gain in report.validation.gains.values()]
    assert any(gain.difference < 0 < gain.interval[1] for gain in gains)
    assert not any(says(report, "baseline did better") for report in reports)


def test_an_answer_much_smaller_than_the_folds_is_noted():
    plan = plan_for(*planted(100, 40, informative=20, shift=0.6), optimizer=QUICK)
    outcomes = outcomes_of(plan)
    assert not says(assemble(plan, outcomes), "The answer has")
    two = outcomes[0].ranking[:2]
    report = assemble(
        plan, [outcomes[0].model_copy(update={"ranking": two, "indices": sorted(two), "size": 2}), *outcomes[1:]]
    )
    assert says(report, f"Cut to 2, they scored {report.validation.by_size[1].held_out.balanced_accuracy:.3f}")


def test_many_weak_features_get_a_note_on_what_a_smaller_panel_costs():
    report = select(*planted(100, 100, informative=100, shift=0.45))
    curve = {point.size: point.held_out.balanced_accuracy for point in report.validation.by_size}
    assert says(report, f"{len(report.indices)} features were kept because each adds a little")
    assert says(report, f"{curve[20]:.3f} with 20, {curve[10]:.3f} with 10")


@pytest.mark.parametrize("unit", [1e-170, 1e160])
def test_a_target_s_units_make_no_difference(unit):
    values = np.random.default_rng(0).normal(size=(60, 8))
    plain, scaled = (select(values, (values[:, 3] + values[:, 4] / 2) * each, task="regression") for each in (1, unit))
    assert scaled.indices == plain.indices
    assert (scaled.held_out.r2, scaled.held_out.rmse / unit) == pytest.approx(
        (plain.held_out.r2, plain.held_out.rmse), rel=1e-3
    )
    assert np.divide(scaled.intervals["mae"], unit) == pytest.approx(plain.intervals["mae"], rel=1e-2)


def test_the_calibration_benchmark_measures_what_select_returns(tmp_path):
    scenario = scenarios.SCENARIOS["normal"]
    report = select(scenario.draw(generator(scenario, 3)), target="y", seed=3, **scenario.spec)
    assert draw(scenario, 3, {}, tmp_path).result == report.result


def test_a_few_draws_of_the_calibration_benchmark(tmp_path):
    names = ["plain", "rare", "equal_groups", "large_groups", "lognormal_groups", "replicates", "batch", "drift"]
    noise = [draw(scenarios.SCENARIOS[name], seed, KNN, tmp_path) for name in names for seed in range(4)]
    real = [draw(scenarios.SCENARIOS[name], seed, KNN, tmp_path) for name in ("planted", "normal") for seed in range(4)]
    covered = pd.Series(
        [
            low <= truth[metric] <= high
            for result, truth in noise + real
            if truth
            for metric, (low, high) in result.intervals.items()
        ]
    )
    assert sum(each.result.signal.found for each in noise) <= 1
    assert sum(each.result.signal.found for each in real) >= 7
    assert covered.mean() >= 0.92
