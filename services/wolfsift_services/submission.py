"""Accepting jobs and studies. Whatever can be known to fail is refused here, before anything is stored."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection, insert

from wolfsift.data.spec import TableSpec
from wolfsift.data.stored import load_header
from wolfsift.selection.plan import Outline
from wolfsift.selection.workload import check_work, result_bytes
from wolfsift.spec.envelope import Envelope
from wolfsift.spec.selection import Spec
from wolfsift.spec.study import StudySpec
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.resources import Dataset, Job, Study
from wolfsift_contract.specs import with_dataset
from wolfsift_services import callbacks, datasets, jobs, labels, logs, quotas, schema, studies, turns
from wolfsift_services.backend import Backend
from wolfsift_services.database import Now
from wolfsift_services.idempotency import Request
from wolfsift_services.intake import NewTable, Submission
from wolfsift_services.settings import Settings

_INSERT_JOB = insert(schema.jobs).values(status="queued", done=0, format=schema.JOB_FORMAT, created_at=Now())
_JobRequest = partial(Request[Job], schema.jobs, jobs.read)
_StudyRequest = partial(Request[Study], schema.studies, studies.read)
Row = dict[str, Any]


@dataclass(frozen=True)
class _Checked:
    """A job that is fit to run."""

    spec: Spec
    searches: int
    result_bytes: int

    def row(self, dataset: Dataset, described: str) -> Row:
        spec = json.dumps(with_dataset(self.spec.model_dump(mode="json"), dataset.id))
        size = quotas.size(spec, described)
        return {
            "id": schema.new_id(),
            "dataset_id": dataset.id,
            "dataset": described,
            "spec": spec,
            "searches": self.searches,
            "file_name": dataset.name,
            "bytes": size,
            "reserved": size + self.result_bytes,
        }


def recall_job(backend: Backend, owner: str, content: Any, key: str | None) -> Job | None:
    return _JobRequest(owner, key, content).recall(backend)


def submit_job(backend: Backend, owner: str, submission: Submission, key: str | None) -> Job:
    source, fields, envelope, settings = submission.dataset, submission.fields, submission.envelope, backend.settings

    def create(identity: Row) -> Job:
        def add(sql: Connection, dataset: Dataset) -> Job:
            row = checked.row(dataset, dataset.model_dump_json()) | identity | {"labels": json.dumps(envelope.labels)}
            if isinstance(source, NewTable):
                row["file_name"] = source.name
            _add_jobs(sql, settings, owner, [row])
            labels.attach(sql, schema.jobs, owner, row["id"], envelope.labels)
            callbacks.register(sql, "job", row["id"], owner, envelope)
            return jobs.read(sql, owner, row["id"])

        callbacks.check(settings, owner, envelope)
        if isinstance(source, NewTable):
            with source.path.open("rb") as file:
                checked = _check(settings, Outline(load_header(file), Spec.parse(fields)))
            return datasets.store(backend, owner, source, add)
        spec = Spec.parse(inherit(fields, datasets.get(backend, owner, source)))
        checked = _check(settings, Outline(backend.storage.header(source), spec))
        with backend.database.transaction() as sql:
            return add(sql, datasets.hold(sql, owner, source))

    job = _JobRequest(owner, key, submission.content).once(backend, create)
    backend.broker.summon_worker()
    logs.info("job accepted", job=job.id, owner=owner, dataset=job.dataset.id, searches=job.progress.searches)
    return job


def submit_study(backend: Backend, owner: str, request: dict[str, Any], key: str | None) -> Study:
    envelope, fields = Envelope.take_from(request)
    spec, settings = StudySpec.parse(fields), backend.settings

    def create(identity: Row) -> Study:
        callbacks.check(settings, owner, envelope)
        study_id, rows = schema.new_id(), _study_jobs(backend, owner, spec)
        study = {"id": study_id, "spec": (stored := spec.model_dump_json()), "labels": json.dumps(envelope.labels)}
        with backend.database.transaction() as sql:
            for dataset_id in sorted(spec.datasets):
                datasets.hold(sql, owner, dataset_id)
            sql.execute(insert(schema.studies), study | identity | {"bytes": quotas.size(stored)})
            quotas.charge(sql, owner, quotas.size(stored))
            _add_jobs(sql, settings, owner, [row | {"owner": owner, "study_id": study_id} for row in rows])
            labels.attach(sql, schema.studies, owner, study_id, envelope.labels)
            callbacks.register(sql, "study", study_id, owner, envelope)
            return studies.read(sql, owner, study_id)

    study = _StudyRequest(owner, key, request).once(backend, create)
    backend.broker.summon_worker()
    logs.info("study accepted", study=study.id, owner=owner, searches=study.progress.searches)
    return study


def _study_jobs(backend: Backend, owner: str, study: StudySpec) -> list[Row]:
    settings, remedy = backend.settings, "Split the study"
    settings.check("max_queued_jobs", len(study.datasets) * len(study.optimizers), "The study has {} jobs", remedy)
    if unfit := next((label for label in study.optimizers if not label.isprintable()), None):
        raise InvalidInput(f"optimizers: the label {unfit!r} has a character that cannot be shown.")
    rows: list[Row] = []
    for dataset_id in study.datasets:
        rows += _jobs_on(backend, study, datasets.get(backend, owner, dataset_id))
        searches = sum(row["searches"] for row in rows)
        for limit in ("max_study_searches", "max_queued_searches"):
            settings.check(limit, searches, "The study has at least {} searches", remedy)
    return rows


def _jobs_on(backend: Backend, study: StudySpec, dataset: Dataset) -> list[Row]:
    header, described = backend.storage.header(dataset.id), dataset.model_dump_json()
    outline: Outline | None = None
    rows = []
    for label in study.optimizers:
        try:
            spec = study.job_spec(label, TableSpec.parse(dataset.spec), header.summary)
            outline = outline.with_method(spec) if outline else Outline(header, spec)
            checked = _check(backend.settings, outline)
        except InvalidInput as error:
            raise type(error)(f"{label} on dataset {dataset.id}: {error}") from None
        rows.append(checked.row(dataset, described) | {"label": label})
    return rows


def _check(settings: Settings, outline: Outline) -> _Checked:
    check_work(outline, settings)
    settings.check(
        "max_queued_searches", outline.searches, "The job has {} searches", "Lower runs or validation.repeats"
    )
    return _Checked(outline.spec, outline.searches, result_bytes(outline))


def inherit(fields: dict[str, Any], dataset: Dataset) -> dict[str, Any]:
    """A job's fields with its dataset's table fields, which it may repeat and may not contradict."""
    own = TableSpec.parse(dataset.spec)
    inherited, resolved = own.model_dump(), own.resolved(dataset).model_dump() | {"target": dataset.target}
    stated = {name: fields[name] for name in inherited if fields.get(name) is not None}
    for name, value in TableSpec.parse(stated).model_dump(exclude_unset=True).items():
        # Compared as JSON, since Python holds false equal to position 0.
        held = json.dumps(inherited[name])
        if json.dumps(inherited[name] | value if name == "read" else value) not in (held, json.dumps(resolved[name])):
            raise InvalidInput(
                f"{name}: the dataset was read with {held}, and a job cannot change that. "
                "Leave the field out, or upload the data again."
            )
    return fields | inherited


def _add_jobs(sql: Connection, settings: Settings, owner: str, rows: list[Row]) -> None:
    counts = {row["id"]: row["searches"] for row in rows}
    quotas.admit(sql, settings, owner, sum(row["reserved"] for row in rows), len(rows), sum(counts.values()))
    sql.execute(_INSERT_JOB, rows)
    turns.enqueue(sql, owner, counts)
