"""Connections, transactions and migrations, on SQLite or PostgreSQL."""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Double, exc
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import FunctionElement

from wolfsift_services import engines, logs, revisions
from wolfsift_services.engines import PATIENCE_SECONDS
from wolfsift_services.errors import Unavailable
from wolfsift_services.settings import Settings

REVISION = "3"
"""The latest migration."""
CONNECTIONS = 10
"""The most that an API process opens."""
MIGRATION_LOCK = int.from_bytes(b"wolfsift")


class Now(FunctionElement[float]):
    """The database's clock, so that leases do not depend on machines agreeing about the time."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


class Database:
    def __init__(
        self, settings: Settings, patience: float | None = PATIENCE_SECONDS, connections: int = CONNECTIONS
    ) -> None:
        url = engines.parse(
            settings.database_url or URL.create("sqlite", database=str(settings.data_dir / "wolfsift.db"))
        )
        self._sqlite = url.get_backend_name() == "sqlite"
        self.file = Path(str(url.database)) if self._sqlite else None
        if self._sqlite:
            self._engine = engines.for_sqlite(url, connections)
        else:
            self._engine = engines.for_postgres(str(settings.database_url), connections, patience)
        self._begin = None if self._sqlite else engines.postgres_begin(patience)
        # SQLite has one writer and makes the others sleep and poll. Threads can queue here for less.
        self._writer = threading.Lock()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Each statement sees what has been committed before it."""
        try:
            with self._engine.connect() as sql:
                if self._begin:
                    engines.begin(sql, self._begin)
                yield sql
                sql.commit()
        except exc.IntegrityError:
            raise
        except (exc.DBAPIError, exc.TimeoutError, OSError) as error:
            logs.warning("database failed", cause=str(cause := getattr(error, "orig", error)))
            raise Unavailable(f"The database {_state(cause)}. Try again shortly.") from error

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[Connection]:
        """One that is not `durable` survives any crash but a power cut, and on SQLite does not wait for the disk."""
        with self._turn_to_write() if self._sqlite else nullcontext(), self.connect() as sql:
            if self._sqlite:
                if sql.info.get("durable") != durable:
                    sql.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                    sql.info["durable"] = durable
                sql.exec_driver_sql("BEGIN IMMEDIATE")
            yield sql

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        if not self._writer.acquire(timeout=PATIENCE_SECONDS):
            raise Unavailable("The database is busy. Try again shortly.")
        try:
            yield
        finally:
            self._writer.release()

    def check(self) -> None:
        with self.connect() as sql:
            sql.exec_driver_sql(revisions.READ_REVISION).all()

    def scrub(self) -> None:
        """Leave no copy of deleted rows in SQLite's log."""
        if self._sqlite:
            with suppress(Unavailable), self._turn_to_write(), self.connect() as sql:
                sql.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def migrate(self) -> None:
        """Bring the tables up to date, in one transaction. Replicas that start together take turns."""
        try:
            self._migrate()
        except (Unavailable, OSError) as error:
            # This is told to the operator, and not to a caller.
            cause = getattr(error.__cause__, "orig", error.__cause__ or error)
            raise Unavailable(f"The database cannot be used: {' '.join(str(cause).split())}") from error

    def _migrate(self) -> None:
        if self._sqlite:
            # Two connections that switch a new file to WAL at once do not wait for each other: one fails.
            with Path(f"{self.file}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                with self.connect() as sql:
                    if not sql.exec_driver_sql("PRAGMA page_count").scalar():
                        # So that deleted rows can be given back to the disk. Only a new file can choose it.
                        sql.exec_driver_sql("PRAGMA auto_vacuum = INCREMENTAL")
                    sql.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.transaction() as sql:
            if not self._sqlite:
                sql.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
                engines.try_out_postgres(sql)
            revisions.upgrade(sql, REVISION)


def _state(cause: BaseException) -> str:
    """For callers, who are not told the database's own words. libpq gives no code for a refused connection."""
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None)
    if isinstance(cause, exc.TimeoutError) or code in ("57014", "55P03", "SQLITE_BUSY"):
        return "is locked or busy"
    if code in ("53100", "SQLITE_FULL"):
        return "cannot be written: its disk is full"
    if "authentication failed" in str(cause):
        return "refuses the service's user or password"
    return "is down, refuses the service, or has a failing or full disk"
