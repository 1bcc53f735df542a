"""The `wolfsift` command."""

import typer

from wolfsift_cli.serving.commands import api, serve, worker

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (serve, api, worker):
    app.command()(command)


def main() -> None:
    app(prog_name="wolfsift")
