"""What a model remembers of its training table, in order to find and read the same columns in another."""

import unicodedata
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from wolfsift.arrays import Floats, Ints
from wolfsift.data.names import Names
from wolfsift.data.table import Role, Table
from wolfsift.text import listed
from wolfsift_contract.errors import InvalidInput

if TYPE_CHECKING:  # Predicting does without the spec and the optimizers.
    from wolfsift.selection.plan import Plan


@dataclass(frozen=True)
class Inputs:
    """An input is a column that the model reads: a selected feature, or one that it adjusts for."""

    names: tuple[str, ...]
    positions: Ints
    """As in `indices`."""
    namesakes: dict[int, tuple[int, int]]
    """For an input whose name, give or take letter case, was not its alone: which of how many exact copies it is."""
    levels: dict[int, tuple[str, ...]]
    """For each category, the text of each code."""
    adjusting: tuple[int, ...]
    dated: tuple[int, ...]
    """Those that may have been dates, which count as days."""
    lows: Floats
    highs: Floats
    smallest: Floats
    """The smallest value that was measured, and not under a detection limit."""
    named: bool
    """Whether the training table had column names."""
    width: int
    """Its number of columns, without the target."""
    target: str | None
    target_place: int | None
    """In the whole table, if it was a column there."""
    id_column: str | None
    groups_column: str | None
    missing: tuple[str, ...]
    """`read.missing`."""
    encoding: str | None
    """`read.encoding`."""

    @classmethod
    def of(cls, plan: "Plan", features: Ints) -> Self:
        table, spec, summary = plan.table, plan.spec, plan.table.summary
        positions = table.positions[features]
        names = tuple(table.names[position] for position in positions.tolist())
        categories = np.flatnonzero(table.categorical[features]).tolist()
        if nameless := [names[place] for place in categories if features[place] not in table.levels]:
            raise InvalidInput(
                f"Release 0.1 stored this dataset, and kept no names for the categories of {listed(nameless)}, "
                "so new rows cannot be matched to them. Upload the file again, and submit the job on that dataset."
            )
        lows, highs, smallest = np.empty((3, len(features)))
        floors = np.array([table.floors.get(feature, -np.inf) for feature in features.tolist()])
        for some, block in table.blocks(features, np.arange(summary.rows)):
            lows[some], highs[some] = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
            smallest[some] = np.fmin.reduce(block, axis=1, where=block > floors[some, None], initial=np.inf)
        target_place = spec.target % (len(table.names) + 1) if isinstance(spec.target, int) else None
        return cls(
            names=names,
            positions=positions,
            namesakes=_namesakes(table, positions),
            levels={place: tuple(table.levels[features[place]]) for place in categories},
            adjusting=tuple(np.flatnonzero(table.roles[features] == Role.ADJUST).tolist()),
            dated=tuple(np.flatnonzero(np.isin(table.roles[features], (Role.DATE, Role.ADJUST))).tolist()),
            lows=lows,
            highs=highs,
            smallest=smallest,
            named=bool(summary.read and summary.read.header)
            or any(name != f"x{position}" for position, name in enumerate(table.names)),
            width=len(table.names),
            target=None if summary.target in table.names else summary.target,
            target_place=target_place,
            id_column=table.id_name,
            groups_column=summary.design.groups_column if summary.design else None,
            missing=tuple(spec.read.missing),
            encoding=spec.read.encoding,
        )


def _namesakes(table: Table, positions: Ints) -> dict[int, tuple[int, int]]:
    # A far quicker look than `Names` takes, which sees more names as alike than it does.
    squeezed = "".join(unicodedata.normalize("NFKC", "\0".join(table.names)).casefold().split()).split("\0")
    if len(set(squeezed)) == len(squeezed) == len(table.names):
        return {}
    by_name, found = Names(table.names), {}
    for place, position in enumerate(positions.tolist()):
        # With a space added there is no exact match, so this finds every name that is alike.
        if len(by_name.find(table.names[position] + " ")) > 1:
            copies = by_name.find(table.names[position])
            found[place] = copies.index(position), len(copies)
    return found
