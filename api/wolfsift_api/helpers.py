"""Processes for reading uploads, drawing reports and predicting.

In a thread, that work would hold the interpreter's lock against every other request, and a file that crashed or hung
its parser would take the API along.
"""

import multiprocessing
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from wolfsift_api.turns import LOOK_SECONDS, Asker, Turns
from wolfsift_contract.errors import Cancelled, InvalidInput, TooLarge, WolfsiftError
from wolfsift_services import logs
from wolfsift_services.errors import Unavailable
from wolfsift_services.processes import die_first_for_memory, reuse_freed_memory, stop_with_parent
from wolfsift_services.settings import Settings

SWOLLEN = 500 * (2**20 if sys.platform == "darwin" else 2**10)
"""A helper whose memory has peaked above 500 MiB is replaced, to give it back."""
CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)
"""The signals that a process brings on itself."""
STATUS_UNKNOWN = 255
"""What multiprocessing reports when the process that helpers are forked from has died too."""
Answer = TypeVar("Answer")
_context = multiprocessing.get_context("forkserver")


def preload() -> None:
    """Begin the slow imports, in the process that helpers will be forked from."""
    forkserver.set_forkserver_preload(["wolfsift_api.helper_origin"])
    forkserver.ensure_running()


class _Helper:
    def __init__(self, log_level: str) -> None:
        self.pipe, far_end = _context.Pipe()
        self.process = _context.Process(target=_serve, args=(far_end, log_level), daemon=True)
        self.process.start()
        far_end.close()

    def dismiss(self) -> None:
        self.process.kill()
        self.pipe.close()

    def cause_of_death(self, function: Callable[..., Any]) -> WolfsiftError:
        self.process.join(1)
        status = self.process.exitcode or 0
        logs.warning("helper died", function=function.__name__, status=status)
        if -status in CRASHES or 0 < status < STATUS_UNKNOWN:
            return InvalidInput("The data crashed its reader, so it is probably damaged. Save it again, or as CSV.")
        return Unavailable(
            "The process that was doing this was killed, as happens when the server is short of memory. "
            "Try again shortly, and if it recurs, with less data."
        )


class Helpers:
    def __init__(self, settings: Settings, at_once: int = 4) -> None:
        """One owner has at most `at_once` helpers at work. As many again are kept for other owners."""
        self._settings = settings
        self._idle: list[_Helper] = []
        self._turns = Turns(at_once, spare=at_once)

    async def compute(self, asker: Asker, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Have a helper call `function`, in the owner's turn. If the caller leaves, the work is dropped."""
        left = threading.Event()
        return await self._turns.run(asker, partial(self.call, function, *arguments, left=left), stop=left.set)

    async def lend(self, asker: Asker, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call a service function whose last argument hands work to a helper.

        Once begun it runs to its end, since it may store what it works out for the caller's next try.
        """
        return await self._turns.run(asker, function, *arguments, self.call)

    def call(self, function: Callable[..., Answer], *arguments: Any, left: threading.Event | None = None) -> Answer:
        """Blocks until a helper has the answer."""
        helper, reusable, seconds = self._take(), False, self._settings.max_read_seconds
        deadline = time.monotonic() + seconds
        try:
            helper.pipe.send((function, arguments))
            while not helper.pipe.poll(min(LOOK_SECONDS, seconds)):
                if left and left.is_set():
                    logs.info("work dropped", function=function.__name__)
                    raise Cancelled
                if time.monotonic() >= deadline:
                    raise TooLarge(f"This took over {seconds:g} seconds. Use less data, or raise max_read_seconds.")
            answer, error, reusable = helper.pipe.recv()
        except (EOFError, OSError):
            raise helper.cause_of_death(function) from None
        finally:
            if reusable:
                self._idle.append(helper)
            else:
                helper.dismiss()
        if error:
            raise error
        return answer

    def _take(self) -> _Helper:
        with suppress(IndexError):
            # An idle helper has nothing to say, unless it has died.
            while (helper := self._idle.pop()).pipe.poll():
                helper.dismiss()
            return helper
        return _Helper(self._settings.log_level)


def _serve(pipe: Connection, log_level: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logs.log_as_json(log_level)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    stop_with_parent()
    reuse_freed_memory()
    die_first_for_memory()
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            pipe.send((*_answer(function, arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < SWOLLEN))


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except WolfsiftError as error:
        return None, error
    except OSError as error:
        return None, disk_failure(error)
    except Exception as error:
        logs.exception("helper failed", function=function.__name__)
        return None, RuntimeError(repr(error))


def disk_failure(error: OSError) -> Unavailable:
    logs.warning("disk failed", cause=str(error))
    return Unavailable(f"The server's disk cannot be written: {error.strerror}. Try again later.")
