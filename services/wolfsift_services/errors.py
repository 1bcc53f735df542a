"""Why the service refuses a request, besides `InvalidInput`."""

from wolfsift.errors import WolfsiftError


class NotFound(WolfsiftError):
    """There is no such thing, or it is another owner's."""

    def __init__(self, kind: str, id_: str) -> None:
        super().__init__(f"There is no {kind} {id_[:100]!r}. It may have been deleted, or belong to another key.")


class Conflict(WolfsiftError):
    """The thing is not in a state that allows this."""


class QueueFull(WolfsiftError):
    """Too many jobs are waiting."""


class Unavailable(WolfsiftError):
    """The database, the disk or the storage failed. The same request may work later."""
