"""Connections, transactions and migrations, on SQLite or PostgreSQL."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Double, Engine, create_engine, event, exc, inspect, make_url
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import FunctionElement

from wolfsift_contract.errors import InvalidInput
from wolfsift_services import logs, revisions
from wolfsift_services.errors import Unavailable
from wolfsift_services.settings import Settings

REVISION = "3"
"""The latest migration."""
PATIENCE_SECONDS = 5
CONNECTIONS = 10
"""The most that an API process opens."""
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""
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
        url = _parse(settings.database_url or URL.create("sqlite", database=str(settings.data_dir / "wolfsift.db")))
        self._sqlite = url.get_backend_name() == "sqlite"
        self.file = Path(str(url.database)) if self._sqlite else None
        if self._sqlite:
            self._engine = _sqlite_engine(url, connections)
        else:
            self._engine = _postgres_engine(str(settings.database_url), connections, patience)
        self._begin = None if self._sqlite else _postgres_begin(patience)
        # SQLite has one writer and makes the others sleep and poll. Threads can queue here for less.
        self._writer = threading.Lock()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Each statement sees what has been committed before it."""
        try:
            with self._engine.connect() as sql:
                if self._begin:
                    sql.exec_driver_sql(self._begin)
                yield sql
                sql.commit()
        except exc.IntegrityError:
            raise
        except (exc.DBAPIError, exc.TimeoutError, OSError) as error:
            logs.warning("database failed", cause=str(getattr(error, "orig", error)))
            raise Unavailable(
                "The database is down or locked, refuses the service, or its disk is full. Try again shortly."
            ) from error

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
                _try_out_postgres(sql)
            revisions.upgrade(sql, REVISION)


def _try_out_postgres(sql: Connection) -> None:
    if sql.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
        raise InvalidInput("WOLFSIFT_DATABASE_URL names a database that is read-only, as a standby is.")
    encoding = sql.exec_driver_sql("SHOW server_encoding").scalar()
    # One that is in use already must still open.
    if encoding not in ("UTF8", "SQL_ASCII") and not inspect(sql).has_table("searches"):
        raise InvalidInput(
            f"WOLFSIFT_DATABASE_URL names a database in {encoding}, which cannot hold every column's name. "
            "Create it with ENCODING 'UTF8'."
        )


def _parse(address: str | URL) -> URL:
    with suppress(exc.ArgumentError, ValueError):
        url = make_url(address)
        backend = url.get_backend_name()
        if backend in ("postgres", "postgresql") or (backend == "sqlite" and url.database not in (None, ":memory:")):
            return url
    raise InvalidInput("WOLFSIFT_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE.")


def _engine(url: str | URL, connections: int, **options: Any) -> Engine:
    # Transactions are begun by hand, so that a plain read on SQLite takes no lock.
    return create_engine(
        url,
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        pool_size=connections,
        max_overflow=0,
        pool_timeout=PATIENCE_SECONDS,
        pool_use_lifo=True,
        **options,
    )


def _sqlite_engine(url: URL, connections: int) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
        raise InvalidInput(
            f"This Python has SQLite {found}, and the service needs {needed} or later. "
            "Use a newer build of Python, or name a PostgreSQL database in WOLFSIFT_DATABASE_URL."
        )
    engine = _engine(url.set(drivername="sqlite"), connections, connect_args={"timeout": PATIENCE_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")

    return engine


def _postgres_engine(url: str, connections: int, patience: float | None) -> Engine:
    from wolfsift_services.postgres import connector

    return _engine("postgresql+psycopg://", connections, creator=connector(url, patience), pool_pre_ping=True)


def _postgres_begin(patience: float | None) -> str:
    """The limits are the transaction's, as PgBouncer shares a session among its clients.

    The server ends a statement just before we would stop waiting, since closing the socket would leave it running.
    And a process that is frozen halfway through a transaction must not keep its locks.
    """
    return (
        f"BEGIN; SET LOCAL statement_timeout = {round(900 * (patience or 0))}; "
        f"SET LOCAL idle_in_transaction_session_timeout = {2000 * PATIENCE_SECONDS}"
    )
