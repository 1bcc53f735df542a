"""The parts of the OpenAPI document that FastAPI cannot see, as the routes read their bodies themselves."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema

from wolfsift.data.inline import InlineData
from wolfsift.data.spec import TableSpec
from wolfsift.options import Options
from wolfsift.spec.envelope import Envelope, Labelled, TableUrl
from wolfsift.spec.selection import Spec
from wolfsift.spec.study import StudySpec
from wolfsift_api import dialect
from wolfsift_contract.callbacks import CallbackEvent
from wolfsift_contract.resources import EndEvent, IterationEvent, Problem
from wolfsift_services.exports import PredictionSpec

REFERENCE = "#/components/schemas/{model}"
FILE = Field(description="The table, in any supported format.", json_schema_extra={"format": "binary"})
SAMPLES = Field(
    default_factory=str, description="A sample sheet, joined by sample ID.", json_schema_extra={"format": "binary"}
)
EXAMPLE_DATA = {
    "X": [[5.1, 0.2], [4.9, 0.9], [4.7, 0.4], [5.0, 0.7], [7.0, 0.3], [6.4, 0.8], [6.9, 0.5], [6.5, 0.6]],
    "y": ["a", "a", "a", "a", "b", "b", "b", "b"],
    "feature_names": ["signal", "noise"],
}
EXAMPLE_ID = "064f2a1c9be310a7c4d1e85f2b6093dd"


class JobRequest(Envelope, Spec):
    """A spec with its data."""

    dataset: str | TableUrl | InlineData
    """A dataset's id, a URL to fetch, or the rows themselves."""


class JobOptions(Envelope, Spec):
    """A spec whose data is the form's file."""

    dataset: str | None = None
    """Overlooked, so that an earlier job's spec can be sent as it is."""


class JobUpload(Options):
    file: str = FILE
    samples: str = SAMPLES
    spec: JobOptions = Field(default_factory=JobOptions)


class StudyRequest(Envelope, StudySpec):
    __doc__ = StudySpec.__doc__


class DatasetOptions(Labelled, TableSpec):
    """How to read the form's file."""


class DatasetRequest(Labelled, TableSpec):
    """A table, and how to read it."""

    dataset: TableUrl | InlineData
    """A URL to fetch, or the rows themselves."""


class DatasetUpload(Options):
    file: str = FILE
    samples: str = SAMPLES
    spec: DatasetOptions = Field(default_factory=DatasetOptions)


class PredictionUpload(Options):
    file: str = FILE
    samples: str = SAMPLES
    spec: PredictionSpec = Field(default_factory=PredictionSpec)


def _schema(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": REFERENCE.format(model=model.__name__)}


def _body(model: type[BaseModel], examples: dict[str, Any], upload: type[Options] | None = None) -> dict[str, Any]:
    shown = {name: {"value": example} for name, example in examples.items()}
    content: dict[str, Any] = {"application/json": {"schema": _schema(model), "examples": shown}}
    if upload:
        encoding = {"spec": {"contentType": "application/json"}}
        content["multipart/form-data"] = {"schema": _schema(upload), "encoding": encoding}
    return {"requestBody": {"required": True, "content": content}}


def _event(name: str, model: type[BaseModel]) -> dict[str, Any]:
    data = {"type": "string", "contentMediaType": "application/json", "contentSchema": _schema(model)}
    fields = {"id": {"type": "string"}, "event": {"const": name}, "data": data}
    return {"type": "object", "properties": fields, "required": list(fields)}


EVENT = {"oneOf": [_event("iteration", IterationEvent), _event("end", EndEvent)]}
JOB_BODY = _body(
    JobRequest,
    {
        "inline": {"dataset": EXAMPLE_DATA, "fitness": {"k": 1, "cv": 2}, "validation": {"folds": 2}},
        "stored": {"dataset": EXAMPLE_ID, "optimizer": {"name": "ibgwo4", "transfer": "v2"}, "max_features": 20},
    },
    JobUpload,
)
DATASET_BODY = _body(DatasetRequest, {"inline": {"dataset": EXAMPLE_DATA}}, DatasetUpload) | {
    # Given two kinds of body and no optional parameter, openapi-python-client writes a module that fails to import.
    "parameters": [
        {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "Overlooked: repeating this request is always safe.",
            "schema": {"type": "string"},
        }
    ]
}
PREDICTION_BODY = _body(
    InlineData, {"one row": {"X": [[6.7, 0.1]], "feature_names": ["signal", "noise"]}}, PredictionUpload
)
STUDY_BODY = _body(
    StudyRequest,
    {"two methods": {"datasets": [EXAMPLE_ID], "optimizers": {"wolves": "ibgwo4", "swarm": "bpso"}, "runs": 5}},
)
CALLBACK = {
    "operationId": "receive_callback",
    "summary": "A job or a study has ended",
    "description": "Sent to `callback.url` at least once, and signed as Standard Webhooks specifies.",
    "security": [],
    "parameters": [
        {"name": f"webhook-{name}", "in": "header", "required": True, "schema": {"type": "string"}}
        for name in ("id", "timestamp", "signature")
    ],
    "responses": {"2XX": {"description": "Delivered."}, "410": {"description": "It is not tried again."}},
} | _body(CallbackEvent, {})


def located(status: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"headers": {"Location": {"description": "The resource's path.", "schema": {"type": "string"}}}}}


def describe(app: FastAPI, keyed: bool) -> dict[str, Any]:
    document = get_openapi(
        title=app.title,
        version=app.version,
        description=app.description,
        routes=app.routes,
        servers=[{"url": app.root_path}] if app.root_path else None,
        separate_input_output_schemas=False,
    )
    unseen = (
        JobRequest,
        JobUpload,
        DatasetRequest,
        DatasetUpload,
        PredictionUpload,
        StudyRequest,
        Problem,
        IterationEvent,
        EndEvent,
        CallbackEvent,
    )
    _, schemas = models_json_schema([(model, "validation") for model in unseen], ref_template=REFERENCE)
    document["paths"]["/jobs/{id}/events"]["get"]["responses"]["200"]["content"]["text/event-stream"]["schema"] = EVENT
    components = document["components"]
    components["schemas"] = dict(sorted((schemas["$defs"] | components["schemas"]).items()))
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"key": []}] if keyed else [{}, {"key": []}]
    document["webhooks"] = {"ended": {"post": CALLBACK}}
    dialect.suit_generators(document)
    return document
