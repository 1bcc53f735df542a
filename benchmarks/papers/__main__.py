"""Reproduce the papers: python -m benchmarks.papers --data DIR [PART ...]"""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.common import DATA_HELP
from benchmarks.papers import continuous, genes, medical
from benchmarks.papers.lab import Lab

PARTS = {
    "ibgwo": genes.ibgwo,
    "hgdgwo": medical.hgdgwo,
    "wide": genes.wide,
    "continuous": continuous.functions,
    "unseen": genes.unseen,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out/papers"), help="finished jobs are kept here")
    parser.add_argument("--fresh", action="store_true", help="run the parts again, whatever is kept")
    parser.add_argument("--function-runs", type=int, default=100, help="runs a test function; the paper has 500")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with threadpool_limits(1):
        for name in options.parts or PARTS:
            PARTS[name](Lab(options.data, options.out / name, options.fresh, options.function_runs))


if __name__ == "__main__":
    main()
