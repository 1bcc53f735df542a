"""Jobs, datasets and studies on a server. `Client` runs these same methods with no event loop."""

import math
import os
import time
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import ExitStack, aclosing
from typing import Any, ClassVar, Literal, Self, overload
from uuid import uuid4

from wolfsift_client import bodies, extras
from wolfsift_client.addresses import ROUTES, Labels, id_of, path_of, query
from wolfsift_client.connection import Answer, Connection
from wolfsift_client.errors import NoResult
from wolfsift_client.progress_bar import progress_bar
from wolfsift_client.transports import Awaiting, Transport
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.predictions import HeldOut, Predicted
from wolfsift_contract.resources import (
    Dataset,
    EndEvent,
    Features,
    IterationEvent,
    Job,
    OptimizerInfo,
    Page,
    Status,
    Study,
)
from wolfsift_contract.results import Report
from wolfsift_contract.sources import is_url
from wolfsift_contract.studies import StudyReport

DEFAULT_URL = "http://127.0.0.1:8000"


class AsyncClient:
    """`Client` for asyncio or Trio: its methods are awaited, and its listings and events take `async for`."""

    _transport: ClassVar[type[Transport]] = Awaiting

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float = 300, patience: float = 60
    ) -> None:
        url = url or os.environ.get("WOLFSIFT_SERVER") or DEFAULT_URL
        key = os.environ.get("WOLFSIFT_API_KEY") if key is None else key
        self._server = Connection(url, key, timeout, patience, self._transport)
        self._longest_poll = min(30, timeout / 2)

    async def close(self) -> None:
        await self._server.transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def select(
        self, /, data: Any = None, y: Any = None, *, progress: bool | None = None, **fields: Any
    ) -> Report:
        """Submit, wait and fetch the report: `wolfsift.select`, on the server."""
        if progress:
            extras.check_progress()  # Before there is a job to lose track of.
        return await self.report(await self.wait(await self.submit(data, y, **fields), progress=progress))

    async def submit(
        self,
        /,
        data: Any = None,
        y: Any = None,
        *,
        samples: Any = None,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Job:
        """Start a job on a path, bytes, a URL, lists, a DataFrame, an array or a stored `Dataset`.

        The keywords are the spec's fields, `labels` and `callback`. `samples` is a sample sheet. Retries never start
        a second job. Give `idempotency_key` to keep that true across runs of your program.
        """
        return await self._post(Job, "/jobs", bodies.table(data, y, fields, samples), _once(idempotency_key))

    async def upload(self, /, data: Any, y: Any = None, *, samples: Any = None, **fields: Any) -> Dataset:
        """Store a table for many jobs. The keywords are `labels` and the spec's table fields, such as `target`."""
        return await self._post(Dataset, "/datasets", bodies.table(data, y, fields, samples), {})

    async def submit_study(
        self,
        /,
        datasets: Iterable[Dataset | str],
        optimizers: Mapping[str, Any] | list[str],
        *,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Study:
        """Run each optimizer, known by its label or its name, on each stored dataset."""
        ids = list(map(id_of, datasets))
        if any(map(is_url, ids)):
            raise InvalidInput("datasets: a study takes stored ones. Give each URL to `upload` first, with its target.")
        body = bodies.table(None, None, fields | {"datasets": ids, "optimizers": optimizers}, None)
        return await self._post(Study, "/studies", body, _once(idempotency_key))

    @overload
    async def wait(self, work: Job | str, *, timeout: float | None = None, progress: bool | None = None) -> Job: ...
    @overload
    async def wait(self, work: Study, *, timeout: float | None = None, progress: bool | None = None) -> Study: ...
    async def wait(
        self, work: Job | Study | str, *, timeout: float | None = None, progress: bool | None = None
    ) -> Job | Study:
        """The job or study once it has succeeded. `progress` says whether to draw a bar.

        Raises `NoResult` if it failed or was cancelled, and `TimeoutError` after `timeout` seconds, leaving it to run.
        """
        shown = self._shows_progress() if progress is None else progress
        kind, deadline = _kind(work), time.monotonic() + (math.inf if timeout is None else timeout)
        with progress_bar(shown) as show:
            while True:
                seconds = math.ceil(max(0, min(1 if shown else self._longest_poll, deadline - time.monotonic())))
                now = await self._server.ask(kind, "GET", path_of(work), headers={"Prefer": f"wait={seconds}"})
                done = now.progress
                show(done.fraction, f"{now.status}, {done.searches_done} of {done.searches} searches done")
                subject = f"{kind.__name__} {now.id}"
                if now.status == "succeeded":
                    return now
                if now.finished:
                    ending = "was cancelled." if now.status == "cancelled" else f"failed: {now.error}"
                    raise NoResult(f"{subject} {ending}")
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"{subject} is still {now.status} after {timeout} seconds.")

    async def events(self, job: Job | str) -> AsyncGenerator[IterationEvent | EndEvent, None]:
        """Every iteration from the job's start, once each even if the connection drops, and then its end."""
        async with aclosing(self._server.events(path_of(job) + "/events")) as events:
            async for name, data in events:
                if name == "iteration":
                    yield IterationEvent.model_validate_json(data)
                elif name == "end":
                    break
        yield EndEvent.model_validate_json(data)

    async def features(self, job: Job | str) -> Features:
        return await self._server.ask(Features, "GET", path_of(job) + "/features")

    async def predict(
        self, job: Job | str, data: Any, *, samples: Any = None, read: Mapping[str, Any] | None = None
    ) -> Predicted:
        """What the job's model says of new rows, with scores if they have the target. Columns are matched by name.

        The rows are a file, a DataFrame, an array or, quickest for a few, {"X": [[...]], "feature_names": [...]}.
        """
        return await self._post(Predicted, path_of(job) + "/predictions", bodies.new_rows(data, read, samples), {})

    async def model_file(self, job: Job | str) -> bytes:
        """The job's fitted model, as `Model.save` writes it."""
        return (await self._server.request("GET", path_of(job) + "/model")).content

    async def model(self, job: Job | str) -> "extras.Model":
        """The job's fitted model, which predicts with no server. It needs the whole library."""
        content = await self.model_file(job)
        return await self._server.transport.run(lambda: extras.open_model(content))

    async def held_out(self, job: Job | str) -> HeldOut:
        """Each scored row's ID, fold, truth, prediction and probabilities."""
        return await self._server.ask(HeldOut, "GET", path_of(job) + "/held-out")

    async def reduced_file(self, job: Job | str, format: Literal["csv", "parquet"] = "csv") -> bytes:
        """The dataset's selected columns and its target."""
        return (await self._server.request("GET", path_of(job) + "/reduced", params={"format": format})).content

    async def reduced(self, job: Job | str) -> "extras.DataFrame":
        """`reduced_file` as a DataFrame."""
        content = await self.reduced_file(job, "parquet")
        return await self._server.transport.run(lambda: extras.open_frame(content))

    @overload
    async def report(self, work: Job | str) -> Report: ...
    @overload
    async def report(self, work: Study) -> StudyReport: ...
    async def report(self, work: Job | Study | str) -> Report | StudyReport:
        kind: type[Report | StudyReport] = StudyReport if isinstance(work, Study) else Report
        return await self._server.ask(kind, "GET", path_of(work) + "/report")

    async def report_html(self, work: Job | Study | str) -> str:
        return (await self._server.request("GET", path_of(work) + "/report.html")).text

    @overload
    async def cancel(self, work: Job | str) -> Job: ...
    @overload
    async def cancel(self, work: Study) -> Study: ...
    async def cancel(self, work: Job | Study | str) -> Job | Study:
        return await self._server.ask(_kind(work), "POST", path_of(work) + "/cancel")

    async def delete(self, resource: Job | Study | Dataset | str) -> None:
        await self._server.request("DELETE", path_of(resource))

    async def job(self, id: str) -> Job:
        return await self._server.ask(Job, "GET", path_of(id))

    async def study(self, id: str) -> Study:
        return await self._server.ask(Study, "GET", path_of(id, Study))

    async def dataset(self, id: str) -> Dataset:
        return await self._server.ask(Dataset, "GET", path_of(id, Dataset))

    def jobs(
        self,
        status: Status | None = None,
        *,
        labels: Labels | None = None,
        dataset: Dataset | str | None = None,
        study: Study | str | None = None,
        name: str | None = None,
    ) -> AsyncGenerator[Job, None]:
        """Newest first, fetching pages as they are needed. Every filter must hold; `name` is part of the file's."""
        return self._list(Page[Job], ROUTES[Job], query(labels, status=status, dataset=dataset, study=study, name=name))

    def studies(
        self, status: Status | None = None, *, labels: Labels | None = None, dataset: Dataset | str | None = None
    ) -> AsyncGenerator[Study, None]:
        return self._list(Page[Study], ROUTES[Study], query(labels, status=status, dataset=dataset))

    def datasets(self, *, labels: Labels | None = None, name: str | None = None) -> AsyncGenerator[Dataset, None]:
        return self._list(Page[Dataset], ROUTES[Dataset], query(labels, name=name))

    async def optimizers(self) -> list[OptimizerInfo]:
        return await self._server.ask(list[OptimizerInfo], "GET", "/optimizers")

    def _shows_progress(self) -> bool:
        """The bars of many waits at once would write over each other."""
        return False

    async def _post(self, kind: type[Answer], path: str, body: bodies.Body, headers: dict[str, str]) -> Answer:
        with ExitStack() as files:
            options = await self._server.transport.run(lambda: files.enter_context(body))
            return await self._server.ask(kind, "POST", path, headers=options.pop("headers", {}) | headers, **options)

    async def _list(self, kind: type[Page[Answer]], route: str, params: dict[str, Any]) -> AsyncGenerator[Answer, None]:
        while True:
            page = await self._server.ask(kind, "GET", route, params=params)
            for item in page.items:
                yield item
            if page.next is None:
                return
            params["cursor"] = page.next


def _kind(work: Job | Study | str) -> type[Job | Study]:
    return Study if isinstance(work, Study) else Job


def _once(key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": key or uuid4().hex}
