"""docker-compose.yml, as far as it can be tried without a container engine."""

import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.processes import free_port
from tests.support.servers import Redis
from tests.support.wolfsift import Part
from tests.support.work import QUICK, finish, submit

FILE = Path(__file__).parents[2] / "docker-compose.yml"


@pytest.fixture
def services(need):
    need("yaml")
    import yaml

    return yaml.safe_load(FILE.read_text())["services"]


def test_it_has_no_default_secret_and_publishes_only_the_api(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert all("healthcheck" in service for service in services.values())
    assert set(re.findall(r"\$\{(?:POSTGRES_PASSWORD|WOLFSIFT_API_KEYS)(..)", FILE.read_text())) == {":?"}


def test_its_commands_and_health_checks_work_as_plain_processes(services, need, postgres, tmp_path):
    need("redis-server")
    local = {
        "0.0.0.0": "127.0.0.1",
        "8000": str(free_port()),
        "/tmp/ready": str(tmp_path / "ready"),
        "python": sys.executable,
    }

    def here(words):
        return [re.sub("|".join(map(re.escape, local)), lambda found: local[found[0]], word) for word in words]

    def healthy(name):
        return subprocess.run(here(services[name]["healthcheck"]["test"][1:]), capture_output=True).returncode == 0

    with ExitStack() as stack:
        values = {
            "WOLFSIFT_DATABASE_URL": postgres.new_database(),
            "WOLFSIFT_REDIS_URL": stack.enter_context(Redis(tmp_path)).url,
            "WOLFSIFT_API_KEYS": "ann:secret",
            "WOLFSIFT_WORKERS": 3,
        }
        parts = {}
        for name in ("api", "worker"):
            assert not healthy(name)
            settings = {variable: values[variable] for variable in services[name]["environment"]}
            # One folder for both stands for the shared volume.
            parts[name] = stack.push(Part(tmp_path, *here(services[name]["command"]), **settings))
            parts[name].log = tmp_path / f"{name}.log"
            parts[name].launch()
        for name, part in parts.items():
            part.wait_until_ready()
            assert healthy(name)
        assert "3 at a time" in parts["worker"].output()
        with parts["api"].client("secret") as http:
            assert finish(http, submit(http, **QUICK))["status"] == "succeeded"
