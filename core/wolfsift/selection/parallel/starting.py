"""Starting assistants, which share the caller's tables and never run the caller's script again."""

import mmap
import multiprocessing
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from wolfsift.selection.parallel.assistant import assist

if TYPE_CHECKING:
    from wolfsift.selection.plan import Plan

ALIGNMENT = 64


def can_fork(plans: Sequence["Plan"]) -> bool:
    """A fork is ready in milliseconds, where a new interpreter takes a second.

    It is safe only on Linux, with no other thread that might hold a lock, and with no estimator of the caller's, whose
    library may rely on threads of its own.
    """
    models = (model.name for plan in plans for model in (plan.spec.searched_model, plan.spec.delivered_model))
    alone = threading.enumerate() == [threading.main_thread()] == [threading.current_thread()]
    return sys.platform == "linux" and alone and "estimator" not in models


def start_assistants(plans: Sequence["Plan"], count: int, fork: bool, cleanup: ExitStack) -> list[Connection]:
    """A line to each. If the system or a pickle refuses, there are fewer, with a warning. `cleanup` stops them."""
    lines = list[Connection]()
    try:
        context, open_plans = _forking(plans) if fork else _spawning(plans, cleanup)
        for _ in range(count):
            ours, theirs = context.Pipe()
            process = context.Process(target=assist, args=(open_plans, theirs, [*lines, ours] * fork), daemon=True)
            with theirs, _around_fork() if fork else nullcontext():
                process.start()
                cleanup.callback(_stop, process)
            lines.append(ours)
    except (OSError, pickle.PicklingError, TypeError) as error:
        warnings.warn(f"n_jobs: another process cannot be started ({error}), so the job takes longer.", stacklevel=2)
    return lines


@contextmanager
def _around_fork() -> Iterator[None]:
    """Ctrl-C waits, as the hooks that run at a fork would swallow it."""
    heard = list[int]()
    handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        # Python counts the idle threads of Arrow and BLAS too, which a search never waits for.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            yield
    finally:
        signal.signal(signal.SIGINT, handler or signal.SIG_DFL)
        if heard:
            signal.raise_signal(signal.SIGINT)


def _stop(process: Any) -> None:
    process.terminate()
    process.join()


def _forking(plans: Sequence["Plan"]) -> tuple[Any, Callable[[], Sequence["Plan"]]]:
    return multiprocessing.get_context("fork"), lambda: plans


def _spawning(plans: Sequence["Plan"], cleanup: ExitStack) -> tuple[Any, Callable[[], Sequence["Plan"]]]:
    """The arrays go into one file, which every assistant maps."""
    import cloudpickle
    from joblib.externals.loky.backend import get_context

    buffers, spans = list[pickle.PickleBuffer](), []
    outline = cloudpickle.dumps(plans, 5, buffers.append)
    path = Path(cleanup.enter_context(TemporaryDirectory(prefix="wolfsift-")), "plans")
    with path.open("wb") as file:
        for content in (outline, *(buffer.raw() for buffer in buffers)):
            file.write(bytes(-file.tell() % ALIGNMENT))
            spans.append(slice(file.tell(), file.tell() + file.write(content)))
    return get_context("loky"), partial(_map_plans, path, spans)


def _map_plans(path: Path, spans: list[slice]) -> Sequence["Plan"]:
    with path.open("rb") as file:
        whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    outline, *buffers = (whole[span] for span in spans)
    return pickle.loads(outline, buffers=buffers)
