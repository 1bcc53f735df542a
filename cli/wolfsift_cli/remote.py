"""Selections and studies on a server."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from typer import echo

from wolfsift.text import printable
from wolfsift_cli.fetching import Location, name_of
from wolfsift_cli.files import Selection, Source
from wolfsift_client import Client, ServerError
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.predictions import HeldOut
from wolfsift_contract.resources import Dataset, Job, Study
from wolfsift_contract.studies import StudyReport


class RemoteSelection:
    """A succeeded job. Given its `source`, the reduced table is cut from that, with every cell as it was typed."""

    def __init__(self, client: Client, job: Job, source: Source | None = None) -> None:
        self._client, self._job, self._source = client, job, source
        self.report = client.report(job)

    def model_file(self) -> bytes:
        return self._client.model_file(self._job)

    def held_out(self) -> HeldOut:
        return self._client.held_out(self._job)

    def reduced(self) -> Any:
        return self._source.reduced(self.report) if self._source else self._client.reduced(self._job)


def select(
    server: str,
    file: Location | None,
    samples: Path | None,
    fields: dict[str, Any],
    finish: Callable[[Selection], None] | None,
) -> None:
    """With nothing to `finish`, it does not wait. With no file, `fields` names a stored dataset."""
    with Client(server) as client:
        job = client.submit(file, samples=samples, **fields)
        if finish is None:
            echo(printable(job.id))
            return
        with _left_running(job):
            finish(RemoteSelection(client, client.wait(job), Source(file, samples) if isinstance(file, Path) else None))


def study(
    server: str,
    files: list[Location],
    stored: list[str],
    table_fields: dict[str, Any],
    fields: dict[str, Any],
    detach: bool,
) -> tuple[StudyReport, dict[str, str | None]] | None:
    """The report, and each dataset's file name. None if it is told not to wait."""
    with Client(server) as client:
        names = [(id, client.dataset(id).name) for id in stored]
        names += [(client.upload(file, **table_fields).id, name_of(file)) for file in files]
        started = client.submit_study([id for id, _ in names], fields.pop("optimizers", {}), **fields)
        if detach:
            echo(printable(started.id))
            return None
        with _left_running(started):
            return client.report(client.wait(started)), dict(names)


def find(client: Client, id: str) -> Job | Study | Dataset:
    for fetch in (client.job, client.study, client.dataset):
        try:
            return fetch(id)
        except ServerError as error:
            if error.status != 404:
                raise
    raise ServerError(f"The server has no job, study or dataset {id!r} for this key.", 404)


def find_work(client: Client, id: str) -> Job | Study:
    if isinstance(work := find(client, id), Dataset):
        raise InvalidInput(f"{id} is a dataset. `wolfsift jobs --dataset {id}` lists its jobs.")
    return work


@contextmanager
def _left_running(work: Job | Study) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, ConnectionError):
        echo(f"{printable(work.id)} is still on the server. `wolfsift show` and `wolfsift cancel` take it.", err=True)
        raise
