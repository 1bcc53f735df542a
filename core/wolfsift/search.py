"""One search of a plan: a pure function of the table, the spec and the search's number."""

import time

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.driver import Driver
from wolfsift.fitness.objective import Fitness
from wolfsift.fitness.sample import Sample, encode
from wolfsift.outcome import Outcome
from wolfsift.plan import Plan, Stream
from wolfsift.results import Profile
from wolfsift.splits import Rows, assign_folds, sample_rows
from wolfsift.validation import judge
from wolfsift.watcher import Watcher

PROFILED_FEATURES = 40


def search_rows(plan: Plan, number: int) -> tuple[Rows, Ints]:
    """The rows that a search looks at, and their inner folds.

    Runs share theirs unless `fitness.resplit` is set, so that the fittest run is not just the luckiest.
    """
    spec = plan.spec
    if number < spec.runs:
        rng = plan.rng(Stream.RUN_ROWS, number if spec.fitness.resplit else 0)
    else:
        rng = plan.rng(Stream.FOLD_ROWS, number - spec.runs)
    rows = sample_rows(plan.split(number)[0], spec.max_rows, rng)
    return rows, assign_folds(rows, spec.fitness.cv, rng)


def run_search(plan: Plan, number: int, watcher: Watcher) -> Outcome:
    """Raises `Cancelled` if the watcher says so."""
    started, table, spec = time.perf_counter(), plan.table, plan.spec
    on_all_rows = number < spec.runs
    rng = plan.rng(Stream.RUN_MOVES, number) if on_all_rows else plan.rng(Stream.FOLD_MOVES, number - spec.runs)
    driver = Driver(spec, plan.required, rng, watcher, number)

    rows, folds = search_rows(plan, number)
    sample = encode(table, rows.numbers, len(rows), spec.fitness.scale)
    predictor = plan.predictor(spec.fitness.model, sample, folds, driver.checkpoint)
    fitness = Fitness(predictor, spec.fitness.scoring, plan.positive, spec.fitness.error_weight)
    driver.minimise(spec.optimizer.objective(fitness, rng))

    ranking = driver.objective.rank(driver.best)
    scores = fitness.scores(driver.best[None])
    seconds = time.perf_counter() - started
    return Outcome(
        search=number,
        indices=table.positions[driver.best].tolist(),
        ranking=table.positions[ranking].tolist(),
        size=len(ranking),
        fitness=driver.best_cost,
        papers_fitness=fitness.weigh(scores, np.array([len(ranking)]))[0],
        score=scores[0],
        evaluations=driver.evaluations,
        cache_hits=driver.cache_hits,
        stopped_by=driver.stopped_by,
        seconds=seconds,
        curve=driver.curve,
        notes=predictor.notes,
        trial=None if on_all_rows else judge(plan, number, ranking, watcher),
        profile=_profile(sample, rows, ranking, table.classes) if on_all_rows else None,
    )


def _profile(sample: Sample, rows: Rows, ranking: Ints, classes: list[str]) -> Profile:
    # A category is shown by its commonest level, which is its first column.
    columns = sample.columns[sample.starts[ranking[:PROFILED_FEATURES]]].astype(float)
    columns /= np.maximum(columns.std(1, keepdims=True), 1e-30)
    strata = np.unique(rows.strata)
    means = np.stack([columns[:, rows.strata == stratum].mean(1) for stratum in strata], axis=1)
    names = [classes[stratum] if classes else f"quarter {stratum + 1}" for stratum in strata]
    return Profile(columns=names, means=means.round(3).tolist())
