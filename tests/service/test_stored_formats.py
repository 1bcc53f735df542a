"""What each release stored still opens. A folder under stored/ is never edited."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import Serve
from tests.support.work import WAIT, accepted, events


def contains(now, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(key in now and contains(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(contains, now, then))
    return now == then


@pytest.mark.parametrize("stored", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name)
def test_a_data_folder_opens_whole(stored, tmp_path):
    service = Serve(tmp_path, workers=1)
    shutil.copytree(stored / "datasets", service.data_dir / "datasets")
    with closing(sqlite3.connect(service.data_dir / "wolfsift.db")) as database:
        database.executescript((stored / "wolfsift.sql").read_text())
    answers = json.loads((stored / "answers.json").read_text())

    with service, service.client() as http:
        for path, answer in answers.items():
            assert contains(accepted(http.get(path)), answer), path
            if path.endswith("/report"):
                assert "<svg" in http.get(f"{path}.html").text
        job = next(answer for path, answer in answers.items() if path.startswith("/jobs/"))
        assert len(list(events(http, job["id"]))) > 3
        again = accepted(http.post("/jobs", json=job["spec"], headers=WAIT))
        assert again["dataset"]["rows"] == 24
        assert {"g0", "g1"} & set(again["result"]["names"])
