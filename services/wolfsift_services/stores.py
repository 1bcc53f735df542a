"""Where stored files lie: a folder or a bucket."""

from typing import IO, Protocol

from wolfsift_contract.errors import InvalidInput
from wolfsift_services.folder import Folder


class Store(Protocol):
    def put(self, name: str, content: IO[bytes]) -> None: ...

    def open(self, name: str) -> tuple[IO[bytes], int]:
        """A file and its size, or FileNotFoundError."""

    def erase(self, name: str) -> None: ...

    def check(self) -> None:
        """Raises unless files can be stored now."""

    def try_out(self) -> None:
        """Raises InvalidInput if, as it is set up, they never can."""


def store_at(url: str) -> Store:
    scheme, found, address = url.partition("://")
    if not found or scheme == "file":
        return Folder(address or url)
    if scheme != "s3":
        raise InvalidInput("WOLFSIFT_STORAGE_URL must be a folder, or s3://BUCKET/PREFIX.")
    try:
        from wolfsift_services.s3 import Bucket
    except ImportError as error:
        raise InvalidInput(f"WOLFSIFT_STORAGE_URL names a bucket, which needs the `s3` extra: {error}.") from None
    return Bucket(address)
