import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import psutil

from tests.support.work import QUICK, events, finish, submit

RUNS, ITERATIONS = 8, 100_000


def test_a_long_jobs_events_are_replayed_in_little_memory(service):
    with service.client() as http:
        job_id = finish(http, submit(http, runs=RUNS, **QUICK))["id"]
        # Running this many iterations would take minutes.
        curve = {"fitness": [1 / step for step in range(1, ITERATIONS + 1)], "size": list(range(1, ITERATIONS + 1))}
        with closing(sqlite3.connect(service.data_dir / "wolfsift.db")) as sql, sql:
            lengthen = "UPDATE searches SET outcome = json_set(outcome, '$.curve', json(?)) WHERE job_id = ?"
            sql.execute(lengthen, (json.dumps(curve), job_id))

        api = psutil.Process(service.child("api"))
        before, readers = api.memory_info().rss, [events(http, job_id) for _ in range(4)]
        with ThreadPoolExecutor(4) as pool:
            assert [first[0] for first in pool.map(next, readers)] == ["0-1"] * 4
        assert api.memory_info().rss - before < 200 * 2**20
        for reader in readers:
            reader.close()

        resumed = [
            (data["search"], data["iteration"], data["size"])
            for *_, data in islice(events(http, job_id, "2-97500"), 4000)
        ]
        assert resumed == [(2, step, step) for step in range(97_501, 100_001)] + [
            (3, step, step) for step in range(1, 1501)
        ]
        assert [event_id for event_id, *_ in events(http, job_id, "7-99999")] == ["7-100000", "end"]
        assert http.get(f"/jobs/{job_id}/events", headers={"Last-Event-ID": "end"}).status_code == 204
        http.delete(f"/jobs/{job_id}")
