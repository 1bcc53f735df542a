"""Every timing: python -m benchmarks.speed --data DIR [--parts PART ...]

Run it on an idle machine. The peers are installed on first use, each in its own environment.
"""

import argparse
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.common import DATA_HELP
from benchmarks.speed import default_job, evaluations, interfaces, searches
from tests.support import Serve
from wolfsift_worker.warmup import warm_up

ON_ONE_WORKER = [
    searches.genes,
    searches.holdout,
    searches.dense,
    searches.medical,
    searches.optimizers,
    default_job.default_genes,
    default_job.default_long,
    default_job.default_others,
    default_job.abess,
    interfaces.overhead,
    interfaces.each_interface,
]
ALONE = [
    evaluations.flips,
    evaluations.shapes,
    evaluations.growth,
    interfaces.workers,
    interfaces.listing,
    interfaces.start_up,
]


def main() -> None:
    names = [part.__name__ for part in ON_ONE_WORKER + ALONE]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=names, default=names)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    options = parser.parse_args()
    # scikit-learn warns of the small classes that these sets have.
    warnings.simplefilter("ignore")
    warm_up()
    with threadpool_limits(1):
        if served := [part for part in ON_ONE_WORKER if part.__name__ in options.parts]:
            with TemporaryDirectory() as folder, Serve(Path(folder), workers=1) as service, service.client() as client:
                for part in served:
                    part(client, options.data)
        for part in ALONE:
            if part.__name__ in options.parts:
                part(options.data)


if __name__ == "__main__":
    main()
