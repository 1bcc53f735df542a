"""The peers, each in its own environment, on one core."""

import json
import os
import subprocess
import sys
import venv
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from benchmarks.common import load
from wolfsift.data.reader import read_table
from wolfsift.selection.plan import Plan
from wolfsift.selection.search import search_rows
from wolfsift.spec.selection import Spec

ENVIRONMENTS = Path(__file__).parents[1] / ".peers"
PEERS = {
    "niapy": ["niapy==2.7.1", "scikit-learn"],
    "genetic": ["sklearn-genetic-opt==0.12.0", "pandas"],
    "mafese": ["mafese==1.0.0", "plotly<6", "kaleido==0.2.1"],
    "rfecv": ["scikit-learn==1.9.1", "lightgbm==4.7.0"],
    "abess": ["abess==0.4.11"],
}
ITERATIONS = 10
ONE_CORE = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def _python(peer: str) -> Path:
    folder = ENVIRONMENTS / peer
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([folder / "bin/pip", "install", "-q", *PEERS[peer]], check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return folder / "bin/python"


def fitness_spec(holdout: bool) -> dict[str, object]:
    return {"model": "knn", "scoring": "accuracy", "cv": {"holdout": 0.2} if holdout else 5}


@cache
def peer_costs(data: Path, name: str, holdout: bool) -> dict[str, float]:
    """Each peer's seconds for one evaluation, on the folds that Wolfsift's own search uses."""
    rows, labels = load(data, name)
    spec = Spec.parse({"fitness": fitness_spec(holdout)})
    _, folds = search_rows(Plan(read_table(rows, spec, labels), spec), 0)
    costs = {}
    with TemporaryDirectory() as folder:
        case = Path(folder) / "case.npz"
        np.savez(case, rows=StandardScaler().fit_transform(rows), labels=labels, folds=folds)
        # MAFESE can score on a hold-out split only.
        for peer in ["niapy", "genetic", "mafese"][: 2 + holdout]:
            costs[peer] = run_peer(peer, "peer_search.py", case, ITERATIONS)
    return costs


def run_peer(peer: str, script: str, *arguments: object) -> Any:
    """The JSON on the script's last line."""
    command = [_python(peer), Path(__file__).with_name(script), peer, *map(str, arguments)]
    printed = subprocess.run(command, env=os.environ | ONE_CORE, capture_output=True, text=True, check=True)
    return json.loads(printed.stdout.splitlines()[-1])
