"""The base of every part of a spec."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, StrictStr, ValidationError

from wolfsift_contract.errors import InvalidInput

Column = StrictInt | StrictStr
MOST_SUGGESTIONS = 10
_MUST_BE = "it must be "
_MISMATCHES = ("_type", "_parsing", "_from_float")
_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "string": "text",
    "bool": "true or false",
    "list": "a list",
    "dict": "an object (a dict)",
    "model": "an object (a dict) of options",
}
"""By the first word of the type of a mismatch."""
_UNION_MEMBER = re.compile(r"(constrained-)?(int|float|str|bool)|literal\[.*\]")
"""pydantic reports a fault for each member of a union, with this at the end of its path."""


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def parse(cls, fields: Any) -> Self:
        """Validate, raising `InvalidInput` with each faulty field named."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InvalidInput(describe_faults(error.errors(), cls._paths())) from None

    @classmethod
    def _paths(cls) -> list[str]:
        """Its fields, and those of its parts, as `fitness.cv`."""
        paths = list(cls.model_fields)
        for name, field in cls.model_fields.items():
            if isinstance(field.default, Options):
                paths += [f"{name}.{path}" for path in field.default._paths()]
        return paths


def describe_faults(faults: Iterable[Mapping[str, Any]], known: Sequence[str] = ()) -> str:
    """pydantic's error list as one line. An unknown option is matched against the `known` ones."""
    causes: dict[str, list[str]] = {}
    for number, fault in enumerate(faults):
        path, cause = [str(step) for step in fault["loc"]], fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "no such option" + (_suggest(".".join(path), known) if number < MOST_SUGGESTIONS else "")
        elif fault["type"] == "missing":
            cause = "it is required"
        elif wanted := _KINDS.get(fault["type"].partition("_")[0]) if fault["type"].endswith(_MISMATCHES) else None:
            cause = _MUST_BE + wanted
        if len(path) > 1 and fault["type"] != "extra_forbidden" and _UNION_MEMBER.fullmatch(path[-1]):
            path.pop()
        causes.setdefault(".".join(path), []).append(cause.replace("Input should be ", _MUST_BE))
    sentences = []
    for field, (first, *others) in causes.items():
        cause = ", or ".join([first, *(other.removeprefix(_MUST_BE) for other in others)])
        sentences.append(f"{field}: {cause}" if field else cause)
    return "; ".join(sentences)


def _suggest(path: str, known: Sequence[str]) -> str:
    parent, dot, name = path.rpartition(".")
    siblings = [each.rpartition(".")[2] for each in known if each.rpartition(".")[0] == parent]
    misspelt = [parent + dot + each for each in get_close_matches(name[:100], siblings, 1, 0.8)]
    meant = [each for each in known if each.endswith(f".{path}")] or misspelt
    return f" (did you mean {' or '.join(meant)}?)" if meant else ""


def spell_out(choice: Any) -> Any:
    """`"svm"` is short for `{"name": "svm"}`."""
    return {"name": choice} if isinstance(choice, str) else choice


def one_of(kinds: Iterable[type[Options]], advice: str = "") -> Any:
    """The type of a field that takes any of `kinds`, told apart by `name`, or that name alone."""
    by_name = {kind.model_fields["name"].default: kind for kind in kinds}

    def check_name(choice: Any) -> Any:
        choice = spell_out(choice)
        name = choice.get("name") if isinstance(choice, Mapping) else getattr(choice, "name", None)
        if not isinstance(name, str) or name not in by_name:
            fault = f"there is no {name[:100]!r}" if isinstance(name, str) else "give a name, or an object with `name`"
            raise ValueError(f"{fault}. Choose from {', '.join(by_name)}{advice}")
        return choice

    union: Any = Annotated[reduce(or_, by_name.values()), Field(discriminator="name")]
    names: Any = Literal.__getitem__(tuple(by_name))
    return Annotated[union, BeforeValidator(check_name, json_schema_input_type=names | union)]
