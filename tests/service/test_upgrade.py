"""Jobs that a release left unfinished. Each folder under unfinished/ holds what one had stored, and is never edited."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command, config
from sqlalchemy import MetaData, insert, select

from tests.service.in_process import run_all
from wolfsift import Report
from wolfsift_services import datasets, deliveries, events, intake, jobs, queue, schema, submission, sweep
from wolfsift_services.backend import Backend
from wolfsift_services.listing import Filters

UNFINISHED = Path(__file__).with_name("unfinished")
SENT = {"optimizer": {"name": "ibgwo4", "iterations": 3}, "validation": {"folds": 3}}


@pytest.fixture
def upgraded(settings, revision):
    backend, folder = Backend(settings), UNFINISHED / revision
    shutil.copytree(folder / "datasets", settings.data_dir / "datasets")
    with closing(sqlite3.connect(":memory:")) as old, backend.database.transaction() as sql:
        old.executescript((folder / "wolfsift.sql").read_text())
        if revision == "1":
            old.execute("INSERT INTO leftovers VALUES ('deleted', 0)")
            (settings.data_dir / "datasets" / "deleted.table").touch()
        old.row_factory = sqlite3.Row
        options = config.Config(attributes={"connection": sql})
        options.set_main_option("script_location", "wolfsift_services:migrations")
        command.upgrade(options, revision)
        (then := MetaData()).reflect(sql)
        for name in ("datasets", "jobs", "searches", "leftovers"):
            if rows := list(map(dict, old.execute(f"SELECT * FROM {name}"))):
                sql.execute(insert(then.tables[name]), rows)
    backend.database.migrate()
    yield backend
    backend.close()


@pytest.mark.parametrize("revision", ["2"])
def test_half_done_jobs_of_two_owners_take_turns_and_give_the_answers_that_they_would_have(upgraded):
    queue.release_worker(upgraded, "worker", None)
    (bobs,) = jobs.list_(upgraded, "bob", Filters(), 10, None).items
    assert bobs.id in [queue.claim(upgraded, "worker").job_id for _ in range(2)]
    queue.release_worker(upgraded, "worker", None)
    run_all(upgraded)

    later, half_done = jobs.list_(upgraded, "ann", Filters(status="succeeded"), 10, None).items
    for owner, job, names, folds in (
        ("ann", half_done, ["g0", "g3"], [[0], [0, 1], [0, 1, 2]]),
        ("ann", later, ["g0", "g3"], [[0, 1], [0, 1], [0, 3]]),
        ("bob", bobs, ["g0"], [[0], [1], [0]]),
    ):
        report = Report.model_validate_json(jobs.report_json(upgraded, owner, job.id))
        assert (report.names, [fold.indices for fold in report.validation.folds]) == (names, folds)
    again = intake.by_reference({"dataset": later.dataset.id, "seed": 1, "target": "label"} | SENT)
    assert submission.submit_job(upgraded, "ann", again, "again").id == later.id
    assert [each.id for each in datasets.list_(upgraded, "bob", Filters(name="bob"), 10, None).items] == [
        bobs.dataset.id
    ]

    jobs.remove(upgraded, "bob", bobs.id)
    with upgraded.database.connect() as sql:
        assert sum(sql.scalars(select(schema.charges.c.bytes).where(schema.charges.c.owner == "bob"))) == 0


@pytest.mark.parametrize("revision", ["1"])
def test_it_finishes_with_the_old_meanings_and_so_does_a_new_job_on_its_dataset(upgraded):
    (old,) = jobs.list_(upgraded, "ann", Filters(), 10, None).items
    assert (old.spec["groups"], old.spec["positive_class"]) == (None, None)
    new = submission.submit_job(upgraded, "ann", intake.by_reference(old.spec), None)
    assert [new.spec[name] for name in ("groups", "time", "positive_class")] == [False, False, "Control"]
    run_all(upgraded)

    for job in (old, new):
        report = Report.model_validate_json(jobs.report_json(upgraded, "ann", job.id))
        # Release 0.1's own answer. Today the recurring patient_id would make groups, and AD would be positive.
        assert (report.names, report.positive_class, report.dataset.groups) == (["g0", "g1"], "Control", None)
        assert [fold.indices for fold in report.validation.folds] == [[1], [1, 2, 3]]
        assert report.spec == jobs.get(upgraded, "ann", job.id).spec == job.spec
        assert len(events.read(upgraded, "ann", job.id, events.Position(search=2)).events) == 3
        model = upgraded.storage.model(deliveries.stored_model(upgraded, "ann", job.id))
        assert model.predict({"X": [[3.5, 0], [-1, 0]], "feature_names": ["g0", "g1"]}).tolist() == ["AD", "Control"]


@pytest.mark.parametrize("revision", ["1"])
def test_a_deletion_that_it_left_unfinished_is_finished(upgraded):
    sweep.tidy(upgraded)
    assert len(list((upgraded.settings.data_dir / "datasets").iterdir())) == 1
