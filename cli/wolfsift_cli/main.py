"""The `wolfsift` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import gc
import sys
from enum import IntEnum
from typing import Annotated

import typer

from wolfsift_cli.listing import datasets, jobs, studies, upload
from wolfsift_cli.managing import cancel, delete, show
from wolfsift_cli.predicting import predict
from wolfsift_cli.samples import sample
from wolfsift_cli.selecting import optimizers, select, study
from wolfsift_cli.serving.commands import api, serve, worker
from wolfsift_contract.errors import InvalidInput, WolfsiftError


class Exit(IntEnum):
    NO_RESULT = 1
    BAD_INPUT = 2
    NO_SERVER = 3


app = typer.Typer(
    help="Feature selection, scored on rows that no search saw.",
    epilog="Exit codes: 0 done; 1 failed or cancelled; 2 bad input; 3 the server cannot be used; 130 interrupted.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_ON_A_SERVER = (upload, jobs, studies, datasets, show, cancel, delete)
for command in (select, predict, study, sample, optimizers, *_ON_A_SERVER, serve, api, worker):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from wolfsift import __version__

        typer.echo(f"wolfsift {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    code = run(sys.argv[1:])
    # Spares the interpreter a last walk over everything that numba and pandas loaded.
    gc.freeze()
    sys.exit(code)


def run(arguments: list[str]) -> int:
    try:
        return app(arguments or ["--help"], prog_name="wolfsift", standalone_mode=False) or 0
    except (typer.TyperException, WolfsiftError, OSError) as error:
        from wolfsift.text import printable

        message = error.format_message() if isinstance(error, typer.TyperException) else error
        typer.echo(f"Error: {printable(message)}", err=True)
        return _exit_code(error)


def _exit_code(error: Exception) -> Exit:
    status = getattr(error, "status", 0)
    if isinstance(error, ConnectionError):
        return Exit.NO_SERVER
    if isinstance(error, typer.TyperException | InvalidInput) or status in (400, 404, 409, 413, 415, 422):
        return Exit.BAD_INPUT
    return Exit.NO_SERVER if status else Exit.NO_RESULT
