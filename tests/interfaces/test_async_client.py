"""The async client shares its logic with the blocking one, so these test only what is its own."""

import asyncio
import inspect
import io
import threading
from types import SimpleNamespace

import pytest

from tests.interfaces.tables import ENDLESS, QUICK, planted
from tests.interfaces.test_client import relay
from wolfsift_client import AsyncClient, Client, ServerError, bodies


def test_both_clients_have_the_same_methods():
    def methods(kind):
        return {name: inspect.signature(each) for name, each in vars(kind).items() if not name.startswith("_")}

    assert len(methods(Client)) > 20
    assert methods(Client) == methods(AsyncClient)


def test_it_answers_as_the_blocking_one_does_under_a_prefix_and_over_a_bad_line(client, service, stand_in, folder):
    lost = []

    def badly(request):
        assert request.path.startswith("/tools/wolfsift/")
        response = relay(
            SimpleNamespace(**vars(request) | {"path": request.path.removeprefix("/tools/wolfsift")}), service
        )
        if request.path.endswith("/jobs") and not lost:
            lost.append(response.json()["id"])
            return None
        whole, cut = response.content, 1000 if request.path.endswith("/events") else None
        return (
            response.status_code,
            {"Content-Length": len(whole), "Content-Type": response.headers["Content-Type"]},
            whole[:cut],
        )

    async def use(url):
        async with AsyncClient(url) as ours:
            job = await ours.submit("wine.csv", target="cultivar", optimizer=QUICK, labels={"way": "async"})
            events = [event async for event in ours.events(job)]
            listed = [each.id async for each in ours.jobs(labels={"way": "async"})]
            with pytest.raises(ServerError) as raised:
                await ours.job("absent")
            assert raised.value.status == 404
            asked = ours.wait(job), ours.report(job), ours.predict(job, "wine.csv"), ours.reduced_file(job)
            return events, listed, *await asyncio.gather(*asked)

    url = stand_in(badly).url + "/tools/wolfsift"
    events, listed, job, *answers = asyncio.run(use(url))
    assert lost == listed == [job.id]
    assert events == list(client.events(job))
    assert answers == [client.report(job), client.predict(job, "wine.csv"), client.reduced_file(job)]
    assert Client(url).features(job).indices == job.result.indices


def test_files_are_read_and_packed_off_the_event_loop(service, monkeypatch):
    threads, as_file = [], bodies._as_file

    class Watched(io.BytesIO):
        def read(self, size=-1):
            threads.append(threading.current_thread())
            return super().read(size)

    def watched(*arguments):
        threads.append(threading.current_thread())
        name, file, fields = as_file(*arguments)
        return name, Watched(file.getvalue()), fields

    async def upload():
        async with AsyncClient(service.url) as client:
            return await client.upload(*planted())

    monkeypatch.setattr(bodies, "_as_file", watched)
    assert asyncio.run(upload()).rows == 60
    assert len(threads) > 2
    assert threading.current_thread() not in threads


def test_a_wait_can_be_cancelled_and_leaves_the_loop_free(service):
    async def use():
        async with AsyncClient(service.url) as client:
            job = await client.submit(*planted(), **ENDLESS)
            try:
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(client.wait(job), 0.05)
            finally:
                job = await client.cancel(job)
            return job.status

    assert asyncio.run(use()) == "cancelled"


def test_the_blocking_client_works_inside_a_running_loop_as_in_a_notebook(client):
    async def cell():
        job = client.submit(*planted(), optimizer=QUICK)
        first = next(client.events(job))
        return first.iteration, client.wait(job).result.names, next(client.jobs()).id == job.id

    assert asyncio.run(cell()) == (1, ["x2"], True)
