import gzip
import ssl

import pytest

from tests.service.peers import Peer, running_peer
from tests.support.processes import eventually
from tests.support.servers import certificate, environment
from wolfsift_contract.errors import Cancelled, InvalidInput, TooLarge
from wolfsift_services import outbound, sources
from wolfsift_services.settings import Settings

peer = pytest.fixture(running_peer)


@pytest.fixture
def download(peer, tmp_path):
    def prepare(path, server=peer, **limits):
        settings = Settings(allowed_sources=[f"{server.url}/open", "s3://lab"], workers=1, **limits)
        return sources.Download(settings, "ann", sources.admit(settings, "ann", server.url + path))

    return prepare


@pytest.fixture
def fetch(download, tmp_path):
    return lambda *given, **limits: (download(*given, **limits).save(tmp_path / "f"), (tmp_path / "f").read_bytes())


def test_a_file_arrives_as_it_is_under_its_name(peer, fetch):
    packed = gzip.compress(b"a,b\n")
    peer.routes["/open/Gr%C3%B6%C3%9Fe.csv.gz"] = (200, {"Content-Encoding": "gzip"}, packed)
    peer.routes["/open/7"] = (200, {"Content-Disposition": "attachment; filename*=UTF-8''K%C3%B6ln.csv"}, b"a")
    assert fetch("/open/Größe.csv.gz?token=1") == ("Größe.csv.gz", packed)
    assert fetch("/open/7") == ("Köln.csv", b"a")


def test_redirects_are_held_to_the_list(peer, fetch):
    peer.routes |= {"/open/a": (302, {"Location": "b", "Set-Cookie": "session=1"}), "/open/b": b"table"}
    assert fetch("/open/a") == ("a", b"table")
    assert "cookie" not in peer.seen[-1].headers
    with Peer() as other:
        for target in (
            f"{other.url}/open/b?pw",
            "/shut",
            "/open/../shut",
            "/open/%2e%2e/shut",
            "s3://lab/a",
            "file:///a",
        ):
            peer.routes["/open/a"] = (307, {"Location": target})
            with pytest.raises(InvalidInput, match="after a redirect") as raised:
                fetch("/open/a")
            assert "pw" not in str(raised.value)
    assert not other.seen
    assert {request.path for request in peer.seen} == {"/open/a", "/open/b"}


def test_credentials_follow_a_redirect_only_within_their_origin(peer, tmp_path):
    with Peer() as other:
        peer.routes |= {"/a": (302, {"Location": f"{peer.url}/b"}), "/b": (302, {"Location": f"{other.url}/c"})}
        other.routes["/c"] = b"table"
        settings = Settings(allowed_sources=[peer.url, other.url], workers=1)
        address = sources.admit(settings, "ann", peer.url.replace("//", "//ann:p%40w@") + "/a")
        sources.Download(settings, "ann", address).save(tmp_path / "f")
    assert [request.headers["authorization"] for request in peer.seen + other.seen] == [
        *["Basic YW5uOnBAdw=="] * 2,
        None,
    ]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((403, {}), "it answered 403 Forbidden"),
        ((206, {}, b"a part"), "it answered 206"),
        ((200, {"Content-Length": 100}, b"cut short"), "it broke off"),
        ((302, {"Location": "/open/a?pw"}), "it redirects more than 5 times"),
        ((302, {"Location": "http://127.0.0.1:pw/"}), "not HTTP"),
        (None, "it broke off"),
    ],
)
def test_a_source_that_fails_is_named_with_the_cause(peer, fetch, answer, cause):
    peer.routes["/open/a"] = answer
    with pytest.raises(InvalidInput, match=f"{peer.url}/open/a cannot be fetched: .*{cause}") as raised:
        fetch("/open/a?signature=pw")
    assert "pw" not in str(raised.value)


def test_size_and_time_are_limited_as_for_an_upload(peer, fetch, tmp_path):
    def endless(start, piece, pause):
        def send(request):
            request.wfile.write(start)
            while not peer.closing.wait(pause):
                request.wfile.write(piece)

        return send

    peer.routes["/open/declared"] = endless(b"HTTP/1.0 200 OK\r\nContent-Length: 1001\r\n\r\n", b"", 1)
    peer.routes["/open/endless"] = endless(b"HTTP/1.0 200 OK\r\n\r\n", b"x" * 300, 0.001)
    peer.routes["/open/dribbled"] = endless(b"HTTP/1.0 200 OK\r\nX: ", b"x", 0.01)
    peer.routes["/open/exact"] = b"x" * 1000
    assert len(fetch("/open/exact", max_bytes=1000)[1]) == 1000
    for path in ("/open/declared", "/open/endless"):
        with pytest.raises(TooLarge, match="max_bytes"):
            fetch(path, max_bytes=1000)
        assert (tmp_path / "f").stat().st_size <= 1000
    with pytest.raises(TooLarge, match="max_read_seconds"):
        fetch("/open/dribbled", max_read_seconds=0.1)


def test_a_download_ends_when_its_caller_leaves(peer, download, tmp_path):
    started, closed = download("/open/a"), []
    peer.routes["/open/a"] = lambda request: started.abandoned.set() or closed.append(request.rfile.read())
    with pytest.raises(Cancelled):
        started.save(tmp_path / "f")
    assert eventually(lambda: closed)


def test_https_is_verified(need, fetch, tmp_path, monkeypatch, request):
    need("openssl")
    tls, (public, private) = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), certificate(tmp_path)
    tls.load_cert_chain(public, private)
    request.addfinalizer(outbound._trust.cache_clear)
    with Peer(tls) as server:
        server.routes["/open/a"] = b"table"
        with pytest.raises(InvalidInput, match="certificate is not trusted"):
            fetch("/open/a", server)
        monkeypatch.setenv("SSL_CERT_FILE", str(public))
        outbound._trust.cache_clear()
        assert fetch("/open/a", server) == ("a", b"table")


def test_an_object_comes_from_s3(s3, monkeypatch, tmp_path, request):
    from wolfsift_services.s3 import client

    monkeypatch.setattr("os.environ", environment(s3.settings))
    request.addfinalizer(sources._s3.cache_clear)
    store = client()
    store.create_bucket(Bucket="lab")
    store.put_object(Bucket="lab", Key="in/a b%20#1.csv", Body=b"x" * 1000)

    def fetch(url, **limits):
        settings = Settings(allowed_sources="s3://lab/in,s3://none", workers=1, **limits)
        return sources.Download(settings, "ann", sources.admit(settings, "ann", url)).save(tmp_path / "f")

    assert fetch("s3://lab/in/a b%20#1.csv") == "a b%20#1.csv"
    assert (tmp_path / "f").read_bytes() == b"x" * 1000
    with pytest.raises(TooLarge, match="max_bytes"):
        fetch("s3://lab/in/a b%20#1.csv", max_bytes=999)
    for url, cause in {"s3://lab/in/b": "NoSuchKey", "s3://none/a": "NoSuchBucket", "s3://lab/in/": "folder"}.items():
        with pytest.raises(InvalidInput, match=cause):
            fetch(url)
