"""How much one dataset or one spec may ask for."""

from typing import Any

from pydantic import Field
from pydantic_core import from_json

from wolfsift.options import Options
from wolfsift.refusals import Guard
from wolfsift_contract.errors import InvalidInput

SMALL_MEMORY = 1_500_000_000


class Limits(Options, Guard):
    max_bytes: int = Field(2 * 2**30, ge=1)
    """The size of a file."""
    max_unpacked_bytes: int = Field(4 * 2**30, ge=1)
    """The size of what a compressed file holds."""
    max_compression_ratio: int = Field(300, ge=1)
    """Unpacked bytes for each packed one. It applies past 32 MiB, and stops a bomb long before the limit above."""
    max_rows: int = Field(5_000_000, ge=1)
    max_columns: int = Field(1_000_000, ge=1)
    max_cells: int = Field(150_000_000, ge=1)
    """Rows x columns. Of a sparse matrix, only the values that it stores."""
    max_classes: int = Field(1000, ge=2)
    max_name_characters: int = Field(2_000_000, ge=0)
    """Of all column names together, or all class labels, counting what each has past its first 100."""
    max_json_bytes: int = Field(64 * 2**20, ge=1)
    """The size of a JSON body, inline data included."""
    max_json_depth: int = Field(16, ge=1, le=100)
    max_searches: int = Field(5000, ge=1)
    """Runs plus outer folds, in one job."""
    max_population_cells: int = Field(50_000_000, ge=1)
    """Population x features, which sets an optimizer's memory."""
    max_work_hours: float = Field(100, gt=0)
    """The core-hours that one job is forecast to take."""
    max_memory_bytes: int = Field(8 * 2**30, ge=1)
    """The resident memory of one worker process, its table included."""
    max_memory_ratio: int = Field(16, ge=1)
    """Bytes of memory forecast for each that the table would take as dense numbers. It applies past 1.5 GB."""
    max_result_bytes: int = Field(2**30, ge=1)
    """What one job is forecast to store: its held-out predictions, its curves and its report."""


DEFAULT_LIMITS = Limits()


def parse_json(raw: bytes, limits: Limits = DEFAULT_LIMITS) -> Any:
    """Parse a request's JSON, within the limits on its size and depth."""
    limits.check("max_json_bytes", len(raw), "The JSON has {} bytes", "Upload the data as a file")
    try:
        parsed = from_json(raw.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise InvalidInput(f"The JSON cannot be read: {error}.") from None
    level, depth = [parsed], 0
    while level := [each for each in level if isinstance(each, (list, dict))]:
        depth += 1
        limits.check("max_json_depth", depth, "The JSON is nested at least {} deep", "Flatten it")
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
    return parsed
