"""Predictions and tables as files, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import to_json

from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.predictions import HeldOut, Predicted

_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[+-](?![\d.,]*([eE][+-]?\d+)?\s*$)")
"""Text that a spreadsheet would evaluate. A sign is harmless alone, or on a number."""


def predictions_csv(predicted: Predicted) -> bytes:
    columns: list[tuple[str, Sequence[Any]]] = [("id", predicted.ids)] if predicted.ids else []
    columns.append(("prediction", predicted.predictions))
    return _write(columns, predicted.classes, predicted.probabilities)


def held_out_csv(held_out: HeldOut) -> bytes:
    rows = held_out.rows
    names = ["row", *["id"] * any(row.id is not None for row in rows), "repeat", "fold", "truth", "prediction"]
    columns = [(name, [getattr(row, name) for row in rows]) for name in names]
    return _write(columns, held_out.classes, [row.probabilities or () for row in rows])


def frame_csv(frame: Any, separator: str = ",") -> bytes:
    """From a pandas frame."""
    frame = frame.rename(columns=inert)
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            frame.isetitem(place, frame.iloc[:, place].astype(object).map(inert))
    return frame.to_csv(sep=separator, index=False).encode()


def frame_parquet(frame: Any) -> bytes:
    if frame.columns.has_duplicates:
        raise InvalidInput("Parquet cannot hold two columns of one name. Ask for CSV instead.")
    return frame.to_parquet(index=False)


def _write(
    columns: Sequence[tuple[str, Sequence[Any]]], classes: list[str], chances: Iterable[Sequence[float]] | None
) -> bytes:
    by_class = zip(classes, zip(*chances or (), strict=True), strict=False)
    spelt = [(f"probability_{label}", _spell(values)) for label, values in by_class]
    names, cells = zip(*[(name, map(inert, values)) for name, values in columns], *spelt, strict=True)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(names)
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue().encode()


def _spell(numbers: Sequence[float]) -> list[str]:
    """In their shortest exact form, as `repr` gives it in four times as long."""
    return to_json(numbers).decode()[1:-1].split(",")


def inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
