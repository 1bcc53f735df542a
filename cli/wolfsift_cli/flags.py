"""The flags that commands share, and how they become a spec. Ranges and defaults are the spec's own."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.specs import split_dataset

CALLBACK_SECRET = "WOLFSIFT_CALLBACK_SECRET"
"""Not a flag, since other users of a machine can see a command's arguments."""

Target = Annotated[str | None, Option("--target", "-t", metavar="COLUMN", help="The column to predict; -1 is last.")]
Task = Annotated[str | None, Option(metavar="NAME", help="classification or regression.")]
Groups = Annotated[str | None, Option(metavar="COLUMN", help="A column, such as the patient, that no split divides.")]
Time = Annotated[
    str | None, Option(metavar="COLUMN", help="A column that orders the rows, to validate forward in time.")
]
Adjust = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column, such as the batch, whose effect is removed. Repeatable.")
]
Samples = Annotated[
    Path | None, Option(exists=True, dir_okay=False, metavar="FILE", help="A sample sheet, joined by sample ID.")
]
Ignore = Annotated[list[str] | None, Option(metavar="COLUMN", help="A column that is never a feature. Repeatable.")]
Require = Annotated[list[str] | None, Option(metavar="COLUMN", help="A feature that is always kept. Repeatable.")]
MaxFeatures = Annotated[int | None, Option(metavar="N", help="Keep at most this many features.")]
MinFeatures = Annotated[int | None, Option(metavar="N", help="Keep at least this many features.")]
Scoring = Annotated[str | None, Option(metavar="NAME", help="What to maximise, such as roc_auc or average_precision.")]
PositiveClass = Annotated[str | None, Option(metavar="LABEL", help="The class that sensitivity refers to.")]
Model = Annotated[str | None, Option(metavar="NAME", help="The model that scores a subset, such as knn or svm.")]
Runs = Annotated[int | None, Option(metavar="N", help="Independent searches on all rows.")]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same result.")]
NoValidation = Annotated[bool, Option("--no-validation", help="Skip the held-out estimate.")]
SpecFile = Annotated[
    Path | None, Option("--spec", exists=True, dir_okay=False, metavar="FILE", help="A JSON spec. Flags override it.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="FIELD=VALUE", help="Any field of the spec, such as fitness.k=3. Repeatable."),
]
RunOn = Annotated[str | None, Option("--server", metavar="URL", help="Run on this server, not in this process.")]
Server = Annotated[str | None, Option(metavar="URL", help="By default WOLFSIFT_SERVER, or a local `wolfsift serve`.")]
Cores = Annotated[
    int | None, Option("--n-jobs", "-j", metavar="N", help="The cores to use. By default all; -2 leaves one free.")
]
Labels = Annotated[
    list[str] | None, Option("--label", metavar="NAME=VALUE", help="On a server: a label to find it by. Repeatable.")
]
CallbackUrl = Annotated[
    str | None,
    Option(metavar="URL", help=f"On a server: call this at the end, signed with the secret in {CALLBACK_SECRET}."),
]
Detach = Annotated[bool, Option("--detach", help="With --server: print the id, and do not wait.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON in place of the summary.")]
HtmlFile = Annotated[Path | None, Option("--html", metavar="FILE", help="Write the HTML report.")]
ModelFile = Annotated[
    Path | None, Option("--save-model", metavar="FILE", help="Write the model, for `wolfsift predict`.")
]
HeldOutFile = Annotated[
    Path | None, Option(metavar="FILE", help="Write each row's held-out prediction: .csv or .json.")
]
ReducedFile = Annotated[
    Path | None, Option(metavar="FILE", help="Write the selected columns and the target: .csv, .tsv or .parquet.")
]


def spec_fields(
    file: Path | None, flags: dict[str, Any], no_validation: bool, settings: list[str] | None
) -> dict[str, Any]:
    """Only what the user gave: the file, then the flags (by dotted field), then each --set."""
    fields = _read_spec(file) if file else {}
    changes = [(field, value) for field, value in flags.items() if value is not None]
    if no_validation:
        changes.append(("validation", None))
    for setting in settings or ():
        field, equals, value = setting.partition("=")
        if not equals:
            raise InvalidInput(f"--set takes FIELD=VALUE, such as fitness.k=3, not {setting!r}.")
        changes.append((field, json_or_text(value)))
    for field, value in changes:
        _assign(fields, field.split("."), value)
    for field in fields.keys() & {"data", "dataset", "datasets"}:
        raise InvalidInput(f"{field}: name the data on the command line, not in the spec.")
    return fields


def label_values(labels: list[str] | None) -> dict[str, str]:
    values = dict[str, str]()
    for label in labels or ():
        name, equals, value = label.partition("=")
        if not equals or values.setdefault(name, value) != value:
            raise InvalidInput(f"--label takes NAME=VALUE, such as cohort=spring, and each name once. Not {label!r}.")
    return values


def with_envelope(fields: dict[str, Any], labels: list[str] | None, callback: str | None) -> dict[str, Any]:
    """With what only a server takes. The flags add to whatever the spec's file has."""
    for name, value in label_values(labels).items():
        _assign(fields, ["labels", name], value)
    if callback is not None:
        _assign(fields, ["callback", "url"], callback)
    if isinstance(fields.get("callback"), dict) and "secret" not in fields["callback"]:
        if not (secret := os.environ.get(CALLBACK_SECRET)):
            raise InvalidInput(
                f"A callback is signed. Set {CALLBACK_SECRET} to the secret that its receiver knows. "
                "To make one: echo whsec_$(openssl rand -base64 32)"
            )
        fields["callback"]["secret"] = secret
    return fields


def json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


def column(name: str | None) -> str | int | None:
    """A negative number is a position. Any other is a name, as genes and years are often named by numbers."""
    return int(name) if name and name[0] == "-" and name[1:].isdecimal() else name


def column_or_false(name: str | None) -> str | int | None:
    """For the fields that false turns off."""
    return False if name == "false" else column(name)


def _read_spec(file: Path) -> dict[str, Any]:
    from wolfsift.limits import parse_json

    fields = parse_json(file.read_bytes())
    if not isinstance(fields, dict):
        raise InvalidInput(f"{file} must hold a JSON object, as a report's spec does.")
    # A spec copied from a server names the data by id. Here the data is on the command line.
    fields.pop("datasets", None)
    return split_dataset(fields)[1]


def _assign(fields: dict[str, Any], path: list[str], value: Any) -> None:
    from wolfsift.options import spell_out

    *parents, last = path
    for parent in parents:
        inner = spell_out(fields.get(parent))
        fields[parent] = inner if isinstance(inner, dict) else {}
        fields = fields[parent]
    fields[last] = value
