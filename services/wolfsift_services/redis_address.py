"""WOLFSIFT_REDIS_URL, read once, by redis-py's rules, and then told to Celery, which has rules of its own."""

import os
import re
from typing import Any
from urllib.parse import quote, urlsplit

from redis.connection import parse_url

from wolfsift_contract.errors import InvalidInput
from wolfsift_services.settings import Settings

TIMEOUTS: dict[str, Any] = {"socket_timeout": 1, "socket_connect_timeout": 1}
_ADDRESS = ("connection_class", "host", "port", "path")
_SESSION = ("db", "password", "protocol", "username")
_TRANSPORT = ("client_name", "health_check_interval", "retry_on_timeout", "socket_keepalive", *TIMEOUTS)
_TLS = ("ssl_ca_certs", "ssl_ca_path", "ssl_cert_reqs", "ssl_certfile", "ssl_check_hostname", "ssl_keyfile")


def refusal(cause: object) -> InvalidInput:
    return InvalidInput(f"WOLFSIFT_REDIS_URL cannot be used: {str(cause).rstrip('. ')}.")


def redis_url(settings: Settings) -> str:
    """The setting, checked, and spelt as redis-py takes it."""
    if not (url := settings.redis_url or "").startswith(("redis://", "rediss://", "unix://")):
        raise InvalidInput(
            "Set WOLFSIFT_REDIS_URL to a redis://, rediss:// or unix:// address of one server. "
            "`wolfsift serve` needs none."
        )
    # Celery's manual writes CERT_REQUIRED for redis-py's `required`.
    url = re.sub(r"(?i)([?&]ssl_cert_reqs=)(?:CERT_)?(\w+)", lambda found: found[1] + found[2].lower(), url)
    try:
        options = parse_url(url)  # type: ignore[no-untyped-call]
    except ValueError as error:
        # Python quotes a port that it cannot read, which may be half of a password.
        raise refusal(error if "connection URL" in str(error) else "escape any / ? # or @ in its password") from None
    known = (*_SESSION, *_TRANSPORT, *(_TLS if url.startswith("rediss") else ()))
    if unknown := sorted(options.keys() - {*_ADDRESS, *known}):
        raise refusal(f"it takes no option {unknown[0]}. This scheme's options are {', '.join(known)}")
    if "path" not in options and not re.fullmatch(r"/?\d*/?", urlsplit(url).path):
        raise refusal("its path must be the number of a database")
    for name, allowed in (("protocol", (2, 3)), ("ssl_cert_reqs", ("required", "optional", "none"))):
        if options.get(name, allowed[0]) not in allowed:
            raise refusal(f"{name} must be one of {', '.join(map(str, allowed))}")
    for name in ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile"):
        if name in options and not os.access(options[name], os.R_OK):
            raise refusal(f"{name} names {options[name]}, which cannot be read")
    return url


def celery_settings(url: str) -> dict[str, Any]:
    """The same server, database, user and certificates."""
    options = parse_url(url)  # type: ignore[no-untyped-call]
    user, password = (quote(options.get(name, ""), safe="") for name in ("username", "password"))
    login, database = f"{user}:{password}@" if user or password else "", options.get("db", 0)
    if "path" in options:
        address = f"redis+socket://{login}{quote(options['path'])}?virtual_host={database}"
    else:
        host = options.get("host", "localhost")
        address = f"redis://{login}{f'[{host}]' if ':' in host else host}:{options.get('port', 6379)}/{database}"
    # kombu's default checks no certificate.
    tls = {"ssl_cert_reqs": "required"} | {name: options[name] for name in _TLS if name in options}
    return {
        "broker_url": address,
        "broker_use_ssl": url.startswith("rediss") and tls,
        "broker_transport_options": TIMEOUTS | {name: options[name] for name in _TRANSPORT if name in options},
    }
