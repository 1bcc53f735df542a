"""Progress on standard error, for work in this process or on a server."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from wolfsift_client.extras import check_progress

ShowProgress = Callable[[float, str], None]
"""Takes the fraction done, and a few words on the present state."""


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and a bar can be drawn on it."""
    return bool(sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules) and find_spec("rich"))


@contextmanager
def progress_bar(shown: bool) -> Iterator[ShowProgress]:
    if not shown:
        yield lambda fraction, state: None
        return
    check_progress()
    from rich import progress
    from rich.console import Console

    # A notebook takes the redrawn line like a terminal does; rich's own notebook mode would need ipywidgets.
    console = Console(stderr=True, force_jupyter=False, force_terminal=is_watched() or None)
    columns = (progress.BarColumn(24), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
    words = progress.TextColumn("{task.description}", markup=False)
    with progress.Progress(*columns, words, console=console, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda fraction, state: bar.update(task, completed=fraction, description=state)
