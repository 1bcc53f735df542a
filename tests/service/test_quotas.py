"""Each owner's limits on unfinished work and stored bytes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from tests.service.in_process import received, run_all, store, submit, submit_on, submit_study
from tests.support.work import table
from wolfsift import TooLarge
from wolfsift.data.spec import TableSpec
from wolfsift_services import datasets, deliveries, jobs, quotas, schema, studies
from wolfsift_services.errors import QueueFull


def limit(backend, **limits):
    backend.settings = backend.settings.model_copy(update=limits | {"api_keys": [("ann", "a"), ("bob", "b")]})


def charged(backend):
    with backend.database.connect() as sql:
        return sum(sql.scalars(select(schema.charges.c.bytes).where(schema.charges.c.owner == "ann")))


def at_once(attempt, times):
    """What was accepted."""

    def tried(number):
        try:
            return attempt(number)
        except (QueueFull, TooLarge):
            return None

    with ThreadPoolExecutor(8) as pool:
        return list(filter(None, pool.map(tried, range(times))))


def call(function, *arguments):
    return function(*arguments)


def test_the_limits_on_unfinished_work_hold_at_once_and_are_each_owners_own(backend):
    limit(backend, max_queued_jobs=3, max_queued_searches=10)
    dataset = store(backend)
    first, *_ = queued = at_once(lambda _: submit_on(backend, dataset), 16)
    assert len(queued) == 3
    with pytest.raises(QueueFull, match=r"'ann' has 3 unfinished jobs.*cancel some, or raise max_queued_jobs"):
        submit(backend, table(1))
    assert len(list(backend.settings.data_dir.rglob("*.table"))) == 1
    submit(backend, owner="bob", runs=10)
    store(backend, table(1))

    jobs.cancel(backend, "ann", first)
    with pytest.raises(QueueFull, match=r"'ann' has 2 searches .* would add 9"):
        submit_on(backend, dataset, runs=9)
    with pytest.raises(QueueFull, match="max_queued_jobs"):
        submit_study(backend, dataset)
    with pytest.raises(TooLarge, match="max_queued_searches"):  # Waiting would never help.
        submit_on(backend, dataset, runs=11)
    twins = at_once(lambda _: submit_on(backend, dataset, key="last"), 8)
    assert twins == twins[:1] * 8


def test_the_limit_on_stored_bytes_holds_at_once_and_deleting_makes_room(backend):
    first = store(backend)
    limit(backend, max_stored_bytes=int(3.5 * charged(backend)))
    tables = [received(backend, table(seed), TableSpec).dataset for seed in range(1, 9)]
    assert len(at_once(lambda number: datasets.create(backend, "ann", tables[number], {}), 8)) == 2
    assert len(list(backend.settings.data_dir.rglob("*.table"))) == 3
    with pytest.raises(TooLarge, match=r"'ann' has [\d,]+ bytes stored.*Delete datasets.*max_stored_bytes"):
        store(backend, table(9))
    assert store(backend) == first
    store(backend, table(9), "bob")
    datasets.remove(backend, "ann", first)
    store(backend, table(9))


def test_a_backlog_cannot_write_past_the_limit_later(backend):
    dataset = store(backend)
    limit(backend, max_stored_bytes=(room := 1_000_000))
    queued = at_once(
        lambda _: submit_on(backend, dataset, fitness={"model": "logistic"}, budget={"evaluations": 2}), 60
    )
    assert queued
    with pytest.raises(QueueFull, match="set aside for unfinished jobs"):
        submit_on(backend, dataset, fitness={"model": "logistic"}, budget={"evaluations": 2})
    run_all(backend)
    assert {jobs.get(backend, "ann", job).status for job in queued} == {"succeeded"}
    assert charged(backend) <= room


def test_what_is_charged_is_what_is_stored_and_all_of_it_comes_back(backend, monkeypatch):
    monkeypatch.setattr(quotas, "CHARGES_KEPT", 2)
    dataset = store(backend, cohort="spring")
    done = [submit(backend, table(1), runs=2, labels={"a": "b"}), submit_on(backend, dataset)]
    study = submit_study(backend, dataset, labels={"a": "b"})
    run_all(backend)
    for job in done:
        deliveries.fit_model(backend, "ann", job, call)
    for _ in range(2):
        studies.report_json(backend, "ann", study, call)
    jobs.cancel(backend, "ann", cancelled := submit_on(backend, dataset))

    held = [*schema.jobs.c["spec", "dataset", "result", "report"], schema.searches.c.outcome]
    held += [*schema.studies.c["spec", "report"], schema.datasets.c.resource]
    with backend.database.connect() as sql:
        in_sql = sum(sql.scalar(select(func.sum(func.length(column)))) for column in held)
    in_files = sum(file.stat().st_size for file in (backend.settings.data_dir / "datasets").iterdir())
    assert charged(backend) == pytest.approx(in_sql + in_files, abs=200)

    for job in (*done, cancelled, submit_on(backend, dataset)):
        jobs.remove(backend, "ann", job)
    datasets.remove(backend, "ann", dataset)
    studies.remove(backend, "ann", study)
    assert charged(backend) == 0
    with backend.database.connect() as sql:
        assert sql.execute(select(schema.labels)).all() == []
