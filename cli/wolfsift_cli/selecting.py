"""`select`, `study` and `optimizers`."""

from typing import Annotated, Any

from typer import Argument, Option, echo

from wolfsift_cli import flags
from wolfsift_cli.fetching import locate
from wolfsift_cli.loading import importing
from wolfsift_contract.errors import InvalidInput


def select(
    table: Annotated[str | None, Argument(metavar="FILE", help="The table: a path or a URL.")] = None,
    target: flags.Target = None,
    samples: flags.Samples = None,
    task: flags.Task = None,
    groups: flags.Groups = None,
    time: flags.Time = None,
    adjust: flags.Adjust = None,
    ignore: flags.Ignore = None,
    require: flags.Require = None,
    min_features: flags.MinFeatures = None,
    max_features: flags.MaxFeatures = None,
    scoring: flags.Scoring = None,
    positive_class: flags.PositiveClass = None,
    optimizer: Annotated[str | None, Option(metavar="NAME", help="One of `wolfsift optimizers`.")] = None,
    model: flags.Model = None,
    runs: flags.Runs = None,
    seed: flags.Seed = None,
    no_validation: flags.NoValidation = False,
    spec_file: flags.SpecFile = None,
    settings: flags.Settings = None,
    n_jobs: flags.Cores = None,
    server: flags.RunOn = None,
    dataset: Annotated[str | None, Option(metavar="ID", help="On a server: a stored table, in place of FILE.")] = None,
    labels: flags.Labels = None,
    callback: flags.CallbackUrl = None,
    detach: flags.Detach = False,
    as_json: flags.AsJson = False,
    html: flags.HtmlFile = None,
    save_model: flags.ModelFile = None,
    held_out: flags.HeldOutFile = None,
    reduced: flags.ReducedFile = None,
) -> None:
    """Select features from a table, and score them on held-out rows."""
    with importing():
        from wolfsift_cli import files, printing

    given = {
        "target": flags.column(target),
        "task": task,
        "groups": flags.column_or_false(groups),
        "time": flags.column_or_false(time),
        "adjust": adjust,
        "ignore": ignore,
        "require": require,
        "min_features": min_features,
        "max_features": max_features,
        "positive_class": positive_class,
        "optimizer": optimizer,
        "fitness.model": model,
        "fitness.scoring": scoring,
        "runs": runs,
        "seed": seed,
    }
    fields = flags.with_envelope(flags.spec_fields(spec_file, given, no_validation, settings), labels, callback)
    if (table is None) == (dataset is None):
        raise InvalidInput("Name one table: a path or a URL as FILE, or with --server, a stored one as --dataset.")
    file = None if table is None else locate(table)
    outputs = files.Outputs(html, save_model, held_out, reduced)
    outputs.check([file, samples, spec_file])
    _check_place(server, fields, n_jobs, bool(dataset))
    _check_detach(detach, server, any(outputs))
    if held_out and fields.get("validation", {}) is None:
        raise InvalidInput("--held-out needs validation, which holds the rows out.")

    def finish(selection: files.Selection) -> None:
        printing.print_report(selection.report, as_json)
        outputs.write(selection)

    if server is None:
        with importing():
            from wolfsift_cli import local

        assert file
        local.select(file, samples, fields, n_jobs, finish)
    else:
        from wolfsift_cli import remote

        remote.select(
            server, file, samples, fields | ({"dataset": dataset} if dataset else {}), None if detach else finish
        )


def study(
    tables: Annotated[list[str] | None, Argument(metavar="FILE...", help="The tables: paths or URLs.")] = None,
    optimizer: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="""A method to compare, or LABEL='{"name": ...}' for a variant. Repeatable."""),
    ] = None,
    target: flags.Target = None,
    task: flags.Task = None,
    max_features: flags.MaxFeatures = None,
    scoring: flags.Scoring = None,
    runs: flags.Runs = None,
    seed: flags.Seed = None,
    no_validation: flags.NoValidation = False,
    spec_file: flags.SpecFile = None,
    settings: flags.Settings = None,
    n_jobs: flags.Cores = None,
    server: flags.RunOn = None,
    datasets: Annotated[
        list[str] | None, Option("--dataset", metavar="ID", help="On a server: a stored table. Repeatable.")
    ] = None,
    labels: flags.Labels = None,
    callback: flags.CallbackUrl = None,
    detach: flags.Detach = False,
    as_json: flags.AsJson = False,
    html: flags.HtmlFile = None,
) -> None:
    """Compare optimizers on one or more tables."""
    with importing():
        from wolfsift.data.spec import TableSpec
        from wolfsift_cli import files, printing

    choices = [choice.partition("=") for choice in optimizer or ()]
    methods = {label: flags.json_or_text(variant or label) for label, _, variant in choices}
    if len(methods) < len(choices):
        raise InvalidInput("--optimizer gives one label twice. Tell variants apart with LABEL=...")
    given = {"target": flags.column(target), "task": task, "optimizers": methods or None, "max_features": max_features}
    fields = flags.spec_fields(
        spec_file, given | {"fitness.scoring": scoring, "runs": runs, "seed": seed}, no_validation, settings
    )
    table_fields, fields = TableSpec.split(flags.with_envelope(fields, labels, callback))
    located = list(map(locate, tables or ()))
    if not located and (table_fields or not datasets):
        raise InvalidInput("Name the tables as FILE. Those stored on a server go by --dataset, and have their target.")
    files.check_outputs([*located, spec_file], [html])
    _check_place(server, fields, n_jobs, bool(datasets))
    _check_detach(detach, server, bool(html))
    if server is None:
        with importing():
            from wolfsift_cli import local

        report, names = local.study(located, table_fields, fields, n_jobs)
    else:
        from wolfsift_cli import remote

        if (answer := remote.study(server, located, datasets or [], table_fields, fields, detach)) is None:
            return
        report, names = answer
    printing.print_study(report, names, as_json)
    if html:
        files.write_study_page(html, report, names)


def optimizers() -> None:
    """List the optimizers."""
    from wolfsift.optimizers import REGISTRY

    for name, method in REGISTRY.items():
        echo(f"{name:9} {method.citation}")


def _check_place(server: str | None, fields: dict[str, Any], n_jobs: int | None, stored: bool) -> None:
    if server is None and (stored or fields.keys() & {"labels", "callback"}):
        raise InvalidInput(
            "--dataset, labels and a callback are for work on a server. Add --server, or leave them out."
        )
    if server is not None and n_jobs is not None:
        raise InvalidInput("--n-jobs is for this machine. A server shares a job among its own workers.")


def _check_detach(detach: bool, server: str | None, writes: bool) -> None:
    if detach and (server is None or writes):
        raise InvalidInput("--detach needs --server, and writes no file. Fetch the report later with `wolfsift show`.")
