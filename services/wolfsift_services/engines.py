"""Setting up SQLite and PostgreSQL, each as its own manual asks."""

import sqlite3
from contextlib import suppress
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url

from wolfsift_contract.errors import InvalidInput

PATIENCE_SECONDS = 5
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""


def parse(address: str | URL) -> URL:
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


def for_sqlite(url: URL, connections: int) -> Engine:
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


def for_postgres(url: str, connections: int, patience: float | None) -> Engine:
    from wolfsift_services.postgres import connector

    return _engine("postgresql+psycopg://", connections, creator=connector(url, patience))


def postgres_begin(patience: float | None) -> str:
    """The limits are the transaction's, as PgBouncer shares a session among its clients.

    The server ends a statement just before we would stop waiting, since closing the socket would leave it running.
    And a process that is frozen halfway through a transaction must not keep its locks.
    """
    return (
        f"BEGIN; SET LOCAL statement_timeout = {round(900 * (patience or 0))}; "
        f"SET LOCAL idle_in_transaction_session_timeout = {2000 * PATIENCE_SECONDS}"
    )


def begin(sql: Connection, statement: str) -> None:
    """This also finds out, with no round trip of its own, whether the server has closed a pooled connection."""
    try:
        sql.exec_driver_sql(statement)
    except exc.DBAPIError as error:
        if not error.connection_invalidated:
            raise
        sql.rollback()
        sql.exec_driver_sql(statement)


def try_out_postgres(sql: Connection) -> None:
    if sql.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
        raise InvalidInput("WOLFSIFT_DATABASE_URL names a database that is read-only, as a standby is.")
    encoding = sql.exec_driver_sql("SHOW server_encoding").scalar()
    # One that is in use already must still open.
    if encoding not in ("UTF8", "SQL_ASCII") and not inspect(sql).has_table("searches"):
        raise InvalidInput(
            f"WOLFSIFT_DATABASE_URL names a database in {encoding}, which cannot hold every column's name. "
            "Create it with ENCODING 'UTF8'."
        )
