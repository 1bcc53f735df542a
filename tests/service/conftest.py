import pytest

from tests.support import Cluster
from tests.support.servers import S3, Postgres, Redis
from wolfsift_services.backend import Backend
from wolfsift_services.settings import Settings


@pytest.fixture(scope="session")
def postgres(need, tmp_path_factory):
    need("postgres")
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def s3(need, tmp_path_factory):
    need("moto", "boto3")
    with S3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(scope="session")
def cluster(need, postgres, s3, tmp_path_factory):
    """Parts that share no disk: PostgreSQL, Redis and S3, with keys."""
    need("redis-server")
    folder, keys = tmp_path_factory.mktemp("cluster"), "ann:ann-secret, bob:bob-secret, ann:ann-newer"
    with Cluster(folder, postgres.new_database(), api_keys=keys, **s3.settings) as running:
        running.s3 = s3
        yield running


@pytest.fixture(params=["service", "cluster"])
def http(request):
    """A client of `wolfsift serve`, and then of the cluster. It leaves no job running."""
    with request.getfixturevalue(request.param).client("ann-secret") as client:
        yield client
        for status in ("queued", "running"):
            for job in client.get("/jobs", params={"status": status}).json()["items"]:
                client.post(f"/jobs/{job['id']}/cancel")


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path, redis):
    url = None
    if request.param == "postgres":
        server = request.getfixturevalue("postgres")
        url = server.new_database()
    yield Settings(data_dir=tmp_path, database_url=url, redis_url=redis.url, storage_url=None, cache_bytes=0)
    if url:
        server.drop_database(url)


@pytest.fixture
def backend(settings):
    backend = Backend(settings)
    backend.database.migrate()
    yield backend
    backend.close()
