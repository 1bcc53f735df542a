"""Owners take turns for workers."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
from sqlalchemy import event, update

from tests.service.in_process import multiply, store, submit, submit_on, submit_study
from tests.support import eventually
from tests.support.work import ENDLESS, QUICK, accepted, finish, table, upload
from wolfsift_services import jobs, queue, schema

searches = schema.searches.c


def leave(backend, claim):
    """As finishing does, it frees the worker."""
    with backend.database.transaction(durable=False) as sql:
        this = update(schema.searches).where(searches.job_id == claim.job_id, searches.number == claim.number)
        sql.execute(this.values(state="done"))


def run_one(backend):
    leave(backend, claim := queue.claim(backend, "worker"))
    time.sleep(0.002)  # SQLite's clock counts milliseconds, and no real search is as short as one.
    return claim.job_id


def test_behind_2000_jobs_another_owner_goes_next_and_has_every_other_turn_to_its_end(backend):
    multiply(backend, submit(backend), 2000)
    run_one(backend)
    other = submit(backend, owner="bob", runs=12)
    assert [run_one(backend) == other for _ in range(26)] == [True, False] * 12 + [False, False]


def test_deleting_each_job_as_it_runs_wins_no_turn(backend):
    multiply(backend, submit(backend), 5)
    other, turns = submit(backend, owner="bob", runs=3), []
    for _ in range(6):
        turns.append(job_id := run_one(backend))
        if job_id != other:
            jobs.remove(backend, "ann", job_id)
    assert turns.count(other) == 3


def test_slow_searches_do_not_win_their_owner_more_workers(backend):
    slow = submit(backend, runs=30)
    held = [queue.claim(backend, "worker") for _ in range(4)]
    quick = submit(backend, owner="bob", runs=30)
    for claim in held[:2]:
        leave(backend, claim)
    assert [run_one(backend) for _ in range(30)] == [quick] * 30
    assert run_one(backend) == slow


def test_a_free_worker_always_goes_to_a_waiting_owner_who_has_the_fewest(backend):
    draw, owners = random.Random(0), ["ann", "bob", "cy"]
    stored = {owner: store(backend, owner=owner) for owner in owners}
    waiting, running, whose = Counter(), [], {}
    for _ in range(120):
        if draw.random() < 0.15:
            owner, runs = draw.choice(owners), draw.choice([1, 3, 20])
            whose[submit_on(backend, stored[owner], owner, runs=runs)] = owner
            waiting[owner] += runs
        elif len(running) == 5:
            leave(backend, running.pop(draw.randrange(5)))
        elif claim := queue.claim(backend, "worker"):
            held = Counter(whose[each.job_id] for each in running)
            assert held[whose[claim.job_id]] == min(held[owner] for owner in +waiting)
            waiting[whose[claim.job_id]] -= 1
            running.append(claim)
        else:
            assert not +waiting
    assert set(whose.values()) == set(owners)


def test_a_small_job_passes_its_owners_study_whatever_turn_the_others_have_reached(backend):
    submit(backend, owner="bob", runs=40)
    for _ in range(20):
        run_one(backend)
    dataset = store(backend)
    submit_study(backend, dataset, runs=50)
    small = submit_on(backend, dataset)
    assert small in [run_one(backend) for _ in range(6)]


def test_an_owner_whose_jobs_are_from_a_later_release_holds_up_nobody(backend):
    later, ours = submit(backend), submit(backend, owner="bob", runs=2)
    with backend.database.transaction() as sql:
        sql.execute(update(schema.jobs).where(schema.jobs.c.id == later).values(format=schema.JOB_FORMAT + 1))
    assert [queue.claim(backend, "worker").job_id for _ in range(2)] == [ours, ours]


def test_workers_who_claim_at_once_take_every_search_of_every_owner_once(backend):
    wanted = {(submit(backend, owner=owner, runs=runs), runs) for owner, runs in (("ann", 3), ("bob", 60), ("cy", 1))}
    with ThreadPoolExecutor(32) as pool:
        claims = list(pool.map(lambda worker: queue.claim(backend, str(worker)), range(64)))
    assert {(claim.job_id, claim.number) for claim in claims} == {(job, n) for job, runs in wanted for n in range(runs)}


def effort_of_a_claim(backend):
    """The steps of SQLite's machine, or the most rows that a node of PostgreSQL's plans goes through."""
    statements, steps = [], []
    with backend.database.connect() as sql:
        event.listen(sql.engine, "before_cursor_execute", note := lambda *call: statements.append(call[2:4]))
        if sql.dialect.name == "sqlite":
            sql.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)
    assert queue.claim(backend, "worker")
    event.remove(sql.engine, "before_cursor_execute", note)
    if steps:
        return len(steps)

    def rows(node):
        return max([node["Actual Rows"] + node.get("Rows Removed by Filter", 0), *map(rows, node.get("Plans", []))])

    with backend.database.connect() as sql:
        queries = [each for each in statements if each[0].startswith(("WITH", "SELECT", "UPDATE"))]
        plans = [sql.exec_driver_sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", values) for query, values in queries]
        return max(rows(plan.scalar()[0]["Plan"]) for plan in plans)


def test_a_claim_does_not_read_the_backlog(backend):
    multiply(backend, job_id := submit(backend, runs=2), 1000)
    with backend.database.transaction() as sql:
        sql.execute(update(schema.searches).values(state="done"))
        sql.execute(update(schema.jobs).where(schema.jobs.c.id != job_id).values(status="succeeded"))
        if sql.dialect.name == "postgresql":
            sql.exec_driver_sql("ANALYZE")  # Its statistics now say that nothing is ever queued.
    multiply(backend, job_id, 1500)
    assert effort_of_a_claim(backend) < 1000


def test_another_keys_job_overtakes_a_backlog_on_real_workers(cluster):
    with cluster.client("ann-secret") as ann, cluster.client("bob-secret") as bob:
        ours, theirs = (accepted(upload(http, "/datasets", table(41)))["id"] for http in (ann, bob))
        blocker = accepted(ann.post("/jobs", json={"dataset": ours, **ENDLESS}))["id"]
        eventually(lambda: ann.get(f"/jobs/{blocker}").json()["started_at"])
        backlog = [accepted(ann.post("/jobs", json={"dataset": ours, **QUICK}))["id"] for _ in range(5)]
        other = accepted(bob.post("/jobs", json={"dataset": theirs, **QUICK}))["id"]
        ann.post(f"/jobs/{blocker}/cancel")
        assert finish(bob, other)["started_at"] <= min(finish(ann, job)["started_at"] for job in backlog)


def test_one_owners_stuck_submissions_leave_threads_for_anothers(cluster):
    with cluster.client("ann-secret") as ann, cluster.client("bob-secret") as bob, ThreadPoolExecutor(12) as pool:
        ours, theirs = ({"dataset": accepted(upload(http, "/datasets", table(42)))["id"]} for http in (ann, bob))
        with psycopg.connect(cluster.settings["database_url"]) as sql:
            sql.execute("SELECT FROM datasets WHERE id = %(dataset)s FOR UPDATE", ours)
            stuck = [pool.submit(ann.post, "/jobs", json=ours | QUICK) for _ in range(12)]
            eventually(lambda: sql.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0] >= 4)
            other = accepted(bob.post("/jobs", json=theirs | QUICK))["id"]
            assert not any(each.done() for each in stuck)
        for job in [accepted(each.result())["id"] for each in stuck]:
            ann.delete(f"/jobs/{job}")
        assert finish(bob, other)["status"] == "succeeded"
