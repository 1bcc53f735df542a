"""How taut each column is between rows that pull on each other: the sum of pull x (own value - other value)².

That is a quadratic form in the column, of which one triangle is enough. Lanes run across columns.
"""

import numpy as np

from wolfsift.arrays import Singles
from wolfsift.kernels.compiled import inlined, kernel
from wolfsift.kernels.lanes import LANES, Lanes, aligned_zeros, broadcast, load, multiply_add, splat, store

TILE, ROWS_AT_ONCE = 2 * LANES, 4


def in_tiles(columns: Singles) -> Singles:
    """Tiles x rows x TILE, from columns x rows, with zeros to fill the last tile and the last four rows."""
    (count, rows), whole = columns.shape, len(columns) // TILE
    tiles = aligned_zeros(-(-count // TILE), -(-rows // ROWS_AT_ONCE) * ROWS_AT_ONCE, TILE)
    tiles[:whole, :rows] = columns[: whole * TILE].reshape(whole, TILE, rows).swapaxes(1, 2)
    tiles[whole:, :rows, : count % TILE] = columns[whole * TILE :].T
    return tiles


@kernel
def tensions(tiles: Singles, pulls: Singles, weights: Singles, first: int, form: Singles, sums: Singles) -> None:
    """`pulls[other, place]` is for the row `first + place`, and counts with `weights[place]`.

    `form` has room for rows x rows, and is 0 above the diagonal.
    """
    rows = len(form)
    for row in range(np.uint64(rows)):
        for other in range(row + np.uint64(1)):
            form[row, other] = 0
    places = min(len(weights), rows - first)
    for other in range(rows):
        own, total = pulls[other], np.float32(0)
        for place in range(places):
            pull, row = own[np.uint64(place)] * weights[np.uint64(place)], first + place
            form[np.uint64(max(row, other)), np.uint64(min(row, other))] -= pull + pull
            total += pull
        # The row's own square needs no term, as its pulls sum to 0.
        form[other, other] += total
    for tile in range(len(tiles)):
        start, low, high = tile * rows * TILE, splat(0), splat(0)
        for row in range(0, rows, ROWS_AT_ONCE):
            a = b = c = d = e = f = g = h = splat(0)
            for other in range(row + ROWS_AT_ONCE):
                x, y, at = (
                    load(tiles, start + other * TILE),
                    load(tiles, start + other * TILE + LANES),
                    row * rows + other,
                )
                p, q = broadcast(form, at), broadcast(form, at + rows)
                r, s = broadcast(form, at + 2 * rows), broadcast(form, at + 3 * rows)
                a, b, c, d = multiply_add(p, x, a), multiply_add(q, x, b), multiply_add(r, x, c), multiply_add(s, x, d)
                e, f, g, h = multiply_add(p, y, e), multiply_add(q, y, f), multiply_add(r, y, g), multiply_add(s, y, h)
            low = _add_rows(low, tiles, start + row * TILE, a, b, c, d)
            high = _add_rows(high, tiles, start + row * TILE + LANES, e, f, g, h)
        store(sums, tile * TILE, low)
        store(sums, tile * TILE + LANES, high)


@inlined
def _add_rows(sums: Lanes, tiles: Singles, at: int, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    sums = multiply_add(load(tiles, at + TILE), b, multiply_add(load(tiles, at), a, sums))
    return multiply_add(load(tiles, at + 3 * TILE), d, multiply_add(load(tiles, at + 2 * TILE), c, sums))
