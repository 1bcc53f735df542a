"""Selections and studies on this machine."""

import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wolfsift.data.reader import read_table
from wolfsift.data.spec import TableSpec
from wolfsift.limits import Limits
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.explain.held_out import held_out_rows
from wolfsift.selection.outcome import Outcome
from wolfsift.selection.parallel.cores import check_n_jobs
from wolfsift.selection.plan import Plan
from wolfsift.selection.run import run_plans
from wolfsift.spec.selection import Spec
from wolfsift_cli.fetching import Location, name_of, on_disk
from wolfsift_cli.files import Selection, Source
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.predictions import HeldOut
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport


@dataclass(frozen=True)
class LocalSelection:
    source: Source
    plan: Plan
    outcomes: list[Outcome]
    report: Report

    def model_file(self) -> bytes:
        from wolfsift.model.building import build_model

        build_model(self.plan, self.report).save(file := io.BytesIO())
        return file.getvalue()

    def held_out(self) -> HeldOut:
        return held_out_rows(self.plan, self.outcomes)

    def reduced(self) -> Any:
        return self.source.reduced(self.report)


def select(
    file: Location,
    samples: Path | None,
    fields: dict[str, Any],
    n_jobs: int | None,
    finish: Callable[[Selection], None],
) -> None:
    check_n_jobs(n_jobs)
    limits, spec = _take_limits(fields), Spec.parse(fields)
    with on_disk(file, limits) as path:
        plan = Plan(read_table(path, spec, samples=samples, limits=limits), spec)
        ((outcomes, report),) = _run([plan], n_jobs)
        report.file_name = name_of(file)
        finish(LocalSelection(Source(path, samples, limits), plan, outcomes, report))


def study(
    files: list[Location], table_fields: dict[str, Any], fields: dict[str, Any], n_jobs: int | None
) -> tuple[StudyReport, dict[str, str | None]]:
    """The report, and each dataset's file name."""
    from wolfsift.spec.study import StudySpec
    from wolfsift.studies.compare import compare

    check_n_jobs(n_jobs)
    limits = _take_limits(fields)
    # A URL may hold a credential, which has no place in a report.
    ids = [str(file) if isinstance(file, Path) else f"{name_of(file)} (URL {files.index(file) + 1})" for file in files]
    table_spec, spec = TableSpec.parse(table_fields), StudySpec.parse(fields | {"datasets": ids})
    plans = {}
    for id, file in zip(ids, files, strict=True):
        try:
            with on_disk(file, limits) as path:
                table = read_table(path, table_spec, limits=limits)
            for label in spec.optimizers:
                plans[id, label] = Plan(table, spec.job_spec(label, table_spec, table.summary))
        except InvalidInput as error:
            raise InvalidInput(f"{id}: {error}") from None
    reports = {job: report for job, (_, report) in zip(plans, _run(list(plans.values()), n_jobs), strict=True)}
    return compare(spec, reports), dict(zip(ids, map(name_of, files), strict=True))


def _take_limits(fields: dict[str, Any]) -> Limits:
    return Limits.parse(fields.pop("limits", {}))


def _run(plans: list[Plan], n_jobs: int | None) -> list[tuple[list[Outcome], Report]]:
    if not sys.stderr.isatty():
        return run_plans(plans, [Watcher()] * len(plans), n_jobs or -1)
    from wolfsift_cli.following import Follower, Tally
    from wolfsift_client.progress_bar import progress_bar

    with progress_bar(True) as show:
        tally = Tally(show, sum(plan.searches for plan in plans))
        followers = [Follower(tally, place, plan.spec.most_iterations) for place, plan in enumerate(plans)]
        results = run_plans(plans, followers, n_jobs or -1, tally.end)
        show(1, "done")
    return results
