"""Receiving a request's body: to disk as it arrives, and refused as soon as it passes a limit."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from anyio.to_thread import run_sync
from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from wolfsift.limits import Limits
from wolfsift_contract.errors import InvalidInput
from wolfsift_services.intake import Body, file_name

IDLE_SECONDS = 60
ENVELOPE_BYTES = 2**16
"""Room for a form's boundaries and headers."""
SMALL_BYTES = 8 * 2**20
"""Past this, a write may have to wait for the disk, and leaves the event loop."""
FILE_FIELDS = ("file", "samples")
FORM = b"multipart/form-data"


def is_form(request: Request) -> bool:
    return _content_type(request)[0] == FORM


async def read_json(request: Request, limits: Limits) -> bytes:
    kind = _content_type(request)[0]
    if kind != b"application/json" and not kind.endswith(b"+json"):
        raise HTTPException(415, "Send the spec as application/json, and any file as multipart/form-data (curl -F).")
    _check_json(_declared_length(request), limits)
    raw = bytearray()
    async for chunk in chunks(request):
        raw += chunk
        _check_json(len(raw), limits)
    return bytes(raw)


async def read_form(request: Request, limits: Limits, folder: Path) -> Body:
    """The field `spec`, and the fields `file` and `samples`, which are written to `folder` and share one limit."""

    def check_whole(size: int) -> None:
        if size > limits.max_bytes + limits.max_json_bytes + ENVELOPE_BYTES:
            _check_upload(size, limits)

    check_whole(_declared_length(request))
    if not (boundary := _content_type(request)[1].get(b"boundary")):
        raise HTTPException(400, "The multipart Content-Type has no boundary. Let the HTTP library set that header.")
    try:
        with ExitStack() as opened:
            form, received = _Form(boundary, limits, lambda name: opened.enter_context((folder / name).open("wb"))), 0
            async for chunk in chunks(request):
                received += len(chunk)
                check_whole(received)
                if received <= SMALL_BYTES:
                    form.write(chunk)
                else:
                    await run_sync(form.write, chunk)
    except FormParserError as error:
        raise HTTPException(400, f"The multipart body cannot be read: {error}.") from None
    if not form.complete:
        raise HTTPException(400, "The multipart body ends before its closing boundary.")
    upload, samples = (folder / name if name in form.seen else None for name in FILE_FIELDS)
    return Body(bytes(form.spec) or b"{}", upload, form.filename, samples)


class _Form:
    def __init__(self, boundary: bytes, limits: Limits, create: Callable[[str], IO[bytes]]) -> None:
        self.spec, self.complete = bytearray(), False
        self.seen: list[str] = []
        self.filename: str | None = None
        self._limits, self._create, self._size, self._headers = limits, create, 0, bytearray()
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": self._header_text,
                "on_header_value": self._header_text,
                "on_header_end": lambda: self._headers.extend(b"\n"),
                "on_headers_finished": self._begin_field,
                "on_part_data": self._data,
                "on_end": lambda: setattr(self, "complete", True),
            },
        )
        self.write = parser.write

    def _header_text(self, data: bytes, start: int, end: int) -> None:
        self._headers += data[start:end]
        if len(self._headers) > ENVELOPE_BYTES:
            raise FormParserError("a field's headers are too long")

    def _begin_field(self) -> None:
        wanted = b"content-disposition"
        found = (line[len(wanted) :] for line in bytes(self._headers).split(b"\n") if line.lower().startswith(wanted))
        options = parse_options_header(next(found, b""))[1]
        self._headers.clear()
        name = options.get(b"name", b"").decode(errors="replace")
        if name not in (*FILE_FIELDS, "spec") or name in self.seen:
            raise InvalidInput(
                f"The form takes one `file`, one `samples` and one `spec`, not {name[:100]!r}. Options go in `spec`."
            )
        self.seen.append(name)
        if name in FILE_FIELDS:
            self._file = self._create(name)
        if name == "file":
            self.filename = file_name(options.get(b"filename", b"").decode(errors="replace"))

    def _data(self, data: bytes, start: int, end: int) -> None:
        if self.seen[-1] == "spec":
            self.spec += data[start:end]
            _check_json(len(self.spec), self._limits)
        else:
            self._size += end - start
            _check_upload(self._size, self._limits)
            self._file.write(memoryview(data)[start:end])


async def chunks(request: Request) -> AsyncIterator[bytes]:
    stream = request.stream()
    try:
        while True:
            async with asyncio.timeout(IDLE_SECONDS):
                chunk = await anext(stream, None)
            if chunk is None:
                return
            yield chunk
    except TimeoutError:
        raise HTTPException(408, f"Nothing arrived for {IDLE_SECONDS} seconds. Send the request again.") from None


def _content_type(request: Request) -> tuple[bytes, dict[bytes, bytes]]:
    kind, options = parse_options_header(request.headers.get("content-type"))
    return kind.lower(), options


def _declared_length(request: Request) -> int:
    return int(request.headers.get("content-length", 0))


def _check_json(size: int, limits: Limits) -> None:
    limits.check("max_json_bytes", size, "The JSON has at least {} bytes", "Upload the data as a file")


def _check_upload(size: int, limits: Limits) -> None:
    limits.check("max_bytes", size, "The upload has at least {} bytes", "Compress it with gzip")
