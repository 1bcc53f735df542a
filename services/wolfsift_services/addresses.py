"""URLs that callers name, and the operator's lists of those that may be contacted.

A URL is parsed once, by the library that will request it, and what was compared is what is requested.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote

import httpx

from wolfsift_contract.errors import InvalidInput

WEB = ("https", "http")
SOURCES = ("s3", *WEB)
OWNER = "{owner}"
"""In a prefix, it stands for the name of the caller's key."""
_PORTS = {"https": 443, "http": 80}
_BUCKET = re.compile(r"[a-z0-9][a-z0-9._-]*")
_HOST = re.compile(r"[a-z0-9._-]+|[0-9a-f:.]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_CLIMBS = re.compile(r"(^|[/\\])\.\.?[\s.]*($|[/\\;?#\x00])")
"""A dot segment as some server or other would see one."""


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int | None
    """None for the scheme's own."""
    segments: tuple[str, ...]
    """Of the path, decoded."""
    shown: str
    """Without credentials or query, and so fit to store and to log."""
    url: str = field(repr=False)

    @classmethod
    def parse(cls, text: str, schemes: tuple[str, ...]) -> Self:
        """Raises ValueError with a cause, which never quotes the URL."""
        scheme, marked, rest = text.strip().partition("://")
        if not marked or scheme.lower() not in schemes:
            raise ValueError(f"a URL must begin with {' or '.join(f'{each}://' for each in schemes)}")
        if _CONTROL.search(rest):
            raise ValueError("the URL has a line break or another control character")
        address = cls._of_object(rest) if scheme.lower() == "s3" else cls._of_page(text.strip())
        if any(_CLIMBS.search(fully_decoded(segment)) for segment in address.segments):
            raise ValueError("the URL's path has a . or .. that servers may read in different ways. Write it without")
        return address

    @classmethod
    def _of_object(cls, location: str) -> Self:
        """A key is taken letter for letter, as AWS's own tools take it."""
        bucket, _, key = location.partition("/")
        if not _BUCKET.fullmatch(bucket := bucket.lower()) or "?" in key:
            raise ValueError("write s3://BUCKET/KEY, with no credentials, port or query. A presigned URL is https")
        if "//" in f"/{key}":
            raise ValueError("the URL's path has two slashes in a row. Write one")
        url = f"s3://{bucket}/{key}"
        return cls("s3", bucket, None, tuple(key.split("/")), url, url)

    @classmethod
    def _of_page(cls, text: str) -> Self:
        if "\\" in text.partition("?")[0]:
            raise ValueError("the URL has a backslash. Write / between the parts of a path")
        try:
            url = httpx.URL(text).copy_with(fragment=None)
            host, path = url.raw_host.decode().lower(), url.raw_path.partition(b"?")[0].decode()
        except (httpx.InvalidURL, ValueError):
            raise ValueError("the URL's host or port is not well formed") from None
        if not _HOST.fullmatch(host) or (url.port is not None and not 0 < url.port < 2**16):
            raise ValueError("the URL's host or port is not well formed")
        port = None if url.port == _PORTS[url.scheme] else url.port
        shown = str(httpx.URL(scheme=url.scheme, host=host, port=port, path=path))
        segments = tuple(unquote(segment, errors="surrogateescape") for segment in path[1:].split("/"))
        return cls(url.scheme, host, port, segments, shown, str(url))

    @property
    def origin(self) -> str:
        return "/".join(self.shown.split("/")[:3])

    @property
    def loose_segments(self) -> tuple[str, ...]:
        """The path as the most lenient server might read it, for telling what must never be reached."""
        parts = re.split(r"[/\\]", fully_decoded("/".join(self.segments)).lower())
        return tuple(name for part in parts if (name := part.partition(";")[0].strip()))

    def covers(self, other: "Address") -> bool:
        """As a prefix, by whole segments: /data covers /data/a.csv, and not /database."""
        stem = self.segments if self.segments[-1] else self.segments[:-1]
        return self.origin == other.origin and other.segments[: len(stem)] == stem


@dataclass(frozen=True)
class AllowList:
    """One of the operator's lists."""

    setting: str
    schemes: tuple[str, ...]
    prefixes: Iterable[str]

    def admit(self, url: str, owner: str, subject: str) -> Address:
        """The address, if this owner may have it contacted. Otherwise an error that begins with `subject`."""
        try:
            address = Address.parse(url, self.schemes)
        except ValueError as error:
            raise InvalidInput(f"{subject}: {error}.") from None
        if not any(prefix.covers(address) for prefix in self._for(owner)):
            raise InvalidInput(
                f"{subject}: this service may not contact {address.shown[:300]}. "
                f"Its operator can allow that in {self.setting}."
            )
        return address

    def _for(self, owner: str) -> list[Address]:
        name = quote(owner, safe="@+")
        return [Address.parse(prefix.replace(OWNER, name), self.schemes) for prefix in self.prefixes]


def check_prefixes(prefixes: list[str], schemes: tuple[str, ...]) -> list[str]:
    """For the settings. Raises ValueError, without quoting what may hold a password."""
    for number, prefix in enumerate(prefixes, 1):
        try:
            Address.parse(prefix.replace(OWNER, "owner"), schemes)
            if re.search(r"[?#*]|://[^/]*@", prefix):
                raise ValueError("a prefix has a host and a path, and no credentials, query or wildcard")
        except ValueError as error:
            raise ValueError(f"in entry {number}, {error}") from None
    return prefixes


def fully_decoded(text: str) -> str:
    """Each proxy on the way may decode it once more."""
    while (decoded := unquote(text)) != text:
        text = decoded
    return text
