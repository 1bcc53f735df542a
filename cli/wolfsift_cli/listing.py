"""`jobs`, `studies` and `datasets`, and `upload`, which adds to the last."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

from wolfsift_cli import flags
from wolfsift_cli.fetching import locate

if TYPE_CHECKING:
    from wolfsift_client import Client

Status = Annotated[Any, Option(parser=str, metavar="NAME", help="Only those with this status, such as running.")]
Labels = Annotated[
    list[str] | None, Option("--label", metavar="NAME=VALUE", help="Only those with this label. Repeatable.")
]
OnDataset = Annotated[str | None, Option(metavar="ID", help="Only those on this dataset.")]
Name = Annotated[str | None, Option(metavar="TEXT", help="Only those with this in their file's name.")]
Limit = Annotated[int, Option(min=1, metavar="N", help="List at most this many.")]


def jobs(
    status: Status = None,
    labels: Labels = None,
    dataset: OnDataset = None,
    study: Annotated[str | None, Option(metavar="ID", help="Only those of this study.")] = None,
    name: Name = None,
    limit: Limit = 20,
    server: flags.Server = None,
    as_json: flags.AsJson = False,
) -> None:
    """List a server's jobs, newest first."""
    having = flags.label_values(labels)
    _list(
        lambda client: client.jobs(status, labels=having, dataset=dataset, study=study, name=name),
        limit,
        server,
        as_json,
    )


def studies(
    status: Status = None,
    labels: Labels = None,
    dataset: OnDataset = None,
    limit: Limit = 20,
    server: flags.Server = None,
    as_json: flags.AsJson = False,
) -> None:
    """List a server's studies, newest first."""
    _list(
        lambda client: client.studies(status, labels=flags.label_values(labels), dataset=dataset),
        limit,
        server,
        as_json,
    )


def datasets(
    labels: Labels = None,
    name: Name = None,
    limit: Limit = 20,
    server: flags.Server = None,
    as_json: flags.AsJson = False,
) -> None:
    """List a server's stored tables, newest first."""
    _list(lambda client: client.datasets(labels=flags.label_values(labels), name=name), limit, server, as_json)


def upload(
    file: Annotated[str, Argument(metavar="FILE", help="The table: a path or a URL.")],
    server: Annotated[str, Option(metavar="URL", help="The server that stores it.")],
    target: flags.Target = None,
    samples: flags.Samples = None,
    task: flags.Task = None,
    labels: flags.Labels = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="FIELD=VALUE", help="Any table field, such as groups=patient. Repeatable."),
    ] = None,
) -> None:
    """Store a table on a server for many jobs, and print its id."""
    from wolfsift.text import printable
    from wolfsift_client import Client

    fields = flags.spec_fields(None, {"target": flags.column(target), "task": task}, False, settings)
    with Client(server) as client:
        echo(printable(client.upload(locate(file), samples=samples, **flags.with_envelope(fields, labels, None)).id))


def _list(items: Callable[["Client"], Iterator[Any]], limit: int, server: str | None, as_json: bool) -> None:
    from wolfsift_cli import printing
    from wolfsift_client import Client

    with Client(server) as client:
        printing.print_listing(list(islice(items(client), limit)), as_json)
