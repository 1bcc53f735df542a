"""A job's events, as server-sent events."""

import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Header, Response
from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event

from wolfsift_api.caller import Caller
from wolfsift_contract.resources import EndEvent
from wolfsift_services import events, jobs
from wolfsift_services.backend import Backend
from wolfsift_services.broker import events_topic
from wolfsift_services.errors import NotFound, Unavailable

KEEP_ALIVE_SECONDS = 10
LastEventId = Annotated[
    str | None, Header(alias="Last-Event-ID", description="Resume after this event.", pattern=events.ID_PATTERN)
]


class EventStream(StreamingResponse):
    """FastAPI's own sends its status before the route has run, and an event at a time."""

    media_type = "text/event-stream"


async def respond(caller: Caller, job_id: str, last_event_id: str | None) -> Response:
    await caller.ask(jobs.get, job_id)
    if last_event_id == events.END_ID:
        return Response(status_code=204)  # Tells a browser not to reconnect.
    position = events.Position.parse(last_event_id)
    return EventStream(_stream(caller, job_id, position), headers={"X-Accel-Buffering": "no"})


async def _stream(caller: Caller, job_id: str, position: events.Position) -> AsyncIterator[bytes]:
    news, spoke = caller.service.news, 0.0
    with news.follow(job_id, events_topic(job_id)) as pause:
        while not news.closing:
            text, batch = await caller.ask(_next_text, job_id, position)
            position = batch.position
            if text or time.monotonic() - spoke > KEEP_ALIVE_SECONDS:
                yield text or format_sse_event(comment="waiting")
                spoke = time.monotonic()
            if batch.end:
                return
            if batch.caught_up:
                await pause(KEEP_ALIVE_SECONDS)


def _next_text(backend: Backend, owner: str, job_id: str, position: events.Position) -> tuple[bytes, events.Batch]:
    try:
        batch = events.read(backend, owner, job_id, position)
    except NotFound:
        batch = events.Batch([], position, True, EndEvent(status="cancelled", error="The job was deleted."))
    except Unavailable:
        batch = events.Batch([], position, True, None)
    text = [
        format_sse_event(event="iteration", id=f"{each.search}-{each.iteration}", data_str=each.model_dump_json())
        for each in batch.events
    ]
    if batch.end:
        text.append(format_sse_event(event="end", id=events.END_ID, data_str=batch.end.model_dump_json()))
    return b"".join(text), batch
