"""Several owners submit jobs while parts are killed and frozen, tables are locked and the disk fills up.

python -m benchmarks.soak [--jobs 10000] [--clients 20] [--rounds 2] [--seed 0]

It starts PostgreSQL, Redis, the API and two workers on loopback, twice. The first, undisturbed run gives the results to
compare with, the rate and the polling latency. It needs Linux and `unshare`, to mount a small disk of its own.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import show
from benchmarks.soak import calm, disk, storm
from benchmarks.soak.checks import count_failures
from tests.support.servers import Postgres

MOST_RECIPES = 600
"""Later jobs repeat the tables and specs of these, so the undisturbed run need not be as long."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"--jobs": 10_000, "--clients": 20, "--rounds": 2, "--seed": 0}.items():
        parser.add_argument(option, type=int, default=default)
    options = parser.parse_args()
    disk.enter_private_mounts()
    recipes = min(options.jobs, MOST_RECIPES)
    with TemporaryDirectory() as folder, Postgres(Path(folder), fsync="on") as postgres:
        expected, calm_figures = calm.run(postgres, Path(folder, "calm"), recipes, options.clients)
        seen, figures = storm.run(postgres, Path(folder, "storm"), recipes, **vars(options))
    failures = count_failures(seen, expected)
    show("The soak", ["Measure", "Value"], (failures | figures | calm_figures).items())
    sys.exit(int(any(failures.values())))


if __name__ == "__main__":
    main()
