"""Users' names as a page and its charts show them. Lengths are in CSS pixels."""

import re
from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix
from unicodedata import east_asian_width

from markupsafe import Markup, escape

from wolfsift.text import printable

ROOM = 175
_LEFTWARD = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_LEFTWARD_RUN = re.compile(f"{_LEFTWARD}+(?:[^A-Za-z&]*{_LEFTWARD})?")
_P_VALUE = re.compile(r"\bp ([<=]) ")


def prose(text: str) -> Markup:
    """A sentence in which words that are written right to left do not drag the figures beside them along."""
    unbroken = _P_VALUE.sub("p\xa0\\1\xa0", printable(text))
    return Markup(_LEFTWARD_RUN.sub(r"<bdi>\g<0></bdi>", str(escape(unbroken))))


def isolated(label: str) -> str:
    """The same for a chart, which has no element for it."""
    return f"\u2068{label}\u2069" if _LEFTWARD_RUN.search(label) else label


def width(text: str) -> float:
    """A generous guess, as the font is the browser's."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "mwMW@%…" or east_asian_width(letter) in "WF":
        return 12
    return 4.5 if letter in " .,:;'|()iljtfI" else 9 if letter.isupper() else 7.6


def shortened(names: Sequence[str], room: float = ROOM) -> list[str]:
    """Distinct labels. A name is cut in the middle, unless that is where it differs from another."""
    texts = [" ".join(printable(name).split()) for name in names]
    cuts = [_cut(text, room) for text in texts]
    labels = []
    for text, cut in zip(texts, cuts, strict=True):
        twins = [other for other, alike in zip(texts, cuts, strict=True) if alike == cut and other != text]
        same = max((len(commonprefix([text, twin])) for twin in twins), default=0)  # noqa: RUF071
        labels.append(_cut_round(text, same, room) if twins else cut)
    repeats = Counter(labels)
    return [label if repeats[label] == 1 else f"{label} #{place}" for place, label in enumerate(labels, 1)]


def _cut(text: str, room: float) -> str:
    if width(text[: int(room)]) <= room:
        return text
    half = (room - width("…")) / 2
    return f"{_start(text, half)}…{_start(text[::-1], half)[::-1]}"


def _cut_round(text: str, place: int, room: float) -> str:
    third = (room - width("……")) / 3
    start, after = _start(text, third), _start(text[place:], third)
    before = _start(text[len(start) : place][::-1], third)[::-1]
    return f"{start}{'…' * (len(start + before) < place)}{before}{after}{'…' * (place + len(after) < len(text))}"


def _start(text: str, room: float) -> str:
    for place, letter in enumerate(text):
        if (room := room - _letter_width(letter)) < 0:
            return text[:place]
    return text
