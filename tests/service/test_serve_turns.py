"""Owners take turns for the API's helpers and threads."""

import asyncio
import os
import random
import signal
import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from types import SimpleNamespace

import httpx
import psutil
import pytest
from starlette.requests import ClientDisconnect

from tests.support import eventually
from tests.support.work import accepted, refusal, table, upload
from wolfsift_api.turns import Turns


def helpers(cluster):
    """They are the children of the process that they are forked from."""
    return [helper for origin in psutil.Process(cluster.api.pid).children() for helper in origin.children()]


def freeze_helpers(cluster):
    for helper in helpers(cluster):
        helper.suspend()


def spooled(cluster):
    return len(list(cluster.api.data_dir.glob("spool/*/*")))


@pytest.fixture
def ann(cluster):
    """Her service has exactly one helper, which is idle."""

    def dismiss_helpers():
        for helper in helpers(cluster):
            with suppress(psutil.NoSuchProcess):
                helper.kill()
        eventually(lambda: not helpers(cluster))

    dismiss_helpers()
    with cluster.client("ann-secret") as http, ThreadPoolExecutor(10) as pool:
        http.begin_upload = lambda: pool.submit(upload, http, "/datasets", table())
        accepted(http.begin_upload().result())
        try:
            yield http
        finally:
            dismiss_helpers()


def test_one_owners_stuck_uploads_do_not_hold_up_another(cluster, ann):
    stuck = []
    for _ in range(3):
        # Of two uploads, one gets the frozen helper, and the other leaves a new one idle.
        freeze_helpers(cluster)
        stuck += wait([ann.begin_upload(), ann.begin_upload()], return_when=FIRST_COMPLETED).not_done
    freeze_helpers(cluster)
    stuck += [ann.begin_upload() for _ in range(4)]
    eventually(lambda: spooled(cluster) == 7)
    assert not wait(stuck, 0.3).done

    with cluster.client("bob-secret") as bob:
        bob.timeout = 30
        assert accepted(upload(bob, "/datasets", table()))["rows"] == 60
    assert sum(helper.status() == psutil.STATUS_STOPPED for helper in helpers(cluster)) == 4
    cluster.api.signal_all(signal.SIGCONT)
    assert len({accepted(each.result())["id"] for each in stuck}) == 1


def test_the_reading_stops_when_its_caller_leaves(cluster, ann):
    freeze_helpers(cluster)
    ann.timeout = httpx.Timeout(30, read=0.3)
    with pytest.raises(httpx.ReadTimeout):
        ann.begin_upload().result()
    eventually(lambda: not helpers(cluster) and not spooled(cluster), seconds=20)


@pytest.mark.parametrize(
    ("death", "status", "cause"), [(signal.SIGKILL, 503, "memory"), (signal.SIGSEGV, 422, "damaged")]
)
def test_a_killed_reader_is_the_servers_fault_and_a_crashed_one_the_files(cluster, ann, death, status, cause):
    (reader,) = helpers(cluster)
    reader.suspend()
    sending = ann.begin_upload()
    eventually(lambda: spooled(cluster))
    assert not wait([sending], 0.5).done
    os.kill(reader.pid, death)
    cluster.api.signal_all(signal.SIGCONT)
    assert cause in refusal(sending.result(), status)
    accepted(ann.begin_upload().result())


def asker(owner, gone=False):
    async def is_disconnected():
        return gone

    return SimpleNamespace(owner=owner, request=SimpleNamespace(is_disconnected=is_disconnected))


def test_owners_alternate_and_work_whose_caller_left_never_starts():
    async def order():
        turns, served, gate = Turns(1, spare=0), [], threading.Event()
        askers = [*map(asker, "aaab"), asker("x", gone=True), *map(asker, "bc")]
        running = [
            turns.run(asker("first"), gate.wait),
            *(turns.run(each, served.append, each.owner) for each in askers),
        ]
        asyncio.get_running_loop().call_later(0.01, gate.set)
        ends = await asyncio.gather(*running, return_exceptions=True)
        assert [type(end) for end in ends if isinstance(end, Exception)] == [ClientDisconnect]
        return "".join(served)

    assert asyncio.run(order()) == "abcaba"


@pytest.mark.parametrize("seed", range(5))
def test_no_place_is_lost_or_overfilled_whoever_leaves_or_is_cancelled(seed):
    rng, turns, inside, seen = random.Random(seed), Turns(2, spare=1), [], []

    def work(owner):
        inside.append(owner)
        seen.append(list(inside))
        threading.Event().wait(0.001)
        inside.remove(owner)

    async def storm():
        owners = rng.choices("aaabcd", k=60)
        tasks = [asyncio.create_task(turns.run(asker(owner, rng.random() < 0.2), work, owner)) for owner in owners]
        await asyncio.sleep(0)
        for task in rng.sample(tasks[10:], 10):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        together = threading.Barrier(3, timeout=20)
        await asyncio.gather(*(turns.run(asker(owner), together.wait) for owner in "aab"))

    asyncio.run(storm())
    assert max(map(len, seen)) <= 3
    assert max(each.count(owner) for each in seen for owner in each) <= 2
