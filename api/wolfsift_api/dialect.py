"""Rewording the OpenAPI document, so that clients generated from it send only what their callers set."""

import json
from typing import Any

Schema = dict[str, Any]


def suit_generators(document: dict[str, Any]) -> None:
    for model in document["components"]["schemas"].values():
        for name, field in model.get("properties", {}).items():
            # Generators name a class after its field's title, and many fields have the same one.
            field.pop("title", None)
            if name == "name" and "const" in field:
                model["required"] = sorted({name, *model.get("required", [])})  # It tells the members of a union apart.
            else:
                _describe_default(field)
    for methods in document["paths"].values():
        for operation in methods.values():
            for parameter in operation.get("parameters", []):
                _forbid_null(parameter["schema"])


def _describe_default(field: Schema) -> None:
    """One generator makes a field with a default required, and another sends the default.

    That is not the same as leaving it out: what is left out follows the task, the preset or the dataset.
    """
    default = field.pop("default", None)
    if isinstance(default, dict):
        default = default.get("name")
    if default not in (None, [], ""):
        field["description"] = f"{field.get('description', '')} Default: `{json.dumps(default)}`.".lstrip()


def _forbid_null(parameter: Schema) -> None:
    """A header or a query has no null. It is just left out."""
    kinds = [kind for kind in parameter.get("anyOf", []) if kind != {"type": "null"}]
    if len(kinds) == 1:
        del parameter["anyOf"]
        parameter.update(kinds[0])
