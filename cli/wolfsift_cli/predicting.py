"""`predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wolfsift_cli import flags
from wolfsift_cli.fetching import locate, on_disk
from wolfsift_cli.loading import importing
from wolfsift_contract.errors import InvalidInput

if TYPE_CHECKING:
    from wolfsift.limits import Limits
    from wolfsift.model.fitted import Model


def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A saved model. With --server, a job's id.")],
    table: Annotated[str, Argument(metavar="TABLE", help="The new rows: a path or a URL.")],
    samples: flags.Samples = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="FIELD=VALUE", help="How to read the table, such as read.sheet=2. Repeatable."),
    ] = None,
    server: flags.RunOn = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write to this .csv or .json file.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the whole answer as JSON, in place of CSV.")] = False,
) -> None:
    """Predict new rows with a selection's model. If they have the target, score them too."""
    with importing():
        from wolfsift.limits import Limits
        from wolfsift.model.sheets import predictions_csv
        from wolfsift_cli import files, printing

    fields = flags.spec_fields(None, {}, False, settings)
    for field in fields.keys() - {"read", *(() if server else ("limits",))}:
        raise InvalidInput(f"{field}: predict takes only the fields of read and, without --server, of limits.")
    files.check_outputs([Path(model), rows := locate(table), samples], [output])
    if output:
        as_json = files.ending("--output", output, [".json"] if as_json else files.ROWS_ENDINGS) == ".json"
    limits = Limits.parse(fields.get("limits", {}))
    here = _load(Path(model), limits) if server is None else None
    with on_disk(rows, limits) as path:
        if here:
            predicted = here.answer(path, samples=samples, read=fields.get("read"), limits=limits)
        else:
            from wolfsift_client import Client

            with Client(server) as client:
                predicted = client.predict(model, path, samples=samples, read=fields.get("read"))
    if output:
        output.write_bytes(predicted.model_dump_json().encode() if as_json else predictions_csv(predicted))
    elif as_json:
        printing.print_json(predicted.model_dump(mode="json"))
    else:
        printing.print_csv(predictions_csv(predicted))
    printing.remark_on_predictions(predicted)


def _load(model: Path, limits: "Limits") -> "Model":
    with importing():
        from wolfsift.model.file import load_model

    if not model.is_file():
        raise InvalidInput(
            f"There is no file {model}. Write one with `select --save-model`, or add --server for a job."
        )
    return load_model(model, limits=limits)
