"""A job that lasts long enough to be interrupted."""

from collections import Counter
from functools import cache

import wolfsift
from tests.support import eventually
from tests.support.work import accepted, finish, table, without_clock

LEASE = 2
ITERATIONS = 2000
LONG = {"optimizer": {"name": "ibgwo4", "iterations": ITERATIONS, "population": 300}, "runs": 2, "validation": None}


@cache
def undisturbed():
    return without_clock(wolfsift.select(table(), target="label", **LONG).model_dump(mode="json"))


def started(service, job_id, **fields):
    return eventually(lambda: service.records("search started", job=job_id, **fields), pause=0.005)[0]


def assert_undisturbed(service, job_id):
    with service.client() as http:
        assert finish(http, job_id)["status"] == "succeeded"
        assert without_clock(accepted(http.get(f"/jobs/{job_id}/report"))) == undisturbed()


def starts(service, job_id):
    return Counter(line["search"] for line in service.records("search started", job=job_id))
