"""A dataset written into a JSON spec."""

from typing import Annotated

from pydantic import ConfigDict, Field, StrictBool, StrictFloat, StrictInt, StrictStr

from wolfsift.options import Options

Cell = StrictInt | StrictFloat | StrictStr | StrictBool | None
Row = Annotated[list[Cell], Field(fail_fast=True)]
"""The first fault is enough: a million would make a message of their own size."""


class InlineData(Options):
    # Python's own JSON writer spells a missing cell NaN. The reader refuses an infinite one, by name.
    model_config = ConfigDict(allow_inf_nan=True)

    X: Annotated[list[Row], Field(fail_fast=True)]
    """One list of cells for each row. null is a missing cell."""
    y: Row | None = None
    """One label for each row. Without it, `target` names a column of X."""
    feature_names: Annotated[list[str], Field(fail_fast=True)] | None = None
    """One name for each column of X."""
