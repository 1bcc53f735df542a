"""Requests that may be repeated under an idempotency key, and create their resource once."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, Table, select

from wolfsift_contract.errors import InvalidInput, TooLarge
from wolfsift_contract.resources import Job, Study
from wolfsift_services.backend import Backend
from wolfsift_services.datasets import despite_races
from wolfsift_services.errors import NotFound, QueueFull

Resource = TypeVar("Resource", Job, Study)


@dataclass
class Request(Generic[Resource]):
    table: Table
    read: Callable[[Connection, str, str], Resource]
    owner: str
    key: str | None
    content: Any

    @cached_property
    def fingerprint(self) -> str | None:
        return hashlib.sha256(json.dumps(self.content, sort_keys=True).encode()).hexdigest() if self.key else None

    def recall(self, backend: Backend) -> Resource | None:
        """What was created under the key, unless it has been deleted, even between these two reads."""
        if not self.key:
            return None
        row = self.table.c
        same_key = select(row.id, row.fingerprint).where(row.owner == self.owner, row.idempotency_key == self.key)
        with suppress(NotFound), backend.database.connect() as sql:
            if earlier := sql.execute(same_key).first():
                if earlier.fingerprint != self.fingerprint:
                    raise InvalidInput("This Idempotency-Key was used with another request. Choose a new key.")
                return self.read(sql, self.owner, earlier.id)
        return None

    def once(self, backend: Backend, create: Callable[[dict[str, Any]], Resource]) -> Resource:
        """`create` is given the columns that identify the request."""
        identity = {"owner": self.owner, "idempotency_key": self.key or None, "fingerprint": self.fingerprint}
        try:
            return despite_races(lambda: self.recall(backend) or create(identity))
        except (QueueFull, TooLarge):
            # The owner's last room may have gone to this same request, sent twice at once.
            if twin := self.recall(backend):
                return twin
            raise
