"""What was understood of a dataset, as callers see it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from wolfsift.data.spec import Decimal, Task

LISTED_IGNORED = 1000
LISTED_CATEGORICAL = 100

Compression = Literal["gzip", "zip"]
Format = Literal["text", "xlsx", "parquet", "arff", "libsvm", "mat", "npz", "dataframe", "array", "inline"]


class _Described(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Ignored(_Described):
    index: int
    name: str
    reason: str


class Reading(_Described):
    """How the data was read. What does not apply to the format is null."""

    format: Format
    compression: Compression | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Decimal | None = None
    header: bool | None = None
    sheet: str | None = None
    transposed: bool = False


class TableSummary(_Described):
    rows: int
    """Those that have a label."""
    features: int
    """The usable ones."""
    task: Task
    target: str
    classes: dict[str, int] | None
    """Each label as typed, with its number of rows."""
    groups: int | None = None
    """How many there are."""
    missing_cells: int = 0
    """In the features, and in columns that were ignored as free text or constant."""
    imputed_cells: int = 0
    """In the usable features alone."""
    dropped_rows: int = 0
    """Those that have no label."""
    categorical: list[str] = []
    """The first 100 categorical features."""
    categorical_features: int = 0
    ignored: list[Ignored] = []
    """Up to 1,000 columns that are not features. Constant ones are the first to be left out."""
    ignored_columns: int = 0
    read: Reading | None = None
    notes: list[str] = []
