"""What was understood of a dataset, as callers see it."""

from pydantic import BaseModel

from wolfsift.data.spec import Task


class Ignored(BaseModel):
    index: int
    name: str
    reason: str


class TableSummary(BaseModel):
    rows: int
    features: int
    task: Task
    target: str
    classes: dict[str, int] | None
    missing_cells: int = 0
    ignored: list[Ignored] = []
    notes: list[str] = []
