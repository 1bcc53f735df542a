"""Storage in a bucket, when that is missing, frozen or set up wrongly."""

import io
import signal
import socket
from contextlib import suppress

import httpx
import numpy as np
import pytest

from tests.support import eventually
from tests.support.wolfsift import Part
from tests.support.work import refusal, table, upload
from wolfsift import InvalidInput
from wolfsift_services.errors import Conflict, Unavailable
from wolfsift_services.storage import Storage


@pytest.fixture
def module(s3, monkeypatch):
    for name, value in s3.settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("AWS_PROFILE", "AWS_ENDPOINT_URL_S3", "AWS_REQUEST_CHECKSUM_CALCULATION"):
        monkeypatch.delenv(name, raising=False)
    from wolfsift_services import s3 as module

    return module


@pytest.fixture
def storage(module):
    return Storage("s3://wolfsift/other/", 0)


def test_files_of_any_size_go_without_checksums_that_other_stores_refuse(module, s3, monkeypatch):
    sent, client = [], module.client()
    client.meta.events.register("before-send", lambda request, **_: sent.append(request))
    monkeypatch.setattr(module, "client", lambda: client)
    monkeypatch.setattr(module, "PART_BYTES", 5 * 2**20)
    bucket = module.Bucket("wolfsift/other/")
    for size in (10, 5 * 2**20 + 10):
        bucket.put("file", io.BytesIO(content := np.random.default_rng(0).bytes(size)))
        file, stated = bucket.open("file")
        assert (file.read(), stated) == (content, size)
    bucket.erase("file")
    assert "other/" not in s3.listing()
    assert any("partNumber=2" in request.url for request in sent)
    assert [name for request in sent for name in request.headers if "checksum" in name.lower()] == []


def test_a_missing_bucket_is_an_outage_and_a_missing_file_is_not(storage):
    storage.check()
    with pytest.raises(Conflict, match="missing"):
        storage.table("gone")
    lost = Storage("s3://no-such-bucket", 0)
    lost.try_out()
    for call in (lost.check, lambda: lost.table("gone"), lambda: lost.put("file", b"1")):
        with pytest.raises(Unavailable, match="bucket does not exist"):
            call()


def test_a_frozen_store_is_given_up_and_used_again_when_it_wakes(module, storage, s3, monkeypatch):
    monkeypatch.setattr(module, "SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(module, "REST_SECONDS", 0.5)
    s3.signal_all(signal.SIGSTOP)
    try:
        with pytest.raises(Unavailable, match="down"):
            storage.put("large", bytes(2**25))  # More than the sockets hold.
        with pytest.raises(Unavailable, match="does not answer"):
            storage.erase("large")
    finally:
        s3.signal_all(signal.SIGCONT)

    def works():
        try:
            storage.erase("large")
        except Unavailable:
            return False
        return True

    eventually(works)


def test_a_silent_store_is_asked_few_enough_times_to_answer_within_a_minute(module, monkeypatch):
    seconds = module.SILENCE_SECONDS
    monkeypatch.setattr(module, "SILENCE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(Unavailable):
            Storage("s3://wolfsift", 0).table("any")
        silent.setblocking(False)
        tries = 0
        with suppress(BlockingIOError):
            while True:
                silent.accept()[0].close()
                tries += 1
    assert 0 < tries * seconds <= 30


def test_a_setting_that_cannot_work_is_refused(module, s3, tmp_path):
    (tmp_path / "file").touch()
    for url, cause in {
        "s3://no such bucket": "Invalid bucket name",
        "gs://bucket": "must be a folder, or s3://",
        f"{tmp_path}/file/datasets": "Not a directory",
    }.items():
        with pytest.raises(InvalidInput, match=f"WOLFSIFT_STORAGE_URL.*{cause}"):
            Storage(url, 0).try_out()

    def check_keys(after):
        httpx.post(f"{s3.endpoint}/moto-api/reset-auth", content=after, trust_env=False).raise_for_status()

    check_keys(b"0")
    try:
        with pytest.raises(InvalidInput, match="InvalidAccessKeyId"):
            Storage("s3://wolfsift", 0).try_out()
    finally:
        check_keys(b"inf")


def test_the_service_is_ready_only_while_its_bucket_exists(redis, s3, tmp_path):
    settings = s3.settings | {"WOLFSIFT_STORAGE_URL": "s3://late", "redis_url": redis.url}
    with Part(tmp_path, "api", "--port", 0, **settings) as api, api.client() as http:
        for response in (http.get("/readyz"), upload(http, "/datasets", table())):
            assert "bucket does not exist" in refusal(response, 503)
        httpx.put(f"{s3.endpoint}/late", trust_env=False).raise_for_status()
        assert [http.get("/readyz").status_code, upload(http, "/datasets", table()).status_code] == [200, 201]
