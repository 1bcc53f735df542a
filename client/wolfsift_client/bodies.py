"""The bodies of requests, as httpx's arguments. A file is streamed, and rewound for each try."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import IO, Any

from pydantic import SecretStr
from pydantic_core import PydanticSerializationError, to_json

from wolfsift_client.extras import install, needing
from wolfsift_contract.errors import InvalidInput
from wolfsift_contract.resources import Dataset
from wolfsift_contract.sources import is_url

Body = AbstractContextManager[dict[str, Any]]
INLINE_CELLS = 100_000
"""Larger lists go as a file if NumPy is there to write one: a server takes far less JSON."""


@contextmanager
def table(data: Any, y: Any, fields: dict[str, Any], samples: Any) -> Iterator[dict[str, Any]]:
    """A spec, with its data if it has any."""
    if isinstance(data, Dataset) and samples is not None:
        raise InvalidInput("samples: a stored dataset cannot take a sheet. Give it to `upload`.")
    if y is not None and (data is None or isinstance(data, Dataset) or _is_file(data)):
        raise InvalidInput("A file holds its own labels. Name their column with target, and leave y out.")
    within = data.id if isinstance(data, Dataset) else {"url": data} if is_url(data) else _inline(data, y)
    if within is not None:
        data, fields = None, fields | {"dataset": within}
    with nullcontext(_json(fields)) if data is None and samples is None else _form(data, y, fields, samples) as body:
        yield body


@contextmanager
def new_rows(data: Any, read: Mapping[str, Any] | None, samples: Any) -> Iterator[dict[str, Any]]:
    rows = None if read or samples is not None else data if _is_inline(data) else _inline(data, None)
    with nullcontext(_json(rows)) if rows else _form(data, None, {"read": read} if read else {}, samples) as body:
        yield body


@contextmanager
def _form(data: Any, y: Any, fields: dict[str, Any], samples: Any) -> Iterator[dict[str, Any]]:
    with ExitStack() as stack:
        files = {}
        if data is not None:
            name, file, fields = _as_file(data, y, fields)
            files["file"] = name, stack.enter_context(file)
        if samples is not None:
            name, file, _ = _as_file(samples, None, {})
            files["samples"] = name, stack.enter_context(file)
        yield {"data": {"spec": _dump(fields)}, "files": files}


def _inline(data: Any, y: Any) -> dict[str, Any] | None:
    """Plain lists as a spec holds them, or None for anything else."""
    rows = dict(data) if _is_inline(data) else {"X": data}
    if y is not None:
        rows["y"] = y
    X, y = rows["X"], rows.get("y")
    if not _is_list(X) or not all(map(_is_list, X)) or not (y is None or _is_list(y)):
        return None
    if sum(map(len, X)) > INLINE_CELLS and find_spec("numpy"):
        return None
    return rows if set(map(type, chain(y or (), chain.from_iterable(X)))) <= {int, float, str, bool, NoneType} else None


def _as_file(data: Any, y: Any, fields: dict[str, Any]) -> tuple[str, IO[bytes], dict[str, Any]]:
    if is_url(data):
        raise InvalidInput("A server fetches a table by URL, but not a sample sheet or rows to predict. Give a file.")
    if not _is_file(data):
        with needing(f"Sending this {type(data).__name__}", install("frames")):
            from wolfsift_client.packing import pack

            return pack(data, y, fields)
    if isinstance(data, io.TextIOBase):
        raise InvalidInput('Open the file in binary mode ("rb"), or give its path.')
    if isinstance(data, bytes | io.IOBase):
        return "table", io.BytesIO(data if isinstance(data, bytes) else data.read()), fields
    path = Path(data).expanduser()
    return path.name, path.open("rb"), fields


def _is_file(data: Any) -> bool:
    return isinstance(data, str | os.PathLike | bytes | io.IOBase)


def _is_list(data: Any) -> bool:
    return isinstance(data, list | tuple)


def _is_inline(data: Any) -> bool:
    return type(data) is dict and "X" in data


def _json(fields: dict[str, Any]) -> dict[str, Any]:
    return {"headers": {"Content-Type": "application/json"}, "content": _dump(fields)}


def _dump(fields: dict[str, Any]) -> bytes:
    if isinstance(callback := fields.get("callback"), Mapping) and isinstance(callback.get("secret"), SecretStr):
        fields = fields | {"callback": {**callback, "secret": callback["secret"].get_secret_value()}}
    try:
        return to_json(fields, fallback=_plain)
    except PydanticSerializationError as error:
        raise InvalidInput(str(error)) from None


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    remedy = "Give a number of folds" if hasattr(value, "split") else "Name a model instead, such as 'svm'"
    raise InvalidInput(f"A {type(value).__name__} cannot be sent to a server. {remedy}.")
