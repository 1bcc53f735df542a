"""What the service sends, as the API and the client both see it."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from wolfsift_contract.callbacks import Callback
from wolfsift_contract.datasets import TableSummary
from wolfsift_contract.record import Record
from wolfsift_contract.results import Result

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")
FINISHED: tuple[Status, ...] = ("succeeded", "failed", "cancelled")
Item = TypeVar("Item")


class Dataset(TableSummary):
    """A stored table, and what was understood of it."""

    id: str
    name: str | None = Field(None, description="The name of the file that it first arrived in.")
    spec: dict[str, Any] = Field(description="The table fields, which every job on this dataset inherits.")
    created_at: datetime
    labels: dict[str, str] = Field({}, description="From every upload of this table. The latest value of each stands.")


class Progress(Record):
    fraction: float
    """From 0 to 1. Running searches count by their iterations."""
    searches: int
    searches_done: int


class Work(Record):
    """What a job and a study have in common."""

    id: str
    status: Status
    spec: dict[str, Any]
    """With defaults filled in and datasets as ids: submitting it repeats the work."""
    progress: Progress
    error: str | None
    """Why it failed."""
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    labels: dict[str, str] = {}
    """As submitted."""
    callback: Callback | None = None

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


class Job(Work):
    dataset: Dataset
    study: str | None
    """The id of the study that it is part of."""
    result: Result | None
    """Given once it has succeeded."""
    file_name: str | None = None
    """The name of the file that came with it, or else its dataset's."""


class StudyJob(Record):
    id: str
    dataset: str
    label: str
    """The optimizer's label in the study."""
    status: Status


class Study(Work):
    """It ends when all its jobs have, and succeeds if they all did."""

    jobs: list[StudyJob]


class Page(Record, Generic[Item]):
    items: list[Item]
    """Newest first. Large ones make a page shorter than `limit`."""
    next: str | None
    """Pass it as `cursor` for the next page. null on the last."""


class JobPage(Page[Job]):
    pass


class StudyPage(Page[Study]):
    pass


class DatasetPage(Page[Dataset]):
    pass


class Features(Record):
    indices: list[int]
    """Ascending positions among the caller's columns, with only the target taken out."""
    names: list[str]
    mask: list[bool]
    """One entry for each of those positions."""


class IterationEvent(Record):
    """The data of an `iteration` event."""

    search: int
    iteration: int
    """Counted from 1."""
    fitness: float
    """The best so far."""
    size: int


class EndEvent(Record):
    """The data of the `end` event, which closes the stream."""

    status: Status
    error: str | None


class OptimizerInfo(Record):
    name: str
    citation: str
    parameters: dict[str, Any]
    """A JSON Schema."""


class Problem(Record):
    """An error, as RFC 9457 describes."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause and the remedy."""
