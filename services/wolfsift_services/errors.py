"""Why the service refuses a request, besides `InvalidInput`."""

from collections.abc import Iterator
from contextlib import contextmanager

from wolfsift_contract.errors import WolfsiftError
from wolfsift_services import logs


class NotFound(WolfsiftError):
    """There is no such thing, or it is another owner's."""

    def __init__(self, kind: str, id_: str) -> None:
        super().__init__(f"There is no {kind} {id_[:100]!r}. It may have been deleted, or belong to another key.")


class Conflict(WolfsiftError):
    """The thing is not in a state that allows this."""


class QueueFull(WolfsiftError):
    """The owner has too much unfinished work."""


class Unavailable(WolfsiftError):
    """The database, the disk or the storage failed. The same request may work later."""


@contextmanager
def surviving_faults() -> Iterator[None]:
    """For one round of a background thread, which must live to try again."""
    try:
        yield
    except Unavailable:
        pass  # Logged where it was raised.
    except Exception:
        logs.exception("background work failed")
