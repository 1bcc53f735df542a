from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal

from tests.core.tables import plan_for, planted
from wolfsift import select
from wolfsift.data.encoded import Encoding
from wolfsift.data.encoder import encode
from wolfsift.fitness.neighbour_loss import NeighbourLoss
from wolfsift.fitness.predictor import flipped
from wolfsift.fitness.screen import Evidence, rank_merits

KNN = {"model": "knn"}
both = pytest.mark.parametrize("model", ["auto", "knn"])


def chosen(values, labels, **fields):
    return select(values, labels, validation=None, **fields).indices


@pytest.mark.parametrize("seed", range(3))
@both
def test_it_finds_the_planted_features_and_chooses_the_size(seed, model):
    indices = chosen(*planted(150, 3000, informative=4, shift=1.5, seed=seed), fitness={"model": model})
    assert indices[:4] == [0, 1, 2, 3]
    assert len(indices) <= 6


@pytest.mark.parametrize(("rows", "noise", "seed"), [(200, 300, 0), (150, 500, 1), (800, 1500, 2)])
def test_it_finds_two_features_that_matter_only_together(rows, noise, seed):
    values = np.random.default_rng(seed).normal(size=(rows, noise))
    assert chosen(values, (values[:, 17] > 0) ^ (values[:, 230] > 0)) == [17, 230]


@both
def test_it_finds_three_features_of_which_no_two_say_anything(model):
    values = np.random.default_rng(0).integers(2, size=(400, 15))
    assert chosen(values, values[:, [2, 7, 11]].sum(1) % 2, fitness={"model": model}) == [2, 7, 11]


@pytest.mark.parametrize("noise", [0, 0.1, 0.3])
def test_it_does_not_fill_a_subset_with_copies(noise):
    values, labels = planted(200, 60, informative=4, shift=1.1)
    values[:, 0] += labels
    values[:, 40:] = values[:, :1] + noise * np.random.default_rng(1).normal(size=(200, 20))
    assert {1, 2, 3} < set(chosen(values, labels, max_features=4))


def test_it_keeps_the_feature_that_marks_a_rare_class():
    values, labels = planted(300, 100, informative=3)
    labels[:12] = 2
    values[:12, 50] += 4
    assert 50 in chosen(values, labels, max_features=3)


def test_features_are_ranked_and_smaller_panels_are_scored():
    values, labels = planted(300, 30, informative=0)
    values[:, [4, 9, 2]] += np.outer(labels, [2.4, 1.6, 1.0])
    report = select(values, labels)
    assert [feature.index for feature in report.ranking[:3]] == [4, 9, 2]
    by_size = report.validation.by_size
    assert by_size[0].size == 1
    assert by_size[0].held_out.accuracy < by_size[-1].held_out.accuracy == report.held_out.accuracy


def test_the_answer_among_runs_has_the_least_loss():
    report = select(*planted(60, 80, informative=30, shift=0.5), runs=6, max_features=6, validation=None, fitness=KNN)
    best = min(report.runs, key=lambda run: run.fitness)
    assert (report.indices, report.search.fitness) == (best.indices, best.fitness)
    assert len({run.fitness for run in report.runs}) > 1


def test_a_category_is_one_feature():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 10))).add_prefix("noise")
    frame["colour"], frame["shape"] = rng.choice(list("abcdef"), 200), rng.choice(list("xyz"), 200)
    assert select(frame, frame["colour"].isin(["a", "d", "e"]), validation=None).names == ["colour"]


def loss_on(values, labels, task):
    table = plan_for(values, labels, task=task).table
    sample = encode(table, np.arange(values.shape[1]), np.arange(len(labels)), Encoding())
    evidence = Evidence.of(sample, rank_merits(sample, [np.arange(sample.rows)])[0], sample.features)
    return NeighbourLoss(sample, True, evidence, np.random.default_rng(0), lambda: None)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("rows", [70, 900])
def test_flips_and_slopes_agree_with_the_loss(task, rows):
    values, labels = planted(rows, 80, informative=0)
    values += np.outer(labels, np.linspace(0.8, 0, 80) * (np.arange(80) % 2))
    loss = loss_on(values, labels if task == "classification" else labels + values[:, 0] / 9, task)
    mask, every = np.arange(80) >= 50, np.arange(80)
    masks = flipped(mask, every)
    costs = loss.flip_costs(mask, every)
    assert costs == pytest.approx(loss.costs(masks, masks.sum(1)), abs=1e-5)
    assert np.corrcoef(loss.slopes_along(every)(mask, None)[~mask], costs[~mask])[0, 1] > 0.85


def test_slopes_at_some_places_are_those_of_all():
    loss, places = loss_on(*planted(70, 80), "classification"), np.arange(3, 80, 2)
    slopes, mask = loss.slopes_along(np.arange(80)), np.arange(80) < 9
    assert slopes(mask, places) == pytest.approx(slopes(mask, None)[places], abs=1e-6)


def test_rank_merits_are_kruskal_wallis_and_ignore_the_labels_of_other_rows():
    values, labels = planted(60, 5)
    encoded = encode(plan_for(values.round(), labels).table, np.arange(5), np.arange(60), Encoding())
    whole, part = rank_merits(encoded, [np.arange(60), np.arange(40)])
    expected = [kruskal(column[labels == 0], column[labels == 1]).statistic / 59 for column in values.round().T]
    assert whole == pytest.approx(expected, abs=1e-5)
    relabelled = replace(encoded, labels=np.append(encoded.labels[:40], 1 - encoded.labels[40:]))
    assert rank_merits(relabelled, [np.arange(40)])[0] == pytest.approx(part, abs=1e-6)


def test_forward_in_time_neighbours_seldom_choose_what_only_tells_the_date():
    names = []
    for rng in map(np.random.default_rng, range(4)):
        drift, cause = rng.normal(size=(2, 300)).cumsum(1)[0], rng.normal(size=300)
        frame = pd.DataFrame(rng.normal(size=(300, 8)).cumsum(0)).add_prefix("walk").assign(cause=cause, day=range(300))
        frame["y"] = drift / drift.std() + cause
        names += select(frame, target="y", task="regression", time="day", fitness=KNN, validation=None).names
    assert names.count("cause") == 4
    assert len(names) <= 4 + 10  # Folds that look ahead keep 17 of the 32 walks.
