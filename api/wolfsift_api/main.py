"""The API's process."""

import gc
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from anyio.to_thread import run_sync

from wolfsift.data.stored import load_header
from wolfsift.limits import DEFAULT_LIMITS
from wolfsift.selection.plan import Outline
from wolfsift.spec.selection import Spec
from wolfsift_api.app import create_app
from wolfsift_api.caller import Service
from wolfsift_api.helpers import Helpers
from wolfsift_api.news import News
from wolfsift_api.protocol import Http
from wolfsift_contract.errors import WolfsiftError
from wolfsift_services import intake, sweep
from wolfsift_services.backend import Backend
from wolfsift_services.redis_address import redis_url
from wolfsift_services.settings import Settings


def run(
    settings: Settings, listener: socket.socket, before: Callable[[], object], on_ready: Callable[[], object]
) -> None:
    """Warm up, call `before`, and serve on a bound socket until told to stop."""
    service = Service(
        Backend(settings), News(redis_url(settings)), Helpers(settings), Helpers(settings), Helpers(settings, 2)
    )

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await run_sync(gc.freeze)  # Also starts the first request's thread.
            await super().startup(sockets)
            on_ready()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            service.news.close()
            await super().shutdown(sockets)

    app = create_app(service)
    app.url_path_for("get_metrics")  # FastAPI finishes its routes when it first has to look through them.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        http=Http,
        ws="none",
        # Longer than clients and proxies keep an idle connection, so that it is never closed under a request.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    config.load()
    _warm_up(service)
    before()
    service.backend.broker.summon_worker()
    for chore in (sweep.resume_work, sweep.tidy):
        sweep.repeat(chore, service.backend)
    with suppress(KeyboardInterrupt):
        Server(config).run([listener])


def _warm_up(service: Service) -> None:
    """Read and check a small table, so that the first caller pays for no import. On a full disk, serve anyway."""
    with suppress(OSError, WolfsiftError), TemporaryDirectory(dir=service.backend.settings.spool) as folder:
        upload, table = Path(folder, "upload"), Path(folder, "table")
        upload.write_text("a,b,y\n" + "".join(f"{row % 3}.5,{row % 7},{'pq'[row % 2]}\n" for row in range(20)))
        service.helpers.call(intake.receive, intake.Body(b'{"target": "y"}', upload), Spec, DEFAULT_LIMITS, table)
        with table.open("rb") as file:
            Outline(load_header(file), Spec())
