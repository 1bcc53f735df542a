"""Weka's ARFF, dense and sparse."""

import re
from typing import Any

import numpy as np

from wolfsift.data.cells import Sheet
from wolfsift.data.formats.memory import named_sheet
from wolfsift.data.spec import TableSpec
from wolfsift.errors import InvalidInput
from wolfsift.limits import Limits

_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
# liac-arff truncates the fractions that "integer" columns often hold, refuses dates, and wants a space after a keyword.
_RESPELLINGS = {
    r"^[ \t]*(@\w+)[ \t]+": r"\1 ",
    r"(?<=[ \t])integer[ \t]*(?:\[[^\[\n]*)?$": "numeric",
    r"""^(@attribute (?:'[^'\n]*'|"[^"\n]*"|\S+))[ \t]+date\b.*""": r"\1 string",
}


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s|%[^\n]*+)*+@relation\s", text, re.IGNORECASE))


def read_arff(text: str, spec: TableSpec, limits: Limits) -> Sheet:
    import arff

    if not (data := _DATA.search(text)):
        raise InvalidInput("The ARFF file has no @data line.")
    header, body = text[: data.end()], text[data.end() :]
    limits.check_shape(
        body.count("\n") - body.count("\n%") - body.count("\n\n") - 1, header.lower().count("\n@attribute")
    )
    for pattern, replacement in _RESPELLINGS.items():
        header = re.sub(pattern, replacement, header, flags=re.IGNORECASE | re.MULTILINE)
    decoded = arff.loads(header + body, return_type=arff.DENSE_GEN)
    names = [name for name, _ in decoded["attributes"]]
    kinds = [kind for _, kind in decoded["attributes"]]
    numeric = np.array([kind in ("NUMERIC", "REAL") for kind in kinds])
    numbers, others = list[Any](), list[Any]()
    for row in decoded["data"]:
        limits.check_shape(len(numbers) + 1, len(names))
        cells = np.array(row, object)
        numbers.append(cells[numeric].astype(float))
        others.append(cells[~numeric])
    if not numbers:
        raise InvalidInput("The ARFF file has no rows after @data.")
    parts = [(np.flatnonzero(numeric), np.array(numbers)), (np.flatnonzero(~numeric), np.array(others))]
    nominal = [column for column, kind in enumerate(kinds) if isinstance(kind, list)]
    return named_sheet(parts, names, "arff", spec, limits, categorical=nominal)
