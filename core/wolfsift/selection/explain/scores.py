"""Features as columns that no wild cell can dominate: ranks, and indicators of levels and of blanks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wolfsift.arrays import Bools, Floats, Ints, Singles
from wolfsift.data.table import Table
from wolfsift.kernels.keyed_ranks import ranks

LEVELS = 20
"""A category's commonest levels are looked at."""


class Scored(NamedTuple):
    columns: Singles
    """Centred. A feature's first is its ranks, or its commonest level. Any others follow those of all features."""
    owners: Ints
    """Each column's feature, as a place in the block."""


def common_levels(codes: Floats) -> Ints:
    sizes = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
    return np.argsort(-sizes, kind="stable")[: min(LEVELS, np.count_nonzero(sizes))]


def score_blocks(table: Table, features: Ints, rows: Ints) -> Iterator[tuple[slice, Scored]]:
    step = max(1, 2**17 // len(rows))  # Small enough to stay in the cache.
    for some, block in table.blocks(features, rows):
        categorical = table.categorical[features[some]]
        for at in range(0, len(block), step):
            piece = slice(at, min(at + step, len(block)))
            yield slice(some.start + at, some.start + piece.stop), _score(block[piece], categorical[piece])


def _score(block: Floats, categorical: Bools) -> Scored:
    blank, firsts = np.isnan(block), {}
    gappy = np.flatnonzero(blank.any(1)) if blank.any() else np.empty(0, np.int64)
    extra, owners = [blank[gappy]], [np.arange(len(block)), gappy]
    for place in np.flatnonzero(categorical).tolist():
        members = block[place] == common_levels(block[place])[:, None]
        if len(members):
            firsts[place] = members[0] - members[0].mean()
        if len(members) > 2:  # Of two levels, one says all.
            extra.append(members[1:])
            owners.append(np.full(len(members) - 1, place))
    columns, flags = ranks(block), np.vstack(extra).astype(np.float32)
    for place, column in firsts.items():
        columns[place] = column
    if len(flags):
        columns = np.vstack([columns, flags - flags.mean(1, keepdims=True)])
    return Scored(columns, np.concatenate(owners))
