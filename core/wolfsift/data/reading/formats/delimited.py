"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from wolfsift.arrays import Ints
from wolfsift.data.reading.cells import CHUNK_CELLS, Cells
from wolfsift.data.reading.layout import MARGIN, lay_out
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.reading.strings import Strings, split_cells, strings, to_numpy
from wolfsift.data.spec import TableSpec
from wolfsift.limits import Limits
from wolfsift_contract.datasets import Reading
from wolfsift_contract.errors import InvalidInput

SEPARATORS = "\t;|, "
"""In order of preference: the earlier ones are rarer within a cell."""
BLOCK_CHARACTERS = 2**19
SAMPLE_CHARACTERS = 2**16
SAMPLE_LINES = 5
_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"\s*[+-]?\d+(?:[.,]\d+)?\s*")


class Fields(NamedTuple):
    chunks: list[Strings]
    lengths: Ints
    separator: str


def read_fields(fields: Fields, spec: TableSpec) -> Sheet:
    cells = Cells.of_rows(fields.chunks, fields.lengths, spec.read.decimal, fields.separator)
    return lay_out(cells, fields.lengths, spec, Reading(format="text", separator=fields.separator))


def split_fields(text: str, separator: str | None, limits: Limits) -> Fields:
    lines = _sample_lines(text)
    separator = separator or _find_separator(lines)
    # From the first lines alone, so that too large a table is refused before it is split.
    limits.check_shape(text.count("\n") - MARGIN, _commonest_width(lines, separator)[0] - 1)
    chunks, lengths, rows, width = [], [np.empty(0, np.int64)], 0, 0
    for chunk, chunk_lengths in _split(text, separator, limits):
        chunks.append(chunk)
        lengths.append(chunk_lengths)
        rows, width = rows + len(chunk_lengths), max(width, int(chunk_lengths.max()))
        limits.check_shape(rows - MARGIN, width - 1)
    limits.check("max_cells", rows * width / 2, "The longest row makes a table of over {} cells")
    return Fields(chunks, np.concatenate(lengths), separator)


def _sample_lines(text: str) -> list[str]:
    """The first lines, with quoted text blanked out."""
    end = 0
    for _ in range(SAMPLE_LINES):
        end = text.find("\n", end + 1) + 1 or len(text)
    end = text.find("\n", max(end - 1, SAMPLE_CHARACTERS)) + 1 or len(text)
    lines = _QUOTED.sub("q", text[: min(end, 2**26)]).split("\n")
    filled = [line for line in lines if line.strip(SEPARATORS)][: 3 * MARGIN]
    return [line for line in filled if not line.startswith("#")] or filled


def _find_separator(lines: list[str]) -> str:
    """Of those that most lines have equally many of, the one that leaves the most cells as numbers."""
    agreeing = {separator: _commonest_width(lines, separator)[1] for separator in SEPARATORS}

    def merit(separator: str) -> tuple[float, int]:
        cells = lines[len(lines) * 2 // 3][:2000].split(None if separator == " " else separator)
        return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / max(1, len(cells)), agreeing[separator]

    most = max(agreeing.values())
    return max((each for each in SEPARATORS if agreeing[each] >= 2 * most / 3), key=merit) if most else ","


def _commonest_width(lines: list[str], separator: str) -> tuple[int, int]:
    """The commonest number of fields above 1, and how many lines have it."""
    widths = Counter(_count_fields(line, separator) for line in reversed(lines) if separator in line)
    del widths[1]
    return widths.most_common(1)[0] if widths else (1, 0)


def _count_fields(line: str, separator: str, enough: int = 2**21) -> int:
    return len(line.split(None, enough)) if separator == " " else line.count(separator) + 1


def _split(text: str, separator: str, limits: Limits) -> Iterator[tuple[Strings, Ints]]:
    """Blocks of cells, each with the lengths of its rows. The quick split knows no quotes, so it starts past them."""
    quoted_end = (text.find("\n", text.rfind('"')) + 1 or len(text)) if '"' in text else 0
    quoted = partial(_blocks, text, 0, quoted_end, separator, limits)
    if separator != " " and all(_has_idle_quotes(block, separator) for block in quoted()):
        yield from (split_cells(block.replace('"', ""), separator) for block in quoted())
    else:
        yield from _split_quoted(quoted(), separator)
    for block in _blocks(text, quoted_end, len(text), separator, limits):
        if separator == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(split_cells(block, "\n")[0]))
            yield rows.values, np.diff(to_numpy(rows.offsets)).astype(np.int64)
        else:
            yield split_cells(block, separator)


def _has_idle_quotes(block: str, separator: str) -> bool:
    """Whether every quote is one of a pair round a whole cell that needs none, as R writes names."""
    parts = block.split('"')
    inside = "".join(parts[1::2])
    if len(parts) % 2 == 0 or separator in inside or "\n" in inside:
        return False
    before, after = "".join(part[-1:] for part in parts[:-1:2]), "".join(part[:1] for part in parts[2::2])
    return all(parts[2:-1:2]) and not (before + after).strip(separator + "\n")


def _blocks(text: str, start: int, stop: int, separator: str, limits: Limits) -> Iterator[str]:
    while start < stop:
        end = text.find("\n", start + BLOCK_CHARACTERS, stop) + 1 or stop
        if end - start > 2 * BLOCK_CHARACTERS:
            line = text[max(start, text.rfind("\n", start, end - 1)) : end]
            limits.check(
                "max_columns",
                _count_fields(line, separator, limits.max_columns + 2) - 1,
                "A row has at least {} fields",
            )
        yield text[start:end]
        start = end


def _split_quoted(blocks: Iterator[str], separator: str) -> Iterator[tuple[Strings, Ints]]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for block in blocks for line in io.StringIO(block))
    else:
        padding = re.compile(rf'" +(?={re.escape(separator)}|\n|$)')
        lines = (line for block in blocks for line in io.StringIO(padding.sub('"', block)))
    # Strict, or a stray quote would swallow rows in silence.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    cells, lengths, last_good = list[str](), list[int](), 0
    try:
        for row in reader:
            cells += row or [""]
            lengths.append(len(row) or 1)
            last_good = reader.line_num
            if len(cells) >= CHUNK_CELLS:
                yield strings(cells), np.array(lengths)
                cells, lengths = [], []
    except csv.Error as error:
        raise InvalidInput(
            f"Row {last_good + 1} has a quote that is not closed where its cell ends ({error}). "
            'Within quotes, write a quote as "". If the cells are divided otherwise, set read.separator.'
        ) from None
    if lengths:
        yield strings(cells), np.array(lengths)
