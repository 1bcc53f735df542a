"""What each release stored still opens. A folder under stored/ is never edited."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import wolfsift
from tests.support import Serve
from tests.support.work import WAIT, accepted, events, refusal
from wolfsift_services.packed import PackedJson


def contains(now, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(key in now and contains(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(contains, now, then))
    return now == then


def test_a_report_that_was_stored_compressed_opens():
    assert (
        PackedJson().process_result_value("zlib:eAGrVspLzE0tVrKKVnIvOrzt8PxUpdhaAFdaCIA=", None)
        == '{"names":["Größe"]}'
    )


def expect_no_model(http, stored, answers):
    job = next(path for path in answers if path.startswith("/jobs/"))
    for response in (http.get(f"{job}/model"), http.get(f"{job}/held-out")):
        assert "release 0.1" in refusal(response, 409)
        assert "`spec` again" in refusal(response, 409)
    assert len(http.get(f"{job}/reduced").text.splitlines()) == 25


def expect_the_same_predictions(http, stored, answers):
    for job, (rows, then) in json.loads((stored / "predictions.json").read_text()).items():
        model = wolfsift.load_model(http.get(f"{job}/model").content)
        for now in (accepted(http.post(f"{job}/predictions", json=rows)), model.answer(rows).model_dump()):
            numbers = "probabilities" if then["classes"] else "predictions"
            np.testing.assert_allclose(now[numbers], then[numbers], atol=1e-5, err_msg=job)
            assert not then["classes"] or now["predictions"] == then["predictions"], job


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
            if path.startswith("/datasets/"):
                assert accepted(http.post("/pages/preview", json={"dataset": answer["id"]}))["understood"]
        check = expect_the_same_predictions if (stored / "predictions.json").exists() else expect_no_model
        check(http, stored, answers)
        job = next(answer for path, answer in answers.items() if path.startswith("/jobs/"))
        assert len(list(events(http, job["id"]))) > 3
        again = accepted(http.post("/jobs", json=job["spec"], headers=WAIT))
        assert again["dataset"]["rows"] == 24
        assert {"g0", "g1"} & set(again["result"]["names"])
