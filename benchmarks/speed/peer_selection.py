"""One peer's selection, run inside that peer's own environment: peer_selection.py PEER CASE.npz MODEL

Prints the seconds for one selection, and any predictions, as JSON. Imports and reading the data are not counted.
"""

import json
import sys
import time
import warnings

import numpy as np


def rfecv(rows: np.ndarray, labels: np.ndarray, folds: np.ndarray, model: str) -> tuple[float, list[float]]:
    """On the first fold's training rows."""
    from lightgbm import LGBMClassifier, LGBMRegressor
    from sklearn.feature_selection import RFECV
    from sklearn.linear_model import LogisticRegression

    trees = (LGBMRegressor if labels.dtype == float else LGBMClassifier)(n_jobs=1, verbose=-1)
    selector = RFECV(LogisticRegression() if model == "linear" else trees, step=0.1, cv=5)
    started = time.perf_counter()
    selector.fit(rows[folds != 0], labels[folds != 0])
    return time.perf_counter() - started, []


def abess(rows: np.ndarray, labels: np.ndarray, folds: np.ndarray, model: str) -> tuple[float, list[float]]:
    """With its defaults, and classes weighted evenly, in each fold."""
    from abess import LinearRegression, LogisticRegression, MultinomialRegression

    predictions, started, quantity = np.empty(len(rows)), time.perf_counter(), labels.dtype == float
    kind = LinearRegression if quantity else LogisticRegression if labels.max() == 1 else MultinomialRegression
    for fold in np.unique(folds):
        seen = labels[folds != fold]
        weights = np.ones(len(seen)) if quantity else len(seen) / (seen.max() + 1) / np.bincount(seen)[seen]
        fitted = kind(thread=1).fit(rows[folds != fold], seen, sample_weight=weights)
        predictions[folds == fold] = fitted.predict(rows[folds == fold])
    return (time.perf_counter() - started) / len(np.unique(folds)), predictions.tolist()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps({"rfecv": rfecv, "abess": abess}[sys.argv[1]](**np.load(sys.argv[2]), model=sys.argv[3])))
