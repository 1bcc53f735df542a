"""What the client raises. All are `WolfsiftError`s."""

from wolfsift_contract.errors import WolfsiftError


class ServerError(WolfsiftError):
    """The server answered with an error. The message is its own, and `status` is the HTTP status."""

    def __init__(self, detail: str, status: int) -> None:
        super().__init__(detail, status)
        self.detail, self.status = detail, status

    def __str__(self) -> str:
        return self.detail


class Unreachable(WolfsiftError, ConnectionError):
    """No answer came, however often the request was tried."""


class NoResult(WolfsiftError):
    """A job or a study failed, or was cancelled."""


class MissingExtra(WolfsiftError, ImportError):
    """The call needs a package that the client alone does not bring. The message says what to install."""
