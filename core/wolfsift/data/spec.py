"""The part of a spec that belongs to the dataset."""

from typing import Literal

from wolfsift.options import Column, Options

Task = Literal["classification", "regression"]


class ReadOptions(Options):
    """Overrides for what the reader would work out from the file."""

    header: bool | None = None
    """Whether the first row holds column names."""
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: Column | None = None
    """The worksheet of an xlsx file."""
    transpose: bool = False
    """Features are in rows. The header row becomes column 0."""


class TableSpec(Options):
    target: Column | None = None
    """The column to predict: a name, or a position in the whole table (-1 is last)."""
    task: Task = "classification"
    groups: Column | None = None
    """A column such as the patient. A group never straddles a split."""
    ignore: list[Column] = []
    """Columns that are never features: names, or positions as in `indices`."""
    read: ReadOptions = ReadOptions()
