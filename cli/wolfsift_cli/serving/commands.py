"""`serve`, `api` and `worker`. They import nothing heavy until called, so that `--help` is instant."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wolfsift_contract.errors import InvalidInput

if TYPE_CHECKING:
    from wolfsift_services.settings import Settings

Host = Annotated[str, Option(help="The address to listen on. Any but loopback needs WOLFSIFT_API_KEYS.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on. 0 takes a free one.")]
Workers = Annotated[int | None, Option(min=1, help="Searches at a time.", show_default="one for each core")]
DataDir = Annotated[Path | None, Option(help="Where data and results are kept.", show_default="~/.wolfsift")]
ReadyFile = Annotated[Path | None, Option(help="A file to create once the workers take jobs, for a health check.")]


def serve(host: Host = "127.0.0.1", port: Port = 8000, workers: Workers = None, data_dir: DataDir = None) -> None:
    """Run the whole service on this machine: the API, workers and a private Redis."""
    settings = _prepare(data_dir, workers=workers)
    from wolfsift_cli.serving.parts import run_everything

    run_everything(settings, host, port)


def api(host: Host = "127.0.0.1", port: Port = 8000, data_dir: DataDir = None) -> None:
    """Run the API alone, on the database, Redis and storage that the WOLFSIFT_ settings name."""
    settings = _prepare(data_dir)
    from wolfsift_cli.serving.parts import run_api

    run_api(settings, host, port)


def worker(workers: Workers = None, data_dir: DataDir = None, ready_file: ReadyFile = None) -> None:
    """Run workers alone, on the database, Redis and storage that the WOLFSIFT_ settings name."""
    settings = _prepare(data_dir, workers=workers)
    from wolfsift_cli.serving.parts import run_workers

    run_workers(settings, ready_file)


def _prepare(data_dir: Path | None, **options: Any) -> "Settings":
    if sys.platform == "win32":
        raise InvalidInput(
            "The service runs on Linux and macOS. On Windows use WSL or Docker. The library and the client work here."
        )
    # One search has one core. The numerical libraries read these as they load.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    os.umask(0o077)
    from wolfsift_services.logs import log_as_json
    from wolfsift_services.settings import Settings

    settings = Settings.load(data_dir=data_dir, **options)
    log_as_json(settings.log_level)
    settings.make_data_dir()
    return settings
