"""What the encoder met that a user should know of: wild cells, and blanks that predict."""

from collections.abc import Iterator

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.data import oddities
from wolfsift.data.encoder import learn
from wolfsift.selection.allowances import rows_learnt
from wolfsift.selection.plan import Plan
from wolfsift.text import count, listed, quoted

SCANNED_CELLS = 2**24
"""In a larger table, only the selected features are looked through."""
NAMED = 3


def remark_on(plan: Plan, searched: Ints, ranking: Ints) -> Iterator[str]:
    encoding, rows, features = plan.spec.fitness.encoding, plan.rows.numbers, plan.features
    selected = features[np.sort(ranking)]
    if encoding.scale == "robust":
        yield from _on_wild_cells(plan, features if len(rows) * len(features) <= SCANNED_CELLS else selected)
    if encoding.blanks != "mean" and plan.table.summary.imputed_cells:
        telling = selected[learn(plan.table, selected, searched, encoding)[1]]
        if len(telling) and encoding.blanks == "evidence":
            yield (
                "The score rests in part on which cells are blank, as that follows the target in "
                f"{_names(plan, telling)}. If a cell is left blank because the outcome is known, as when a test "
                'is ordered only for cases, that is a leak: set fitness.blanks to "ignore".'
            )
    most = rows_learnt(plan, plan.columns)
    if plan.spec.validation and most < min(plan.spec.validation.max_rows, len(rows) * (1 - 1 / plan.folds)):
        yield f"The all-features baseline learnt from about {most:,} rows, as the table is so wide."


def _on_wild_cells(plan: Plan, features: Ints) -> Iterator[str]:
    table, rows = plan.table, plan.rows
    found = [np.empty((0, 4))]
    for some, block in table.blocks(features, rows.numbers):
        wild, edges = oddities.find_wild(block, rows.strata)
        cells, lows, highs = block[wild], edges[:, :1], edges[:, 1:]
        places, at = np.nonzero(((cells < lows) | (cells > highs)) & ~table.categorical[features[some][wild], None])
        values = cells[places, at]
        beyond = np.maximum(lows[places, 0] - values, values - highs[places, 0]) / (highs - lows)[places, 0]
        found.append(np.column_stack([features[some][wild[places]], at, values, beyond]))
    wild_cells = np.concatenate(found)
    at = wild_cells[:, 1].astype(np.int64)
    in_row = np.bincount(at, minlength=len(rows))
    whole = (in_row > len(features) / 2) & (in_row >= NAMED)
    if whole.any():
        numbers = table.row_numbers[np.flatnonzero(whole)].tolist()
        named = ", ".join(map(str, numbers[:10])) + (" and more" if len(numbers) > 10 else "")
        yield (
            f"Most cells are far from their column's other values in row{'s' * (len(numbers) > 1)} {named}. "
            "They were drawn in, or if very far read as missing. If the row is a failed measurement, remove it."
        )
    if len(single := wild_cells[~whole[at]]):
        worst = [
            f"{value:g} in row {table.row_numbers[int(row)]} of {quoted(table.names[table.positions[int(feature)]])}"
            for feature, row, value, _ in single[np.argsort(-single[:, 3], kind="stable")[:NAMED]]
        ]
        yield (
            f"Found {count(len(single), 'wild cell')}, far from the rest of the column: {', '.join(worst)}"
            f"{' and more' if len(single) > NAMED else ''}. Each was drawn in, or if very far read as missing. "
            "If one is a code for a missing value, list it in read.missing."
        )


def _names(plan: Plan, features: Ints) -> str:
    return listed([plan.table.names[position] for position in plan.table.positions[features]])
