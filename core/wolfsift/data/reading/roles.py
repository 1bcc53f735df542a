"""Which columns the spec means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from wolfsift.arrays import Ints
from wolfsift.data.names import Names, find_name
from wolfsift.data.reading.sheet import Sheet
from wolfsift.data.spec import TableSpec
from wolfsift.options import Column
from wolfsift.text import listed, quoted
from wolfsift_contract.errors import InvalidInput


@dataclass(frozen=True)
class Roles:
    """Each is a place in the whole table, the target included."""

    target: int
    groups: int | None
    time: int | None
    adjust: list[int]
    ignored: list[int]
    categorical: list[int]
    """As the user named them."""
    others: Ints
    """The column at each place in `indices`."""
    unnamed_first: bool
    """Whether the header leaves the first column blank, as it does above row names."""

    @property
    def named(self) -> list[int]:
        """The columns that the spec names."""
        singles = [each for each in (self.target, self.groups, self.time) if each is not None]
        return [*singles, *self.adjust, *self.ignored, *self.categorical]

    def among(self, columns: Ints) -> "Roles":
        """For a sheet of just these ascending columns, which include the `named`."""

        def moved(places: Any) -> Any:
            return None if places is None else np.searchsorted(columns, places).tolist()

        names = ("target", "groups", "time", "adjust", "ignored", "categorical")
        return replace(
            self,
            unnamed_first=self.unnamed_first and columns[0] == 0,
            **{name: moved(getattr(self, name)) for name in names},
        )


def assign_roles(sheet: Sheet, spec: TableSpec) -> Roles:
    """Also gives each nameless column of `sheet` a name: x0, x1 and so on, by its place in `indices`."""
    names = sheet.names
    target = _find_target(sheet, spec.target)
    unnamed_first = names[0] == "Unnamed: 0" or (names[0] == "" and bool(names[-1]) and sheet.target is None)
    others = np.delete(np.arange(len(names)), target)
    if not all(names):
        names[target] = names[target] or "y"
        names[:] = [name or f"x{column - (column > target)}" for column, name in enumerate(names)]

    by_name = Names(names)

    def find(field: str, columns: Sequence[Column]) -> list[int]:
        found = []
        for column in dict.fromkeys(columns):
            if isinstance(column, int):
                if not 0 <= column < len(others):
                    raise InvalidInput(
                        f"{field}: there is no position {column}. "
                        f"With the target taken out, they run from 0 to {len(others) - 1}."
                    )
                found.append(int(others[column]))
                continue
            places = by_name.find(column)
            if not places:
                raise _no_such_name(field, column, sheet)
            if places == [target]:
                raise InvalidInput(f"{field}: {quoted(column)} is the target. Name another column.")
            found += [place for place in places if place != target]
        return found

    def find_one(field: str, column: Column | Literal[False] | None) -> int | None:
        places = find(field, [] if column is None or column is False else [column])
        if len(places) > 1:
            raise _several(field, str(column), [place - (place > target) for place in places])
        return places[0] if places else None

    return Roles(
        target=target,
        groups=find_one("groups", spec.groups),
        time=find_one("time", spec.time),
        adjust=sorted(set(find("adjust", spec.adjust))),
        ignored=find("ignore", spec.ignore),
        categorical=find("read.categorical", spec.read.categorical),
        others=others,
        unnamed_first=unnamed_first,
    )


def _find_target(sheet: Sheet, target: Column | None) -> int:
    width = len(sheet.names)
    if width < 2:
        hint = " If the file has more, set read.separator." if sheet.reading.separator else ""
        raise InvalidInput(f"The table has {width} column, and needs a target and at least one feature.{hint}")
    if target is None:
        if sheet.target is None:
            raise InvalidInput(
                f"target: name the column to predict, or give its position (-1 is last). {_describe_columns(sheet)}"
            )
        return sheet.target
    if isinstance(target, int):
        if not -width <= target < width:
            raise InvalidInput(f"target: there is no position {target}; the table has {width:,} columns.")
        return target % width
    places = find_name(sheet.names, target)
    if not places:
        raise _no_such_name("target", target, sheet)
    if len(places) > 1:
        raise _several("target", target, places)
    return places[0]


def _no_such_name(field: str, name: str, sheet: Sheet) -> InvalidInput:
    hint = ""
    if sheet.reading.encoding == "cp1252":
        hint = " If these names look garbled, set read.encoding."
    elif sheet.sparse is None and name in sheet.cells.typed(np.arange(min(sheet.cells.shape[0], 10**5)), 0):
        hint = " It heads a row: if the features are in rows, set read.transpose."
    return InvalidInput(f"{field}: no column is named {quoted(name)}. {_describe_columns(sheet)}{hint}")


def _several(field: str, name: str, places: list[int]) -> InvalidInput:
    return InvalidInput(f"{field}: {quoted(name)} names the columns at {places[:10]}. Give the position instead.")


def _describe_columns(sheet: Sheet) -> str:
    names = sheet.names
    if sheet.annotations:
        return f"The samples are described by {listed([names[column] for column in sheet.annotations], 40)}."
    if not any(names):
        hint = " If the first row does hold names, set read.header." if sheet.reading.header is False else ""
        return f"The {len(names):,} columns have no names, so give a position.{hint}"
    if len(names) <= 20:
        return f"The columns are {listed(names, 20)}."
    return f"The {len(names):,} columns are {listed(names[:8])}, ..., {listed(names[-4:])}."
