"""Redis, PostgreSQL and S3, each on a free loopback port."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import psycopg
import redis

from tests.support.processes import Process, free_port, listens
from wolfsift_cli.serving.private_redis import find_server

PROGRAMS = ("chromium", "curl", "jq", "pgbouncer", "redis-server")
AXE_CORE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin")


def postgres_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def missing(*needs):
    """Those of the named programs and modules that this machine lacks."""
    programs = {"postgres": postgres_programs(), "axe-core": AXE_CORE.exists()} | {
        name: program(name) for name in PROGRAMS
    }
    return [need for need in needs if not (programs[need] if need in programs else importlib.util.find_spec(need))]


class Redis(Process):
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)
        command = [find_server(), "--bind", "127.0.0.1", "--port", self.port, "--save", "", "--dir", folder]
        super().__init__(command, folder / "redis.log")

    def is_ready(self):
        return listens(self.port)


class Postgres(Process):
    stop_signal = signal.SIGINT  # Without waiting for clients to leave.

    def __init__(self, folder, fsync="off"):
        # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
        user = {"user": "postgres", "group": "postgres"} if os.getuid() == 0 else {}
        self.data, self.port, self._databases = Path(tempfile.mkdtemp(prefix="wolfsift-pg-")), free_port(), 0
        if user:
            shutil.chown(self.data, **user)
        programs = postgres_programs()
        initdb = [programs / "initdb", "-D", self.data, "-U", "wolfsift", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, cwd=self.data, **user)
        command = [programs / "postgres", "-D", self.data, "-h", "127.0.0.1", "-p", self.port, "-k", self.data]
        super().__init__([*command, f"--fsync={fsync}"], folder / "postgres.log", cwd=self.data, **user)

    def __exit__(self, *_):
        super().__exit__()
        shutil.rmtree(self.data)

    def is_ready(self):
        return "ready to accept connections" in self.output()

    def new_database(self, options=""):
        self._databases += 1
        self.run(f"CREATE DATABASE test_{self._databases} {options}")
        return f"postgres://wolfsift@127.0.0.1:{self.port}/test_{self._databases}"

    def drop_database(self, url):
        """Its hundreds of files are quick to delete only until they reach the disk."""
        self.run(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def run(self, statement):
        with psycopg.connect(f"postgres://wolfsift@127.0.0.1:{self.port}/postgres", autocommit=True) as sql:
            sql.execute(statement)


class S3(Process):
    def __init__(self, folder):
        self.port = free_port()
        self.endpoint = f"http://127.0.0.1:{self.port}"
        # With all of these set, the AWS library looks nowhere else for an address or for keys.
        self.settings = {
            "WOLFSIFT_STORAGE_URL": "s3://wolfsift/datasets",
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", self.port]
        super().__init__(command, folder / "s3.log", env=environment(self.settings))

    def is_ready(self):
        return listens(self.port) and httpx.put(f"{self.endpoint}/wolfsift", timeout=60, trust_env=False).is_success

    def listing(self):
        return httpx.get(f"{self.endpoint}/wolfsift", trust_env=False).raise_for_status().text


def environment(settings):
    """This process's environment, without anything that could point a test at a real deployment."""
    ours = ("WOLFSIFT_", "AWS_", "FSSPEC_", "CELERY_", "PG")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"NO_PROXY": "127.0.0.1,localhost"} | {name: str(value) for name, value in settings.items()}
