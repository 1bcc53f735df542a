"""How a default job's time and memory grow with its table, through a real `wolfsift serve`.

python -m benchmarks.scaling [--shapes 200x20000 200x200000 ...]

Each table gets a fresh service with one worker. Memory is read from /proc, so this needs Linux.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks.peaks import peak_megabytes, processor_seconds, watching
from tests.support import Serve

SHAPES = ["200x2000", "200x20000", "200x200000", "3000x50", "30000x50", "300000x50", "3000x500"]
"""Each has ten times the features or the rows of another. The rows start at the default `max_rows`."""
PLANTED = 5
COLUMNS = ["Upload and read, s", "Search, s", "Its processor time, s", "API peak, MB", "Worker peak, MB"]


def write_table(path: Path, rows: int, features: int) -> set[int]:
    """Two classes that differ by 1.5 standard deviations in a few features. Returns which."""
    rng = np.random.default_rng(0)
    planted = rng.choice(features, PLANTED, replace=False)
    with path.open("w") as file:
        file.write(",".join(f"f{feature}" for feature in range(features)) + ",class\n")
        for block in np.array_split(np.arange(rows), min(rows, rows * features // 10**6 + 1)):
            values, labels = rng.normal(size=(len(block), features)), block[:, None] % 2
            values[:, planted] += 1.5 * labels
            np.savetxt(file, np.hstack([values, labels]), "%.5g", ",")
    return set(planted.tolist())


class Run(NamedTuple):
    reading: float
    searching: float
    api_peaks: list[float]
    worker_peaks: list[float]
    worker_seconds: float
    """Of processor time."""
    result: dict[str, Any]

    def outcome(self, planted: set[int]) -> str:
        indices = self.result["indices"]
        found = f"{len(planted & set(indices))} of {len(planted)}, among {len(indices)}"
        return f"{found} | {self.result['held_out']['balanced_accuracy']:.3f}"


def run_job(path: Path, spec: dict[str, Any], workers: int) -> Run:
    """On a fresh service, which keeps its data beside the file."""
    with Serve(path.parent, workers=workers) as service, service.client() as http, path.open("rb") as file:
        pids = [service.child(f"worker-{number}") for number in range(workers)]
        started, idle = time.perf_counter(), sum(map(processor_seconds, pids))
        with watching(service.child("api")) as api:
            accepted = http.post("/jobs", files={"file": file}, data={"spec": json.dumps(spec)}, timeout=600)
        job, read = accepted.raise_for_status().json(), time.perf_counter()
        while job["status"] in ("queued", "running"):
            job = http.get(f"/jobs/{job['id']}", headers={"Prefer": "wait=20"}).raise_for_status().json()
        ended, peaks, busy = time.perf_counter(), list(map(peak_megabytes, pids)), sum(map(processor_seconds, pids))
    if job["status"] != "succeeded":
        raise SystemExit(f"The job on {path.name} did not succeed: {job['error']}")
    return Run(
        read - started,
        ended - read,
        list(api.values()),
        peaks,
        busy - idle,
        job["result"],
    )


def measure(folder: Path, rows: int, features: int) -> tuple[list[float], str]:
    """The figures of `COLUMNS`, and what the job found."""
    planted = write_table(folder / "table.csv", rows, features)
    run = run_job(folder / "table.csv", {"target": "class"}, workers=1)
    return [run.reading, run.searching, run.worker_seconds, sum(run.api_peaks), sum(run.worker_peaks)], run.outcome(
        planted
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shapes", nargs="+", default=SHAPES, help="ROWSxFEATURES")
    shapes = [tuple(map(int, shape.split("x"))) for shape in parser.parse_args().shapes]
    print(f"| Rows x features | {' | '.join(COLUMNS)} | Planted features found | Held-out balanced accuracy |")
    print("|---" * (len(COLUMNS) + 3) + "|")
    measured: dict[tuple[float, float], list[float]] = {}
    for rows, features in shapes:
        with TemporaryDirectory() as folder:
            figures, outcome = measure(Path(folder), rows, features)
        measured[rows, features] = figures
        shown = " | ".join(f"{figure:,.{digits}f}" for figure, digits in zip(figures, (2, 2, 2, 0, 0), strict=True))
        print(f"| {rows:,} x {features:,} | {shown} | {outcome} |", flush=True)
        for side, tenth in (("rows", (rows / 10, features)), ("features", (rows, features / 10))):
            if tenth in measured:
                growth = (f"{large / small:.1f}x" for small, large in zip(measured[tenth], figures, strict=True))
                print(f"| Ten times the {side} | {' | '.join(growth)} | | |")


if __name__ == "__main__":
    main()
