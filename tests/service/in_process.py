"""Submitting straight to the services, with no API between."""

import json
from pathlib import Path
from tempfile import mkdtemp

from sqlalchemy import insert, select

from tests.support.work import QUICK, table
from wolfsift import Spec
from wolfsift.data.spec import TableSpec
from wolfsift_services import datasets, intake, schema, submission, turns
from wolfsift_worker.memory import Gauge
from wolfsift_worker.runner import Runner


def received(backend, content=None, kind=Spec, **fields):
    folder = Path(mkdtemp(dir=backend.settings.data_dir))
    (folder / "upload").write_bytes(content or table())
    body = intake.Body(json.dumps({"target": "label"} | fields).encode(), folder / "upload", "genes.csv")
    return intake.receive(body, kind, backend.settings, folder / "table")


def submit(backend, content=None, owner="ann", **fields):
    return submission.submit_job(backend, owner, received(backend, content, **QUICK | fields), None).id


def store(backend, content=None, owner="ann", **labels):
    return datasets.create(backend, owner, received(backend, content, TableSpec).dataset, labels).id


def submit_on(backend, dataset, owner="ann", key=None, **fields):
    return submission.submit_job(backend, owner, intake.by_reference({"dataset": dataset} | QUICK | fields), key).id


def submit_study(backend, dataset, owner="ann", **fields):
    optimizers = {"a": QUICK["optimizer"], "b": {"name": "random", "iterations": 2}}
    request = {"datasets": [dataset], "optimizers": optimizers, "runs": 2, "validation": None} | fields
    return submission.submit_study(backend, owner, request, None).id


def run_all(backend):
    Runner(backend, "worker", Gauge()).run_searches()


def multiply(backend, job_id, copies):
    """A backlog of jobs like a queued one, in less time than submitting each would take."""
    with backend.database.transaction() as sql:
        job = sql.execute(select(schema.jobs).where(schema.jobs.c.id == job_id)).one()
        rows = [job._asdict() | {"id": schema.new_id()} for _ in range(copies)]
        sql.execute(insert(schema.jobs), rows)
        turns.enqueue(sql, job.owner, {row["id"]: job.searches for row in rows})
