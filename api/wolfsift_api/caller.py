"""One request's view of the service, and the parameters that routes share."""

import re
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar

from anyio.to_thread import run_sync
from fastapi import Depends, Header, Query, Request, Response

from wolfsift.data.spec import TableSpec
from wolfsift_api import bodies
from wolfsift_api.helpers import Helpers, disk_failure
from wolfsift_api.news import News
from wolfsift_api.turns import Turns
from wolfsift_contract.resources import Job, Status, Study
from wolfsift_services import callbacks, intake, sources
from wolfsift_services.backend import Backend
from wolfsift_services.errors import NotFound, Unavailable
from wolfsift_services.intake import Body, Link, Submission
from wolfsift_services.owned import ID

MAX_WAIT_SECONDS = 300
Answer = TypeVar("Answer")
Work = TypeVar("Work", Job, Study)
Arguments = ParamSpec("Arguments")

Prefer = Annotated[
    str | None,
    Header(
        description=f"`wait=N` holds the answer until the work ends, for at most N seconds (up to {MAX_WAIT_SECONDS}).",
        examples=["wait=60"],
    ),
]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        description="Repeating a request under its key gives the first one's resource. Another body is a 422.",
    ),
]
StatusFilter = Annotated[Status | None, Query(description="Only those with this status.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most that a page holds.")]
Cursor = Annotated[str | None, Query(description="The `next` of the page before.", pattern=f"^{ID.pattern}$")]


@dataclass
class Service:
    """What the API's process holds."""

    backend: Backend
    news: News
    helpers: Helpers
    """For uploads and pages. Each kind of work has its own, so that none waits behind another."""
    quick_helpers: Helpers
    """For predicting a few rows."""
    bulk_helpers: Helpers
    """For predicting many, fitting a model, and writing out rows."""
    slow_threads: Turns = field(default_factory=lambda: Turns(5, spare=3))
    """For work that may wait on storage. They are fewer than the database's connections, so polling always gets one."""
    downloads: Turns = field(default_factory=lambda: Turns(8, spare=8))
    """For fetching tables, which waits on servers that are not ours."""


@dataclass
class Caller:
    request: Request
    service: Service
    owner: str

    async def ask(
        self,
        function: Callable[Concatenate[Backend, str, Arguments], Answer],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Answer:
        """Call a quick service function as this owner."""
        return await run_sync(lambda: function(self.service.backend, self.owner, *arguments, **options))

    async def slowly(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        return await self.service.slow_threads.run(self, function, *arguments)

    async def in_bulk(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call a service function as this owner. Its last argument hands work to a helper."""
        return await self.service.bulk_helpers.lend(self, function, self.service.backend, self.owner, *arguments)

    @asynccontextmanager
    async def receiving(self) -> AsyncIterator[Body]:
        """The request's JSON, or its form. Whatever happens, nothing stays in the spool."""
        settings = self.service.backend.settings
        if bodies.is_form(self.request):
            with self._spool() as folder:
                yield await bodies.read_form(self.request, settings, folder)
        else:
            yield Body(await bodies.read_json(self.request, settings))

    async def submit(
        self,
        kind: type[TableSpec],
        accept: Callable[[Submission], Answer],
        recall: Callable[[Any], Answer | None] = lambda content: None,
    ) -> Answer:
        """Receive a spec with its data, and have it accepted. `recall` finds an earlier answer, to spare a download."""
        limits = self.service.backend.settings.limits
        async with self.receiving() as body:
            bare = body.is_small and not (body.upload or body.samples)
            if bare and (submission := intake.by_reference(intake.read_fields(body.spec, limits))):
                return await self.slowly(accept, submission)
            with nullcontext(body.upload.parent) if body.upload else self._spool() as folder:
                received = await self._read(body, kind, folder)
                if isinstance(link := received, Link):
                    if earlier := await self.slowly(recall, link.content):
                        return earlier
                    fetched = await self._fetch(link, body, folder / "file")
                    received = replace(await self._read(fetched, kind, folder), content=link.content)
                return await self.slowly(accept, received)

    async def _read(self, body: Body, kind: type[TableSpec], folder: Path) -> Submission | Link:
        limits = self.service.backend.settings.limits
        return await self.service.helpers.compute(self, intake.receive, body, kind, limits, folder / "table")

    async def _fetch(self, link: Link, body: Body, destination: Path) -> Body:
        """The body, as if the link's table had been uploaded in it."""
        settings = self.service.backend.settings
        callbacks.check(settings, self.owner, link.envelope)
        address = sources.admit(settings, self.owner, link.url)
        download = sources.Download(settings, self.owner, address, body.samples.stat().st_size if body.samples else 0)
        name = await self.service.downloads.run(self, download.save, destination, stop=download.abandoned.set)
        return replace(body, upload=destination, filename=intake.file_name(name), fetched=True)

    @contextmanager
    def _spool(self) -> Iterator[Path]:
        try:
            with TemporaryDirectory(dir=self.service.backend.settings.spool) as folder:
                yield Path(folder)
        except OSError as error:
            raise disk_failure(error) from error

    async def wait(
        self, get: Callable[[Backend, str, str], Work], work_id: str, prefer: str | None, accepted: Work | None = None
    ) -> Work:
        """The job or study, once it has ended or the caller's patience has.

        One that has just been `accepted` is the answer if nothing newer can be had: an error would deny it.
        """
        # The route's parameter holds the first Prefer line alone.
        preferences = ",".join([prefer or "", *self.request.headers.getlist("prefer")])
        asked = re.search(r'(?:^|,)\s*wait\s*=\s*"?([0-9]{1,15})', preferences, re.IGNORECASE)
        if accepted and not asked:
            return accepted
        deadline = time.monotonic() + min(int(asked[1]) if asked else 0, MAX_WAIT_SECONDS)
        news = self.service.news
        with news.follow(work_id) as pause:
            while True:
                try:
                    work = await self.ask(get, work_id)
                except (Unavailable, NotFound):
                    if accepted:
                        return accepted
                    raise
                left = deadline - time.monotonic()
                if work.finished or left <= 0 or news.closing or await self.request.is_disconnected():
                    return work
                await pause(left)


def advise(response: Response, work: Work) -> Work:
    """Tell a caller whose work is unfinished when to ask again."""
    if not work.finished:
        response.headers["Retry-After"] = "1"
    return work


async def _caller(request: Request) -> Caller:
    return Caller(request, request.app.state.service, request.state.owner)


Calling = Annotated[Caller, Depends(_caller)]
