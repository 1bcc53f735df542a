"""Browsers that have signed in.

A session is a random token. SQL holds it only as signed by the key that it was given for, so neither a cookie nor the
database tells anything of a key, and a session cannot be found once its key has been removed.
"""

import hmac
import secrets

from sqlalchemy import bindparam, delete, insert, select

from wolfsift_services.backend import Backend
from wolfsift_services.database import Now
from wolfsift_services.schema import sessions

LIFETIME_SECONDS = 14 * 24 * 3600
_AMONG = sessions.c.id.in_(bindparam("ids", expanding=True))
_FIND = select(sessions.c.id).where(_AMONG, sessions.c.expires > Now())


def begin(backend: Backend, secret: str) -> str | None:
    """A new session's token, if this is the secret of a key."""
    token = secrets.token_urlsafe(32)
    session_id = _signed(token, secret)
    if session_id not in _owners(backend, token):
        return None
    with backend.database.transaction() as sql:
        sql.execute(delete(sessions).where(sessions.c.expires <= Now()))
        sql.execute(insert(sessions).values(id=session_id, expires=Now() + LIFETIME_SECONDS))
    return token


def owner(backend: Backend, token: str) -> str | None:
    owners = _owners(backend, token)
    with backend.database.connect() as sql:
        return owners.get(sql.scalar(_FIND, {"ids": list(owners)}) or "")


def end(backend: Backend, token: str) -> None:
    with backend.database.transaction() as sql:
        sql.execute(delete(sessions).where(_AMONG), {"ids": list(_owners(backend, token))})


def _owners(backend: Backend, token: str) -> dict[str, str]:
    """By the id that this token would have under each key."""
    return {_signed(token, secret.get_secret_value()): name for name, secret in backend.settings.api_keys}


def _signed(token: str, secret: str) -> str:
    return hmac.digest(secret.encode(), token.encode(), "sha256").hex()
