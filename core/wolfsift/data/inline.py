"""A dataset written into a JSON spec."""

from pydantic import ConfigDict, StrictBool, StrictFloat, StrictInt, StrictStr

from wolfsift.options import Options

Cell = StrictInt | StrictFloat | StrictStr | StrictBool | None


class InlineData(Options):
    # Python's own JSON writer spells a missing cell NaN. The reader refuses an infinite one, by name.
    model_config = ConfigDict(allow_inf_nan=True)

    X: list[list[Cell]]
    """One list of cells for each row. null is a missing cell."""
    y: list[Cell] | None = None
    """One label for each row. Without it, `target` names a column of X."""
    feature_names: list[str] | None = None
    """One name for each column of X."""
