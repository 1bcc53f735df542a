"""What a succeeded job gives besides its report: its model, its held-out predictions and its reduced table.

The heavy part of each is in `exports`, and is done by `call(function, *arguments)`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, exists, select
from sqlalchemy.exc import IntegrityError

from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.results import Result
from wolfsift_services import datasets, exports, jobs, models, queue, quotas, schema
from wolfsift_services.backend import Backend
from wolfsift_services.errors import Conflict, NotFound
from wolfsift_services.owned import Lookup

Call = Callable[..., Any]
_job = schema.jobs.c
_file = select(schema.models.c.file).where(schema.models.c.job_id == _job.id).scalar_subquery()
_has_dataset = exists().where(schema.datasets.c.id == _job.dataset_id).label("has_dataset")
_find_model = Lookup("job", schema.jobs, select(_job.status, _job.error, _file.label("file")))
_find = Lookup("job", schema.jobs, select(*_job["status", "error", "dataset_id", "spec", "result"], _has_dataset))
_hold = Lookup("job", schema.jobs, select(_job.id).with_for_update(read=True, key_share=True))

AGAIN = "Send the job's `spec` again with the file, and use the new job."
NO_MODEL = (
    "The job's dataset was deleted, and the job has no model since: a model that holds training rows is erased with "
    f"them, and one that was yet to be fitted needs them. {AGAIN}"
)


def stored_model(backend: Backend, owner: str, job_id: str) -> str | None:
    """The file of the job's model, unless that has yet to be fitted. Only SQL can say that it has not been erased."""
    with backend.database.connect() as sql:
        job = _find_model(sql, owner, job_id)
    jobs.require_success("job", job.status, job.error)
    return job.file


def fit_model(backend: Backend, owner: str, job_id: str, call: Call) -> str:
    """Fit and store the job's model, unless another request has by now, and give its file."""
    while not (name := stored_model(backend, owner, job_id)):
        with backend.database.connect() as sql:
            job = _succeeded(sql, owner, job_id, "model", NO_MODEL)
            quotas.check(sql, backend.settings, owner, 0)
        try:
            model = call(exports.fit, backend.storage.lend(job.dataset_id), jobs.report_json(backend, owner, job_id))
        except InvalidInput as error:
            raise Conflict(str(error)) from None
        # If the job or its dataset has gone meanwhile, the next round says so.
        with suppress(IntegrityError, NotFound), models.storing(backend, job_id, job.dataset_id, model) as sql:
            _hold(sql, owner, job_id)
            datasets.hold(sql, owner, job.dataset_id)
            quotas.admit(sql, backend.settings, owner, len(model.content))
    return name


def held_out(backend: Backend, owner: str, job_id: str, form: exports.Form, call: Call) -> bytes:
    erased = f"The job's dataset was deleted, and with it each row's ID and truth. {AGAIN}"
    with backend.database.connect() as sql:
        job = _succeeded(sql, owner, job_id, "held-out predictions", erased)
        if Result.model_validate_json(job.result).held_out is None:
            raise Conflict("The job held out no rows, as its `validation` is null. Submit it with validation.")
        outcomes = queue.stored_outcomes(sql, job_id)
    return call(exports.held_out, backend.storage.lend(job.dataset_id), job.spec, outcomes, form)


def reduced(backend: Backend, owner: str, job_id: str, form: exports.Form, call: Call) -> bytes:
    with backend.database.connect() as sql:
        job = _succeeded(sql, owner, job_id, None, "The job's dataset was deleted. Its `features` name the columns.")
    return call(
        exports.reduced, backend.storage.lend(job.dataset_id), Result.model_validate_json(job.result).indices, form
    )


def _succeeded(sql: Connection, owner: str, job_id: str, newer: str | None, without_dataset: str) -> Any:
    """A job that still has its dataset. `newer` names what is asked for, if the first release did not keep it."""
    job = _find(sql, owner, job_id)
    jobs.require_success("job", job.status, job.error)
    if newer and Result.model_validate_json(job.result).model is None:
        raise Conflict(f"This job ran on release 0.1, which kept no {newer}. {AGAIN}")
    if not job.has_dataset:
        raise Conflict(without_dataset)
    return job
