"""Rows a second in bulk, beside the same model in a scikit-learn pipeline; then one row's latency through REST.

python -m benchmarks.prediction [bulk]
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, VotingRegressor
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import wolfsift
from benchmarks import prediction_latency
from benchmarks.common import show
from wolfsift.data.reader import read_table
from wolfsift.model.building import build_model
from wolfsift.selection.plan import Plan
from wolfsift.tasks import task_named

TRAINING_ROWS, NEW_ROWS, COLUMNS, SELECTED = 1000, 50_000, 50, 20
NAMED = ["logistic", "mlp", "svm", "random_forest", "boosted_trees"]
CASES: dict[str, tuple[Any, Any]] = {
    "auto: ridge": ({"name": "auto", "among": ["ridge"]}, RidgeClassifier()),
    "auto: kernel_ridge": ({"name": "auto", "among": ["kernel_ridge"]}, KernelRidge(kernel="rbf")),
    "auto: all three, blended": ("auto", None),
    "knn": ("knn", KNeighborsClassifier()),
} | {name: (name, None) for name in NAMED}


def table(rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    values = rng.normal(size=(rows, COLUMNS))
    labels = values[:, :5].sum(1) + values[:, 5] * values[:, 6] + rng.normal(size=rows) > 0
    return pd.DataFrame(values).add_prefix("marker_"), labels.astype(int)


def cpu_seconds(work: Callable[[], object], times: int = 3) -> float:
    """The least of a few, after one to warm up."""
    durations = []
    for _ in range(1 + times):
        started = time.process_time()
        work()
        durations.append(time.process_time() - started)
    return min(durations[1:])


def full_blend(train: pd.DataFrame, labels: np.ndarray, fields: dict[str, Any]) -> tuple[wolfsift.Model, Any]:
    """The costliest model of `auto`, each kind with its own best settings, and its like in scikit-learn."""
    members = {}
    for kind in ("ridge", "kernel_ridge", "boosted_trees"):
        report = wolfsift.select(train, labels, **fields | {"fitness": {"model": {"name": "auto", "among": [kind]}}})
        members[kind] = report.model.parameters[kind] | {"weight": 1 / 3}
    report.model = report.model.model_copy(update={"name": "blend", "parameters": members, "calibration": None})
    spec = wolfsift.Spec(**fields)
    trees = HistGradientBoostingRegressor(max_iter=members["boosted_trees"]["rounds"], max_leaf_nodes=15)
    peer = VotingRegressor([("ridge", Ridge()), ("kernel", KernelRidge(kernel="rbf")), ("trees", trees)])
    return build_model(Plan(read_table(train, spec, labels), spec), report), peer


def bulk(names: list[str]) -> None:
    rng, rows = np.random.default_rng(0), []
    (train, labels), new = table(TRAINING_ROWS, rng), table(NEW_ROWS, rng)[0]
    selected = list(train.columns[:SELECTED])
    for name in names:
        choice, estimator = CASES[name]
        fields = {"require": selected, "max_features": SELECTED, "fitness": {"model": choice}, "validation": None}
        if choice == "auto":
            model, estimator = full_blend(train, labels, fields)
        else:
            model = wolfsift.fit(train, labels, **fields)
        if estimator is None:
            estimator = wolfsift.Spec(**fields).delivered_model.build(task_named("classification"), 0)
        columns = make_column_transformer(("passthrough", selected))
        pipeline = make_pipeline(columns, SimpleImputer(), StandardScaler(), estimator).fit(train, labels)
        ours, theirs = (NEW_ROWS / cpu_seconds(partial(each.predict, new)) for each in (model, pipeline))
        one = {"X": new[selected][:1].to_numpy().tolist(), "feature_names": selected}
        single = cpu_seconds(partial(model.answer, one), 200)
        rows.append([name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}", f"{single * 1000:.2f}"])
    title = f"Rows a second: {NEW_ROWS:,} rows, {SELECTED} of {COLUMNS} columns, {TRAINING_ROWS:,} training rows"
    show(title, ["Model", "Wolfsift", "scikit-learn", "Ratio", "One JSON row, ms"], rows)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        bulk(sys.argv[2:] or list(CASES))
    if len(sys.argv) == 1:
        prediction_latency.main()
