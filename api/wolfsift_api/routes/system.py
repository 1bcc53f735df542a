"""The optimizers, health and metrics."""

from functools import cache
from types import SimpleNamespace
from typing import Any, Literal

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import Field

from wolfsift.optimizers import REGISTRY
from wolfsift_api.caller import Calling
from wolfsift_api.problems import documented
from wolfsift_api.queries import KNOWN_PARAMETERS
from wolfsift_contract.record import Record
from wolfsift_contract.resources import OptimizerInfo
from wolfsift_services import metrics
from wolfsift_services.folder import require_room

router = APIRouter(tags=["service"], responses=documented(403))
_probing = CapacityLimiter(1)
"""While storage is frozen, probes must not take the threads that answer other requests."""
NO_KEY: dict[str, Any] = {"security": []}


class Health(Record):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    redis: bool = Field(description="While Redis is down, jobs are still accepted, and wait.")


@router.get("/optimizers", responses=documented(401, 422), dependencies=[KNOWN_PARAMETERS])
@cache
def list_optimizers() -> list[OptimizerInfo]:
    """Each method's name, citation and parameters."""
    return [
        OptimizerInfo(name=name, citation=method.citation, parameters=method.model_json_schema())
        for name, method in REGISTRY.items()
    ]


@router.get("/healthz", openapi_extra=NO_KEY)
async def get_health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/readyz", responses=documented(503), openapi_extra=NO_KEY)
async def get_readiness(caller: Calling) -> Readiness:
    """The service can take jobs."""
    backend = caller.service.backend
    await run_sync(backend.database.check)
    await run_sync(require_room, backend.settings.spool, "data folder")
    await run_sync(backend.storage.check, limiter=_probing)
    return Readiness(redis=await run_sync(backend.broker.reachable))


@router.get(
    "/metrics", response_class=PlainTextResponse, responses=documented(401, 422, 503), dependencies=[KNOWN_PARAMETERS]
)
def get_metrics(caller: Calling) -> PlainTextResponse:
    """Prometheus metrics: totals over all owners."""
    families = [*metrics.collect(caller.service.backend), *caller.request.app.state.timings.collect()]
    collector: Any = SimpleNamespace(collect=lambda: families)
    return PlainTextResponse(generate_latest(collector), media_type=CONTENT_TYPE_PLAIN_0_0_4)
