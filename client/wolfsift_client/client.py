"""`AsyncClient`'s methods, run to their end on a transport that blocks."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar, overload

from wolfsift_client.async_client import AsyncClient
from wolfsift_client.progress_bar import is_watched
from wolfsift_client.transports import Blocking
from wolfsift_contract.resources import Job, Study
from wolfsift_contract.results import Report
from wolfsift_contract.studies import StudyReport

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _NeverSuspended(AsyncClient):
    _transport = Blocking

    def _shows_progress(self) -> bool:
        return is_watched()


def _finish(call: Coroutine[Any, Any, _Result]) -> _Result:
    try:
        call.send(None)
    except StopIteration as end:
        return end.value
    raise AssertionError("Only the transport may be awaited.")


def _blocking(
    method: Callable[Concatenate[AsyncClient, _Arguments], Coroutine[Any, Any, _Result]],
) -> Callable[Concatenate["Client", _Arguments], _Result]:
    @wraps(method)
    def call(self: "Client", /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        return _finish(method(self._calls, *arguments, **keywords))

    return call


def _iterating(
    method: Callable[Concatenate[AsyncClient, _Arguments], AsyncGenerator[_Result, None]],
) -> Callable[Concatenate["Client", _Arguments], Iterator[_Result]]:
    @wraps(method)
    def call(self: "Client", /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Iterator[_Result]:
        return _each(method(self._calls, *arguments, **keywords))

    return call


def _each(items: AsyncGenerator[_Result, None]) -> Iterator[_Result]:
    try:
        while True:
            yield _finish(items.asend(None))
    except StopAsyncIteration:
        return
    finally:
        _finish(items.aclose())


class Client:
    """Where a method takes a job, its id will do. Waiting draws a bar on a terminal or in a notebook, unless told.

    `url` and `key` default to WOLFSIFT_SERVER and WOLFSIFT_API_KEY. A request may take `timeout` seconds,
    and is tried again for `patience` seconds while the server is busy or restarting.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float = 300, patience: float = 60
    ) -> None:
        self._calls = _NeverSuspended(url, key, timeout=timeout, patience=patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    close = _blocking(AsyncClient.close)
    select = _blocking(AsyncClient.select)
    submit = _blocking(AsyncClient.submit)
    upload = _blocking(AsyncClient.upload)
    submit_study = _blocking(AsyncClient.submit_study)
    events = _iterating(AsyncClient.events)
    features = _blocking(AsyncClient.features)
    predict = _blocking(AsyncClient.predict)
    model_file = _blocking(AsyncClient.model_file)
    model = _blocking(AsyncClient.model)
    held_out = _blocking(AsyncClient.held_out)
    reduced_file = _blocking(AsyncClient.reduced_file)
    reduced = _blocking(AsyncClient.reduced)
    report_html = _blocking(AsyncClient.report_html)
    delete = _blocking(AsyncClient.delete)
    job = _blocking(AsyncClient.job)
    study = _blocking(AsyncClient.study)
    dataset = _blocking(AsyncClient.dataset)
    jobs = _iterating(AsyncClient.jobs)
    studies = _iterating(AsyncClient.studies)
    datasets = _iterating(AsyncClient.datasets)
    optimizers = _blocking(AsyncClient.optimizers)

    # A type checker cannot carry overloads through a wrapper.
    if TYPE_CHECKING:

        @overload
        def wait(self, work: Job | str, *, timeout: float | None = None, progress: bool | None = None) -> Job: ...
        @overload
        def wait(self, work: Study, *, timeout: float | None = None, progress: bool | None = None) -> Study: ...
        def wait(self, work: Any, **options: Any) -> Any: ...

        @overload
        def report(self, work: Job | str) -> Report: ...
        @overload
        def report(self, work: Study) -> StudyReport: ...
        def report(self, work: Any) -> Any: ...

        @overload
        def cancel(self, work: Job | str) -> Job: ...
        @overload
        def cancel(self, work: Study) -> Study: ...
        def cancel(self, work: Any) -> Any: ...
    else:
        wait = _blocking(AsyncClient.wait)
        report = _blocking(AsyncClient.report)
        cancel = _blocking(AsyncClient.cancel)
