"""A default job through REST, on one worker, beside other selectors on the same outer folds."""

import json
import time
from functools import cache
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import numpy as np
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.preprocessing import scale

from benchmarks.common import GENE_SETS, QUANTITY_SETS, load, show
from benchmarks.speed.clock import times
from benchmarks.speed.peers import run_peer
from benchmarks.speed.searches import WAIT

LONG_SETS = ["ames", "spambase", "caravan", "madelon", "pcmac"]
OTHER_SETS = ["statlog_heart", "wdbc", "musk1", "meats", "lending"]
SELECTIONS = 6
"""A default job gives an answer and five held-out folds."""
REPEATS = 3


class Ours(NamedTuple):
    seconds: float
    score: float
    folds: np.ndarray


@cache
def _ours(client: httpx.Client, data: Path, name: str) -> Ours:
    """The median time from POST to result. Each job is then erased, so that no upload finds its table stored."""
    quantity, durations = name in QUANTITY_SETS, []
    spec = {"target": "class", "task": "regression" if quantity else "classification"}
    upload = {"files": {"file": (data / f"{name}.csv.gz").read_bytes()}, "data": {"spec": json.dumps(spec)}}
    for _ in range(REPEATS):
        started = time.perf_counter()
        job = client.post("/jobs", headers=WAIT, **upload).raise_for_status().json()
        durations.append(time.perf_counter() - started)
        assert job["status"] == "succeeded", job
        rows = client.get(f"/jobs/{job['id']}/held-out", headers={"Accept": "application/json"}).json()["rows"]
        client.delete(f"/jobs/{job['id']}").raise_for_status()
    folds = np.array([row["fold"] for row in sorted(rows, key=lambda row: row["row"])])
    return Ours(median(durations), job["result"]["held_out"]["r2" if quantity else "balanced_accuracy"], folds)


def _theirs(peer: str, data: Path, name: str, folds: np.ndarray) -> tuple[float, list[float]]:
    rows, labels = load(data, name, name in QUANTITY_SETS)
    with TemporaryDirectory() as folder:
        np.savez(case := Path(folder) / "case.npz", rows=scale(rows), labels=labels, folds=folds)
        seconds, predictions = run_peer(peer, "peer_selection.py", case, "linear" if name in GENE_SETS else "trees")
    return SELECTIONS * seconds, predictions


def _beside_rfecv(client: httpx.Client, data: Path, title: str, sets: list[str]) -> None:
    rows, ratios = [], []
    for name in sets:
        ours, shape = _ours(client, data, name), load(data, name, name in QUANTITY_SETS)[0].shape
        theirs = _theirs("rfecv", data, name, ours.folds)[0]
        ratios.append(theirs / ours.seconds)
        rows.append([name, f"{shape[0]:,} x {shape[1]:,}", f"{theirs:.1f}", f"{ours.seconds:.2f}", times(ratios[-1])])
    rows.append(["Geometric mean", "", "", "", f"**{geometric_mean(ratios):.1f}x**"])
    show(title, ["Set", "Shape", "RFECV, s", "Wolfsift, s", "Ratio"], rows)


def default_genes(client: httpx.Client, data: Path) -> None:
    _beside_rfecv(client, data, "Gene sets, beside RFECV around logistic regression", GENE_SETS)


def default_long(client: httpx.Client, data: Path) -> None:
    _beside_rfecv(client, data, "Long sets, beside RFECV around LightGBM", LONG_SETS)


def default_others(client: httpx.Client, data: Path) -> None:
    _beside_rfecv(client, data, "Other shapes, beside RFECV around LightGBM", OTHER_SETS)


def abess(client: httpx.Client, data: Path) -> None:
    rows = []
    for name in GENE_SETS + LONG_SETS:
        ours, quantity = _ours(client, data, name), name in QUANTITY_SETS
        seconds, predictions = _theirs("abess", data, name, ours.folds)
        score = (r2_score if quantity else balanced_accuracy_score)(load(data, name, quantity)[1], predictions)
        rows.append([name, f"{seconds:.2f}", f"{ours.seconds:.2f}", f"{score:.3f}", f"{ours.score:.3f}"])
    show("Beside abess", ["Set", "abess, s", "Wolfsift, s", "abess's score", "Wolfsift's score"], rows)
