"""The HTTP client for addresses that callers name."""

import ssl
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version

import httpx

MARK = "wolfsift-outbound"
"""A header that the API refuses, so that no URL leads back into the service, under whatever name or proxy."""


def client(timeout: httpx.Timeout) -> httpx.AsyncClient:
    """It follows no redirect, and keeps no cookie, which would pass from one owner to the next."""
    return httpx.AsyncClient(
        headers={"User-Agent": f"Wolfsift/{version('wolfsift')}", "Accept-Encoding": "identity", MARK: "1"},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        verify=_trust(),
        timeout=timeout,
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=32),
    )


def describe_failure(error: BaseException) -> str:
    """What went wrong, in our own words: the library's may quote the URL, or what the other side sent."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({cause.verify_message})"
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return "it did not answer in time"
    if isinstance(error, httpx.ConnectError):
        return "it does not speak TLS" if cause else "no connection could be made to it"
    return "it broke off, or sent something that is not HTTP"


def describe_status(status: int) -> str:
    return f"it answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
