"""Jobs, sent as careful callers send them: retried under an idempotency key."""

import hashlib
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import httpx

from tests.support import Cluster
from tests.support.work import accepted, table, upload, without_clock

OWNERS = ("ann", "bob", "cat", "dan")
KEYS = ",".join(f"{owner}:{owner}-secret" for owner in OWNERS)
TABLES = [table(seed, rows=80, features=60) for seed in range(25)]
PATIENCE_SECONDS = 180
"""A job that has not succeeded after this long is lost."""


class Callers:
    def __init__(self, cluster: Cluster, recipes: int, **fields: Any) -> None:
        """Jobs whose numbers differ by `recipes` have the same table and spec. `fields` go into every spec."""
        self._clients = [cluster.client(f"{owner}-secret") for owner in OWNERS]
        self._recipes, self._fields = recipes, fields
        self.statuses: Counter[int] = Counter()

    def run_job(self, number: int) -> str | None:
        """A digest of the job's report and of a prediction by its model. None if it did not succeed in time."""
        http, recipe = self._clients[number % len(OWNERS)], number % self._recipes
        deadline, key = time.monotonic() + PATIENCE_SECONDS, {"Idempotency-Key": f"job-{number}"}
        spec = self._fields | {
            "optimizer": {"name": "ibgwo4", "iterations": 30},
            "seed": recipe,
            "runs": 1 + recipe % 2,
            "validation": None if recipe % 3 else {"folds": 3},
            "labels": {"number": str(number)},
        }
        try:
            job = self._persist(lambda: upload(http, "/jobs", TABLES[recipe % len(TABLES)], key, **spec), deadline)
            path = f"/jobs/{job['id']}"
            while job["status"] in ("queued", "running"):
                job = self._persist(lambda: http.get(path, headers={"Prefer": "wait=10"}), deadline)
            report = self._persist(lambda: http.get(f"{path}/report"), deadline)
            row = {"X": [[1.0] * len(report["names"])], "feature_names": report["names"]}
            predicted = self._persist(lambda: http.post(f"{path}/predictions", json=row), deadline)
        except (TimeoutError, httpx.HTTPStatusError) as error:
            print(f"Job {number} is lost: {error}", file=sys.stderr)
            return None
        return hashlib.sha256(json.dumps([without_clock(report), predicted]).encode()).hexdigest()

    def _persist(self, request: Callable[[], httpx.Response], deadline: float) -> Any:
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                response = request()
                self.statuses[response.status_code] += 1
                if response.is_success:
                    return response.json()
                if response.status_code not in (429, 503):
                    raise httpx.HTTPStatusError(response.text, request=response.request, response=response)
            time.sleep(0.2)
        raise TimeoutError(f"it took over {PATIENCE_SECONDS} seconds")

    def listed(self) -> Iterator[dict[str, Any]]:
        for http in self._clients:
            query: dict[str, Any] = {"limit": 500}
            while query.get("cursor", True):
                page = accepted(http.get("/jobs", params=query))
                yield from page["items"]
                query["cursor"] = page["next"]
