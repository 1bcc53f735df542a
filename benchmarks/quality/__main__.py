"""Accuracy on unseen rows: python -m benchmarks.quality --data DIR [--parts PART ...]

Finished work is kept under --out. After a change to `auto`, delete the `auto` folder there.
"""

import argparse
import warnings
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA_HELP, GENE_SETS, MIXED_SETS, show
from benchmarks.quality.planted import DRAWS, TABLES, recovered
from benchmarks.quality.protocol import SIZES, Protocol
from benchmarks.quality.rivals import RIVALS

SUITES = {"genes": GENE_SETS, "mixed": MIXED_SETS}
CASES = [("genes", 10), ("genes", 20), ("genes", None), ("mixed", 20), ("mixed", None)]
SEED, OTHER_SEEDS = [1], [2, 3, 4]


def auto_mean(protocol: Protocol, suite: str, seeds: list[int], cap: int | None, **switches: bool) -> np.ndarray:
    return np.mean([protocol.auto(name, seed, cap, **switches) for name, seed in product(SUITES[suite], seeds)], axis=0)


def rival_mean(protocol: Protocol, suite: str, seeds: list[int], rival: str, size: int) -> float:
    return fmean(protocol.rival(rival, name, seed)[size] for name, seed in product(SUITES[suite], seeds))


def rivals(protocol: Protocol) -> None:
    for seeds in (SEED, OTHER_SEEDS):
        columns = list(product(SUITES, SIZES))
        rows = [[r, *(f"{rival_mean(protocol, suite, seeds, r, size):.3f}" for suite, size in columns)] for r in RIVALS]
        show(f"The rivals, split seeds {seeds}", ["Selector", *(f"{suite}, {size}" for suite, size in columns)], rows)


def margins(protocol: Protocol, seeds: list[int]) -> None:
    rows = []
    for suite, cap in CASES:
        accuracy, size = auto_mean(protocol, suite, seeds, cap)
        allowed = [each for each in SIZES if each <= (cap or max(SIZES))]
        best, rival, at = max((rival_mean(protocol, suite, seeds, r, s), r, s) for r, s in product(RIVALS, allowed))
        margin = f"{100 * (accuracy - best):+.1f}"
        rows.append([suite, cap or "none", f"{accuracy:.4f}", f"{size:.1f}", f"{best:.3f} ({rival}, {at})", margin])
    show(f"Split seeds {seeds}", ["Suite", "Cap", "auto", "Features", "Best rival", "Margin, points"], rows)


def headline(protocol: Protocol) -> None:
    margins(protocol, SEED)
    rows = []
    for name in GENE_SETS + MIXED_SETS:
        (accuracy, size), everything = protocol.auto(name, *SEED, None), protocol.everything(name, *SEED)
        rows.append(
            [name, f"{accuracy:.3f}", f"{size:.1f}", f"{everything:.3f}", f"{100 * (accuracy - everything):+.1f}"]
        )
    show("Each set, with no cap", ["Set", "auto", "Features", "All features", "Margin, points"], rows)


def ablation(protocol: Protocol) -> None:
    variants = {"auto": {}} | {f"no {part}": {part: False} for part in ("pack", "gradient", "screen")}
    rows = [
        [
            label,
            *("{:.3f} ({:.0f})".format(*auto_mean(protocol, suite, OTHER_SEEDS, cap, **off)) for suite, cap in CASES),
        ]
        for label, off in variants.items()
    ]
    header = ["Variant", *(f"{suite}, {cap or 'no cap'}" for suite, cap in CASES)]
    show(f"Ablation, split seeds {OTHER_SEEDS}: accuracy (features)", header, rows)
    rows = [[label, *(recovered(make, **off) for make in TABLES.values())] for label, off in variants.items()]
    show(f"Planted features found, in {DRAWS} draws (others kept)", ["Variant", *TABLES], rows)


PARTS = {
    "rivals": rivals,
    "other-seeds": lambda protocol: margins(protocol, OTHER_SEEDS),
    "ablation": ablation,
    "headline": headline,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out/quality"))
    options = parser.parse_args()
    # scikit-learn warns of small classes and constant columns, which these sets have.
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in options.parts:
            PARTS[part](Protocol(options.data, options.out))


if __name__ == "__main__":
    main()
