"""The forecast of a job's processor time and memory, beside the truth, on a spread of shapes, optimizers and models.

python -m benchmarks.forecast [--only WORD ...]

Each job runs whole, in a process of its own, as in a worker. Memory is read from /proc, so this needs Linux.
"""

import argparse
import io
import json
import multiprocessing
import os
import time
from typing import Any, NamedTuple

import numpy as np

from benchmarks.peaks import peak_megabytes
from benchmarks.tables import Shape
from wolfsift.data.reader import read_table
from wolfsift.model.building import build_model, fit
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.forecast import forecast
from wolfsift.selection.plan import Plan
from wolfsift.selection.run import run_plans
from wolfsift.spec.selection import Spec


class Case(NamedTuple):
    shape: Shape
    optimizer: str = "auto"
    iterations: int = 100
    model: Any = None
    judge: Any = None
    others: dict[str, Any] = {}

    def fields(self) -> dict[str, Any]:
        return {
            "task": self.shape.task,
            "optimizer": {"name": self.optimizer, "iterations": self.iterations},
            "fitness": {"model": self.model},
            "validation": {"folds": 2, "model": self.judge},
        } | self.others

    def __str__(self) -> str:
        given = {"model": self.model, "judge": self.judge} | self.others
        method = self.optimizer if self.optimizer == "auto" else f"{self.optimizer} x {self.iterations}"
        return ", ".join([str(self.shape), method, *(f"{name} {json.dumps(it)}" for name, it in given.items() if it)])


FOREST = {"name": "random_forest", "n_estimators": 20}
CASES = [
    Case(Shape(80, 5000)),
    Case(Shape(150, 20)),
    Case(Shape(200, 40_000)),
    Case(Shape(600, 200, classes=0)),
    Case(Shape(3000, 50)),
    Case(Shape(1500, 2000, classes=4)),
    Case(Shape(100_000, 10, classes=0)),
    Case(Shape(1000, 100, levels=30)),
    Case(Shape(3000, 20, classes=200)),
    Case(Shape(100, 10_000), model="knn"),
    Case(Shape(2000, 100), model="knn"),
    Case(Shape(300, 500), model="svm"),
    Case(Shape(80, 10_000), "ibgwo4"),
    Case(Shape(200, 50_000), "bpso", 10),
    Case(Shape(3000, 100), "bgwo", 20),
    Case(Shape(60, 12), "bwoa", 3000),
    Case(Shape(100, 2000), "hgdgwo3", 20),
    Case(Shape(60, 5000), "bgsa"),
    Case(Shape(50, 20_000), "bda", others={"optimizer": {"name": "bda", "iterations": 2, "population": 500}}),
    Case(Shape(500, 300, levels=50), "bba", 5),
    Case(Shape(200_000, 5, classes=6), "bssa", 5),
    Case(Shape(300, 40), "bpso", 1, FOREST),
    Case(Shape(1000, 100, classes=0), "bhho", 5, "logistic"),
    Case(Shape(800, 30, classes=5), "btlbo", 1, "svm"),
    Case(Shape(200, 5000), "bpso", 5, judge=FOREST),
    Case(Shape(8000, 12, classes=0), "bpso", 1, judge=FOREST),
    Case(Shape(4000, 8, classes=50), "bpso", 1, judge=FOREST),
    Case(Shape(1000, 40, classes=3), "bpso", 5, judge={"name": "boosted_trees", "n_estimators": 10}),
    Case(Shape(4000, 20), "bpso", 1, judge="svm"),
    Case(Shape(300, 5000, classes=10), "bpso", 5, judge="logistic"),
    Case(Shape(400, 30), "bpso", 5, judge="mlp"),
    Case(Shape(100, 3000), "bpso", 5, judge="auto"),
]


def compare(case: Case) -> list[float]:
    """Forecast and truth in turn: seconds, megabytes of memory, and megabytes stored."""
    spec, (data, labels) = Spec.parse(case.fields()), case.shape.make()
    plan = Plan(read_table(data, spec, labels), spec)
    del data
    peak_megabytes(os.getpid(), reset=True)
    started = time.process_time()
    ((outcomes, report),) = run_plans([plan], [Watcher()])
    build_model(plan, report).save(model := io.BytesIO())
    stored = sum(len(each.model_dump_json()) for each in (*outcomes, report)) + model.tell()
    seconds, foreseen = time.process_time() - started, forecast(plan)
    return [
        foreseen.seconds,
        seconds,
        foreseen.memory / 1e6,
        peak_megabytes(os.getpid()),
        foreseen.stored / 1e6,
        stored / 1e6,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=[""], help="the cases whose line has one of these words")
    words, ratios = parser.parse_args().only, []
    cases = [case for case in CASES if any(word in str(case) for word in words)]
    for fields in ({}, {"optimizer": "ibgwo4"}, {"optimizer": "bpso"}, {"fitness": {"model": "svm"}}):
        fit(*Shape(150, 60).make(), **fields, validation={"folds": 2})  # Each job's process inherits the kernels.
    print(
        "| Job | Forecast, s | Truth | Forecast, MB of memory | Truth | Forecast, MB stored | Truth |\n"
        + "|---" * 7
        + "|"
    )
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for case, figures in zip(cases, pool.imap(compare, cases), strict=True):
            shown = (f"{figure:,.{digits}f}" for figure, digits in zip(figures, (2, 2, 0, 0, 2, 2), strict=True))
            print(f"| {case} | {' | '.join(shown)} |", flush=True)
            ratios.append(np.divide(figures[::2], figures[1::2]))
    for name, each in zip(("time", "memory", "stored bytes"), np.transpose(ratios), strict=True):
        print(f"Forecast over truth, {name}: {each.min():.2f} to {each.max():.2f}, median {np.median(each):.2f}")


if __name__ == "__main__":
    main()
