"""What the forms are made of: the spec's schema, and a preview of the table."""

import json
import random
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from pydantic import Field

from wolfsift.limits import DEFAULT_LIMITS
from wolfsift.optimizers import REGISTRY
from wolfsift.spec.selection import Spec
from wolfsift_api.web import captions, forms
from wolfsift_services import previews
from wolfsift_services.intake import Body


def paths(field):
    return {field.path, *(path for part in field.parts.values() for path in paths(part))}


def test_a_new_option_gets_a_field_with_its_range_choices_and_help():
    class Later(Spec):
        patience: int = Field(7, ge=2, le=9)
        """How long to wait."""
        mood: Literal["bold", "shy"] | None = None

    fields = forms.fields_of(Later).parts
    patience = fields["patience"]
    assert (patience.label, patience.help, patience.default) == ("Patience", "How long to wait.", "7")
    assert patience.limits == {"min": 2, "max": 9, "step": 1}
    assert list(fields["mood"].choices.values()) == ["bold", "shy"]
    for name, method in REGISTRY.items():
        assert {"name", *fields["optimizer"].parts[json.dumps(name)].parts} == set(method.model_fields)


def test_no_caption_is_left_without_its_field():
    known = paths(forms.fields_of(Spec))
    known |= {path.rpartition(".")[2] for path in known}
    assert {*captions.CAPTIONS, *captions.COLUMN_FIELDS, *captions.DEFAULTS} <= known


def test_the_options_shown_for_a_job_repeat_it():
    rng = random.Random(0)
    options = {
        "optimizer": list(REGISTRY),
        "preset": ["ibgwo-2025", "hgdgwo-2021"],
        "task": ["classification"],
        "fitness": [{"k": 5}, {"model": "knn"}, {"model": {"name": "svm", "gamma": 2}}, {"scale": "robust", "cv": 5}],
        "validation": [None, {"folds": 5}, {"model": "logistic"}],
        "runs": [1, 2],
    }
    for _ in range(40):
        spec = Spec.parse({name: rng.choice(each) for name, each in options.items() if rng.random() < 0.5})
        assert Spec.parse(forms.chosen(Spec, spec.model_dump(mode="json"))).model_dump() == spec.model_dump()
    recorded = Spec.parse({"task": "regression", "optimizer": "bpso"}).model_dump(mode="json")
    assert forms.chosen(Spec, recorded) == {"task": "regression", "optimizer": {"name": "bpso"}}


RNG = np.random.default_rng(0)
TWO, THREE, SIZES = ["ill", "well"] * 15, [1, 2, 3] * 10, RNG.normal(size=30).round(3)
NOISE = {f"x{number}": RNG.normal(size=30).round(3) for number in range(40)}
IDS = [f"s{number}" for number in range(30)]


@pytest.mark.parametrize(
    ("columns", "sheet", "expected"),
    [
        ({"id": IDS, "Diagnosis": TWO, "a": SIZES, "grade": THREE}, None, ("Diagnosis", "classification")),
        ({"sex": TWO, "a": NOISE["x0"], "grade": THREE}, None, ("grade", "classification")),
        ({"sex": TWO, "a": NOISE["x0"], "price": SIZES}, None, ("price", "regression")),
        ({"tumour": THREE, **NOISE}, None, ("tumour", "classification")),
        ({"a": SIZES, "b": NOISE["x0"], "kind": TWO, "name": IDS}, None, ("kind", "classification")),
        ({"id": IDS, **NOISE}, {"id": IDS, "title": IDS, "tissue": TWO, "age": SIZES}, ("tissue", "classification")),
        ({"id": IDS, **NOISE}, {"id": IDS, "title": IDS, "age": SIZES}, ("age", "regression")),
    ],
)
def test_the_target_and_the_task_are_guessed(tmp_path, columns, sheet, expected):
    for name, content in (("file", columns), ("samples", sheet)):
        pd.DataFrame(content).to_csv(tmp_path / name, index=False)
    body = Body(b"{}", tmp_path / "file", samples=tmp_path / "samples" if sheet else None)
    found = previews.of_upload(body, DEFAULT_LIMITS)
    assert (found.refusal, found.summary.target, found.task) == (None, *expected)
    assert dict(zip(found.columns.names, found.columns.uses, strict=True))[expected[0]] == "target"
