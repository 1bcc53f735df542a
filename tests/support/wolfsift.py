"""Wolfsift's own commands, run as an operator runs them."""

import json
import re
import sys
from contextlib import ExitStack

import httpx

from tests.support.processes import Process, free_port
from tests.support.servers import Redis, environment

COMMAND = [sys.executable, "-m", "wolfsift_cli"]


def variables(settings):
    """`lease_seconds=2` stands for WOLFSIFT_LEASE_SECONDS=2. Names in capitals stay as they are."""
    return environment({name if name.isupper() else f"WOLFSIFT_{name.upper()}": v for name, v in settings.items()})


class Part(Process):
    def __init__(self, folder, *arguments, **settings):
        self.data_dir = folder / "data"
        command = [*COMMAND, *arguments, "--data-dir", self.data_dir]
        super().__init__(command, folder / "wolfsift.log", env=variables(settings))

    def is_ready(self):
        return re.search("^Wolfsift .*ready", self.output(), re.MULTILINE)

    @property
    def url(self):
        return re.search(r"ready at (\S+)", self.output())[1]

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def records(self, message, **fields):
        """The matching lines of the log, over all launches."""
        lines = (json.loads(line) for line in self.log.read_text().split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if line.items() >= (fields | {"message": message}).items()]

    def child(self, part):
        """The process that now plays a part: "redis", "api", "workers", "worker-0"..."""
        return self.records("part started", part=part)[-1]["child"]


class Serve(Part):
    """`with Serve(folder, workers=1, max_rows=100) as service:` runs `wolfsift serve` at `service.url`."""

    def __init__(self, folder, workers=2, port=0, **settings):
        super().__init__(folder, "serve", "--port", port, "--workers", workers, **settings)


class Cluster(ExitStack):
    """`wolfsift api`, Redis and some `wolfsift worker`s. Each has its own data folder, as on its own machine."""

    def __init__(self, folder, database_url, machines=1, workers=1, **settings):
        super().__init__()
        self.redis, self.storage = Redis(folder), folder / "shared"
        shared = {"database_url": database_url, "redis_url": self.redis.url, "WOLFSIFT_STORAGE_URL": self.storage}
        self.settings = shared | settings
        self.api = Part(folder / "api", "api", "--port", free_port(), **self.settings)
        self.workers = [
            Part(folder / f"worker-{number}", "worker", "--workers", workers, **self.settings)
            for number in range(machines)
        ]

    def __enter__(self):
        try:
            self.enter_context(self.redis)
            parts = [self.push(part).launch() for part in (self.api, *self.workers)]
            for part in parts:
                part.wait_until_ready()
        except BaseException:
            self.close()
            raise
        self.url, self.client = self.api.url, self.api.client
        return self

    def records(self, message, **fields):
        found = [line for part in (self.api, *self.workers) for line in part.records(message, **fields)]
        return sorted(found, key=lambda line: line["time"])
