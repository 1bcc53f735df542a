"""Callbacks as debts in SQL. One is noted with its job or study, and falls due in the transaction that ends that."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from sqlalchemy import Connection, Select, Table, bindparam, delete, insert, update

from wolfsift.spec.envelope import Envelope
from wolfsift_contract.callbacks import Callback
from wolfsift_services.addresses import WEB, Address, AllowList
from wolfsift_services.database import Now
from wolfsift_services.schema import callbacks
from wolfsift_services.settings import Settings

TOPIC = "callbacks"
"""Announced when some have fallen due."""

_SHOWN = {
    "url": callbacks.c.shown_url,
    "state": callbacks.c.state,
    "attempts": callbacks.c.attempts,
    "error": callbacks.c.error,
    "last_attempt_at": callbacks.c.attempted_at,
    "next_attempt_at": callbacks.c.due,
}
_among = callbacks.c.id.in_(bindparam("ids", expanding=True))
_REGISTER = insert(callbacks).values(state="waiting", attempts=0, orphaned=False)
_OWE = (
    update(callbacks).where(_among, callbacks.c.state == "waiting").values(state="pending", ended_at=Now(), due=Now())
)
_ORPHAN = update(callbacks).where(_among).values(orphaned=True)
DROP_ORPHANS = delete(callbacks).where(_among, callbacks.c.orphaned, callbacks.c.state != "pending")


def admit(settings: Settings, owner: str, url: str) -> Address:
    return AllowList("WOLFSIFT_ALLOWED_CALLBACKS", WEB, settings.allowed_callbacks).admit(url, owner, "callback.url")


def check(settings: Settings, owner: str, envelope: Envelope) -> None:
    if envelope.callback:
        admit(settings, owner, envelope.callback.url)


def register(sql: Connection, kind: Literal["job", "study"], work_id: str, owner: str, envelope: Envelope) -> None:
    if target := envelope.callback:
        address = Address.parse(target.url, WEB)
        where = {"origin": address.origin, "shown_url": address.shown, "url": address.url}
        what = {"id": work_id, "kind": kind, "owner": owner, "labels": json.dumps(envelope.labels)}
        sql.execute(_REGISTER, where | what | {"secret": target.secret.get_secret_value()})


def owe(sql: Connection, statuses: Mapping[str, str]) -> bool:
    """For jobs and studies that this transaction ends, by id. True if any of them has a callback."""
    owed = 0
    for status in sorted(set(statuses.values())):
        ended = [work_id for work_id, its_status in statuses.items() if its_status == status]
        owed += sql.execute(_OWE, {"ids": ended, "status": status}).rowcount
    return owed > 0


def forget(sql: Connection, work_ids: Iterable[str]) -> None:
    """For jobs and studies that this transaction deletes. A call that is still owed is made first."""
    ids = {"ids": list(work_ids)}
    if sql.execute(_ORPHAN, ids).rowcount:
        sql.execute(DROP_ORPHANS, ids)


def shown_with(query: Select[*tuple[Any, ...]], table: Table) -> Select[*tuple[Any, ...]]:
    """A query of jobs or studies, with the columns that `present` reads."""
    columns = (column.label(f"callback_{name}") for name, column in _SHOWN.items())
    return query.add_columns(*columns).outerjoin_from(table, callbacks, callbacks.c.id == table.c.id)


def present(row: Any) -> Callback | None:
    return Callback(**{name: getattr(row, f"callback_{name}") for name in _SHOWN}) if row.callback_state else None
