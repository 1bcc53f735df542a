"""Telling numbers from words, and reading them as people write them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wolfsift.arrays import Bools, Floats
from wolfsift.data.spec import Decimal
from wolfsift.data.strings import Strings, masked, matches, take, to_numpy
from wolfsift.errors import InvalidInput

Kinds = NDArray[np.uint8]
BLANK, NUMBER, WORD, MISSING = range(4)

ALWAYS_MISSING = r"NA|NaT|<NA>|\\N|\?|(?i:[+-]?nan|#?n/a|null)"
MISSING_AMONG_NUMBERS = r"(?i:none|nil|missing|n\.? ?[ad]\.?|#n[av]|\.+|[-\x{2013}\x{2014}]+)"
"""Among words these are words: "None" is a fair class, and "-" a fair test result."""

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_PLAIN = rf"[+-]?(?:\d+\.?\d*|\.\d+){_EXPONENT}"
_SPACE = r" \x{a0}\x{202f}\x{2009}"
_CURRENCY = r"$€£¥"


def _written(point: str, thousands: str) -> str:
    """A number as a spreadsheet shows it: 1,234.5, -$3, (2.50), 12 %."""
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}'\x{{2019}}{_SPACE}]\d{{3}})+)"
    digits = rf"(?:{whole}(?:[{point}]\d*)?|[{point}]\d+){_EXPONENT}"
    sign, before, after = r"[+\-\x{2212}]?", rf"(?:[{_CURRENCY}][{_SPACE}]?)?", rf"(?:[{_SPACE}]?[%{_CURRENCY}])?"
    return rf"(?:{sign}{before}|{before}{sign}){digits}{after}|\({before}{digits}{after}\)"


WRITTEN = {".": _written(".", ","), ",": _written(",", ".")}


def read_numbers(chunks: Sequence[Strings], decimal: Decimal | None) -> tuple[Floats, Kinds, Decimal]:
    """Each cell's number (or NaN) and kind, and the decimal mark."""
    starts = np.cumsum([0, *map(len, chunks)])
    numbers, kinds = np.empty(starts[-1]), np.full(starts[-1], NUMBER, np.uint8)
    leftovers = []
    for chunk, start in zip(chunks, starts, strict=False):
        plain = _cast_plain(chunk, numbers[start : start + len(chunk)])
        leftovers.append(np.flatnonzero(~plain).astype(np.int32))
    decimal = decimal or _find_decimal(chunks, list(map(take, chunks, leftovers)))
    for chunk, start, places in zip(chunks, starts, leftovers, strict=False):
        if decimal == ",":  # 1.234 is then no plain number.
            places = np.union1d(places, np.flatnonzero(to_numpy(pc.match_substring(chunk, "."))))
        if len(places):
            numbers[start + places], kinds[start + places] = _read_written(take(chunk, places), decimal)
    return numbers, kinds, decimal


def _cast_plain(cells: Strings, out: Floats) -> Bools:
    """Fill `out` wherever a cell is a number as programs write it, and say where that is."""
    _, offsets, text = cells.buffers()
    bounds, characters = np.frombuffer(offsets, np.int32, len(cells) + 1), np.frombuffer(text, np.uint8)
    if not len(characters):
        return np.zeros(len(cells), bool)
    # Arrow casts all cells or none. A look at both ends sets most words aside, at a sixth of the pattern's cost.
    first, last = characters.take(bounds[:-1], mode="clip"), characters.take(bounds[1:] - 1, mode="clip")
    plain = (first - ord("+") <= ord("9") - ord("+")) & (last - ord("0") <= 9) & (bounds[1:] > bounds[:-1])
    try:
        cast = masked(cells, plain).cast(pa.float64())
    except pa.ArrowInvalid:
        plain = matches(cells, _PLAIN)
        cast = masked(cells, plain).cast(pa.float64())
    out[:] = np.frombuffer(cast.buffers()[1], count=len(cells))
    return plain


def _find_decimal(chunks: Sequence[Strings], leftovers: Sequence[Strings]) -> Decimal:
    if not any(pc.any(pc.match_substring(each, ",")).as_py() for each in leftovers):
        return "."
    comma, point = _example(leftovers, WRITTEN[","], WRITTEN["."]), None
    either = comma or _example(leftovers, WRITTEN[","], "[^,]*")
    if either:
        point = _example(chunks, WRITTEN["."], WRITTEN[","])
    if comma and point:
        problem = f"Some numbers have a decimal comma ({comma!r}) and others a decimal point ({point!r})"
    elif either and not comma and not point:
        problem = f"The comma in {either!r} could mark decimals or thousands"
    else:
        return "," if comma else "."
    raise InvalidInput(f'{problem}. Set read.decimal to "," or ".", whichever marks the decimals.')


def _example(chunks: Sequence[Strings], pattern: str, unless: str) -> str | None:
    for cells in map(pc.utf8_trim_whitespace, chunks):
        if (found := matches(cells, pattern) & ~matches(cells, unless)).any():
            return cells[int(found.argmax())].as_py()
    return None


def _read_written(cells: Strings, decimal: Decimal) -> tuple[Floats, Kinds]:
    encoded = pc.utf8_trim_whitespace(cells).dictionary_encode()
    texts, codes = encoded.dictionary, to_numpy(encoded.indices)
    numbers = np.full(len(texts), np.nan)
    written = np.flatnonzero(matches(texts, WRITTEN[decimal]))
    if len(written):
        shown = take(texts, written)
        bare = pc.replace_substring_regex(shown, rf"^[^\d{decimal}]+|[^\d{decimal}eE+-]", "")
        bare = pc.replace_substring(bare, ",", ".")
        values = to_numpy(bare.cast(pa.float64())) / np.where(matches(shown, r".*%\)?"), 100, 1)
        numbers[written] = np.where(matches(shown, r"\D*[-(\x{2212}].*"), -values, values)
    for pattern, value in (("true", 1), ("false", 0), ("[+-]?(?:inf|infinity|∞)", np.inf)):
        numbers[matches(texts, f"(?i:{pattern})")] = value
    kinds = np.select(
        [~np.isnan(numbers), matches(texts, ""), matches(texts, ALWAYS_MISSING)], [NUMBER, BLANK, MISSING], WORD
    )
    return numbers[codes], kinds.astype(np.uint8)[codes]
