"""Refusing what is past a limit. It needs no pydantic, whose import would double the time to decode a small file."""

import math
from collections.abc import Iterable
from typing import Any

from wolfsift_contract.errors import TooLarge

SMALL_BYTES = 2**25
USUAL_NAME = 100
"""Characters. Names up to this long cost no more than the rest of what a report says of a feature."""


class Guard:
    """For anything that has the limits as its attributes."""

    def allowed(self, limit: str) -> Any:
        return getattr(self, limit)

    def check(self, limit: str, amount: float, subject: str, remedy: str = "Use less data") -> None:
        """Refuse an `amount` that is past the named limit. `subject` says what it is, with {} for the amount."""
        if amount > (allowed := self.allowed(limit)):
            # Rounded up, so that it never reads as within the limit.
            shown = f"{math.ceil(amount):,}" if amount >= 1 else f"{amount:.2g}"
            raise TooLarge(f"{subject.format(shown)}, and the limit is {allowed:,}. {remedy}, or raise {limit}.")

    def check_shape(self, rows: int, columns: int, stored: int | None = None) -> None:
        self.check("max_rows", rows, "The table has at least {} rows")
        self.check("max_columns", columns, "The table has at least {} columns")
        self.check("max_cells", rows * columns if stored is None else stored, "The table has at least {} cells")

    def check_names(self, names: Iterable[str], what: str) -> None:
        excess = sum(length - USUAL_NAME for length in map(len, names) if length > USUAL_NAME)
        subject = f"The {what} have {{}} characters past the first {USUAL_NAME} of each"
        self.check("max_name_characters", excess, subject, "Shorten them")

    def check_unpacked(self, size: int, packed: int) -> None:
        self.check("max_unpacked_bytes", size, "The file unpacks to at least {} bytes")
        if size > SMALL_BYTES:
            ratio = math.ceil(size / packed)
            self.check("max_compression_ratio", ratio, "The file unpacks to at least {} times its size", "Unpack it")
