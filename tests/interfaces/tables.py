"""Small tables and cheap searches for these tests."""

import json

import numpy as np
import pandas as pd

QUICK = {"name": "ibgwo4", "iterations": 5}
QUICKLY = ("--set", f"optimizer={json.dumps(QUICK)}")
WINE = ("select", "wine.csv", "--target", "cultivar", *QUICKLY)
ENDLESS = {"optimizer": {"name": "ibgwo4", "iterations": 20_000}, "fitness": {"model": "svm"}, "validation": None}
AWKWARD_NAMES = ["<script>alert(1)</script>", "=1+1", "$x^{$", "[bold]b[/x]", "\x1b[2Jclear", "a\u202eb", "{{ 7*7 }}"]
AWKWARD_LABELS = ['"><img src=x onerror=alert(1)>', "@SUM(1)", "$\\bad$\x9b"]


def planted(rows=60, features=6, classes=2):
    """Only x2 tells the classes apart."""
    labels = np.arange(rows) % classes
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, features))).add_prefix("x")
    X["x2"] += 8 * labels
    return X, pd.Series(labels, name="kind")


def awkward():
    """A table whose names and labels are markup, formulas and control characters. The target is last."""
    X, y = planted(features=len(AWKWARD_NAMES), classes=len(AWKWARD_LABELS))
    return X.set_axis(AWKWARD_NAMES, axis=1).assign(**{"</title><b>": np.array(AWKWARD_LABELS)[y]})
