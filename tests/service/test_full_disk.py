"""`wolfsift serve` on a small file system of its own, which really is full."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import Serve
from tests.support.work import ENDLESS, QUICK, WAIT, accepted, refusal, submit, table, upload

DISK_BYTES = 16 * 2**20
MOUNT = f'mount -t tmpfs -o size={DISK_BYTES},mode=700 tmpfs "$0" && exec "$@"'


@pytest.fixture
def cramped(tmp_path):
    service = Serve(tmp_path, workers=1)
    service.data_dir.mkdir()
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, str(service.data_dir)]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    service.command = [*mounted, *service.command]
    with service:
        service.disk = Path(f"/proc/{service.pid}/root{service.data_dir}")
        yield service


def fill(disk):
    with suppress(OSError), (disk / "another-program").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    assert shutil.disk_usage(disk).free == 0


def test_cancelling_and_deleting_work_and_free_space(cramped):
    disk = cramped.disk
    with cramped.client() as http:
        dataset = accepted(upload(http, "/datasets", table(rows=300, features=400)))["id"]
        http.delete(f"/jobs/{submit(http, **QUICK)}")  # This empties SQLite's log, so it has no old pages to reuse.
        # These curves are more than the room that is kept, and the disk fills before they have left the log.
        long = {"optimizer": {"name": "random", "iterations": 10_000, "population": 4}, "validation": None, "runs": 6}
        large = accepted(upload(http, "/jobs", table(rows=20, features=3), WAIT, **long))["id"]
        body = {"datasets": [dataset], "optimizers": {"a": ENDLESS["optimizer"]}, "runs": 2, "validation": None}
        endless, study = submit(http, **ENDLESS), accepted(http.post("/studies", json=body))["id"]

        fill(disk)
        refusal(upload(http, "/datasets", table(1)), 503)
        for path in (f"/jobs/{endless}", f"/studies/{study}"):
            fill(disk)
            assert accepted(http.post(f"{path}/cancel"))["status"] == "cancelled"
        for path, least in (
            (f"/studies/{study}", 0),
            (f"/jobs/{large}", len(http.get(f"/jobs/{large}/report").content)),
            (f"/datasets/{dataset}", 300 * 400 * 4),
        ):
            fill(disk)
            assert http.delete(path).status_code == 204
            refusal(http.get(path), 404)
            assert shutil.disk_usage(disk).free >= least
        assert accepted(upload(http, "/jobs", table(2), WAIT, **QUICK))["status"] == "succeeded"
    assert cramped.records("disk full")
