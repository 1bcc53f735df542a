"""Every client reads a Redis URL alike, and one that cannot work is refused."""

import os
from contextlib import closing, contextmanager

import pytest
from redis import Redis as Client

from tests.support.processes import free_port
from tests.support.servers import Redis, certificate
from wolfsift import InvalidInput
from wolfsift_services.broker import QUEUE, Broker, celery_app
from wolfsift_services.settings import Settings

PASSWORD, ESCAPED = "p@ss/w%41", "p%40ss%2Fw%2541"


@pytest.fixture(scope="module")
def guarded(need, tmp_path_factory):
    """One server with passwords, on a port, a socket and TLS."""
    need("redis-server", "openssl")
    folder, tls_port = tmp_path_factory.mktemp("redis"), free_port()
    authority, key = certificate(folder)
    tls = ["--tls-port", tls_port, "--tls-cert-file", authority, "--tls-key-file", key, "--tls-auth-clients", "no"]
    users = ["--user", "ann", "on", ">hers", "~*", "&*", "+@all", "--user", "reader", "on", ">his", "~*", "+@read"]
    with Redis(folder, "--requirepass", PASSWORD, "--unixsocket", folder / "s", *tls, *users) as server:
        server.fill = lambda url: url.format(
            tcp=f"127.0.0.1:{server.port}", tls=tls_port, ca=authority, socket=folder / "s", password=ESCAPED
        )
        yield server


@contextmanager
def started(url):
    with closing(Broker(Settings(redis_url=url))) as broker:
        broker.try_out()
        yield broker


def assert_a_summons_arrives(url, inspector):
    with started(url) as broker, celery_app(Settings(redis_url=url)) as worker:
        assert broker.reachable()
        for _ in range(2):
            broker.summon_worker()
        broker.flush(20)
        assert inspector.llen(QUEUE) == 1  # The second saw the first waiting.
        with worker.connection_for_read() as connection:
            assert connection.default_channel.basic_get(QUEUE, no_ack=True)


@pytest.mark.parametrize(
    ("url", "database"),
    [
        ("redis://:{password}@{tcp}/3", 3),
        ("redis://:{password}@{tcp}?db=1", 1),
        ("redis://ann:hers@{tcp}/0?db=2&protocol=2", 2),
        ("redis://{tcp}/?username=ann&password=hers&protocol=3&socket_timeout=5&health_check_interval=9", 0),
        ("unix://:{password}@{socket}?db=4&socket_timeout=5", 4),
        ("rediss://ann:hers@localhost:{tls}/5?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={ca}", 5),
        ("rediss://ann:hers@127.0.0.1:{tls}/6?ssl_ca_certs={ca}&ssl_check_hostname=false", 6),
        ("rediss://ann:hers@127.0.0.1:{tls}/7?ssl_cert_reqs=CERT_NONE", 7),
    ],
)
def test_celery_and_the_service_meet_in_the_database_that_is_named(guarded, url, database):
    with Client("127.0.0.1", guarded.port, database, PASSWORD) as inspector:
        assert_a_summons_arrives(guarded.fill(url), inspector)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://ann:hunter@{tcp}", "invalid username-password"),
        ("redis://{tcp}", "(?i)authenticat"),
        ("redis://reader:his@{tcp}", "no permissions"),
        ("redis://ann:hers@{tcp}/99", "out of range"),
        ("redis://ann:hers@{tcp}/jobs", "number of a database"),
        ("redis://ann:hers@{tcp}?db=one", "'db'"),
        ("redis://ann:hers@{tcp}?protocol=4", "protocol must be"),
        ("redis://ann:hers@{tcp}?decode_responses=true", "no option decode_responses"),
        ("redis://ann:hers@{tcp}?ssl_cert_reqs=none", "no option ssl_cert_reqs"),
        ("redis://ann:hunter/2@{tcp}", "escape"),
        ("rediss://ann:hers@localhost:{tls}?ssl_cert_reqs=yes", "ssl_cert_reqs must be"),
        ("rediss://ann:hers@localhost:{tls}", "certificate verify failed"),
        ("rediss://ann:hers@127.0.0.1:{tls}?ssl_ca_certs={ca}", "mismatch"),
        ("rediss://ann:hers@localhost:{tls}?ssl_ca_certs={ca}.gone", "ssl_ca_certs"),
        ("sentinel://{tcp}", "one server"),
    ],
)
def test_a_url_that_cannot_work_is_refused_with_its_cause(guarded, url, cause):
    with pytest.raises(InvalidInput, match=cause) as refused, started(guarded.fill(url)):
        pass
    assert "WOLFSIFT_REDIS_URL" in str(refused.value)
    assert "hunter" not in str(refused.value)


def test_a_cluster_is_refused_and_a_server_that_is_down_is_not(tmp_path):
    server = Redis(tmp_path, "--cluster-enabled", "yes", "--cluster-port", free_port())
    with server, pytest.raises(InvalidInput, match="cluster"), started(server.url):
        pass
    with started(server.url) as broker:
        assert not broker.reachable()


def test_another_programs_celery_variables_have_no_effect(redis, monkeypatch):
    theirs = dict.fromkeys(("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL"), redis.url[:-1] + "9")
    theirs |= dict.fromkeys(("RESULT_BACKEND", "CONFIG_MODULE", "LOADER"), "their.module")
    monkeypatch.setattr(os, "environ", os.environ | {f"CELERY_{name}": value for name, value in theirs.items()})
    url = redis.url[:-1] + "8"
    with Client.from_url(url) as inspector:
        assert_a_summons_arrives(url, inspector)
