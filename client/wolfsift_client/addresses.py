"""Where a server keeps each thing."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.resources import Dataset, Job, Study

ROUTES: dict[type, str] = {Job: "/jobs", Study: "/studies", Dataset: "/datasets"}
Labels = Mapping[str, str]


def path_of(resource: Job | Study | Dataset | str, kind: type = Job) -> str:
    kind, id = (kind, resource) if isinstance(resource, str) else (type(resource), resource.id)
    if not id.strip("."):
        raise InvalidInput(f"{id!r} is not an id.")
    return f"{ROUTES[kind]}/{quote(id, safe='')}"


def id_of(resource: Study | Dataset | str) -> str:
    return resource if isinstance(resource, str) else resource.id


def query(labels: Labels | None, **filters: Study | Dataset | str | None) -> dict[str, Any]:
    wanted = [f"{name}={value}" for name, value in (labels or {}).items()]
    return {name: id_of(value) for name, value in filters.items() if value is not None} | {"label": wanted}
