"""Finding a column by its name, in one way for every field of the spec."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

from wolfsift.text import listed
from wolfsift_contract.errors import InvalidInput


class Names:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def find(self, name: str) -> list[int]:
        """The places of a name, or failing that, of those that differ only in letter case and spacing."""
        return self._exact.get(name) or self._loose.get(_folded(name), [])

    @cached_property
    def _exact(self) -> dict[str, list[int]]:
        return _places(self._names)

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        return _places([_folded(name) for name in self._names])


def find_name(names: Sequence[str], name: str) -> list[int]:
    """`Names.find`, for a single name."""
    return [place for place, each in enumerate(names) if each == name] or Names(names).find(name)


def choose_sheet(names: Sequence[str], sheet: int | str) -> int:
    places = find_name(names, sheet) if isinstance(sheet, str) else [sheet] * (0 <= sheet < len(names))
    if not places:
        raise InvalidInput(f"read.sheet: there is no {sheet!r}. The file has {listed(names)}.")
    return places[0]


def _places(keys: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return places


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
