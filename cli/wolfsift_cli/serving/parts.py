"""Starting the service's parts, together or alone."""

import fcntl
import gc
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

from wolfsift_cli.serving import private_redis
from wolfsift_contract.errors import InvalidInput
from wolfsift_services import logs
from wolfsift_services.processes import Supervisor, context
from wolfsift_services.settings import Settings, is_loopback

HANDOVER_SECONDS = 8
"""The parts of a service that was killed take a moment to notice, and to let go of its folder and port."""


def run_everything(settings: Settings, host: str, port: int) -> None:
    with ExitStack() as stack:
        _check_exposure(settings, host)
        stack.enter_context(_lock_data_dir(settings))
        listener = stack.enter_context(_bind(host, port))
        path = None if settings.redis_url else stack.enter_context(private_redis.socket_path(settings.data_dir))
        supervisor = stack.enter_context(Supervisor(settings.log_level, patience=5))
        if path:
            supervisor.add(
                {"redis": partial(private_redis.become, private_redis.find_server(), path, settings.data_dir)}
            )
            settings = settings.model_copy(update={"redis_url": f"unix://{path}"})
        supervisor.await_start(lambda: not path or private_redis.answers(path))
        _prepare_state(settings, alone=not settings.database_url)

        workers_ready, api_ready = context.RawValue("b"), context.RawValue("b")
        supervisor.add(
            {
                "workers": partial(_workers_part, settings, workers_ready),
                "api": partial(_api_part, settings, listener, workers_ready, api_ready),
            }
        )
        supervisor.await_start(lambda: bool(api_ready.value))
        _say_ready(settings, listener)
        supervisor.run()


def run_api(settings: Settings, host: str, port: int) -> None:
    _check_exposure(settings, host)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _bind(host, port) as listener:
        _prepare_state(settings)
        _serve_api(settings, listener, lambda: None, partial(_say_ready, settings, listener))


def run_workers(settings: Settings, ready_file: Path | None) -> None:
    def say_ready() -> None:
        if ready_file:
            ready_file.touch()
        print(f"Wolfsift workers are ready: {settings.workers} at a time", flush=True)

    if ready_file:
        ready_file.unlink(missing_ok=True)
    _prepare_state(settings)
    from wolfsift_worker.main import run

    run(settings, say_ready)


def _workers_part(settings: Settings, ready: Any, _: int | None) -> None:
    from wolfsift_worker.main import run

    run(settings, lambda: setattr(ready, "value", 1))


def _api_part(settings: Settings, listener: socket.socket, workers_ready: Any, ready: Any, _: int | None) -> None:
    def await_workers() -> None:
        while not workers_ready.value:
            time.sleep(0.01)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    _serve_api(settings, listener, await_workers, lambda: setattr(ready, "value", 1))


def _serve_api(settings: Settings, listener: socket.socket, *hooks: Callable[[], object]) -> None:
    from wolfsift_api.helpers import preload

    preload()
    from wolfsift_api.main import run

    run(settings, listener, *hooks)


def _prepare_state(settings: Settings, alone: bool = False) -> None:
    """Check the settings and migrate. It leaves no connection open, as the caller goes on to fork."""
    from wolfsift_services import sweep
    from wolfsift_services.backend import Backend
    from wolfsift_services.database import Database

    backend = Backend(settings)
    database = Database(settings, patience=None)
    database.migrate()
    database.close()
    backend.try_out()
    if alone:
        sweep.take_over(backend)
    backend.close()
    gc.freeze()  # What has been imported stays for good: no later collection, or exit, need walk it.


def _check_exposure(settings: Settings, host: str) -> None:
    if not settings.api_keys and not is_loopback(host):
        raise InvalidInput(
            f"Listening on {host!r} would open the service to the network. "
            "Set WOLFSIFT_API_KEYS to name:secret pairs first, or use --host 127.0.0.1."
        )


def _bind(host: str, port: int) -> socket.socket:
    """Bound, and not yet listening: nobody connects until the API can answer."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InvalidInput(f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --port.") from None
    return listener


def _lock_data_dir(settings: Settings) -> IO[str]:
    """Forked parts share the lock, so it is free only when all of them have gone."""
    lock = (settings.data_dir / "serve.lock").open("w")
    deadline = time.monotonic() + HANDOVER_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        else:
            return lock
    lock.close()
    raise InvalidInput(f"Another `wolfsift serve` is using {settings.data_dir}. Stop it, or choose another --data-dir.")


def _say_ready(settings: Settings, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    logs.info("ready", url=url)
    pages = f"{url}{settings.root_path}"
    print(f"Wolfsift is ready at {url}\nOpen {pages}/ in a browser. The API is described at {pages}/docs", flush=True)
