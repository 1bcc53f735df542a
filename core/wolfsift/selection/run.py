"""A whole selection, on this machine."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from wolfsift.data.reader import read_table
from wolfsift.limits import DEFAULT_LIMITS, Limits
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.assemble import assemble
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.parallel.cores import check_n_jobs, one_thread
from wolfsift.selection.parallel.crew import Crew
from wolfsift.selection.plan import Plan
from wolfsift.spec.selection import Spec
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.results import Report
from wolfsift_contract.sources import is_url


def select(
    data: Any,
    y: Any = None,
    *,
    samples: Any = None,
    n_jobs: int | None = None,
    watcher: Watcher | None = None,
    limits: Limits = DEFAULT_LIMITS,
    **fields: Any,
) -> Report:
    """Select features from a file, a DataFrame or an array. The keywords are the fields of `Spec`.

    `n_jobs` is the number of cores, as in scikit-learn: -1 is all. It never changes the result.

    >>> select("genes.csv", target="class", max_features=20).names  # doctest: +SKIP
    """
    return read_and_run(data, y, samples, fields, limits, watcher or Watcher(), n_jobs)[2]


def read_and_run(
    data: Any, y: Any, samples: Any, fields: dict[str, Any], limits: Limits, watcher: Watcher, n_jobs: int | None
) -> tuple[Plan, list[Outcome], Report]:
    check_n_jobs(n_jobs)
    if is_url(data):
        raise InvalidInput(
            "The library fetches no URL. Give a path or a DataFrame, such as pandas.read_csv(url). "
            "The client and the command line take URLs."
        )
    spec = Spec.parse(fields)
    plan = Plan(read_table(data, spec, y, samples=samples, limits=limits), spec)
    ((outcomes, report),) = run_plans([plan], [watcher], n_jobs)
    report.file_name = Path(data).name if isinstance(data, str | os.PathLike) else None
    return plan, outcomes, report


def run_plan(plan: Plan, watcher: Watcher, n_jobs: int | None = None) -> Report:
    return run_plans([plan], [watcher], n_jobs)[0][1]


def run_plans(
    plans: Sequence[Plan],
    watchers: Sequence[Watcher],
    n_jobs: int | None = None,
    ended: Callable[[int, int], None] = lambda plan, search: None,
) -> list[tuple[list[Outcome], Report]]:
    """Each plan has its own watcher. `ended` hears of every search, by its plan's place and its number."""
    outcomes, reports = [list[Outcome]() for _ in plans], {}
    with one_thread(plan.spec for plan in plans), Crew(plans, watchers, n_jobs) as crew:
        for place, outcome in crew.outcomes():
            ended(place, outcome.search)
            outcomes[place].append(outcome)
            if len(outcomes[place]) == plans[place].searches:
                outcomes[place].sort(key=lambda each: each.search)
                reports[place] = assemble(plans[place], outcomes[place])
    return [(each, reports[place]) for place, each in enumerate(outcomes)]
