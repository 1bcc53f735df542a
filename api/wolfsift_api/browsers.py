"""What a request's headers say of the browser that sent it."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection

SAFE_METHODS = ("GET", "HEAD")


def wants_page(headers: Headers) -> bool:
    """Java's URLConnection asks for HTML by default, and is no browser."""
    accepted = headers.get("accept", "")
    return "text/html" in accepted and "json" not in accepted and not headers.get("user-agent", "").startswith("Java")


def is_navigation(headers: Headers) -> bool:
    """Whether a person is opening the address. Over plain http, browsers send only the second header."""
    return headers.get("sec-fetch-mode") == "navigate" or "upgrade-insecure-requests" in headers


def is_from_own_page(headers: Headers) -> bool | None:
    """Whether a page of this very origin made the request: not of another port or subdomain. None if nothing says."""
    if site := headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    # Over plain http that header is not sent, and a proxy may have rewritten Host. But another origin's page can add
    # a header only with leave from CORS, which this service never gives.
    if headers.get("x-requested-with") == "wolfsift":
        return True
    if "origin" not in headers:
        return None
    return headers["origin"].partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host"))


def may_use_cookie(method: str, headers: Headers) -> bool:
    """Another site may link to a page. It may not change anything, or embed an answer."""
    own = is_from_own_page(headers)
    if method not in SAFE_METHODS:
        return own is True
    return own is not False or headers.get("sec-fetch-dest") == "document"


def is_https(connection: HTTPConnection) -> bool:
    """As the browser sees it, whatever a proxy passes on."""
    headers = connection.headers
    said = (connection.scope["scheme"], headers.get("x-forwarded-proto", ""), headers.get("origin", ""))
    return any(each.startswith("https") for each in said)


def cookie_name(headers: Headers) -> str:
    """A host's ports share their cookies, and two services on one machine must not sign each other out."""
    try:
        port = urlsplit(f"//{headers.get('x-forwarded-host') or headers.get('host', '')}").port
    except ValueError:
        port = None
    return f"wolfsift_session_{port}" if port else "wolfsift_session"


def session_token(connection: HTTPConnection) -> str | None:
    return connection.cookies.get(cookie_name(connection.headers))
