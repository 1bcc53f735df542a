"""What the service finds on the machine and in the database when it starts."""

import builtins
import io
import os
import re
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest
from alembic import command, config
from sqlalchemy import inspect

from tests.service.peers import Nginx
from tests.support.wolfsift import Part
from tests.support.work import accepted, table, upload
from wolfsift import InvalidInput
from wolfsift_services.database import REVISION, Database
from wolfsift_services.settings import Settings
from wolfsift_services.storage import Storage

DEFAULT_TABLE = (
    "CREATE TABLE alembic_version (version_num TEXT, CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num))"
)


def revisions(database):
    with database.connect() as sql:
        tables = [name for name in inspect(sql).get_table_names() if name.endswith("_version")]
        return {name: sql.exec_driver_sql(f"SELECT version_num FROM {name}").scalars().all() for name in tables}


@pytest.mark.parametrize("theirs", ["1", "9f3c"])
def test_another_programs_migrations_are_left_alone(settings, theirs):
    with closing(Database(settings)) as database:
        with database.transaction() as sql:
            sql.exec_driver_sql(DEFAULT_TABLE)
            sql.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{theirs}')")
        for _ in range(2):
            database.migrate()
        assert revisions(database) == {"alembic_version": [theirs], "wolfsift_version": [REVISION]}


def test_an_earlier_releases_revision_moves_to_our_own_table(settings):
    with closing(Database(settings)) as database:
        with database.transaction() as sql:
            options = config.Config(attributes={"connection": sql})
            options.set_main_option("script_location", "wolfsift_services:migrations")
            command.upgrade(options, "2")
            for statement in ("DROP TABLE wolfsift_version", DEFAULT_TABLE, "INSERT INTO alembic_version VALUES ('2')"):
                sql.exec_driver_sql(statement)
        database.migrate()
        assert revisions(database) == {"wolfsift_version": [REVISION]}
        with database.transaction() as sql:
            sql.exec_driver_sql(DEFAULT_TABLE)  # Both of its names are free again.


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InvalidInput, match=r"SQLite 3\.34\.1, and the service needs 3\.35"):
        Database(Settings(data_dir=tmp_path, database_url=None))


def test_a_container_gets_as_many_workers_as_its_quota_has_cores(monkeypatch):
    quota, real_open, real_exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
    monkeypatch.delenv("WOLFSIFT_WORKERS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or real_exists(path))
    for limit, workers in {"300000 100000": 3, "50000 100000": 1, "max 100000": 64}.items():

        def opening(path, *rest, limit=limit, **options):
            return io.StringIO(limit) if path == quota else real_open(path, *rest, **options)

        monkeypatch.setattr(builtins, "open", opening)
        assert Settings().workers == workers


@contextmanager
def unprivileged():
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def test_files_that_a_restore_left_unreadable_are_named():
    with unprivileged(), tempfile.TemporaryDirectory() as folder:
        storage = Storage(folder, 0)
        storage.put("one.table", b"1")
        storage.try_out()
        Path(folder, "one.table").chmod(0)
        with pytest.raises(InvalidInput, match=r"may not read .*one\.table"):
            storage.try_out()


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("root_path", "wolfsift", "such as /wolfsift"),
        ("root_path", "/a/../b", "such as /wolfsift"),
        ("allowed_sources", "s3://data/, ftp://host/", "in entry 2"),
        ("allowed_callbacks", "s3://data/", "https://"),
        ("allowed_callbacks", "https://ann:hunter@host/", "no credentials"),
        ("lease_seconds", "nan", "finite"),
    ],
)
def test_a_setting_that_cannot_work_is_named(monkeypatch, name, value, cause):
    monkeypatch.setenv(variable := f"WOLFSIFT_{name.upper()}", value)
    with pytest.raises(InvalidInput, match=f"{variable}: .*{cause}") as refused:
        Settings.load()
    assert "hunter" not in str(refused.value)


def test_the_command_ends_with_the_cause(redis, tmp_path):
    part = Part(tmp_path, "worker", redis_url=redis.url[:-1] + "99").launch()
    try:
        assert part.process.wait(100) != 0
    finally:
        part.kill()
    assert "WOLFSIFT_REDIS_URL cannot be used: DB index is out of range" in " ".join(part.output().split())


def test_the_documented_proxy_passes_a_large_upload(need, service, tmp_path):
    need("nginx")
    page = (Path(__file__).parents[2] / "docs" / "deployment.md").read_text()
    directives = re.search(r"(?s)```nginx.*?proxy_pass http://127.0.0.1:8000(.*);.*?\n}\n```", page)[1]
    with Nginx(tmp_path, "/", service.url + directives) as proxy, httpx.Client(trust_env=False, timeout=120) as http:
        assert len(content := table(seed=903, features=3000)) > 2**20
        assert accepted(upload(http, f"{proxy.url}/datasets", content))["features"] == 3000


def test_the_longest_wait_has_a_bucket(service):
    with service.client() as http:
        http.get("/jobs")
        assert re.search(r'wolfsift_request_seconds_bucket\{[^}]*le="300.0"', http.get("/metrics").text)
