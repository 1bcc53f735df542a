"""What was understood of a dataset, as callers see it."""

from wolfsift_contract.record import Record

LISTED_IGNORED = 1000
LISTED_CATEGORICAL = 100
LISTED_NAME = 200
"""Those two lists cut a name to this many characters, as every job and report repeats them."""


class Ignored(Record):
    index: int
    name: str
    reason: str


class Reading(Record):
    """How the data was read. What does not apply to the format is null."""

    format: str
    """Such as text, xlsx, parquet or dataframe."""
    compression: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    transposed: bool = False
    first_index: int | None = None
    """Where a LIBSVM file's indices start."""


class Design(Record):
    """How the rows are split for validation, and why."""

    groups_from: str | None = None
    """What keeps rows together: given, id, stem, repeats, near_copies or blocks. null if they are independent."""
    groups_column: str | None = None
    """The column that gives them, if one alone does."""
    time_from: str | None = None
    """Why validation runs forward in time: given or drift. null if it does not."""
    time_column: str | None = None
    adjust: list[str] = []
    """The columns whose effect does not count."""
    reason: str = ""
    """All that, in plain sentences."""


class TableSummary(Record):
    rows: int
    """Those that have a label."""
    features: int
    """The usable ones."""
    task: str
    target: str
    classes: dict[str, int] | None
    """Each label as typed, with its number of rows."""
    groups: int | None = None
    """How many there are."""
    design: Design | None = None
    """null for a dataset that an earlier release stored."""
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
