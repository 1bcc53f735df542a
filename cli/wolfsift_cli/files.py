"""The files that a command writes."""

import gzip
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from wolfsift.data.spec import TableSpec
from wolfsift.limits import DEFAULT_LIMITS, Limits
from wolfsift.model import sheets
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.predictions import HeldOut
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport

SEPARATORS = {".csv": ",", ".tsv": "\t", ".csv.gz": ",", ".tsv.gz": "\t"}
ROWS_ENDINGS = (".csv", ".json")


class Selection(Protocol):
    """One that has succeeded, in this process or on a server."""

    @property
    def report(self) -> Report: ...
    def model_file(self) -> bytes: ...
    def held_out(self) -> HeldOut: ...
    def reduced(self) -> Any: ...


class Source(NamedTuple):
    """The user's own files."""

    file: Path
    samples: Path | None
    limits: Limits = DEFAULT_LIMITS

    def reduced(self, report: Report) -> Any:
        from wolfsift.data.reduced import reduced_frame

        spec = TableSpec.within(report.spec)
        return reduced_frame(self.file, spec, report.indices, samples=self.samples, limits=self.limits)


class Outputs(NamedTuple):
    html: Path | None
    model: Path | None
    held_out: Path | None
    reduced: Path | None

    def check(self, inputs: Iterable[Path | str | None]) -> None:
        check_outputs(inputs, self)
        if self.held_out:
            ending("--held-out", self.held_out, ROWS_ENDINGS)
        if self.reduced:
            ending("--reduced", self.reduced, [*SEPARATORS, ".parquet"])

    def write(self, selection: Selection) -> None:
        if self.html:
            from wolfsift.html import render_report

            self.html.write_text(render_report(selection.report), encoding="utf-8")
        if self.model:
            self.model.write_bytes(selection.model_file())
        if self.held_out:
            rows, as_json = selection.held_out(), self.held_out.name.lower().endswith(".json")
            self.held_out.write_bytes(rows.model_dump_json().encode() if as_json else sheets.held_out_csv(rows))
        if self.reduced:
            frame, kind = selection.reduced(), ending("--reduced", self.reduced, [*SEPARATORS, ".parquet"])
            content = sheets.frame_csv(frame, SEPARATORS[kind]) if kind in SEPARATORS else sheets.frame_parquet(frame)
            self.reduced.write_bytes(gzip.compress(content) if kind.endswith(".gz") else content)


def check_outputs(inputs: Iterable[Path | str | None], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, a file that could not or must not be written."""
    taken = [path for path in inputs if isinstance(path, Path)]
    for path in filter(None, outputs):
        if any(_same_file(path, other) for other in taken):
            raise InvalidInput(f"{path} is also this command's input or its other output. Write to another file.")
        if path.is_dir() or not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InvalidInput(f"{path} cannot be written. Name a file in a folder that exists and is writable.")
        taken.append(path)


def ending(flag: str, path: Path, endings: Collection[str]) -> str:
    for each in endings:
        if path.name.lower().endswith(each):
            return each
    raise InvalidInput(f"{flag}: the name must end in one of {', '.join(endings)}.")


def write_study_page(path: Path, report: StudyReport, names: Mapping[str, str | None]) -> None:
    from wolfsift.html import render_study

    path.write_text(render_study(report, names), encoding="utf-8")


def _same_file(path: Path, other: Path) -> bool:
    return path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()
