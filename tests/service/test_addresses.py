"""These only parse and compare. Nothing is contacted."""

import posixpath
import random
from urllib.parse import unquote, urlsplit

import pytest

from wolfsift_contract.errors import InvalidInput
from wolfsift_services import sources
from wolfsift_services.addresses import SOURCES, WEB, check_prefixes
from wolfsift_services.settings import Settings

PREFIXES = "https://Data.example:443/open, http://plain.example:8080/, s3://lab/shared/, s3://lab/users/{owner}/"
OUR_FILE = "0123456789abcdef" * 2


def admit(url, owner="ann", prefixes=PREFIXES, storage_url=None):
    return sources.admit(Settings(allowed_sources=prefixes, storage_url=storage_url, workers=1), owner, url)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://data.example/open/a.csv", "https://data.example/open/a.csv"),
        (" HTTPS://DATA.Example:443/open/A.csv#top", "https://data.example/open/A.csv"),
        ("https://ann:pw@data.example/open/a.csv?signature=pw", "https://data.example/open/a.csv"),
        ("https://data.example/other/../open/./a b.csv", "https://data.example/open/a%20b.csv"),
        ("https://data.example/%6fpen/x%2Fy..csv", "https://data.example/%6fpen/x%2Fy..csv"),
        ("https://data.example/open?id=3", "https://data.example/open"),
        ("http://plain.example:8080", "http://plain.example:8080/"),
        ("S3://Lab/shared/a b#1%20.csv", "s3://lab/shared/a b#1%20.csv"),
        ("s3://lab/users/ann/a.csv", "s3://lab/users/ann/a.csv"),
    ],
)
def test_spellings_of_an_allowed_address_are_admitted(url, shown):
    assert admit(url).shown == shown
    assert "pw" not in repr(admit(url))


@pytest.mark.parametrize(
    "url",
    [
        *("https://data.example/opened/a.csv", "https://data.example/Open/a.csv", "https://data.example/?/open/"),
        *("https://data.example.other.example/open/a", "https://adata.example/open/a", "https://data.example./open/a"),
        *("https://data.example:pw@other.example/open/a", "https://other.example#@data.example/open/a"),
        *("https://other.example\\@data.example/open/a", "https://data.example%2F@other.example/open/a"),
        *("http://data.example/open/a", "https://data.example:444/open/a", "http://plain.example/a"),
        *("http://plain.example:80800/a", "http://plain.example:pw/a", "http://ann:pw/@plain.example:8080/a"),
        *("https://data.example/open/../shut/a", "https://data.example/open/%2e%2E/shut/a"),
        *("https://data.example/open/..%2fshut/a", "https://data.example/open/%252e%252e%255cshut"),
        *("https://data.example/open/..;/shut/a", "https://data.example/open%2Fa", "https://data.example//open/a"),
        *("https://data.example/open/a\r\nHost: pw", "https:///open/a", "https://[::1/open/a", "https://xn--/a"),
        *("file:///open/a", "/open/a", "", "ftp://data.example/open/a", "zip::s3://lab/shared/a"),
        *("s3://lab/shared2/a", "s3://lab2/shared/a", "s3://lab/shared/../a", "s3://lab/shared//a", "s3://lab"),
        *(
            "s3://key:pw@lab/shared/a",
            "s3://lab/shared/a?signature=pw",
            "s3://lab/users/bob/a",
            "s3://lab/users/anna/a",
        ),
    ],
)
def test_any_other_is_refused_without_quoting_a_secret(url):
    with pytest.raises(InvalidInput, match=r"^dataset\.url: ") as raised:
        admit(url)
    assert "pw" not in str(raised.value)


def test_nothing_is_allowed_by_default():
    with pytest.raises(InvalidInput, match="WOLFSIFT_ALLOWED_SOURCES"):
        admit("https://data.example/open/a.csv", prefixes="")


def test_what_is_admitted_stays_under_the_prefix_however_a_server_reads_it():
    rng, settings, admitted = random.Random(0), Settings(allowed_sources=PREFIXES, workers=1), 0
    pieces = ["/", "/", "/", ".", "..", "%2e", "%2f", "%5c", "%25", "2e", "open", "a", ";", "@", "?", "#", "\\", ":"]
    for _ in range(2000):
        start = rng.choice(["https://data.example", "https://data.example/open", "https://data.example/open/"])
        try:
            url = urlsplit(sources.admit(settings, "ann", start + "".join(rng.choices(pieces, k=6))).url)
        except InvalidInput:
            continue
        admitted += 1
        assert (url.hostname, url.port) == ("data.example", None)
        for path in (url.path, unquote(url.path), unquote(unquote(url.path))):
            assert posixpath.normpath(path.replace("\\", "/")).split("/")[1] == "open"
    assert admitted > 300


@pytest.mark.parametrize(
    "url",
    [
        *("s3://ours/tables/anything", "s3://ours/", f"s3://copy/{OUR_FILE}.table", "https://store.example/ours?list"),
        *("https://store.example/ours/tables/a", "https://store.example//ours/%74ables%2Fa"),
        *("https://ours.store.example/tables/a", "https://ours.store.example/?prefix=tables"),
        *(f"https://store.example/mirror/{OUR_FILE}%2Emodel", f"https://store.example/get?key=a%2F{OUR_FILE}%2Etable"),
    ],
)
def test_our_own_storage_is_refused_even_under_a_prefix(url):
    lists = {"prefixes": "s3://ours,s3://copy,https://store.example,https://ours.store.example"}
    with pytest.raises(InvalidInput, match="own storage"):
        admit(url, storage_url="s3://ours/tables", **lists)
    for beside in ("s3://ours/tables2/a.csv", "https://store.example/ours/inbox/a.csv", "s3://copy/tables/a.csv"):
        assert admit(beside, storage_url="s3://ours/tables", **lists).shown == beside


@pytest.mark.parametrize("prefix", ["data.example", "https://ann:pw@a.example", "https://*.example", "https://a/?pw"])
def test_a_prefix_that_would_mislead_is_refused(prefix):
    with pytest.raises(ValueError, match="in entry 2") as raised:
        check_prefixes(["s3://lab/{owner}/", prefix], SOURCES)
    assert "pw" not in str(raised.value)
    with pytest.raises(ValueError, match="https:// or http://"):
        check_prefixes(["s3://lab"], WEB)
