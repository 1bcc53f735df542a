"""A stored file that has changed is never used."""

import io
import pickle
import re
import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.support.work import QUICK, WAIT, accepted, finish, refusal, submit, table, upload
from wolfsift import InvalidInput
from wolfsift.data.reader import read_table
from wolfsift.data.spec import TableSpec
from wolfsift.data.stored import load_table, save_table
from wolfsift_services.backend import Backend
from wolfsift_services.errors import Conflict
from wolfsift_services.settings import Settings
from wolfsift_services.storage import Storage

ADVICE = "damaged.* Upload the (same )?file again"


def flipped(content, place, bit=0):
    damaged = bytearray(content)
    damaged[place] ^= 1 << bit
    return bytes(damaged)


def damages(content, count):
    """Flipped bits, runs of zeros and cuts, all over the file."""
    rng = np.random.default_rng(0)
    for place in rng.integers(len(content), size=count).tolist():
        zeros = bytes(len(content[place : place + 64]))
        yield from (
            flipped(content, place, place % 8),
            content[:place] + zeros + content[place + 64 :],
            content[:place],
        )


def stored(loaded):
    save_table(loaded, file := io.BytesIO())
    return file.getvalue()


def assert_damage_is_refused(storage, file, count):
    """Only the padding of an array's description may change unnoticed, and it changes nothing that is read."""
    content, messages = file.read_bytes(), []
    right, header = stored(load_table(io.BytesIO(content))), pickle.dumps(storage.header(file.stem))
    for damaged in damages(content, count):
        if damaged == content:
            continue
        file.write_bytes(damaged)
        try:
            assert pickle.dumps(storage.header(file.stem)) == header
            assert stored(storage.table(file.stem)) == right
            storage.erase(file.name)
        except Conflict as error:
            messages.append(str(error))
    assert len(messages) > 2 * count
    assert all(re.search(f"{file.stem} is {ADVICE}", message) for message in messages)


@pytest.fixture(params=["1", "2"])
def released(request, tmp_path, redis):
    """What that release stored, opened by this one."""
    source = Path(__file__).with_name("stored") / request.param
    shutil.copytree(source / "datasets", tmp_path / "datasets")
    with closing(sqlite3.connect(tmp_path / "wolfsift.db")) as database:
        database.executescript((source / "wolfsift.sql").read_text())
    backend = Backend(Settings(data_dir=tmp_path, database_url=None, storage_url=None, redis_url=redis.url))
    backend.database.migrate()
    yield backend.storage, min((tmp_path / "datasets").glob("*.table"))
    backend.close()


def test_a_table_of_an_earlier_release_is_checked(released):
    assert_damage_is_refused(*released, count=50)


def test_a_process_without_sql_checks_it_too(released):
    storage, file = released
    lent = pickle.loads(pickle.dumps(storage.lend(file.stem)))
    assert lent.header().summary.rows == storage.table(file.stem).summary.rows
    file.write_bytes(flipped(file.read_bytes(), -9))
    with pytest.raises(Conflict, match=ADVICE):
        lent.table()


@pytest.mark.parametrize("kind", [np.array, csr_array])
def test_a_new_table_is_checked(tmp_path, kind):
    values = np.random.default_rng(1).poisson(0.1, (60, 40)) * 1.5
    loaded = read_table(kind(values), TableSpec(), y=np.arange(60) % 2)
    assert kind is np.array or loaded.sparse
    (file := tmp_path / "new.table").write_bytes(stored(loaded))
    assert_damage_is_refused(Storage(str(tmp_path), 0), file, count=50)


def test_a_damaged_shape_takes_no_memory():
    content = stored(read_table(table(), TableSpec(target="label")))
    damaged = content.replace(b"(20, 60), }     ", b"(20, 6000000), }")
    assert damaged != content
    tracemalloc.start()
    with pytest.raises(InvalidInput, match="damaged"):
        load_table(io.BytesIO(damaged), len(damaged))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_mending_writes_only_what_is_missing_or_different(tmp_path):
    storage, file = Storage(str(tmp_path / "kept"), 2**20), tmp_path / "kept" / "one.table"
    (original := tmp_path / "upload").write_bytes(content := stored(read_table(table(), TableSpec(target="label"))))
    assert storage.mend(file.name, original)
    for damaged in (flipped(content, -20), content[:-1], content + b"\0", b""):
        file.write_bytes(damaged)
        assert storage.mend(file.name, original)
        assert file.read_bytes() == content
    assert not storage.mend(file.name, original)


def test_a_job_on_a_damaged_table_fails_once_and_an_upload_repairs_it(service):
    content = table(seed=901, features=100)
    with service.client() as http:
        dataset = accepted(upload(http, "/datasets", content))["id"]
        file = service.data_dir / "datasets" / f"{dataset}.table"
        right = file.read_bytes()
        file.write_bytes(right[:-20_000] + bytes(2**14) + right[2**14 - 20_000 :])
        failed = accepted(http.post("/jobs", json={"dataset": dataset, **QUICK}, headers=WAIT))
        assert f"{dataset} is damaged" in failed["error"]
        assert len(service.records("search started", job=failed["id"])) == 1

        file.write_bytes(flipped(right, 40))
        assert "damaged" in refusal(http.post("/jobs", json={"dataset": dataset, **QUICK}), 409)

        job = finish(http, submit(http, content, **QUICK))
        assert (job["status"], job["dataset"]["id"], file.read_bytes()) == ("succeeded", dataset, right)


def test_a_damaged_model_neither_predicts_nor_is_downloaded(service):
    with service.client() as http:
        job = finish(http, submit(http, table(seed=902), **QUICK))
        model = http.get(f"/jobs/{job['id']}/model").content
        (file,) = (each for each in (service.data_dir / "datasets").glob("*.model") if each.read_bytes() == model)
        for damaged in (flipped(model, -100), bytes(len(model))):
            file.write_bytes(damaged)
            predicted = http.post(f"/jobs/{job['id']}/predictions", files={"file": table()})
            for response in (predicted, http.get(f"/jobs/{job['id']}/model")):
                assert "model is damaged" in refusal(response, 409)
