"""What a job's verdict says must be true of every kind of report."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import wolfsift
from tests.interfaces.reports import report_of, scoring, select
from tests.interfaces.tables import planted
from tests.model.tables import clinic
from wolfsift.html import features, labels, wording
from wolfsift.html.verdict import of_job
from wolfsift.text import figure, p_value
from wolfsift_contract.results import Gain, Scores, SizePoint


def test_it_says_how_good_how_sure_and_against_what():
    report = report_of("evidence")
    verdict, (low, high) = of_job(report), report.intervals["balanced_accuracy"]
    assert (verdict.tone, verdict.title) == ("good", "Signal found: 3 of 6 features predict outcome")
    assert f"{report.held_out.balanced_accuracy:.3f} (95% interval {low:.3f} to {high:.3f})" in verdict.text
    assert "against 0.500 by chance (p < 0.001, by ROC AUC)" in verdict.text
    alone = report.validation.baselines.required_only.balanced_accuracy
    assert f"is better than the required features alone ({alone:.3f})" in verdict.text


@pytest.mark.parametrize(
    ("interval", "words"),
    [((0.01, 0.1), "is better than"), ((-0.1, -0.01), "is worse than"), ((-0.1, 0.1), "is not clearly different from")],
)
def test_a_baseline_is_judged_by_the_paired_interval(interval, words):
    report = report_of("regression")
    report.validation.gains["all_features"] = Gain(difference=sum(interval) / 2, interval=interval)
    assert f"That {words} all 5 features" in of_job(report).text
    assert "against 0.000 for guessing the mean (p < 0.001)." in of_job(report).text


@pytest.mark.parametrize(
    ("scores", "required", "words"),
    [
        ((0.87, 0.88), None, "Fewer features may do: with 1, the score was 0.870."),
        ((0.70, 0.88), None, "Fewer features may do: with 2, the score was 0.880."),
        ((0.90, 0.80), None, "Fewer features scored lower: with 2, the score was 0.800."),
        ((0.87, 0.88), 1, "Fewer features may do: with 2, the score was 0.880."),
        ((0.87, 0.88), 2, "alone (0.500)."),
    ],
)
def test_fewer_would_do_within_a_standard_error_and_with_the_required(scores, required, words):
    report = scoring(report_of("evidence"), 0.9)
    report.intervals["balanced_accuracy"] = (0.8, 0.95)
    report.validation.baselines.required_only.balanced_accuracy = 0.5
    report.validation.by_size = [
        SizePoint(size=size, held_out=Scores(balanced_accuracy=score)) for size, score in enumerate([*scores, 0.9], 1)
    ]
    for place, feature in enumerate(report.ranking):
        feature.required = place == required
    assert of_job(report).text.endswith(words)


def test_without_signal_or_validation_nothing_is_claimed():
    noise, unvalidated = of_job(report_of("noise")), of_job(report_of("not validated"))
    assert (noise.tone, noise.title) == ("bad", "No signal found: the 51 selected features do not clearly predict kind")
    assert noise.text.endswith("Do not rely on these features.")
    assert unvalidated.title == "Not validated: 1 of 6 features selected for kind"
    assert "not known whether there is signal" in unvalidated.text
    assert noise.notes == unvalidated.notes == []


def test_signal_in_the_ranking_alone_is_not_passed_off_as_accuracy():
    report = scoring(report_of("evidence"), 0.52)
    assert "ranked" not in of_job(report).text
    report.intervals["balanced_accuracy"] = (0.48, 0.56)
    assert "balanced accuracy itself is not clearly better than guessing" in of_job(report).text


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1", "mcc", "roc_auc", "average_precision"])
def test_chance_is_what_the_best_blind_guess_scores(metric):
    report = report_of("evidence")
    report.scoring, report.validation.confusion = metric, [[12, 8], [30, 70]]
    assert report.validation.by_class[0].label == report.positive_class
    truth, score = np.arange(120) < 20, getattr(metrics, "matthews_corrcoef" if metric == "mcc" else f"{metric}_score")
    assert wording.chance(report) == pytest.approx(max(score(truth, np.full(120, guess)) for guess in (0, 1)))


def test_groups_time_and_adjust_are_named():
    frame = clinic().assign(patient=np.arange(120) // 2, day=np.arange(120))
    grouped = select(frame, target="outcome", groups="patient", adjust=["site"], ignore=["amount", "day"])
    assert of_job(grouped).text.startswith("On groups that the search never saw, adjusted for 'site', balanced")
    forward = select(frame, target="amount", task="regression", time="day", ignore=["outcome", "patient"])
    latest = f"{forward.validation.baselines.latest_level.r2:.2f}"[:-1]
    assert of_job(forward).text.startswith("On later rows")
    assert f"carrying the latest level on ({latest}" in of_job(forward).text
    forward.signal.found = False
    assert "do not clearly beat both chance and carrying the latest level on" in of_job(forward).text


def _interpolated(frame):
    rng, ill = np.random.default_rng(0), frame[frame.outcome == "ill"].select_dtypes("number").dropna().head(12)
    first, second, share = *ill.to_numpy()[rng.integers(12, size=(2, 60))], rng.random((60, 1))
    made = pd.DataFrame(first * share + second * (1 - share), columns=ill.columns)
    return pd.concat(
        [frame[frame.outcome == "well"].drop(columns="site"), pd.concat([ill, made]).assign(outcome="ill")]
    )


LEAK, CONFOUNDED, DEPENDENT = "leak the answer", "may be confounded", "may not be independent"
DOUBTFUL = {
    "copy": (lambda frame: frame.assign(copy=frame.outcome.str.upper()), LEAK),
    "near copy": (lambda frame: frame.assign(stay=frame.noise + 9 * (frame.outcome == "ill")), LEAK),
    "filled for cases": (lambda frame: frame.assign(test=frame.noise.where(frame.outcome == "ill") ** 2), LEAK),
    "batch": (
        lambda frame: frame.assign(batch=np.where((frame.outcome == "ill") ^ (frame.other > 1), "A", "B")),
        CONFOUNDED,
    ),
    "few subjects": (lambda frame: frame.assign(patient_id=[f"P{row % 6}" for row in range(120)]), DEPENDENT),
    "oversampled": (_interpolated, DEPENDENT),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_note_that_could_overturn_the_score_is_in_the_title(case):
    spoil, doubt = DOUBTFUL[case]
    report = select(spoil(clinic().drop(columns="amount")), target="outcome")
    verdict = of_job(report)
    assert (verdict.tone, doubt in verdict.title) == ("warn", True)
    assert sorted(verdict.cautions + verdict.notes) == sorted(report.notes)


def test_the_first_release_recorded_only_a_lack_of_signal():
    answers = json.loads((Path(__file__).parents[1] / "service/stored/1/answers.json").read_text())
    report = wolfsift.Report.model_validate(next(each for each in answers.values() if "ranking" in each))
    assert of_job(report).title == "3 of 4 features selected for label"
    assert "That compares with all 4 features (1.000)." in of_job(report).text
    report.notes.append("No signal was found: on held-out rows the selected features do no better than chance could.")
    assert of_job(report).title.startswith("No signal found")
    report.dataset.categorical = [report.ranking[1].name]
    assert features.profiled_levels(report) == {0: None, 2: None}


def test_the_search_s_score_is_called_optimistic_only_if_it_is_higher():
    report = report_of("evidence")
    assert "optimistic" in wording.search_score(scoring(report, report.search.score - 0.01))
    assert "optimistic" not in wording.search_score(scoring(report, report.search.score + 0.01))


def test_a_category_s_means_are_of_the_level_that_is_named():
    # The search's sample keeps the rare class whole, so its commonest sex is not the table's.
    ill = np.arange(1000) < 50
    sex = np.where(ill | (np.arange(1000) % 50 < 23), "female", "male")
    frame = planted(1000, 3)[0].assign(sex=sex, ill=ill).sample(frac=1, random_state=0)
    report = select(frame, target="ill", require=["sex"], max_features=1, max_rows=100, validation=None)
    assert (report.ranking[0].effects[0].level, features.profiled_levels(report)) == ("male", {0: "female"})
    assert report.profile.means[0][report.profile.columns.index("True")] > 0


def test_small_figures_keep_their_digits_and_zero_has_no_sign():
    assert [figure(each) for each in (0.00101, -0.0, 1041, 0.5)] == ["0.00101", "0.000", "1,041", "0.500"]
    assert (wording.small(0.00101), p_value(0.00101), wording.signed(-1e-5)) == ("0.0010", "p = 0.0010", "0.000")


PIECES = st.sampled_from(["a_long_common_stretch_", "W" * 9, "血清クレアチニン", "ضغط", " ", "1", "2"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(PIECES, min_size=1, max_size=8).map("".join), min_size=1, max_size=12))
def test_a_chart_s_labels_are_distinct_and_short(names):
    short = labels.shortened(names)
    assert len(set(short)) == len(names)
    assert max(map(labels.width, short)) <= labels.ROOM + labels.width(" #12")


def test_words_written_leftward_are_set_apart_and_stay_text():
    assert labels.prose("<b> 'לחץ דם' (3)") == "&lt;b&gt; &#39;<bdi>לחץ דם</bdi>&#39; (3)"
