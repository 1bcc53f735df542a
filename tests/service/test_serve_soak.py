"""The soak's checks can fail."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import httpx
import pytest
from standardwebhooks import Webhook

from benchmarks.soak.checks import Listed, Seen, count_failures
from benchmarks.soak.witnesses import Receiver

JOBS = [Listed(number, f"job-{number}", "succeeded") for number in range(3)]
CALLS = [(job.id, job.status) for job in JOBS]
WELL = Seen(["a", "b", "a"], JOBS, [job.id for job in JOBS], CALLS + CALLS[:1], 0, [12, 15, 12], 12, 0)


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ({}, []),
        ({"digests": ["a", None, "a"]}, ["Lost"]),
        ({"listed": JOBS[1:], "callbacks": CALLS[1:]}, ["Lost"]),
        ({"listed": [*JOBS, Listed(0, "twin", "queued")]}, ["Duplicated"]),
        ({"endings": ["job-0", "job-0"]}, ["Duplicated"]),
        ({"digests": ["a", "b", "b"]}, ["Changed"]),
        ({"callbacks": CALLS[1:]}, ["Ended"]),
        ({"callbacks": [*CALLS, ("job-0", "failed")]}, ["Callbacks"]),
        ({"forged_callbacks": 1}, ["Callbacks"]),
        ({"connections": [12, 13, 13, 12]}, ["Connections"]),
        ({"unfelt_faults": 1}, ["Locks"]),
    ],
)
def test_each_failure_is_counted_under_its_own_name(change, failing):
    failures = count_failures(replace(WELL, **change), ["a", "b"])
    assert [name.split()[0] for name, count in failures.items() if count] == failing


def test_the_receiver_believes_only_a_signed_call():
    body, now = json.dumps({"data": {"id": "job-0", "status": "succeeded"}}), datetime.now(UTC)
    with Receiver() as receiver:
        headers = {"webhook-id": "one", "webhook-timestamp": str(int(now.timestamp()))}
        headers["webhook-signature"] = Webhook(receiver.secret).sign("one", now, body)
        for content in (body, body.replace("job-0", "job-1")):
            httpx.post(receiver.url, content=content, headers=headers, trust_env=False)
    assert (receiver.verified, len(receiver.forged)) == (CALLS[:1], 1)
