"""The fields of a form, from a spec's JSON Schema. A new option, choice or optimizer appears here by itself."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from wolfsift.options import Options
from wolfsift_api.web.captions import CAPTIONS, CHOICES, COLUMN_FIELDS, DEFAULTS, FALSE_MEANS
from wolfsift_contract.errors import InvalidInput

Schema = Mapping[str, Any]
EXACT_IN_SCRIPTS = 2**53


@dataclass
class Field:
    key: str
    kind: str = "text"
    """number, text, list, pairs, choice, checks, column, columns, class, group or variants."""
    label: str = ""
    help: str = ""
    default: str = ""
    """In words. A field that is left empty is left out of the spec."""
    limits: dict[str, Any] = field(default_factory=dict)
    """Attributes of its input."""
    choices: dict[str, str] = field(default_factory=dict)
    """Values as JSON, and their captions."""
    parts: dict[str, "Field"] = field(default_factory=dict)
    """A group's fields, or the field that each of the variants brings."""
    path: str = ""
    optional: bool = False
    """Whether a group can be switched off."""

    def take(self, path: str) -> "Field":
        """Take a field out of this group, to be shown elsewhere."""
        key, _, rest = path.partition(".")
        return replace(self.parts[key].take(rest), key=path) if rest else self.parts.pop(key)


LABELS = Field("labels", "pairs", "Labels", "To find it by later: one name=value on each line.")


def fields_of(spec: type[Options], with_table: bool = True) -> Field:
    """Without a table to pick them from, columns and classes are typed."""
    schema = spec.model_json_schema()
    return _Reader(schema["$defs"], with_table).read("", "", schema)


class _Reader:
    def __init__(self, definitions: Schema, with_table: bool) -> None:
        self._definitions, self._with_table = definitions, with_table

    def read(self, key: str, path: str, schema: Schema) -> Field:
        label, help_ = CAPTIONS.get(path) or CAPTIONS.get(key) or (key.replace("_", " ").capitalize(), None)
        default = schema.get("default")
        default = default.get("name") if isinstance(default, dict) else default
        blank = Field(key, path=path, label=label, help=schema.get("description", "") if help_ is None else help_)
        blank.default = DEFAULTS.get(path) or ("" if default in (None, []) else _caption(default))
        options = [self._resolve(each) for each in schema.get("anyOf", [schema])]
        kinds = [each for each in options if each.get("type") != "null"]
        if path in COLUMN_FIELDS and not self._with_table:
            return replace(blank, kind="list", help=f"{blank.help} One on each line.", limits={"data-type": "any"})
        if path in COLUMN_FIELDS:
            choices = {"false": FALSE_MEANS[path]} if path in FALSE_MEANS else {}
            return replace(blank, kind="columns" if "items" in schema else "column", choices=choices)
        if path == "positive_class":
            return replace(blank, kind="class" if self._with_table else "text")
        if named := next((each["discriminator"]["mapping"] for each in kinds if "discriminator" in each), None):
            variants = {name: self._resolve({"$ref": named[name]}) for name in kinds[0]["enum"]}
            return self._variants(blank, path, variants)
        if len(kinds) == 1:
            return replace(self._plain(blank, path, kinds[0]), optional=len(options) > 1)
        if {each.get("type") for each in kinds} == {"integer", "string"} and not any("const" in each for each in kinds):
            return replace(blank, limits={"data-type": "position"})
        if isinstance(default, int):
            blank.default = f"{default} {CHOICES.get(f'{key}.integer', '').lower()}".strip()
        return self._variants(blank, path, {each.get("const") or each["type"]: each for each in kinds})

    def _variants(self, blank: Field, path: str, variants: Mapping[str, Schema]) -> Field:
        found = replace(blank, kind="variants", choices={}, parts={})
        for name, schema in variants.items():
            caption = CHOICES.get(f"{blank.key}.{name}") or _caption(name)
            found.choices[json.dumps(name)] = caption
            if "const" not in schema:
                about = Field("", label=caption, help=schema.get("description", ""))
                found.parts[json.dumps(name)] = self._plain(about, f"{path}.{name}", schema)
        return found

    def _plain(self, blank: Field, path: str, schema: Schema) -> Field:
        kind, items = schema.get("type"), schema.get("items", {})
        if "properties" in schema:
            inner = {key: each for key, each in schema["properties"].items() if "const" not in each}
            parts = {key: self.read(key, f"{path}.{key}".lstrip("."), each) for key, each in inner.items()}
            name = schema["properties"].get("name", {}).get("const")
            return replace(blank, kind="group", parts=parts, limits={"data-name": name})
        if values := schema.get("enum") or items.get("enum") or ([True, False] if kind == "boolean" else None):
            choices = {json.dumps(value): _caption(value) for value in values}
            return replace(blank, kind="checks" if items else "choice", choices=choices)
        if kind in ("integer", "number"):
            return replace(blank, kind="number", limits=_range(schema))
        if kind == "array":
            return replace(blank, kind="list", limits={"data-type": items.get("type")})
        return replace(blank, kind="pairs" if kind == "object" else "text")

    def _resolve(self, schema: Schema) -> Schema:
        return self._definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _range(schema: Schema) -> dict[str, Any]:
    least, most = (schema.get(end, schema.get(f"exclusive{end.title()}")) for end in ("minimum", "maximum"))
    return {"min": least, "max": most, "step": 1 if schema["type"] == "integer" else "any"}


def _caption(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return ", ".join(map(_caption, value)) if isinstance(value, list) else CHOICES.get(str(value), str(value))


def chosen(kind: type[Options], fields: dict[str, Any]) -> dict[str, Any]:
    """A recorded spec less all that would be filled in again, so that its defaults can follow a change in the form."""
    fields, meant = json.loads(json.dumps(fields)), kind.parse(fields).model_dump()
    for holder, key in list(_entries(fields)):
        value = holder.pop(key)
        with suppress(InvalidInput):
            if kind.parse(fields).model_dump() == meant:
                continue
        holder[key] = value
    for holder, key in _entries(fields):
        if isinstance(holder[key], int) and holder[key] >= EXACT_IN_SCRIPTS:
            holder[key] = str(holder[key])
    return fields


def _entries(fields: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Inner ones first. A name goes only with its whole object, since the form shows the others under it."""
    for key, value in list(fields.items()):
        if isinstance(value, dict) and key != "labels":
            yield from _entries(value)
        if key != "name":
            yield fields, key
