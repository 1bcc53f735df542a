"""Feature selection with grey-wolf optimizers, scored on rows that no search saw."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

# pip lets the distribution wolfsift-client replace or remove the two packages that it shares with this one.
try:
    from wolfsift_contract import __version__ as _shared_version
    from wolfsift_contract.errors import InvalidInput, TooLarge, WolfsiftError
except ImportError:
    _shared_version = ""
if _shared_version != __version__:
    raise ImportError(
        f"Files of wolfsift {__version__} were replaced or removed along with wolfsift-client, which it already "
        "includes. Run `pip uninstall wolfsift-client wolfsift`, and install wolfsift again."
    )

if TYPE_CHECKING:
    from wolfsift.continuous import minimize
    from wolfsift.model.building import fit
    from wolfsift.model.file import load_model
    from wolfsift.model.fitted import Model
    from wolfsift.selection.run import select
    from wolfsift.selector import WolfSelector
    from wolfsift.spec.selection import Spec
    from wolfsift_contract.results import Report

__all__ = [
    "InvalidInput",
    "Model",
    "Report",
    "Spec",
    "TooLarge",
    "WolfSelector",
    "WolfsiftError",
    "fit",
    "load_model",
    "minimize",
    "select",
]

# Imported on first use, so that the client and `--help` do not pay for numba or scikit-learn.
_HOMES = {
    "Model": "wolfsift.model.fitted",
    "Report": "wolfsift_contract.results",
    "Spec": "wolfsift.spec.selection",
    "WolfSelector": "wolfsift.selector",
    "fit": "wolfsift.model.building",
    "load_model": "wolfsift.model.file",
    "minimize": "wolfsift.continuous",
    "select": "wolfsift.selection.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wolfsift' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
