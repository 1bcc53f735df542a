"""Tables that the user names by a path or by a URL. With no server, a URL is fetched here, as the user."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.sources import is_url, name_in

if TYPE_CHECKING:
    from wolfsift.limits import Limits

Location = Path | str
"""A string is a URL."""
SILENT_SECONDS, PIECE_BYTES = 60, 2**20


def locate(given: str) -> Location:
    if is_url(given):
        return given
    if not (path := Path(given)).exists() or path.is_dir():
        raise InvalidInput(f"File {given!r} {'is a directory' if path.is_dir() else 'does not exist'}.")
    return path


def name_of(location: Location) -> str:
    return location.name if isinstance(location, Path) else name_in(location)


@contextmanager
def on_disk(location: Location, limits: "Limits") -> Iterator[Path]:
    if isinstance(location, Path):
        yield location
        return
    scheme = location.partition(":")[0].lower()
    if scheme not in ("http", "https", "s3"):
        raise InvalidInput(f"A table's URL must start with https://, http:// or s3://, not {scheme}://.")
    with TemporaryDirectory(prefix="wolfsift-") as folder:
        path, pieces = Path(folder, "table"), _from_s3(location) if scheme == "s3" else _from_http(location)
        with path.open("wb") as file, closing(pieces):
            for piece in pieces:
                limits.check("max_bytes", file.tell() + len(piece), "The download has at least {} bytes")
                file.write(piece)
        yield path


def _from_http(url: str) -> Generator[bytes, None, None]:
    import httpx

    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=SILENT_SECONDS) as response:
            if not response.is_success:
                raise _failure(url, f"the answer was {response.status_code} {response.reason_phrase}")
            yield from response.iter_bytes()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _failure(url, error) from None


def _from_s3(url: str) -> Generator[bytes, None, None]:
    try:
        from botocore.exceptions import BotoCoreError, ClientError

        from wolfsift_services.s3 import client
    except ModuleNotFoundError:
        raise InvalidInput('An s3:// URL needs the extra "s3": pip install ".[s3]".') from None
    bucket, _, key = url.partition("://")[2].partition("/")
    try:
        with closing(client().get_object(Bucket=bucket, Key=key)["Body"]) as body:
            yield from body.iter_chunks(PIECE_BYTES)
    except (ClientError, BotoCoreError, ValueError) as error:
        raise _failure(url, error) from None


def _failure(url: str, cause: object) -> InvalidInput:
    """By its name alone, as the rest of a URL may be a credential."""
    return InvalidInput(f"{name_in(url)} cannot be fetched: {str(cause).rstrip('.') or type(cause).__name__}.")
