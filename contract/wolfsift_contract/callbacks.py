"""Callbacks: how one is faring, and what its receiver is sent."""

from datetime import datetime

from wolfsift_contract.record import Record


class Callback(Record):
    """How the delivery of a callback stands."""

    url: str
    """Without any credentials or query."""
    state: str
    """waiting (for the work to end), pending, delivered, or failed (given up)."""
    attempts: int = 0
    error: str | None = None
    """Why the latest attempt failed."""
    last_attempt_at: datetime | None = None
    next_attempt_at: datetime | None = None


class EndedWork(Record):
    id: str
    status: str
    """succeeded, failed or cancelled."""
    labels: dict[str, str]


class CallbackEvent(Record):
    """The body of a callback."""

    type: str
    """job or study, a full stop, and the status, such as job.succeeded."""
    timestamp: datetime
    """When the work ended."""
    data: EndedWork
