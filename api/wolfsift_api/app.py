"""The FastAPI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

from fastapi import FastAPI
from prometheus_client import Histogram

from wolfsift_api import openapi, problems, web
from wolfsift_api.caller import Service
from wolfsift_api.courier import Courier
from wolfsift_api.gate import Gate
from wolfsift_api.routes import datasets, jobs, models, studies, system

DESCRIPTION = "Asynchronous feature selection. Submit a table to `/jobs`, wait for the result, and predict new rows."
REQUEST_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        listening = asyncio.create_task(service.news.listen())
        delivering = asyncio.create_task(Courier(service.backend, service.news).run())
        yield
        service.news.close()
        listening.cancel()
        await delivering

    settings = service.backend.settings
    app = FastAPI(
        title="Wolfsift API",  # A generated package is named after it, and wolfsift_client is taken.
        version=version("wolfsift"),
        description=DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        root_path=settings.root_path,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.timings = Histogram(
        "wolfsift_request_seconds",
        "This process's requests, waits included.",
        ["route", "status"],
        buckets=REQUEST_SECONDS,
        registry=None,
    )
    for routes in (jobs, models, datasets, studies, system, web):
        app.include_router(routes.router)
    problems.install(app)
    app.add_middleware(Gate, settings=settings, timings=app.state.timings)
    app.openapi = cache(lambda: openapi.describe(app, keyed=bool(settings.api_keys)))  # type: ignore[method-assign]
    return app
