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

PROGRAMS = (
    "chromium",
    "curl",
    "java",
    "jq",
    "nginx",
    "npm",
    "openssl",
    "openapi-python-client",
    "pgbouncer",
    "redis-server",
)
# PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
POSTGRES_USER = {"user": "postgres", "group": "postgres"} if os.getuid() == 0 else {}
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


def certificate(folder):
    """A self-signed one for the name localhost, and its key."""
    files = folder / "server.crt", folder / "server.key"
    kind = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost"
    command = ["openssl", "req", *kind.split(), "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*command, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


class Redis(Process):
    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)
        command = [find_server(), "--bind", "127.0.0.1", "--port", self.port, "--save", "", "--dir", folder]
        super().__init__([*command, *options], folder / "redis.log")

    def is_ready(self):
        return listens(self.port)


class Postgres(Process):
    stop_signal = signal.SIGINT  # Without waiting for clients to leave.

    def __init__(self, folder, fsync="off"):
        user = POSTGRES_USER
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


class PgBouncer(Process):
    """In front of one database. Each transaction gets whichever of `sessions` is free."""

    def __init__(self, folder, postgres, database_url, sessions):
        self.port, name = free_port(), database_url.rpartition("/")[2]
        self.url = f"postgres://wolfsift@127.0.0.1:{self.port}/{name}"
        (settings := postgres.data / f"{name}.ini").write_text(
            f"[databases]\n{name} = host=127.0.0.1 port={postgres.port} user=wolfsift\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = transaction\ndefault_pool_size = {sessions}\n"
        )
        super().__init__([program("pgbouncer"), settings], folder / "pgbouncer.log", cwd=postgres.data, **POSTGRES_USER)

    def is_ready(self):
        return listens(self.port)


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
    ours = ("WOLFSIFT_", "AWS_", "CELERY_", "PG")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"NO_PROXY": "127.0.0.1,localhost"} | {name: str(value) for name, value in settings.items()}
