"""Room on SQLite's disk, kept for cancelling and deleting. Even a deletion has to be written before it frees space."""

import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TypeVar

from sqlalchemy import Connection

from wolfsift_services import logs
from wolfsift_services.database import Database
from wolfsift_services.errors import Unavailable

MOST_BYTES = 32 * 2**20
SHARE_OF_DISK = 1 / 8
BLOCK = bytes(2**16)
PAGES_AT_ONCE = 128
CHECKPOINT_PAGES = 1000
"""SQLite's default."""
FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
"""A quota, or a log that cannot be made or indexed, shows as one of the last two."""
_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_FREE_PAGES = "PRAGMA freelist_count"
_CAN_SHRINK = "PRAGMA auto_vacuum"
"""A file from release 0.2 or earlier cannot. It uses its free pages again."""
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

    def commit(self, write: Callable[[Connection], Answer], durable: bool = True) -> Answer:
        """Commit a cancellation or a deletion, even if the disk is full."""
        with _unless_full(), self._database.transaction(durable) as sql:
            return write(sql)
        logs.warning("disk full")
        with self._lock:
            self.close()
            try:
                # Overwriting rows takes as much room as they fill, and is needless if `shrink` can cut them off.
                if not self._ask(_CAN_SHRINK):
                    with _unless_full():
                        return self._commit_sparingly(write, secure_delete="ON")
                return self._commit_sparingly(write, secure_delete="FAST")
            finally:
                self._empty_log()
                self.replenish()  # At once, or running jobs would use it up.

    def shrink(self) -> None:
        """Give the pages of deleted rows back to the disk, a few at a time, so that other writers get their turns."""
        with suppress(Unavailable):
            if self._database.file and self._ask(_CAN_SHRINK) and (pages := self._ask(_FREE_PAGES)):
                for _ in range(0, pages, PAGES_AT_ONCE):
                    self.commit(_drop_free_pages, durable=False)
                self._empty_log()

    def close(self) -> None:
        with self._lock:
            if self._file:
                self._file.close()
                self._file = None

    def _commit_sparingly(self, write: Callable[[Connection], Answer], secure_delete: str) -> Answer:
        self._empty_log()
        with self._database.transaction() as sql:
            try:
                _configure(sql, secure_delete, checkpoint_pages=0)
                answer = write(sql)
                sql.commit()
                return answer
            finally:
                sql.rollback()
                _configure(sql, "ON", CHECKPOINT_PAGES)

    def _empty_log(self) -> None:
        """Only if the database has room to take it in: a try that failed would keep the room that it had used."""
        with suppress(Unavailable):
            if (file := self._database.file) and self._ask(_SIZE) - file.stat().st_size <= shutil.disk_usage(file).free:
                self._database.scrub()

    def _ask(self, query: str) -> int:
        with self._database.connect() as sql:
            return sql.exec_driver_sql(query).scalar_one()


def _configure(sql: Connection, secure_delete: str, checkpoint_pages: int) -> None:
    sql.exec_driver_sql(f"PRAGMA secure_delete = {secure_delete}").close()
    sql.exec_driver_sql(f"PRAGMA wal_autocheckpoint = {checkpoint_pages}").close()


def _drop_free_pages(sql: Connection) -> None:
    for _ in range(min(sql.exec_driver_sql(_FREE_PAGES).scalar_one(), PAGES_AT_ONCE)):
        sql.exec_driver_sql("PRAGMA incremental_vacuum(1)")  # Python's driver would stop a longer one after a page.


@contextmanager
def _unless_full() -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        cause = getattr(error.__cause__, "orig", None)
        if getattr(cause, "sqlite_errorcode", 0) & 0xFF not in FULL:
            raise
