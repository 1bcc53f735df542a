"""Callbacks on real SQL and a real receiver, with the test in the worker's place."""

import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

import pytest
from sqlalchemy import select, true, update

from tests.service.peers import SECRET, Peer, running_peer
from tests.support import eventually
from tests.support.work import QUICK, table
from wolfsift import Spec
from wolfsift.spec.envelope import Envelope
from wolfsift_api.courier import Courier
from wolfsift_api.news import News
from wolfsift_services import callback_queue, callbacks, intake, jobs, queue, schema, studies, submission
from wolfsift_services.backend import Backend
from wolfsift_services.callback_queue import Reply

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


peer = pytest.fixture(running_peer)


@pytest.fixture
def backend(settings, peer):
    backend = Backend(settings.model_copy(update={"allowed_callbacks": [peer.url], "max_attempts": 1}))
    backend.database.migrate()
    yield backend
    backend.close()


@contextmanager
def delivering(backend, **changes):
    """As an API process does."""
    own = Backend(backend.settings.model_copy(update=changes))
    news, loop = News(backend.settings.redis_url), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_until_complete, args=[Courier(own, news).run()])
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(news.close)
        thread.join()
        own.close()


def submit(backend, url=None):
    folder, spec = backend.settings.data_dir, {"target": "label", "callback": url and {"url": url, "secret": SECRET}}
    (folder / "upload").write_bytes(table())
    body = intake.Body(json.dumps(spec | QUICK).encode(), folder / "upload")
    return submission.submit_job(backend, "ann", intake.receive(body, Spec, backend.settings, folder / "table"), None)


def owe(backend, urls, owner="ann"):
    ids = sorted(schema.new_id() for _ in urls)
    with backend.database.transaction() as sql:
        for work_id, url in zip(ids, urls, strict=True):
            callbacks.register(sql, "job", work_id, owner, Envelope(callback={"url": url, "secret": SECRET}))
        callbacks.owe(sql, dict.fromkeys(ids, "succeeded"))
    return ids


def rows(backend, **wanted):
    with backend.database.connect() as sql:
        return sql.execute(select(schema.callbacks).filter_by(**wanted).order_by(schema.callbacks.c.id)).all()


def make_due(backend, **values):
    with backend.database.transaction() as sql:
        sql.execute(update(schema.callbacks).filter_by(state="pending").values(due=0, **values))


def test_each_way_of_ending_is_called_back(backend, peer):
    failed, given_up, cancelled, deleted, unfinished = (submit(backend, peer.url).id for _ in range(5))
    queue.fail(backend, queue.claim(backend, "worker"), "It broke.")
    assert queue.claim(backend, "worker").job_id == given_up
    queue.release(backend, true(), "its worker died")
    jobs.cancel(backend, "ann", cancelled)
    jobs.remove(backend, "ann", deleted)
    assert jobs.get(backend, "ann", failed).callback.state == "pending"
    with delivering(backend):
        eventually(lambda: not rows(backend, state="pending"))
    ended = {failed: "job.failed", given_up: "job.failed", cancelled: "job.cancelled", deleted: "job.cancelled"}
    assert {job: [event["type"] for event in peer.events(job)] for job in ended} == {j: [t] for j, t in ended.items()}
    assert jobs.get(backend, "ann", unfinished).callback.state == "waiting"
    assert len(peer.seen) == 4

    jobs.cancel(backend, "ann", cancelled)
    jobs.remove(backend, "ann", failed)
    kept = [(row.id, row.state, row.secret) for row in rows(backend)]
    assert kept == [(given_up, "delivered", None), (cancelled, "delivered", None), (unfinished, "waiting", SECRET)]


def test_a_study_is_called_back_once_though_its_last_jobs_end_together(backend, peer):
    job = submit(backend)
    jobs.cancel(backend, "ann", job.id)
    fields = {"datasets": [job.dataset.id], "optimizers": dict.fromkeys("abcdef", "bpso"), "validation": None}
    request = fields | {"callback": {"url": peer.url, "secret": SECRET}, "labels": {"run": "7"}}
    study = submission.submit_study(backend, "ann", request, None)
    first, *others = [queue.claim(backend, "worker") for _ in study.jobs]
    queue.fail(backend, first, "It broke.")
    assert studies.get(backend, "ann", study.id).callback.state == "waiting"
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda claim: jobs.cancel(backend, "ann", claim.job_id), others))
    with delivering(backend):
        eventually(lambda: studies.get(backend, "ann", study.id).callback.state == "delivered")
    (event,) = peer.events(study.id)
    assert event["type"] == "study.failed"
    assert event["data"] == {"id": study.id, "status": "failed", "labels": {"run": "7"}}
    assert len(peer.seen) == 1


def test_an_attempt_lost_with_its_process_is_made_again_and_its_late_failure_changes_nothing(backend, peer):
    owe(backend, [peer.url])
    (lost,), _ = callback_queue.claim(backend, [])
    assert callback_queue.claim(backend, []) == ([], False)
    make_due(backend)
    (again,), _ = callback_queue.claim(backend, [])
    assert (again.message_id, again.body, again.number) == (lost.message_id, lost.body, 2)
    callback_queue.settle(backend, [(lost, Reply("Too late."))])
    assert rows(backend)[0].error is None
    callback_queue.settle(backend, [(again, Reply()), (lost, Reply("Too late.", final=True))])
    assert rows(backend)[0].state == "delivered"


def test_several_processes_deliver_each_call_once(backend, peer):
    ids = owe(backend, [f"{peer.url}/{number % 3}" for number in range(100)])
    with delivering(backend), delivering(backend):
        eventually(lambda: not rows(backend, state="pending"))
    assert sorted(request.headers["webhook-id"] for request in peer.seen) == [f"msg_{each}" for each in ids]


@on_sqlite
def test_a_refused_call_is_repeated_under_its_id(backend, peer):
    peer.routes["/hook"] = lambda _: (500 if len(peer.seen) == 1 else 200, {})
    (work_id,) = owe(backend, [peer.url.replace("//", "//ann:pw@") + "/hook?token=1"])
    with delivering(backend):
        (row,) = eventually(lambda: rows(backend, state="delivered"))
    first, second = peer.seen
    assert (row.attempts, row.error, row.url, row.shown_url) == (2, None, None, f"{peer.url}/hook")
    assert (second.path, second.headers["authorization"]) == ("/hook?token=1", "Basic YW5uOnB3")
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert int(first.headers["webhook-timestamp"]) < int(second.headers["webhook-timestamp"])
    assert len({json.dumps(event) for event in peer.events(work_id)}) == 1


@on_sqlite
def test_the_answer_decides_what_follows(backend, peer, monkeypatch):
    def endless(request):
        request.answer(200, {})
        while True:
            request.wfile.write(bytes(2**16))

    monkeypatch.setattr(callback_queue, "backoff", lambda failures: 100)
    monkeypatch.setattr("wolfsift_api.courier.ATTEMPT_SECONDS", 1.5)
    peer.routes |= {"/gone": (410, {}), "/busy": (429, {"Retry-After": 900}), "/moved": (307, {"Location": "/new"})}
    peer.routes |= {"/silent": peer.hang, "/endless": endless}
    owe(backend, [peer.url + path for path in peer.routes])
    with delivering(backend):
        eventually(lambda: all(row.error or row.state == "delivered" for row in rows(backend)))
    gone, busy, moved, silent, talkative = rows(backend)
    assert (gone.state, gone.secret, talkative.state) == ("failed", None, "delivered")
    assert [round(row.due - time.time(), -2) for row in (busy, moved, silent)] == [900, 100, 100]
    assert "410 Gone" in gone.error
    assert "redirects are not followed" in moved.error
    assert "did not answer in time" in silent.error
    assert not peer.at("/new")

    make_due(backend, ended_at=time.time() - 73 * 3600)
    with delivering(backend, allowed_callbacks=[]):
        eventually(lambda: not rows(backend, state="pending"))
    assert all("WOLFSIFT_ALLOWED_CALLBACKS" in row.error for row in rows(backend, attempts=2, state="failed"))
    assert (len(rows(backend, attempts=2)), len(peer.seen)) == (3, 5)


def test_backoff_grows_with_jitter_to_a_ceiling():
    delays = [[callback_queue.backoff(failures) for _ in range(20)] for failures in (1, 2, 3, 10, 10_000)]
    assert all(max(earlier) <= min(later) for earlier, later in pairwise(delays))
    assert all(len(set(each)) > 1 for each in delays)
    assert max(delays[0]) <= 2
    assert max(delays[-1]) <= 6 * 3600


@on_sqlite
def test_a_silent_receiver_and_a_backlog_hold_up_nobody_else(backend, peer, monkeypatch):
    monkeypatch.setattr("wolfsift_api.courier.ATTEMPT_SECONDS", 200)
    monkeypatch.setattr(callback_queue, "MOST_FOR_OWNER", 8)
    with Peer() as other:
        peer.routes |= {f"/slow/{number}": peer.hang for number in range(50)}
        owe(backend, [f"{peer.url}/slow/0"] * 50)
        owe(backend, [f"{peer.url}/slow/{number}" for number in range(50)], "bob")
        quick = [*owe(backend, [peer.url]), *owe(backend, [other.url], "bob"), *owe(backend, [peer.url], "cy")]
        with delivering(backend, allowed_callbacks=[peer.url, other.url]):
            eventually(lambda: [row.id for row in rows(backend, state="delivered")] == quick)
            assert [len(rows(backend, owner=name, attempts=1, state="pending")) for name in ("ann", "bob")] == [2, 4]
            peer.closing.set()
