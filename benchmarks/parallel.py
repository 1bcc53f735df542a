"""A default job on two cores against one, through the library, the selector and the command.

python -m benchmarks.parallel [--cores N] [--seconds S]

The table grows until one core takes `--seconds`. Every pair of results is checked to be the same.
"""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import wolfsift
from benchmarks.common import show
from benchmarks.speed.clock import seconds

FIRST_SHAPE, SMALL_SHAPE = (3000, 200), (60, 20)


def table(rows: int, features: int) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, features)).round(3)
    labels = values[:, :8].sum(1) + 2 * values[:, 8] * values[:, 9] + rng.normal(size=rows) > 0
    return pd.DataFrame(values).add_prefix("marker_"), pd.Series(labels.astype(int), name="class")


def interfaces(shape: tuple[int, int], file: Path) -> dict[str, Callable[[int], object]]:
    X, y = table(*shape)
    X.assign(**{"class": y}).to_parquet(file)
    command = [sys.executable, "-m", "wolfsift_cli", "select", str(file), "--target", "class", "--json", "--n-jobs"]
    return {
        "`wolfsift.select`": lambda cores: wolfsift.select(X, y, n_jobs=cores).result,
        "The selector, validating": lambda cores: (
            wolfsift.WolfSelector(validation={}, n_jobs=cores).fit(X, y).report_.result
        ),
        "`wolfsift select`": lambda cores: json.loads(subprocess.check_output([*command, str(cores)])),
    }


def timed(run: Callable[[int], object], cores: int) -> tuple[float, object]:
    started = time.perf_counter()
    result = run(cores)
    return time.perf_counter() - started, result


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    wolfsift.select(*table(300, 20))  # Compiles the kernels.
    shape = FIRST_SHAPE
    while seconds(lambda shape=shape: wolfsift.select(*table(*shape)), 1) < options.seconds:
        shape = 2 * shape[0], 3 * shape[1] // 2
    rows = []
    with TemporaryDirectory() as folder:
        for size, repeats in ((shape, 1), (SMALL_SHAPE, 3)):
            for name, run in interfaces(size, Path(folder, "table.parquet")).items():
                pairs = [(timed(run, 1), timed(run, options.cores)) for _ in range(repeats)]
                if any(alone[1] != shared[1] for alone, shared in pairs):
                    sys.exit(f"{name}: the results differ.")
                one, many = (min(pair[side][0] for pair in pairs) for side in (0, 1))
                rows.append([name, f"{size[0]:,} x {size[1]:,}", f"{one:.2f}", f"{many:.2f}", f"{one / many:.2f}x"])
    show("A default job", ["Interface", "Table", "One core, s", f"{options.cores} cores, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
