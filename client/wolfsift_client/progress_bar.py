"""Progress on standard error, for work in this process or on a server."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from wolfsift_client.extras import check_progress

REDRAW_SECONDS = 0.1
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
    # Redrawn by its caller, since a thread of its own would make it unsafe for a job to fork.
    with progress.Progress(
        *columns, words, console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task, drawn_at = bar.add_task("starting", total=1), 0.0

        def show(fraction: float, state: str) -> None:
            nonlocal drawn_at
            if fraction == 1 or time.monotonic() - drawn_at > REDRAW_SECONDS:
                drawn_at = time.monotonic()
                bar.update(task, completed=fraction, description=state, refresh=True)

        yield show
