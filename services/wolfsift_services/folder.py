"""Stored files in a folder."""

import errno
import os
import shutil
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from wolfsift_contract.errors import InvalidInput
from wolfsift_services.errors import Unavailable

CHUNK_BYTES = 2**20
LEAST_FREE_BYTES = 2**20
SAMPLED_FILES = 1000


def require_room(folder: Path, name: str) -> None:
    if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        raise Unavailable(f"The disk of the {name} is full.")


class Folder:
    def __init__(self, path: str) -> None:
        self._root = Path(path).expanduser().absolute()

    def put(self, name: str, content: IO[bytes]) -> None:
        """A name only ever gets the same bytes. So a repair writes over the old ones, and spoils none for a reader."""
        self._root.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(self._root / name, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            shutil.copyfileobj(content, file, CHUNK_BYTES)
            file.truncate()
            os.fsync(file.fileno())
        descriptor = os.open(self._root, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def open(self, name: str) -> tuple[IO[bytes], int]:
        file = (self._root / name).open("rb")
        return file, os.fstat(file.fileno()).st_size

    def erase(self, name: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            (self._root / name).unlink()

    def check(self) -> None:
        try:
            self._root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise InvalidInput(f"the folder {self._root} cannot be made: {error.strerror}") from None
        if not os.access(self._root, os.R_OK | os.W_OK | os.X_OK, effective_ids=True):
            raise InvalidInput(f"this user may not read and write the folder {self._root}")
        require_room(self._root, "storage")

    def try_out(self) -> None:
        """A restore can leave files to another user."""
        self.check()
        with os.scandir(self._root) as entries:
            for entry in islice(entries, SAMPLED_FILES):
                if entry.name.endswith((".table", ".model")) and not _may_read(Path(entry)):
                    raise InvalidInput(f"this user may not read {entry.path}. Make it the owner of the stored files")


def _may_read(file: Path) -> bool:
    """Or another part has just erased it."""
    return os.access(file, os.R_OK, effective_ids=True) or not file.exists()
