"""A job's cost is known from the header, and below the limits its memory is in proportion."""

import tracemalloc

import numpy as np
import pytest

import wolfsift
from benchmarks.tables import Shape
from tests.data.samples import read
from wolfsift import InvalidInput, TooLarge
from wolfsift.data.table import Header
from wolfsift.limits import Limits
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection import allowances, plan, screening
from wolfsift.selection.explain import survey
from wolfsift.selection.explain.contrasts import Contrasts
from wolfsift.selection.forecast import forecast
from wolfsift.selection.plan import Outline, Plan
from wolfsift.selection.run import run_plan, run_plans
from wolfsift.selection.workload import check_work
from wolfsift.spec.selection import Spec
from wolfsift.splits.folds import forward_folds
from wolfsift.splits.rows import Rows
from wolfsift_contract.datasets import TableSummary

FOREST = {"name": "random_forest", "n_estimators": 2000}


def header(rows, features, classes=2, levels=0, groups=None, **fields):
    """Of a table that is never made."""
    summary = TableSummary(
        rows=rows,
        features=features,
        task=Shape(rows, features, classes).task,
        target="y",
        classes={str(code): rows // classes for code in range(classes)} or None,
        groups=groups,
    )
    return Header(
        names=["x"] * features,
        positions=np.arange(features),
        roles=np.zeros(features, np.int64),
        categorical=np.full(features, levels > 0),
        levels=dict.fromkeys(range(features if levels else 0), ["level"] * levels),
        labels=np.arange(rows) % classes if classes else np.arange(rows, dtype=float),
        groups=groups and np.arange(rows) % groups,
        row_numbers=np.arange(rows) + 1,
        summary=summary,
        **fields,
    )


def outline(table, **fields):
    return Outline(table, Spec.parse(fields | {"task": table.summary.task}))


@pytest.mark.parametrize(
    "shape",
    [
        *[(83, 2308, 4), (7797, 617, 26), (20_000, 16, 26), (1_000_000, 50), (1_000_000, 50, 0), (5_000_000, 29)],
        *[(200, 500_000), (200, 750_000), (5000, 20_000), (5000, 20_000, 0), (3000, 2500, 2, 64)],
        *[(400_000, 2, 1000), (20_000, 500, 300), (1_000_000, 10, 10), (2_000_000, 5)],
    ],
    ids=str,
)
def test_an_ordinary_table_is_admitted(shape):
    table = header(*shape)
    check_work(outline(table))
    if not table.levels and len(table.classes) < 1000:
        check_work(outline(table, optimizer="ibgwo4"))


def test_a_large_model_may_be_asked_for_on_a_small_table():
    check_work(outline(header(20_000, 16, 26), validation={"model": FOREST | {"n_estimators": 500}}))
    check_work(outline(header(174, 12_533, 11), validation={"model": "boosted_trees"}))
    with pytest.raises(TooLarge, match="max_memory_ratio"):
        check_work(outline(header(2000, 2, 1000), validation={"model": "random_forest"}))


def test_a_sparse_table_counts_by_what_it_holds():
    check_work(outline(header(100_000, 20_000, sparse_values=100_000_000)))
    check_work(outline(header(50_000, 20_000)))
    check_work(outline(header(50_000, 20_000, sparse_values=10**6)), Limits(max_memory_bytes=2 * 10**9))
    with pytest.raises(TooLarge, match="max_memory_bytes"):
        check_work(outline(header(50_000, 20_000, sparse_values=10**8)), Limits(max_memory_bytes=2 * 10**9))


@pytest.mark.parametrize(
    ("shape", "fields", "message"),
    [
        ((100_000, 2, 2, 0, 50), {"validation": {"folds": 50, "repeats": 100}}, "repeats, or raise max_searches"),
        ((1_000_000, 2), {"validation": {"repeats": 100}}, "repeats.*max_memory_bytes"),
        ((3000, 2500, 2, 64), {"optimizer": "bpso"}, "480,000,000 dense cells.*auto"),
        ((900, 2500, 2, 64), {"optimizer": "bpso"}, "GB of memory.*max_memory_ratio"),
        ((200, 20_000, 2, 64), {}, "ignore some columns, or raise max_memory_ratio"),
        ((20_000, 20, 1000), {"validation": {"model": "random_forest"}}, "smaller model.*max_memory_bytes"),
        ((200, 50_000), {"optimizer": "bpso", "fitness": {"model": FOREST}, "runs": 10}, "budget.*max_work_hours"),
        ((200, 50_000), {"optimizer": "bpso", "validation": {"model": FOREST, "folds": 20, "repeats": 100}}, "judging"),
        ((200, 50_000), {"validation": {"model": FOREST}, "budget": {"seconds": 5}}, "raise budget.seconds"),
        ((20, 4), {"optimizer": {"name": "random", "iterations": 100_000}, "runs": 1000}, "optimizer.iterations"),
    ],
)
def test_a_refusal_names_the_limit_and_the_remedy_and_splits_nothing(monkeypatch, shape, fields, message):
    monkeypatch.delattr(plan, "assign_folds")
    with pytest.raises(TooLarge, match=message):
        check_work(outline(header(*shape), **fields))


def test_a_budget_lowers_the_search_and_not_the_judge():
    table, fields = header(200, 50_000), {"optimizer": "bpso", "fitness": {"model": FOREST}}
    free, held = (forecast(outline(table, **fields, budget={"evaluations": each})) for each in (None, 10))
    assert free.judging_seconds == held.judging_seconds > 100
    assert 5 * held.judging_seconds < held.seconds < free.seconds / 10


def test_another_method_needs_no_new_outline():
    table, spec = header(100, 10), Spec.parse({"optimizer": "bpso", "fitness": {"k": 3}})
    assert outline(table).with_method(spec).spec == Outline(table, spec).spec


@pytest.mark.parametrize("seed", range(10))
def test_a_cut_in_time_is_the_nearest_to_its_share(seed):
    times = np.random.default_rng(seed).integers(30, size=200).astype(float)
    folds = forward_folds(Rows(np.arange(200), np.zeros(200, int), None, times), 3)
    gone = np.unique(times, return_counts=True)[1].cumsum()
    assert [(folds < fold).sum() for fold in range(3)] == [gone[abs(gone - at).argmin()] for at in (50, 100, 150)]


def planned(shape, **fields):
    return Plan(read(*shape.make(), task=shape.task), Spec.parse(fields | {"task": shape.task}))


@pytest.mark.parametrize(
    ("shape", "fields"),
    [
        (Shape(20_000, 3, 0), {"optimizer": {"name": "bpso", "iterations": 1}, "max_rows": 100}),
        (Shape(2000, 3, 100), {"optimizer": {"name": "bpso", "iterations": 1}}),
        (Shape(30, 5), {"optimizer": {"name": "random", "iterations": 2000}}),
    ],
    ids=["rows", "classes", "iterations"],
)
def test_the_bytes_stored_are_foreseen_and_limited(shape, fields):
    job = planned(shape, **fields, validation={"folds": 2, "max_rows": 200})
    ((outcomes, report),) = run_plans([job], [Watcher()])
    stored = sum(len(each.model_dump_json()) for each in (*outcomes, report))
    check_work(job, Limits(max_result_bytes=6 * stored))
    with pytest.raises(TooLarge, match="max_result_bytes"):
        check_work(job, Limits(max_result_bytes=stored))


def test_categories_are_screened_and_sampled_by_their_levels():
    job = planned(Shape(200, 50, levels=20))
    kept = screening.screen(job, np.arange(200), [], cells=200 * 300)[0]
    assert (job.columns, len(kept)) == (1000, 5)
    wide = outline(header(3000, 2500, levels=64))
    assert allowances.rows_learnt(wide, wide.columns) == 209


def test_many_classes_are_never_held_for_every_row():
    shape, fields = Shape(60_000, 2, 300), {"optimizer": {"name": "bpso", "iterations": 1}, "max_rows": 600}
    run_plan(planned(Shape(30, 2), **fields), Watcher())
    job = planned(shape, **fields, validation={"folds": 2, "max_rows": 600})
    tracemalloc.start()
    report = run_plan(job, Watcher())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(point.rows for point in report.curves.calibration) == shape.rows
    assert peak < 2 * 8 * shape.rows * shape.classes, peak


def test_long_names_are_refused_or_cut_where_they_are_repeated():
    def table(length, label="a"):
        return f"x,{'n' * length},y\n" + "".join(f"{row % 7},1,{label * (row % 2)}b\n" for row in range(20))

    assert [len(each.name) for each in read(table(100_000), target="y").summary.ignored] == [200]
    with pytest.raises(TooLarge, match=r"column names have 1,001 .*max_name_characters"):
        read(table(1101), limits={"max_name_characters": 1000}, target="y")
    with pytest.raises(TooLarge, match=r"class labels.*max_name_characters"):
        read(table(5, "a" * 2000), limits={"max_name_characters": 1000}, target="y")


@pytest.mark.parametrize("classes", [2, 0])
@pytest.mark.parametrize("field", ["fitness", "validation"])
def test_an_svm_that_cannot_be_fitted_says_what_to_change(classes, field):
    shape, fields = Shape(40, 3, classes), {"fitness": {"scale": "none"}, "validation": {}}
    fields[field]["model"], (data, labels) = {"name": "svm", "kernel": "poly", "gamma": 1000}, shape.make()
    with pytest.raises(InvalidInput, match=r"SV[CR] cannot be fitted.*fitness\.scale.*gamma"):
        wolfsift.select(data * 1e12, labels, task=shape.task, optimizer={"name": "bpso", "iterations": 1}, **fields)


def test_stand_ins_of_sparse_counts_are_those_of_the_dense_product(monkeypatch):
    rng = np.random.default_rng(0)
    data = rng.exponential(size=(400, 10)) * (rng.random((400, 10)) < 0.03)
    data = np.hstack([data, data + (rng.random((400, 10)) < 0.005)])
    job, leading = Plan(read(data, np.arange(400) % 2, groups=False), Spec()), np.arange(10)
    dense = survey.survey(job, Contrasts(job), leading, leading).stand_ins
    monkeypatch.setattr(survey, "MANY_CELLS", 0)
    assert survey._Seekers(job, Contrasts(job), leading, leading)._sparse
    assert survey.survey(job, Contrasts(job), leading, leading).stand_ins == dense
    assert sum(map(len, dense)) > 7
