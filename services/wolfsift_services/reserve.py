"""Room on SQLite's disk, kept for cancelling and deleting. Even a deletion has to be written before it frees space."""

import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, TypeVar

from sqlalchemy import Connection

from wolfsift_services import logs
from wolfsift_services.database import Database
from wolfsift_services.errors import Unavailable

MOST_BYTES = 32 * 2**20
SHARE_OF_DISK = 1 / 8
BLOCK = bytes(2**16)
PAGES_AT_ONCE = 128
FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
"""A quota, or a log that cannot be made or indexed, shows as one of the last two."""
Answer = TypeVar("Answer")


class Reserve:
    """The room is a file with no name, so it is in no backup, and is free again for the service's next start."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._file: IO[bytes] | None = None
        self._lock = threading.RLock()

    def replenish(self) -> None:
        """Take as much of the room as there is."""
        if not self._database.file:
            return
        folder = self._database.file.parent
        with self._lock, suppress(OSError):
            self._file = self._file or tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
            wanted = min(MOST_BYTES, shutil.disk_usage(folder).total * SHARE_OF_DISK)
            while self._file.tell() < wanted:
                self._file.write(BLOCK)

    def commit(self, write: Callable[[Connection], Answer]) -> Answer:
        """Commit a cancellation or a deletion, even if the disk is full."""

        def attempt(overwrite: bool) -> Answer:
            with self._database.transaction() as sql:
                if overwrite:
                    return write(sql)
                sql.exec_driver_sql("PRAGMA secure_delete = FAST")
                try:
                    return write(sql)
                finally:
                    sql.exec_driver_sql("PRAGMA secure_delete = ON")

        # Overwriting rows takes as much room as they fill. If that is too much, `shrink` cuts them off instead.
        return self._spending(partial(attempt, True), partial(attempt, False))

    def shrink(self) -> None:
        """Give the pages of deleted rows back to the disk, a few at a time, so that other writers get their turns."""
        with suppress(Unavailable):
            while self._database.file and self._spending(self._drop_free_pages):
                self._database.scrub()

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
                self._file = None

    def _drop_free_pages(self) -> int:
        with self._database.transaction(durable=False) as sql:
            # A file from release 0.2 or earlier cannot shrink. It uses its free pages again.
            free = "SELECT freelist_count * (auto_vacuum > 0) FROM pragma_freelist_count, pragma_auto_vacuum"
            pages = min(sql.exec_driver_sql(free).scalar_one(), PAGES_AT_ONCE)
            for _ in range(pages):
                sql.exec_driver_sql("PRAGMA incremental_vacuum(1)")
        return pages

    def _spending(self, write: Callable[[], Answer], smaller: Callable[[], Answer] | None = None) -> Answer:
        try:
            return write()
        except Unavailable as error:
            if not _is_full(error):
                raise
        with self._lock:
            logs.warning("disk full")
            self.close()
            self._database.scrub()
            try:
                return write()
            except Unavailable as error:
                if not (smaller and _is_full(error)):
                    raise
                self._database.scrub()
                return smaller()
            finally:
                # At once, or running jobs would use it up.
                self._database.scrub()
                self.replenish()


def _is_full(error: Unavailable) -> bool:
    cause = getattr(error.__cause__, "orig", None)
    return getattr(cause, "sqlite_errorcode", 0) & 0xFF in FULL
