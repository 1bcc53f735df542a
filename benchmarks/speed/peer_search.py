"""One peer's shortened search, run inside that peer's own environment: peer_search.py PEER CASE.npz ITERATIONS

Prints the seconds for each evaluation. Imports, reading the data and a first short search are not counted.
"""

import sys
import time

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

POPULATION = 10


def niapy(rows: np.ndarray, labels: np.ndarray, folds: np.ndarray, iterations: int) -> int:
    from niapy.algorithms.basic import GreyWolfOptimizer
    from niapy.problems import Problem
    from niapy.task import Task

    splits = list(PredefinedSplit(folds).split())

    def accuracy(columns: np.ndarray) -> float:
        if len(splits) > 1:
            return cross_val_score(KNeighborsClassifier(5), columns, labels, cv=splits).mean()
        ((train, test),) = splits
        return KNeighborsClassifier(5).fit(columns[train], labels[train]).score(columns[test], labels[test])

    class Selection(Problem):
        def _evaluate(self, position: np.ndarray) -> float:
            mask = position > 0.5
            return 0.99 * (1 - accuracy(rows[:, mask])) + 0.01 * mask.mean() if mask.any() else 1.0

    task = Task(Selection(rows.shape[1], 0, 1), max_evals=POPULATION * (iterations + 1))
    GreyWolfOptimizer(population_size=POPULATION, seed=0).run(task)
    return task.evals


def genetic(rows: np.ndarray, labels: np.ndarray, folds: np.ndarray, iterations: int) -> int:
    from sklearn_genetic import GAFeatureSelectionCV

    search = GAFeatureSelectionCV(
        KNeighborsClassifier(5),
        cv=PredefinedSplit(folds),
        scoring="accuracy",
        population_size=POPULATION,
        generations=max(1, iterations // 2),  # A generation scores two populations.
        verbose=False,
    )
    return len(search.fit(rows, labels).logbook.chapters["parameters"])  # Its cache hits count too.


def mafese(rows: np.ndarray, labels: np.ndarray, folds: np.ndarray, iterations: int) -> int:
    from mafese import Data, MhaSelector
    from mafese.utils.mealpy_util import FeatureSelectionProblem

    split, calls = Data(), []
    split.set_train_test(rows[folds < 0], labels[folds < 0], rows[folds == 0], labels[folds == 0])

    class Counted(FeatureSelectionProblem):
        def obj_func(self, solution: np.ndarray) -> list[float]:
            calls.append(None)
            return super().obj_func(solution)

    settings = {"epoch": iterations, "pop_size": POPULATION}
    selector = MhaSelector(
        estimator=KNeighborsClassifier(5), optimizer="OriginalGWO", optimizer_paras=settings, seed=0, verbose=False
    )
    selector.fit(rows, labels, fit_weights=(0.99, 0.01), fs_problem=lambda **given: Counted(**given | {"data": split}))
    return len(calls)


if __name__ == "__main__":
    search, case = {"niapy": niapy, "genetic": genetic, "mafese": mafese}[sys.argv[1]], dict(np.load(sys.argv[2]))
    search(**case, iterations=1)
    started = time.perf_counter()
    evaluations = search(**case, iterations=int(sys.argv[3]))
    print((time.perf_counter() - started) / evaluations)
