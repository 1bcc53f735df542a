"""gzip and zip, measured before they are unpacked into memory."""

import copy
import io
import zipfile
from typing import IO

from isal import igzip

from wolfsift.limits import Limits
from wolfsift.refusals import SMALL_BYTES
from wolfsift_contract.errors import InvalidInput

PIECE = 2**20


def gunzip(raw: bytes, limits: Limits) -> bytes:
    with igzip.open(io.BytesIO(raw)) as stream:  # type: ignore[no-untyped-call]
        content = stream.read(SMALL_BYTES)
        size = _measure(stream, len(content), len(raw), limits)
        if size == len(content):
            return content
        stream.seek(0)
        return stream.read(size)


def open_zip(raw: bytes, limits: Limits) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(raw))
    size = 0
    for member in archive.infolist():
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput("The zip archive uses an unusual compression. Unpack it, and send what it holds.")
        # The stated size may lie, and zipfile inflates all that there is before cutting it to that size.
        unbounded = copy.copy(member)
        unbounded.file_size = 2**62
        with archive.open(unbounded) as stream:
            size = _measure(stream, size, len(raw), limits)
    return archive


def _measure(stream: IO[bytes], size: int, packed: int, limits: Limits) -> int:
    """Add the rest of a stream to `size`, keeping none of it."""
    while True:
        limits.check_unpacked(size, packed)
        if not (more := len(stream.read(PIECE))):
            return size
        size += more
