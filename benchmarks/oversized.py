"""Inputs that are cheap to send and could be dear to run, each through a fresh `wolfsift serve`.

python -m benchmarks.oversized [--patience SECONDS] [--only WORD ...]

Each should get a 413 within a second, or run with no process above 1.5 GB. Two of the jobs take up to an hour of
one core, so a job that outlasts the patience is cancelled, and its line says how far it got. This needs Linux.
"""

import argparse
import io
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
import numpy as np
import pandas as pd

from benchmarks.peaks import watching
from benchmarks.tables import Shape
from tests.support import Serve
from tests.support.work import accepted, events, upload

WORKERS = 2
COLUMNS = ["Input", "Outcome", "Answered in, s", "API, MB", "Reader, MB", "Workers, MB", "SQL, MB", "Listing, MB"]


def csv(shape: Shape, groups: int = 0, name_length: int = 0, unit: float = 1) -> bytes:
    data, labels = shape.make()
    frame = data if shape.levels else pd.DataFrame(data.round(3) * unit).add_prefix("f")
    frame.columns = [name.ljust(name_length, "x") for name in frame]
    if groups:
        frame = frame.assign(subject=np.arange(shape.rows) % groups)
    return frame.assign(label=labels).to_csv(index=False).encode()


def npz(shape: Shape) -> bytes:
    np.savez(file := io.BytesIO(), **dict(zip(("X", "label"), shape.make(), strict=True)))
    return file.getvalue()


class Case(NamedTuple):
    name: str
    make: Callable[[], bytes]
    spec: dict[str, Any] = {}
    table: dict[str, Any] = {}
    jobs: int = 1
    readers: int = 0
    """Of the job's events, all at once."""


FOREST = {"name": "random_forest", "n_estimators": 2000}
BRIEF = {"optimizer": {"name": "bpso", "iterations": 1}, "validation": None}
CASES = [
    Case(
        "1,000,000 rows in 50 groups; six specs of 50 folds x 100 repeats",
        partial(csv, Shape(1_000_000, 2), groups=50),
        {"validation": {"folds": 50, "repeats": 100}},
        {"groups": "subject"},
        jobs=6,
    ),
    Case("A table of 160 MB, by id", partial(npz, Shape(400_000, 50)), BRIEF),
    Case("3,000 x 2,500 categories of 64 levels", partial(csv, Shape(3000, 2500, levels=64))),
    Case("1,000 x 2,500 categories of 64 levels", partial(csv, Shape(1000, 2500, levels=64))),
    Case("900 x 2,500 categories, with bpso", partial(csv, Shape(900, 2500, levels=64)), {"optimizer": "bpso"}),
    Case("2,000 x 2, 1,000 classes, 100 repeats", partial(csv, Shape(2000, 2, 1000)), {"validation": {"repeats": 100}}),
    Case("20,000 x 500, 300 classes", partial(npz, Shape(20_000, 500, 300))),
    Case(
        "400,000 groups, 1,000 classes",
        partial(csv, Shape(400_000, 2, 1000), groups=400_000),
        table={"groups": "subject"},
    ),
    Case(
        "Four readers replay 8 runs x 100,000 iterations",
        partial(csv, Shape(20, 4)),
        {"optimizer": {"name": "random", "iterations": 100_000, "population": 3}, "runs": 8, "validation": None},
        readers=4,
    ),
    Case("10 MB of names in 100 columns", partial(csv, Shape(20, 100), name_length=100_000), BRIEF, jobs=10),
    Case("10 MB of names in 100,000 columns", partial(csv, Shape(20, 100_000), name_length=100), BRIEF, jobs=10),
    Case(
        "bpso on 200 x 50,000, searching with 2,000 trees",
        partial(npz, Shape(200, 50_000)),
        {"optimizer": "bpso", "fitness": {"model": FOREST}, "runs": 10},
    ),
    Case(
        "bpso on 200 x 50,000, judged by 2,000 trees",
        partial(npz, Shape(200, 50_000)),
        {"optimizer": "bpso", "validation": {"model": FOREST}},
    ),
    Case(
        "The same, with a budget of 5 seconds",
        partial(npz, Shape(200, 50_000)),
        {"optimizer": "bpso", "validation": {"model": FOREST}, "budget": {"seconds": 5}},
    ),
    Case(
        "An SVM that cannot be fitted",
        partial(csv, Shape(60, 4), unit=1e12),
        BRIEF | {"fitness": {"model": {"name": "svm", "kernel": "poly", "gamma": 1000}, "scale": "none"}},
    ),
]


def submit(http: httpx.Client, case: Case) -> list[httpx.Response]:
    """The answers to the jobs, all sent at once, or else the refusal of their table."""
    stored = upload(http, "/datasets", case.make(), **case.table)
    if not stored.is_success:
        return [stored]
    specs = [case.spec | {"dataset": stored.json()["id"], "seed": seed} for seed in range(case.jobs)]
    with ThreadPoolExecutor(case.jobs) as pool:
        return list(pool.map(lambda spec: http.post("/jobs", json=spec), specs))


def outcome(http: httpx.Client, answer: httpx.Response, deadline: float, readers: int) -> str:
    if not answer.is_success:
        return f"{answer.status_code}: {answer.json()['detail']}"
    job = answer.json()
    while job["status"] in ("queued", "running"):
        if time.monotonic() > deadline:
            http.post(f"/jobs/{job['id']}/cancel")
            return f"cancelled at {job['progress']['searches_done']} of {job['progress']['searches']} searches"
        job = accepted(http.get(f"/jobs/{job['id']}", headers={"Prefer": "wait=5"}))
    with ThreadPoolExecutor(max(1, readers)) as pool:
        list(pool.map(lambda _: sum(1 for _ in events(http, job["id"])), range(readers)))
    if job["status"] == "succeeded":
        accepted(http.get(f"/jobs/{job['id']}/report"))
    return f"{job['status']}: {job['error']}" if job["error"] else job["status"]


def measure(folder: Path, case: Case, patience: float) -> list[str]:
    with Serve(folder, workers=WORKERS) as service, service.client() as http:
        api = service.child("api")
        with watching(api) as front, watching(service.child("workers")) as workers:
            answers = submit(http, case)
            deadline = time.monotonic() + patience
            outcomes = dict.fromkeys(outcome(http, answer, deadline, case.readers) for answer in answers)
            listing = len(http.get("/jobs").content)
        sql = sum(path.stat().st_size for path in service.data_dir.glob("*.db*"))
    peaks = front.pop(api), max(front.values(), default=0), max(workers.values())
    seconds = max(answer.elapsed.total_seconds() for answer in answers)
    sizes = (f"{size / 1e6:,.1f}" for size in (sql, listing))
    return [case.name, " / ".join(outcomes), f"{seconds:.2f}", *(f"{peak:,.0f}" for peak in peaks), *sizes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--patience", type=float, default=120, help="the seconds after which a job is cancelled")
    parser.add_argument("--only", nargs="+", default=[""], help="the inputs whose name has one of these words")
    options = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n" + "|---" * len(COLUMNS) + "|")
    for case in CASES:
        if any(word in case.name for word in options.only):
            with TemporaryDirectory() as folder:
                print(f"| {' | '.join(measure(Path(folder), case, options.patience))} |", flush=True)


if __name__ == "__main__":
    main()
