"""One search of a plan: a pure function of the table, the spec and the search's number."""

import time
from typing import NamedTuple

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints
from wolfsift.data.encoded import Encoded
from wolfsift.data.encoder import encode
from wolfsift.fitness.objective import Fitness, papers_fitness
from wolfsift.learners.rules import ClassRule
from wolfsift.optimizers.driver import Bounds, Driver
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection import models
from wolfsift.selection.allowances import CHOOSING_CELLS, HUNTING_CELLS
from wolfsift.selection.explain.scores import common_levels
from wolfsift.selection.fitting import Fitter
from wolfsift.selection.judge import judge
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.plan import Plan, Stream
from wolfsift.selection.remarks import remark_on
from wolfsift.selection.screening import screen
from wolfsift.splits.folds import Splits, assign_folds
from wolfsift.splits.rows import Rows
from wolfsift.splits.sampling import sample_rows
from wolfsift.tasks.metrics import GRADED, score
from wolfsift_contract.models import ModelChoice
from wolfsift_contract.results import Profile

PROFILED_FEATURES = 40


class _Found(NamedTuple):
    ranking: Ints
    score: float
    model: ModelChoice | None
    """If the search chose one."""
    notes: list[str]


def search_rows(plan: Plan, number: int) -> tuple[Rows, Ints]:
    """The rows that a search looks at, and the folds on which one model scores a subset of them."""
    rows, splitter = _sample(plan, number)
    return rows, assign_folds(rows, plan.spec.fitness.cv, splitter)


def _sample(plan: Plan, number: int) -> tuple[Rows, np.random.Generator]:
    """The rows that a search looks at, and the generator that goes on to split them.

    Runs share theirs unless `fitness.resplit` is set, so that the fittest run is not just the luckiest.
    """
    spec, search = plan.spec, plan.search(number)
    if search.kind == "run":
        rng = plan.rng(Stream.RUN_ROWS, number if spec.fitness.resplit else 0)
    else:
        rng = plan.rng(Stream.FOLD_ROWS, search.place)
    return sample_rows(plan.split(number)[0], spec.max_rows, rng), rng


def run_search(plan: Plan, number: int, watcher: Watcher) -> Outcome:
    """Raises `Cancelled` if the watcher says so."""
    started, spec, search = time.perf_counter(), plan.spec, plan.search(number)
    rows, splitter = _sample(plan, number)
    # The smooth loss lets later rows vote for earlier ones, so forward in time it may only propose.
    chooses = spec.chooses or (spec.optimizer.chooses_model and rows.forward)
    splits = models.choice_splits(plan, rows, splitter) if chooses else []
    cells = CHOOSING_CELLS if chooses else HUNTING_CELLS if spec.optimizer.chooses_model else 2**62
    features, passed = screen(plan, rows.numbers, splits, cells)

    rng = plan.rng(Stream.RUN_MOVES if search.kind == "run" else Stream.FOLD_MOVES, search.place)
    bounds = Bounds(plan.required[features], spec.min_features, spec.max_features, **dict(spec.budget))
    driver = Driver(spec.optimizer, bounds, rng, watcher, number)
    encoded = encode(plan.table, plan.features[features], rows.numbers, spec.fitness.encoding)
    if chooses:
        found = _choose(plan, driver, encoded, splits, passed, models.class_shares(plan, plan.split(number)[0]))
    else:
        found = _minimise(plan, driver, encoded, assign_folds(rows, spec.fitness.cv, splitter))
    seconds, ranking = time.perf_counter() - started, features[found.ranking]

    model = found.model if spec.delivered_model == spec.searched_model else None
    model = model or Fitter(plan, number, watcher.check).choose(ranking)
    return Outcome(
        search=number,
        indices=np.sort(plan.positions[ranking]).tolist(),
        ranking=plan.positions[ranking].tolist(),
        size=len(ranking),
        fitness=driver.best_cost,
        papers_fitness=papers_fitness(found.score, len(ranking), len(plan.features), spec.fitness.error_weight),
        score=found.score,
        evaluations=driver.evaluations,
        cache_hits=driver.cache_hits,
        stopped_by=driver.stopped_by,
        seconds=seconds,
        curve=driver.curve,
        model=model,
        notes=found.notes + (list(remark_on(plan, rows.numbers, ranking)) if number == 0 else []),
        trial=judge(plan, number, ranking, model, watcher) if search.kind == "fold" else None,
        profile=_profile(encoded, rows, found.ranking, _levels(plan, rows, ranking)) if search.kind == "run" else None,
    )


def _minimise(plan: Plan, driver: Driver, encoded: Encoded, folds: Ints) -> _Found:
    spec = plan.spec
    predictor = models.predictor_for(plan, spec.searched_model, encoded, folds, driver.checkpoint)
    fitness = Fitness(predictor, spec.fitness.scoring, plan.positive, spec.fitness.error_weight)
    driver.minimise(spec.optimizer.objective(fitness, driver.rng))
    return _Found(driver.objective.rank(driver.best), fitness.scores(driver.best[None])[0], None, predictor.notes)


def _choose(plan: Plan, driver: Driver, encoded: Encoded, splits: Splits, passed: Bools, shares: Floats) -> _Found:
    model, scoring = plan.spec.searched_model, plan.spec.fitness.scoring
    chooser = models.chooser_for(plan, model, encoded, splits, driver.checkpoint)
    chooser.passed = passed[-1 - len(chooser.splits) :]
    driver.minimise(chooser)
    assert chooser.leader
    choice, votes = models.choice_of(plan, model, chooser, chooser.leader, shares)
    if plan.task.classes and scoring not in GRADED:
        rule = ClassRule(choice.calibration, shares, plan.is_suited(model))
        votes = plan.task.targets(rule.apply(votes, votes.argmax(1).copy).values)
    referee = plan.task.referee(encoded.labels[chooser.scored()], scoring)
    tally = referee(np.ascontiguousarray(votes.T[None], np.float32))
    return _Found(chooser.ranking, float(score(scoring, tally, plan.positive)[0]), choice, [])


def _levels(plan: Plan, rows: Rows, ranking: Ints) -> list[str | None]:
    """A category is shown by its commonest level, which is its first column."""
    table, levels = plan.table, []
    for feature in plan.features[ranking[:PROFILED_FEATURES]].tolist():
        names = table.levels.get(feature)
        codes = common_levels(table.block(np.array([feature]), rows.numbers)[0]).tolist() if names else []
        levels.append(names[codes[0]] if names and len(codes) > 1 else None)
    return levels


def _profile(encoded: Encoded, rows: Rows, ranking: Ints, levels: list[str | None]) -> Profile:
    columns = encoded.columns[encoded.starts[ranking[:PROFILED_FEATURES]]].astype(float)
    columns /= np.maximum(columns.std(1, keepdims=True), 1e-30)
    strata = np.unique(rows.strata)
    means = np.stack([columns[:, rows.strata == stratum].mean(1) for stratum in strata], axis=1)
    names = [encoded.task.stratum_name(stratum) for stratum in strata]
    return Profile(columns=names, means=means.round(3).tolist(), levels=levels)
