"""A job that release 0.1 left unfinished. unfinished/ holds what that release had stored, with every search run."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command, config
from sqlalchemy import MetaData, insert

from tests.service.in_process import run_all
from wolfsift import Report
from wolfsift_services import deliveries, events, intake, jobs, submission, sweep
from wolfsift_services.backend import Backend
from wolfsift_services.listing import Filters

UNFINISHED = Path(__file__).with_name("unfinished")


@pytest.fixture
def upgraded(settings):
    backend = Backend(settings)
    shutil.copytree(UNFINISHED / "datasets", settings.data_dir / "datasets")
    (settings.data_dir / "datasets" / "deleted.table").touch()
    with closing(sqlite3.connect(":memory:")) as old, backend.database.transaction() as sql:
        old.executescript((UNFINISHED / "wolfsift.sql").read_text() + "INSERT INTO leftovers VALUES ('deleted', 0);")
        old.row_factory = sqlite3.Row
        options = config.Config(attributes={"connection": sql})
        options.set_main_option("script_location", "wolfsift_services:migrations")
        command.upgrade(options, "1")
        (then := MetaData()).reflect(sql)
        for name in ("datasets", "jobs", "searches", "leftovers"):
            sql.execute(insert(then.tables[name]), list(map(dict, old.execute(f"SELECT * FROM {name}"))))
    backend.database.migrate()
    yield backend
    backend.close()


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


def test_a_deletion_that_it_left_unfinished_is_finished(upgraded):
    sweep.tidy(upgraded)
    assert len(list((upgraded.settings.data_dir / "datasets").iterdir())) == 1
