"""How soon one owner's job starts behind another's backlog, and what share of the workers it then gets.

python -m benchmarks.fairness [--jobs 2000] [--workers 2] [--postgres]

It starts `wolfsift serve` on loopback, and counts searches in its log, so the figures do not depend on the machine.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import Serve, eventually
from tests.support.servers import Postgres
from tests.support.work import ENDLESS, QUICK, accepted, finish, table, upload

TRIALS = 10
RUNS = 12


def measure(service: Serve, jobs: int, workers: int) -> None:
    with service.client("ann-secret") as ann, service.client("bob-secret") as bob:
        ours, theirs = ({"dataset": accepted(upload(http, "/datasets", table()))["id"]} for http in (ann, bob))
        # The workers are kept busy until the whole backlog is there.
        blocker = accepted(ann.post("/jobs", json=ours | ENDLESS | {"runs": workers}))["id"]
        eventually(lambda: len(service.records("search started")) == workers)
        for _ in range(jobs):
            accepted(ann.post("/jobs", json=ours | QUICK))
        ann.post(f"/jobs/{blocker}/cancel")
        eventually(lambda: len(service.records("job succeeded")) > workers)
        trials = [
            finish(bob, accepted(bob.post("/jobs", json=theirs | QUICK | {"runs": RUNS}))["id"]) for _ in range(TRIALS)
        ]
        left = next(line for line in ann.get("/metrics").text.splitlines() if line.startswith("wolfsift_queue_depth"))

    started = service.records("search started")
    passed, between = [], 0
    for job in trials:
        (admitted,) = service.records("job accepted", job=job["id"])
        own = [place for place, line in enumerate(started) if line["job"] == job["id"]]
        passed.append(sum(line["time"] > admitted["time"] for line in started[: own[0]]))
        between += own[-1] - own[0] + 1
    print(f"{jobs:,} jobs of one owner were queued, and {float(left.split()[1]):,.0f} were left at the end.")
    print(f"Of those, this many started between the acceptance of another's job and its start: {passed}")
    print(f"While they ran, the other's jobs had {TRIALS * RUNS / between:.0%} of the searches.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        settings = {"api_keys": "ann:ann-secret,bob:bob-secret"}
        if options.postgres:
            settings["database_url"] = stack.enter_context(Postgres(folder)).new_database()
        measure(stack.enter_context(Serve(folder, options.workers, **settings)), options.jobs, options.workers)


if __name__ == "__main__":
    main()
