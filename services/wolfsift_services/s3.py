"""Stored files in S3, or in anything that speaks its protocol. The usual AWS_ variables say where, and as whom."""

import io
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO, Any

import boto3
from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config

from wolfsift_contract.errors import InvalidInput
from wolfsift_services.errors import Unavailable

SILENCE_SECONDS = 10
"""For each step of a request, so a large file may take as long as it needs while it moves."""
TRIES = 2
REST_SECONDS = 2
"""After a timeout, requests fail at once for this long, so that those that waited do not each wait again."""
PART_BYTES = 2**26
PIECE_BYTES = 2**22
PROBE = "probe"
WRONG_KEYS = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken")
_MISCONFIGURED = (
    exceptions.NoCredentialsError,
    exceptions.ParamValidationError,
    exceptions.PartialCredentialsError,
    exceptions.ProfileNotFound,
    exceptions.SSLError,
)


def client() -> Any:
    # Many stores other than Amazon's refuse the checksums that the library would otherwise send.
    config = Config(
        connect_timeout=SILENCE_SECONDS,
        read_timeout=SILENCE_SECONDS,
        retries={"mode": "standard", "total_max_attempts": TRIES},
        request_checksum_calculation=os.environ.get("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required").lower(),
        response_checksum_validation="when_required",
    )
    return boto3.Session().client("s3", config=config)


class _Download(io.RawIOBase):
    def __init__(self, body: Any) -> None:
        self._body = body

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._body.read(min(len(buffer), PIECE_BYTES))
        buffer[: len(piece)] = piece
        return len(piece)

    def close(self) -> None:
        self._body.close()
        super().close()


class Bucket:
    def __init__(self, address: str) -> None:
        self._bucket, _, prefix = address.partition("/")
        self._prefix = f"{prefix.rstrip('/')}/" if prefix.strip("/") else ""
        self._resting_until = 0.0

    def put(self, name: str, content: IO[bytes]) -> None:
        parts = TransferConfig(multipart_threshold=PART_BYTES, multipart_chunksize=PART_BYTES, use_threads=False)
        with self._asking() as s3:
            s3.upload_fileobj(content, **self._place(name), Config=parts)

    def open(self, name: str) -> tuple[IO[bytes], int]:
        """It is fetched only as far as it is read."""
        with self._asking() as s3:
            answer = s3.get_object(**self._place(name))
        return io.BufferedReader(_Download(answer["Body"])), answer["ContentLength"]

    def erase(self, name: str) -> None:
        with suppress(FileNotFoundError), self._asking() as s3:
            s3.delete_object(**self._place(name))

    def check(self) -> None:
        # To keys that may not list the bucket, S3 says that a missing file is forbidden.
        with suppress(FileNotFoundError, PermissionError):
            self.open(PROBE)[0].close()

    def try_out(self) -> None:
        try:
            self.put(PROBE, io.BytesIO())
            self.erase(PROBE)
        except (PermissionError, ValueError, *_MISCONFIGURED) as error:
            raise InvalidInput(" ".join(str(error).split())) from None

    def _place(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + name}

    @cached_property
    def _client(self) -> Any:
        return client()

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        if time.monotonic() < self._resting_until:
            raise Unavailable("The storage does not answer. Try again shortly.")
        started = time.monotonic()
        try:
            yield self._client
        except exceptions.ClientError as error:
            code = error.response.get("Error", {}).get("Code")
            if code == "NoSuchBucket":
                raise Unavailable("The storage's bucket does not exist.") from error
            if known := {"NoSuchKey": FileNotFoundError, "AccessDenied": PermissionError}.get(code):
                raise known(str(error)) from error
            if code in WRONG_KEYS:
                raise ValueError(str(error)) from error
            raise
        except exceptions.BotoCoreError:
            if time.monotonic() - started > SILENCE_SECONDS:
                self._resting_until = time.monotonic() + REST_SECONDS
            raise
