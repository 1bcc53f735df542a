"""The services themselves, on real SQL, with the test in the worker's place."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import event, insert, select, true, update

import wolfsift
from tests.service.in_process import run_all, store, submit, submit_on
from tests.support.work import QUICK, table
from wolfsift import InvalidInput, Spec
from wolfsift.data.reader import read_table
from wolfsift.optimizers.watcher import Watcher
from wolfsift.selection.plan import Plan
from wolfsift.selection.search import run_search
from wolfsift_services import deliveries, intake, jobs, models, queue, schema, submission, sweep
from wolfsift_services.backend import Backend
from wolfsift_services.database import REVISION, Database
from wolfsift_services.errors import Conflict, Unavailable
from wolfsift_services.listing import Filters
from wolfsift_services.models import NewModel
from wolfsift_services.revisions import VERSION_TABLE
from wolfsift_services.settings import Settings


def outcome(number, **fields):
    spec = Spec(target="label", **QUICK | fields)
    return run_search(Plan(read_table(table(), spec), spec), number, Watcher())


def test_replicas_migrate_together_to_the_tables_that_the_code_expects(settings):
    replicas = [Database(settings, patience=None) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Database.migrate, replicas))
    with replicas[0].connect() as sql:
        context = MigrationContext.configure(sql, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        sql.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '999'")
    with pytest.raises(InvalidInput, match="later release"):
        replicas[1].migrate()
    for replica in replicas:
        replica.close()
    options = Config()
    options.set_main_option("script_location", "wolfsift_services:migrations")
    assert ScriptDirectory.from_config(options).get_current_head() == REVISION


def test_each_search_is_claimed_once(backend):
    job_id = submit(backend, runs=40)
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda worker: queue.claim(backend, str(worker)), range(48)))
    assert sorted(claim.number for claim in claims if claim) == list(range(40))
    assert jobs.get(backend, "ann", job_id).status == "running"


def test_large_jobs_alternate_and_a_small_one_goes_next(backend):
    def take(count):
        return [queue.claim(backend, "worker").job_id for _ in range(count)]

    first = submit(backend, runs=100)
    assert take(20) == [first] * 20
    second = submit(backend, runs=100)
    assert take(5) == [first, first, second, first, second]
    small = submit(backend, runs=6)
    assert take(11) == [first, second, first, second, *[small] * 6, first]


def test_a_worker_leaves_alone_a_job_from_a_later_release(backend):
    later, ours = submit(backend), submit(backend)
    with backend.database.transaction() as sql:
        sql.execute(update(schema.jobs).where(schema.jobs.c.id == later).values(format=schema.JOB_FORMAT + 1))
    run_all(backend)
    assert [jobs.get(backend, "ann", each).status for each in (later, ours)] == ["queued", "succeeded"]
    with backend.database.connect() as sql:
        assert not sql.scalar(select(queue.ANY_WAITING))


def test_submitting_by_id_reads_only_the_header(backend):
    job = jobs.get(backend, "ann", submit(backend, table(features=500)))
    (stored,) = backend.settings.data_dir.rglob("*.table")
    os.truncate(stored, stored.stat().st_size // 4)
    assert submission.submit_job(backend, "ann", intake.by_reference(job.spec), None).spec == job.spec
    with pytest.raises(Conflict, match="damaged"):
        backend.storage.table(job.dataset.id)


def test_a_crash_while_a_model_is_stored_leaves_neither_a_bare_job_nor_a_stray_file(backend):
    job_id = submit(backend, fitness={"model": "logistic"}, budget={"evaluations": 2})
    claim = queue.claim(backend, "lost")
    with pytest.raises(SystemExit), models.storing(backend, job_id, claim.dataset_id, NewModel(b"half", True)):
        raise SystemExit
    (stray,) = backend.settings.data_dir.rglob("*.model")
    sweep.take_over(backend)
    assert not stray.exists()
    run_all(backend)
    assert backend.storage.model(deliveries.stored_model(backend, "ann", job_id)).report.names


def test_a_stale_attempt_writes_nothing(backend):
    job_id = submit(backend)
    stale = queue.claim(backend, "frozen")
    queue.release(backend, true(), "it froze")
    current = queue.claim(backend, "fresh")
    before = jobs.get(backend, "ann", job_id)

    assert not queue.renew(backend, stale, 0.5)
    assert not queue.record(backend, stale, outcome(0))
    queue.conclude(
        backend, stale, outcome(0), wolfsift.select(table(), target="label", **QUICK), NewModel(b"late", False)
    )
    queue.fail(backend, stale, "late")
    queue.release_worker(backend, "frozen", None)
    assert jobs.get(backend, "ann", job_id) == before
    assert queue.is_held(backend, current)
    assert not list(backend.settings.data_dir.rglob("*.model"))


def test_a_crash_before_the_report_does_not_repeat_the_last_search(backend):
    job_id = submit(backend, runs=2)
    claims = [queue.claim(backend, "lost") for _ in range(2)]
    marked = [outcome(number, runs=2).model_copy(update={"seconds": 1234.0}) for number in range(2)]
    assert [queue.record(backend, *pair) for pair in zip(claims, marked, strict=True)] == [False, True]
    queue.release_worker(backend, "lost", "it crashed")
    run_all(backend)
    report = wolfsift.Report.model_validate_json(jobs.report_json(backend, "ann", job_id))
    assert [run.seconds for run in report.runs] == [1234.0, 1234.0]


def test_a_result_that_could_not_be_read_back_is_not_stored(backend):
    job_id = submit(backend, runs=2)
    queue.record(backend, queue.claim(backend, "worker"), outcome(0, runs=2))
    report = wolfsift.select(table(), target="label", **QUICK)
    report.search.fitness = float("nan")
    with pytest.raises(ValueError, match="fitness"):
        queue.conclude(backend, queue.claim(backend, "worker"), outcome(1, runs=2), report, None)
    assert jobs.get(backend, "ann", job_id).result is None


def test_being_stopped_is_not_a_failure(backend):
    job_id = submit(backend)
    for _ in range(2 * backend.settings.max_attempts):
        queue.claim(backend, "worker")
        queue.release_worker(backend, "worker", None)
    assert jobs.get(backend, "ann", job_id).status == "running"


def test_a_fatal_failure_ends_the_job_at_once(backend):
    job_id, bystander = submit(backend), submit(backend)
    claims = [queue.claim(backend, worker) for worker in ("greedy", "modest")]
    queue.fail_worker(backend, "greedy", "It outgrew its worker.")
    job = jobs.get(backend, "ann", job_id)
    assert (job.status, job.error) == ("failed", "It outgrew its worker.")
    assert claims[1].job_id == bystander
    assert queue.is_held(backend, claims[1])


def test_a_resubmission_that_races_a_delete_under_one_key_makes_a_job(backend):
    dataset = store(backend)
    doomed = [first := submit_on(backend, dataset, key="once")]

    def delete_after_the_look_up(_connection, _cursor, statement, *_):
        if doomed and "jobs.result" in statement:
            jobs.remove(backend, "ann", doomed.pop())

    with backend.database.connect() as sql:
        event.listen(sql.engine, "before_cursor_execute", delete_after_the_look_up)
    second = submit_on(backend, dataset, key="once")
    assert not doomed
    assert first != second == submit_on(backend, dataset, key="once")


def test_uploading_a_lost_or_damaged_table_again_repairs_it(backend):
    dataset = store(backend)
    waiting = submit_on(backend, dataset)
    (file,) = backend.settings.data_dir.rglob("*.table")
    whole = file.read_bytes()
    for harm, upload_again in ((file.unlink, store), (lambda: file.write_bytes(whole[:-99] + bytes(99)), submit)):
        harm()
        with pytest.raises(Conflict, match="Upload the same file again"):
            backend.storage.table(dataset)
        upload_again(backend)
        assert [each.read_bytes() for each in file.parent.iterdir()] == [whole]
    run_all(backend)
    assert jobs.get(backend, "ann", waiting).status == "succeeded"


def test_the_sweep_erases_only_bytes_that_it_knows_are_left_over(backend):
    submit(backend)
    folder = backend.settings.data_dir / "datasets"
    kept = {*folder.iterdir(), folder / "unknown.table", folder / "arriving.table"}
    for file in (folder / "unknown.table", folder / "arriving.table", folder / "abandoned.table"):
        file.touch()
    with backend.database.transaction() as sql:
        sql.execute(
            insert(schema.leftovers),
            [{"id": "abandoned.table", "due": 0}, {"id": "arriving.table", "due": time.time() + 99}],
        )
    sweep.tidy(backend)
    assert set(folder.iterdir()) == kept


def test_storage_that_fails_leaves_no_row(backend):
    (backend.settings.data_dir / "datasets").touch()
    with pytest.raises(Unavailable, match="storage"):
        submit(backend)
    with backend.database.connect() as sql:
        assert [sql.execute(select(each)).all() for each in (schema.jobs, schema.datasets, schema.leftovers)] == [
            []
        ] * 3


def test_the_cache_of_tables_is_bounded(backend):
    first, second = (jobs.get(backend, "ann", submit(backend, table(seed))).dataset.id for seed in (0, 1))
    loaded = backend.storage.table(first)
    assert backend.storage.table(first) is loaded
    backend.storage.table(second)
    assert backend.storage.table(first) is not loaded


def test_no_frequent_query_scans_or_sorts_a_table(tmp_path, redis):
    backend = Backend(Settings(data_dir=tmp_path, database_url=None, storage_url=None, redis_url=redis.url))
    backend.database.migrate()
    statements = []
    with backend.database.connect() as sql:
        event.listen(sql.engine, "before_cursor_execute", lambda *call: statements.append(call[2:4]))
    job_id = submit(backend, runs=2)
    run_all(backend)
    sweep.resume_work(backend)
    for status in (None, "succeeded"):
        jobs.list_(backend, "ann", Filters(status), 10, job_id)
    deliveries.stored_model(backend, "ann", job_id)
    queries = [each for each in statements if each[0].startswith(("SELECT", "UPDATE", "DELETE"))]
    with backend.database.connect() as sql:
        steps = {
            row[3] for query, values in queries for row in sql.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}", values)
        }
    backend.close()
    assert len(queries) > 20
    of_one_row = {"SCAN CONSTANT ROW", "SCAN anon_1", "SCAN anon_2"}
    assert [step for step in steps - of_one_row if step.startswith(("SCAN", "USE TEMP"))] == []
