"""Predicting, fitting and writing out rows. It only reads from storage, so that it can run in a process of its own.

Each function imports what it needs, as the API's own process names them and does without numba and pandas.
"""

import json
from typing import Literal

from wolfsift.data.spec import ReadOptions
from wolfsift.limits import Limits
from wolfsift.options import Options
from wolfsift.selection.plan import Outline, Plan
from wolfsift.spec.selection import Spec
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.results import Report
from wolfsift_contract.specs import split_dataset
from wolfsift_services import intake
from wolfsift_services.models import NewModel
from wolfsift_services.storage import Storage, StoredTable

Form = Literal["json", "csv", "parquet"]


class PredictionSpec(Options):
    read: ReadOptions | None = None
    """How to read the new file. By default it is worked out afresh."""


def predict(storage: Storage, model_file: str, body: intake.Body, limits: Limits, form: Form) -> bytes:
    from wolfsift.model.sheets import predictions_csv

    model, fields = storage.model(model_file), intake.read_fields(body.spec, limits)
    if not body.upload and (body.samples or "X" not in fields):
        raise InvalidInput('Send the rows as the multipart field `file`, or as {"X": [[...]], "feature_names": [...]}.')
    read = PredictionSpec.parse(fields).read if body.upload else None
    with intake.blaming_the_data():
        options = read.model_dump(exclude_unset=True) if read else None
        predicted = model.answer(body.upload or fields, samples=body.samples, read=options, limits=limits)
    return predictions_csv(predicted) if form == "csv" else predicted.model_dump_json().encode()


def fit(stored: StoredTable, report_json: str) -> NewModel:
    from wolfsift.model.building import build_model

    report = Report.model_validate_json(report_json)
    return NewModel.of(build_model(Plan(stored.table(), Spec.parse(split_dataset(report.spec)[1])), report))


def held_out(stored: StoredTable, spec: str, outcomes: list[str], form: Form) -> bytes:
    from wolfsift.model.sheets import held_out_csv
    from wolfsift.selection.explain.held_out import held_out_rows
    from wolfsift.selection.outcome import Outcome

    outline = Outline(stored.header(), Spec.parse(split_dataset(json.loads(spec))[1]))
    rows = held_out_rows(outline, [Outcome.model_validate_json(outcome) for outcome in outcomes])
    return held_out_csv(rows) if form == "csv" else rows.model_dump_json().encode()


def reduced(stored: StoredTable, indices: list[int], form: Form) -> bytes:
    from wolfsift.data.reduced import stored_frame
    from wolfsift.model.sheets import frame_csv, frame_parquet

    frame = stored_frame(stored.table(), indices)
    return frame_csv(frame) if form == "csv" else frame_parquet(frame)
