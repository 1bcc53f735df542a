"""Fetching a table from a URL that a caller named, under the limits of an upload."""

import asyncio
import re
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field
from email.message import Message
from functools import cache
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

import httpx

from wolfsift_contract.errors import Cancelled, InvalidInput, TooLarge
from wolfsift_services import logs, outbound
from wolfsift_services.addresses import SOURCES, WEB, Address, AllowList, fully_decoded
from wolfsift_services.settings import Settings

SUBJECT = "dataset.url"
MAX_REDIRECTS = 5
CONNECT_SECONDS = 10
IDLE_SECONDS = 60
LOOK_SECONDS = 0.2
CHUNK_BYTES = 2**18
_STORED_NAME = re.compile(r"\b[0-9a-f]{32}\.(table|model)(?![\w.])")


def admit(settings: Settings, owner: str, url: str) -> Address:
    return _admit(settings, owner, url, SOURCES, SUBJECT)


def _admit(settings: Settings, owner: str, url: str, schemes: tuple[str, ...], subject: str) -> Address:
    address = AllowList("WOLFSIFT_ALLOWED_SOURCES", SOURCES, settings.allowed_sources).admit(url, owner, subject)
    if address.scheme not in schemes:
        raise InvalidInput(f"{subject}: that is not a web address. Give it yourself.")
    if _is_our_storage(settings, address):
        raise InvalidInput(f"{subject}: that is in the service's own storage. Name a stored dataset by its id.")
    return address


def _is_our_storage(settings: Settings, address: Address) -> bool:
    """Under any host, as a store has many names. Our files are also known by theirs, wherever they are served from."""
    path = address.loose_segments
    if _STORED_NAME.search(fully_decoded(address.url).lower()):
        return True
    storage = urlsplit(settings.storage_url or "")
    if not (bucket := storage.hostname):
        return False
    root = tuple(name for name in storage.path.lower().split("/") if name)
    in_host = address.host == bucket or (address.scheme != "s3" and address.host.startswith(f"{bucket}."))
    in_path = address.scheme != "s3" and path[:1] == (bucket,)
    keys = [path] * in_host + [path[1:]] * in_path
    # A request for the bucket itself would list our files.
    return any(not key or key[: len(root)] == root for key in keys)


@dataclass
class Download:
    """One table on its way to the spool. It blocks, so give it a thread."""

    settings: Settings
    owner: str
    address: Address
    size: int = 0
    """The bytes that count against the limit so far."""
    abandoned: threading.Event = field(default_factory=threading.Event)

    def save(self, destination: Path) -> str | None:
        """Gives the file's name."""
        self._deadline = time.monotonic() + self.settings.max_read_seconds
        with destination.open("wb") as file:
            name = self._from_s3(file) if self.address.scheme == "s3" else asyncio.run(self._from_web_in_time(file))
        logs.info("table fetched", owner=self.owner, origin=self.address.origin, bytes=destination.stat().st_size)
        return name

    async def _from_web_in_time(self, file: IO[bytes]) -> str | None:
        """The clock is watched from outside, since a server can also dribble out its headers."""
        fetching = asyncio.create_task(self._from_web(file))
        try:
            while not (await asyncio.wait([fetching], timeout=LOOK_SECONDS))[0]:
                self._check_time()
            return fetching.result()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._failure(outbound.describe_failure(error)) from None

    async def _from_web(self, file: IO[bytes]) -> str | None:
        address, first = self.address, httpx.URL(self.address.url)
        async with outbound.client(httpx.Timeout(IDLE_SECONDS, connect=CONNECT_SECONDS)) as http:
            for _ in range(MAX_REDIRECTS + 1):
                own = first.userinfo and address.origin == self.address.origin
                credentials = (first.username, first.password) if own else None
                async with http.stream("GET", address.url, auth=credentials) as response:
                    if response.next_request:
                        following = str(response.next_request.url)
                        address = _admit(self.settings, self.owner, following, WEB, f"{SUBJECT}, after a redirect")
                        continue
                    if response.status_code != httpx.codes.OK:
                        raise self._failure(outbound.describe_status(response.status_code))
                    self._check_size(int(response.headers.get("content-length", "0").partition(",")[0]))
                    # Raw, so that whatever is compressed is unpacked by the reader, within its limits.
                    async for chunk in response.aiter_raw():
                        self._write(file, chunk)
                    return _attachment_name(response) or self.address.segments[-1] or None
        raise self._failure(f"it redirects more than {MAX_REDIRECTS} times")

    def _from_s3(self, file: IO[bytes]) -> str:
        try:
            from botocore.exceptions import BotoCoreError, ClientError
        except ImportError:
            raise self._failure("the service was installed without its s3 extra") from None
        if not self.address.segments[-1]:
            raise self._failure("it names a folder, and not one file")
        try:
            found = _s3().get_object(Bucket=self.address.host, Key="/".join(self.address.segments))
            with closing(found["Body"]) as body:
                self._check_size(found["ContentLength"])
                for chunk in body.iter_chunks(CHUNK_BYTES):
                    self._write(file, chunk)
                    self._check_time()
        except ClientError as error:
            raise self._failure(f"S3 answered {error.response['Error'].get('Code')}") from None
        except BotoCoreError as error:
            logs.warning("source failed", cause=repr(error))
            raise self._failure("the service cannot reach S3, or has no credentials for it") from None
        return self.address.segments[-1]

    def _write(self, file: IO[bytes], chunk: bytes) -> None:
        self._check_size(len(chunk))
        self.size += file.write(chunk)

    def _check_size(self, coming: int) -> None:
        self.settings.check("max_bytes", self.size + coming, "The file has at least {} bytes", "Compress it with gzip")

    def _check_time(self) -> None:
        if self.abandoned.is_set():
            raise Cancelled
        if time.monotonic() > self._deadline:
            raise TooLarge(
                f"{SUBJECT}: fetching it took over {self.settings.max_read_seconds:g} seconds. "
                "Compress it with gzip, or raise max_read_seconds."
            )

    def _failure(self, cause: str) -> InvalidInput:
        return InvalidInput(
            f"{SUBJECT}: {self.address.shown[:300]} cannot be fetched: {cause}. "
            "Check the URL and try again, or upload the file."
        )


def _attachment_name(response: httpx.Response) -> str | None:
    headers = Message()
    headers["Content-Disposition"] = response.headers.get("content-disposition", "")
    return headers.get_filename()


@cache
def _s3() -> Any:
    from wolfsift_services.s3 import client

    return client()
