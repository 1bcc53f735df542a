"""Turning what a caller sent into a spec's fields and a table on disk. It touches no shared state, so that it can run
in a process of its own."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wolfsift.data.inline import InlineData
from wolfsift.data.spec import TableSpec
from wolfsift.data.stored import save_table
from wolfsift.limits import Limits, parse_json
from wolfsift.spec.envelope import Envelope, TableUrl
from wolfsift_contract.datasets import TableSummary
from wolfsift_contract.errors import InvalidInput, TooLarge, WolfsiftError
from wolfsift_contract.specs import split_dataset
from wolfsift_services import logs

SMALL_BYTES = 2**16


@dataclass(frozen=True)
class Body:
    spec: bytes
    upload: Path | None = None
    filename: str | None = None
    samples: Path | None = None
    fetched: bool = False
    """The upload is what the spec's URL held."""

    @property
    def is_small(self) -> bool:
        return len(self.spec) + sum(path.stat().st_size for path in (self.upload, self.samples) if path) <= SMALL_BYTES


@dataclass(frozen=True)
class NewTable:
    """A table that has been read, and not yet stored."""

    path: Path
    digest: str
    name: str | None
    spec: TableSpec
    summary: TableSummary


@dataclass(frozen=True)
class Submission:
    fields: dict[str, Any]
    """The spec as sent, less its dataset and its envelope."""
    dataset: NewTable | str
    envelope: Envelope = field(default_factory=Envelope)
    content: Any = field(default=None, repr=False)
    """What a request must repeat under an idempotency key. It may hold secrets, so only its hash is stored."""


@dataclass(frozen=True)
class Link:
    """A request that is in order so far, and whose table has yet to be fetched."""

    url: str = field(repr=False)
    envelope: Envelope
    content: Any = field(repr=False)


def file_name(given: str | None) -> str | None:
    """As much of it as can be stored."""
    return (given or "").encode(errors="replace").decode().replace("\0", "")[-200:] or None


def read_fields(raw: bytes, limits: Limits) -> dict[str, Any]:
    fields = parse_json(raw, limits)
    if not isinstance(fields, dict):
        raise InvalidInput('The spec must be a JSON object, such as {"target": "diagnosis"}.')
    return fields


def by_reference(request: dict[str, Any]) -> Submission | None:
    """The submission, if it names a stored dataset."""
    dataset, sent = split_dataset(request)
    if not isinstance(dataset, str):
        return None
    if "://" in dataset:
        raise InvalidInput('dataset: a string is an id. Give a URL as {"url": "..."}.')
    envelope, fields = Envelope.take_from(sent)
    return Submission(fields, dataset, envelope, [sent, dataset])


def receive(body: Body, kind: type[TableSpec], limits: Limits, destination: Path) -> Submission | Link:
    """Check the spec as a `kind`, read its data, and save the table at `destination`.

    For a table by URL, the answer is a link. Fetch it, and call again with that file in the body.
    """
    from wolfsift.data.reader import read_table  # Brings parsers that the API's own process does without.

    request = read_fields(body.spec, limits)
    if not body.upload and (submission := by_reference(request)):
        if body.samples:
            raise InvalidInput("samples: a stored dataset cannot take a sheet. Send the sheet together with the file.")
        return submission
    given, sent = split_dataset(request)
    if isinstance(given, str) or body.fetched:
        given = None  # An id with a file is from an earlier job's spec. That dataset may be gone, or another's.
    if (given is None) == (body.upload is None):
        raise InvalidInput("Send the data in one way: as the multipart field `file`, or in the spec as `dataset`.")
    envelope, fields = Envelope.take_from(sent)
    if envelope.callback and kind is TableSpec:
        raise InvalidInput("callback: a dataset is ready when this request is answered. Give it to a job or a study.")
    table_spec = TableSpec.within(kind.parse(fields))
    source = body.upload or _given_data(given)
    if isinstance(source, TableUrl):
        sheet = body.samples and _digest(body.samples, b"")
        # A hash would let a weak password be guessed.
        return Link(source.url, envelope, [sent, re.sub(r"//[^/?#]*@", "//", source.url, count=1), sheet])
    with blaming_the_data():
        table = read_table(source, table_spec, samples=body.samples, limits=limits)

    with destination.open("w+b") as file:
        save_table(table, file)
    digest = _digest(destination, table_spec.model_dump_json().encode())
    stored = NewTable(destination, digest, body.filename, table_spec, table.summary)
    return Submission(fields, stored, envelope, [sent, digest])


@contextmanager
def blaming_the_data() -> Iterator[None]:
    """For reading a caller's file, which can break a parser in ways that nobody foresaw."""
    try:
        yield
    except WolfsiftError:
        raise
    except MemoryError:
        raise TooLarge("The table does not fit in the server's memory. Use less data.") from None
    except Exception as error:
        logs.exception("reader failed")
        raise InvalidInput(f"The data cannot be read ({type(error).__name__}). Save it again, or as CSV.") from None


def _given_data(given: Any) -> InlineData | TableUrl:
    if not isinstance(given, dict):
        raise InvalidInput('dataset: give an id, {"url": "..."}, or {"X": [[...]], "y": [...]}.')
    try:
        return TableUrl.parse(given) if "url" in given else InlineData.parse(given)
    except InvalidInput as error:
        raise InvalidInput(f"dataset.{str(error)[:1000]}") from None


def _digest(path: Path, prefix: bytes) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(prefix)).hexdigest()
