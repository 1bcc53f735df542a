"""What a job would make of a table, with nothing stored. It can run in a process of its own."""

from dataclasses import dataclass, field
from typing import Any

from wolfsift.data.spec import TableSpec
from wolfsift.data.table import Header, Role
from wolfsift.limits import Limits
from wolfsift.selection.plan import Outline
from wolfsift.spec.selection import Spec
from wolfsift_contract.datasets import TableSummary
from wolfsift_contract.errors import InvalidInput
from wolfsift_services import intake
from wolfsift_services.storage import StoredTable


@dataclass
class Columns:
    """Places count along the whole table, the target included."""

    names: list[str] = field(default_factory=list)
    uses: list[str] = field(default_factory=list)
    """For each: target, number, category, or why it is no feature. Empty until the table can be read."""
    examples: list[str] = field(default_factory=list)
    ambiguous: list[int] = field(default_factory=list)
    """Those that only a position can name."""
    likely: list[int] = field(default_factory=list)
    """Those to offer first as the target."""
    target: int | None = None


@dataclass
class Preview:
    """As much as could be learned before any refusal."""

    columns: Columns = field(default_factory=Columns)
    task: str | None = None
    summary: TableSummary | None = None
    folds: int | None = None
    refusal: str | None = None


def of_upload(body: intake.Body, limits: Limits) -> Preview:
    """A target or a task that the spec leaves out is guessed."""
    from wolfsift.data.reader import read_table  # Brings parsers that the API's own process does without.

    found = Preview()
    try:
        fields = intake.read_fields(body.spec, limits)
        with intake.blaming_the_data():
            fields = _survey(found, body, fields, limits)
            table = read_table(body.upload, TableSpec.within(fields), samples=body.samples, limits=limits)
        _describe(found, table, fields)
    except InvalidInput as error:
        found.refusal = str(error)
    return found


def of_stored(table: StoredTable, fields: dict[str, Any]) -> Preview:
    from wolfsift.data.preview import ambiguous

    header = table.header()
    # A target that was given by position keeps it, as the file may have no name for it.
    by_position = isinstance(fields["target"], int)
    place = fields["target"] % (len(header.names) + 1) if by_position else len(header.names)
    names = [*header.names[:place], header.summary.target, *header.names[place:]]
    columns = Columns(names, ambiguous=ambiguous(names) + [place] * by_position, target=place)
    found = Preview(columns, header.summary.task)
    try:
        _describe(found, header, fields)
    except InvalidInput as error:
        found.refusal = str(error)
    return found


def _survey(found: Preview, body: intake.Body, fields: dict[str, Any], limits: Limits) -> dict[str, Any]:
    """Lists the columns, and gives the fields with their target and task."""
    from wolfsift.data import preview
    from wolfsift.data.reading.formats import open_sheet

    spec = TableSpec.within(fields)
    sheet = open_sheet(body.upload, spec, None, limits, body.samples)
    columns = found.columns = Columns(
        sheet.names,
        examples=preview.examples(sheet),
        ambiguous=preview.ambiguous(sheet.names),
        likely=preview.likely_targets(sheet),
    )
    place = columns.target = columns.likely[0] if spec.target is None else preview.target_place(sheet, spec.target)
    if place is None:
        return fields
    found.task = fields.get("task") or preview.likely_task(sheet, place, limits)
    guess = place if place in columns.ambiguous else sheet.names[place]
    return fields | {"target": guess if spec.target is None else spec.target, "task": found.task}


def _describe(found: Preview, header: Header, fields: dict[str, Any]) -> None:
    found.summary = header.summary
    uses = ["not a feature"] * len(header.names)
    features = header.having(Role.FEATURE)
    for position, category in zip(header.positions[features].tolist(), header.categorical[features], strict=True):
        uses[position] = "category" if category else "number"
    for column in header.summary.ignored:
        uses[column.index] = column.reason
    uses.insert(found.columns.target or 0, "target")
    found.columns.uses = uses
    found.folds = Outline(header, Spec.parse(fields)).folds


def sample_csv(name: str) -> bytes | None:
    from wolfsift.data.examples import sample_tables

    table = sample_tables().get(name)
    return None if table is None else table.to_csv(index=False).encode()
