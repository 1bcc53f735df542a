"""Connecting as libpq does, and giving up on a server that does not answer."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import psutil
import psycopg
import pytest
from sqlalchemy import insert, select

from tests.support import eventually
from tests.support.servers import POSTGRES_USER, PgBouncer, certificate
from wolfsift import InvalidInput
from wolfsift_services import schema
from wolfsift_services.database import Database
from wolfsift_services.errors import Unavailable
from wolfsift_services.settings import Settings


def opened(url, patience=5, **options):
    return closing(Database(Settings(database_url=url), patience, **options))


def migrate(url):
    with opened(url) as database:
        database.migrate()


@pytest.fixture
def url(postgres):
    url = postgres.new_database("ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    migrate(url)
    yield url
    postgres.drop_database(url)


def test_urls_are_read_by_libpq(postgres, url):
    rest = url.removeprefix("postgres")
    for scheme in ("postgresql", "postgresql+psycopg", "postgresql+asyncpg"):
        migrate(f"{scheme}{rest}?sslmode=prefer&channel_binding=prefer")
    migrate(f"{url}?host={postgres.data}")
    for option, cause in {
        "sslmode=require": "does not support SSL",
        "sslmode=requier": "invalid sslmode",
        "channel_binding=require": "channel binding required",
    }.items():
        with pytest.raises(Unavailable, match=cause):
            migrate(f"{url}?{option}")
    with pytest.raises(InvalidInput, match="sslmod"):
        migrate(f"{url}?sslmod=require")
    with pytest.raises(InvalidInput) as refused:
        migrate(url.replace("wolfsift@", "wolfsift:hunter%zz@"))
    assert "hunter" not in str(refused.value)


def test_the_password_may_be_in_pgpassword_and_a_wrong_one_is_named(postgres, url, monkeypatch):
    rules = postgres.data / "pg_hba.conf"
    rules.write_text("host all guarded 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    postgres.run("CREATE ROLE guarded SUPERUSER LOGIN PASSWORD 'right'; SELECT pg_reload_conf()")
    eventually(lambda: "reloading configuration" in postgres.output())
    monkeypatch.setenv("PGPASSWORD", "right")
    migrate(url.replace("wolfsift@", "guarded@"))
    with pytest.raises(Unavailable, match="password authentication failed"):
        migrate(url.replace("wolfsift@", "guarded:wrong@"))
    changed_meanwhile = opened(url.replace("wolfsift@", "guarded:wrong@"))
    with changed_meanwhile as database, pytest.raises(Unavailable, match="refuses the service's user or password"):
        database.check()


def test_channel_binding_and_a_verified_certificate_work_over_tls(need, postgres, url, tmp_path):
    need("openssl")
    authority, key = certificate(tmp_path)
    for file in (authority, key):
        copy = shutil.copy(file, postgres.data)
        if POSTGRES_USER:
            shutil.chown(copy, **POSTGRES_USER)
    rules = postgres.data / "pg_hba.conf"
    rules.write_text("hostssl all bound 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    postgres.run("CREATE ROLE bound SUPERUSER LOGIN PASSWORD 'right'")

    def set_tls(state):
        postgres.run(f"ALTER SYSTEM SET ssl = {state}")
        postgres.run("SELECT pg_reload_conf()")
        eventually(lambda: f'"ssl" changed to "{state}"' in postgres.output())

    set_tls("on")
    try:
        secure = url.replace("wolfsift@", "bound:right@") + f"?channel_binding=require&sslrootcert={authority}"
        migrate(f"{secure}&sslmode=verify-full&host=localhost&hostaddr=127.0.0.1")
        with pytest.raises(Unavailable, match="does not match host name"):
            migrate(f"{secure}&sslmode=verify-full")
    finally:
        set_tls("off")


def test_a_database_that_cannot_work_is_refused(postgres, url):
    with pytest.raises(InvalidInput, match="read-only"):
        migrate(f"{url}?options=-c%20default_transaction_read_only%3Don")
    with pytest.raises(Unavailable, match='"nowhere" does not exist'):
        migrate(f"{url}?dbname=nowhere")
    western = postgres.new_database("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    with pytest.raises(InvalidInput, match="LATIN1"):
        migrate(western)
    postgres.drop_database(western)


def poll_while_locked(url, direct_url, pollers, **options):
    """The most sessions that waited for the lock at once. None still does once the pollers have given up."""

    def poll(_):
        for _ in range(2):
            with pytest.raises(Unavailable, match="database"), database.connect() as sql:
                sql.execute(select(schema.jobs))

    def waiting():
        return migration.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0]

    with opened(url, patience=1, **options) as database, psycopg.connect(direct_url) as migration:
        migration.execute("LOCK TABLE jobs")
        with ThreadPoolExecutor(pollers) as pool:
            polls, most = [pool.submit(poll, each) for each in range(pollers)], 0
            while wait(polls, 0.02).not_done:
                most = max(most, waiting())
        for each in polls:
            each.result()
        eventually(lambda: not waiting(), 5)
        return most


def test_a_database_without_an_encoding_keeps_any_text(url):
    with opened(url) as database, database.transaction() as sql:
        sql.execute(insert(schema.leftovers).values(id="Größe 体重", due=0))
        assert sql.scalar(select(schema.leftovers.c.id)) == "Größe 体重"


def test_pollers_of_a_locked_table_stay_within_the_pool(url):
    assert 0 < poll_while_locked(url, url, pollers=4, connections=3) <= 3


def test_behind_pgbouncer_they_are_ended_too_and_the_sessions_keep_no_limit(need, postgres, url, tmp_path):
    need("pgbouncer")
    with PgBouncer(tmp_path, postgres, url, sessions=10) as bouncer:
        migrate(bouncer.url)
        assert 0 < poll_while_locked(bouncer.url, url, pollers=10) <= 10
        with opened(bouncer.url) as database, database.transaction() as sql:
            assert sql.exec_driver_sql("SHOW statement_timeout").scalar() == "4500ms"
        with psycopg.connect(bouncer.url, client_encoding="utf8") as other_program:
            assert other_program.execute("SHOW statement_timeout").fetchone() == ("0",)


def test_a_connection_that_the_server_closed_is_replaced_unnoticed(postgres, url):
    with opened(url) as database:
        with database.connect() as sql:
            session = sql.exec_driver_sql("SELECT pg_backend_pid()").scalar()
        postgres.run(f"SELECT pg_terminate_backend({session}, 10000)")
        with database.transaction() as sql:
            assert sql.exec_driver_sql("SHOW statement_timeout").scalar() == "4500ms"


def test_a_frozen_server_is_given_up_and_used_again_when_it_wakes(url):
    with opened(url, patience=0.3) as database:
        with pytest.raises(Unavailable), database.connect() as sql:  # noqa: PT012
            session = psutil.Process(sql.exec_driver_sql("SELECT pg_backend_pid()").scalar())
            session.send_signal(signal.SIGSTOP)
            sql.execute(select(schema.jobs))
        session.send_signal(signal.SIGCONT)
        database.check()
