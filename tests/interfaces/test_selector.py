import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    PredefinedSplit,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    check_cv,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

import wolfsift
from tests.interfaces.tables import QUICK, planted
from wolfsift import selector as selector_module
from wolfsift.limits import Limits
from wolfsift.selection.run import run_plan
from wolfsift.selector import WolfSelector
from wolfsift.splits.folds import assign_folds, inner_splits


@estimator_checks.parametrize_with_checks([WolfSelector()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ],
)
@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_scikit_learns_checks_on_names(check):
    check("WolfSelector", WolfSelector(optimizer=QUICK))


def test_defaults_are_the_specs_without_validation():
    X, y = planted()
    report = WolfSelector().fit(X, y).report_
    assert report.spec == wolfsift.select(X, y, validation=None).spec
    assert report.held_out is None
    assert WolfSelector(validation={}, optimizer=QUICK).fit(X, y).report_.held_out.accuracy > 0.9


def test_columns_line_up_past_ignored_ones():
    X, y = planted()
    X.insert(0, "id", range(len(X)))
    X.insert(1, "site", np.where(np.arange(len(X)) % 3, "north", "south"))
    X.loc[3, "x2"] = np.nan
    selector = WolfSelector(max_features=1, ignore=["x0"]).set_output(transform="pandas").fit(X, y)
    assert {"id", "x0"} <= {column.name for column in selector.report_.dataset.ignored}
    assert selector.get_support(indices=True).tolist() == [4]
    pd.testing.assert_frame_equal(selector.transform(X), X[["x2"]])


def test_one_index_in_two_orders_is_refused_and_unrelated_ones_pair_by_position():
    X, y = planted()
    y = pd.Series(np.asarray(y))
    with pytest.raises(ValueError, match="X and y have the same index in different orders"):
        WolfSelector().fit(X, y.sample(frac=1, random_state=0))
    with pytest.raises(ValueError, match="X and groups have the same index"):
        WolfSelector().fit(X, y, groups=pd.Series(np.arange(60) // 2)[::-1])
    X.index = np.random.default_rng(0).permutation(len(X)) + 30
    assert WolfSelector(max_features=1, optimizer=QUICK).fit(X, y).report_.search.score == 1


@pytest.fixture
def plans(monkeypatch):
    """Those that selectors go on to run."""
    made = []
    monkeypatch.setattr(selector_module, "run_plan", lambda plan, *others: made.append(plan) or run_plan(plan, *others))
    return made


def test_groups_stay_with_their_rows_when_a_label_is_missing(plans):
    X, y = planted()
    y, patients = np.where(np.arange(60) == 1, np.nan, np.arange(60) % 2), np.arange(60) // 3
    report = WolfSelector(optimizer=QUICK).fit(X, y, groups=patients).report_
    assert plans[0].rows.groups.tolist() == np.delete(patients, 1).tolist()
    assert (report.dataset.groups, report.dataset.design.groups_from) == (20, "given")


@pytest.mark.parametrize(
    "cv",
    [
        StratifiedKFold(4, shuffle=True, random_state=0),
        GroupKFold(3),
        PredefinedSplit(np.arange(60) // 20),
        TimeSeriesSplit(3),
        list(ShuffleSplit(2, test_size=0.3, random_state=0).split(range(60))),
    ],
)
def test_a_splitter_makes_the_inner_splits(cv, plans):
    X, y = planted()
    groups = np.arange(60) % 7 if isinstance(cv, GroupKFold) else None
    assert clone(WolfSelector(cv=cv, max_features=1)).fit(X, y, groups).report_.names == ["x2"]
    theirs = [(sorted(train), sorted(test)) for train, test in check_cv(cv).split(X, y, groups)]
    rows, rng = plans[0].rows, np.random.default_rng(0)
    assert [(list(train), list(test)) for train, test in inner_splits(rows, 4, rng)] == theirs
    folds = assign_folds(rows, 5, rng)
    assert list(np.flatnonzero(folds == folds.max())) == theirs[-1][1]
    assert plans[0].forward == isinstance(cv, TimeSeriesSplit)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_keep_their_names_and_types(convert):
    X, y = planted()
    X = X.assign(patient_id=np.arange(60) * 7 + 1000 * (np.arange(60) % 2), site=np.resize(["a", "b", "c"], 60))
    selector = WolfSelector(max_features=2, require=["site"]).fit(convert(X), pl.Series(np.asarray(y)))
    assert selector.get_feature_names_out().tolist() == ["x2", "site"]
    assert selector.transform(convert(X)).equals(convert(X).select(["x2", "site"]))
    for source in (X, convert(X)):
        assert selector.set_output(transform="polars").transform(source).dtypes == [pl.Float64, pl.String]
        assert selector.set_output(transform="pandas").transform(source)["x2"].dtype == float
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(convert(X.rename(columns={"x2": "other"})))


def test_sparse_input_gives_the_dense_answer_and_stays_sparse():
    X, y = planted()
    X = X.clip(0).to_numpy()
    selector = WolfSelector(optimizer=QUICK).fit(sparse.csr_array(X), y)
    assert selector.report_.indices == WolfSelector(optimizer=QUICK).fit(X, y).report_.indices
    assert sparse.issparse(selector.transform(sparse.csr_array(X)))


def test_regression_by_task_or_by_model():
    X, _ = planted()
    for options in ({"task": "regression"}, {"model": LinearRegression(), "optimizer": QUICK}):
        selector = WolfSelector(max_features=1, **options).fit(X, 3.5 * X["x4"])
        assert selector.get_feature_names_out().tolist() == ["x4"]
    with pytest.raises(ValueError, match="regression"):
        WolfSelector().fit(X, 3.5 * X["x4"])


def test_any_estimator_is_the_model_and_is_left_unfitted():
    tree = DecisionTreeClassifier()
    selector = WolfSelector(model=tree, optimizer=QUICK, max_features=1).set_params(model__max_depth=1)
    assert selector.fit(*planted()).report_.names == ["x2"]
    assert "max_depth=1" in selector.report_.spec["fitness"]["model"]["estimator"]
    assert not hasattr(tree, "tree_")


def test_groups_stop_a_patient_from_vouching_for_itself():
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(30), 4)
    X, y = rng.normal(size=(30, 3))[patients] + rng.normal(size=(120, 3)) / 1000, patients % 2
    selector = WolfSelector(optimizer=QUICK, k=1, validation={})
    assert clone(selector).set_params(groups=False).fit(X, y).report_.held_out.accuracy > 0.95
    assert selector.fit(X, y, groups=[f"p{n}" for n in patients]).report_.held_out.accuracy < 0.8
    with pytest.raises(ValueError, match="position 1 is missing"):
        selector.fit(X, y, groups=[0, np.nan, *patients[2:]])


def test_groups_are_routed_through_a_pipeline():
    X, y = planted()
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(WolfSelector(optimizer=QUICK).set_fit_request(groups=True), LogisticRegression())
        scores = cross_val_score(pipeline, X, y, cv=GroupKFold(2), params={"groups": np.arange(60) // 4})
    assert scores.min() > 0.9


def test_a_grid_reaches_any_field_of_the_spec():
    pipeline = make_pipeline(WolfSelector(optimizer=QUICK, fitness={"k": 3}, cv=3), LogisticRegression())
    grid = {"wolfselector__max_features": np.arange(1, 3), "wolfselector__require": [np.array([0])]}
    best = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(*planted()).best_estimator_[0]
    assert best.get_feature_names_out().tolist() == ["x0", "x2"]
    assert [best.report_.spec["fitness"][name] for name in ("k", "cv")] == [3, 3]
    assert WolfSelector(optimizer=QUICK).set_params(k=2).fit(*planted()).report_.spec["fitness"]["k"] == 2
    assert clone(best).get_params()["fitness"] == {"k": 3}


def test_a_misspelt_parameter_is_refused_by_name():
    with pytest.raises(ValueError, match="max_feature: no such option"):
        WolfSelector(max_feature=3).fit(*planted())
    with pytest.raises(ValueError, match="max_feature"):
        WolfSelector().set_params(max_feature=3)


def test_scikit_learns_habits_work_or_are_told_the_remedy():
    X, y = planted()
    assert WolfSelector(optimizer=QUICK).set_params(random_state=7).fit(X, y).report_.spec["seed"] == 7
    for run in (lambda: WolfSelector(model="lightgbm").fit(X, y), lambda: wolfsift.fit(X, y, fitness={"model": "xgb"})):
        with pytest.raises(wolfsift.InvalidInput, match=r"that is boosted_trees.*any scikit-learn estimator"):
            run()
    with pytest.raises(wolfsift.InvalidInput, match=r"did you mean fitness\.cv"):
        wolfsift.select(X, y, cv=StratifiedKFold(4))
    with pytest.raises(wolfsift.InvalidInput, match=r"StratifiedKFold fits only WolfSelector.*number of folds"):
        wolfsift.select(X, y, fitness={"cv": StratifiedKFold(4)})


def test_limits_reach_the_reader():
    with pytest.raises(wolfsift.TooLarge, match="the limit is 50"):
        WolfSelector(limits=Limits(max_rows=50)).fit(*planted())
