"""How many workers are kept busy, and how many one PostgreSQL carries.

python -m benchmarks.capacity [--workers 32]

It starts PostgreSQL, Redis, the API and the workers on loopback, and fails if under nine tenths of them are busy.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.capacity import busy, costs
from benchmarks.common import show
from tests.support.servers import Postgres


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=32)
    workers = parser.parse_args().workers
    with TemporaryDirectory() as folder, Postgres(Path(folder), fsync="on") as postgres:
        share, figures = busy.measure(postgres, Path(folder), workers)
        figures |= costs.measure(postgres, Path(folder))
    show("Capacity", ["Measure", "Value"], figures.items())
    sys.exit(int(share < 0.9))


if __name__ == "__main__":
    main()
