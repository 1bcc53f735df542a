"""Tables and models, as files in a folder or a bucket. Each is checked as it is read, and the latest kept in memory."""

import hashlib
import io
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar

from wolfsift.data.stored import load_header, load_table
from wolfsift.data.table import Header, Table
from wolfsift.model.checksum import verify
from wolfsift_contract.errors import InvalidInput, WolfsiftError
from wolfsift_services import logs
from wolfsift_services.errors import Conflict, Unavailable
from wolfsift_services.folder import CHUNK_BYTES
from wolfsift_services.stores import store_at

if TYPE_CHECKING:
    from wolfsift.model.fitted import Model

CACHED_FILES = 32
Loaded = TypeVar("Loaded")


class Digest(NamedTuple):
    """SQL's record of a table: the SHA-256 of its spec and its file. Format 1 has no checksum of its own."""

    spec: bytes
    sha256: str


def table_file(dataset_id: str) -> str:
    return f"{dataset_id}.table"


class Storage:
    """A file's name is never reused, so what is in memory cannot be stale. Callers ask SQL whether it may be used."""

    def __init__(self, url: str, cache_bytes: int, digest_of: Callable[[str], Digest | None] | None = None) -> None:
        self._store, self._digest_of = store_at(url), digest_of or (lambda _: None)
        self._loaded: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._url, self._room, self._lock = url, cache_bytes, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to another process, it arrives as that process's own, which keeps what it has loaded."""
        return _own_storage, (self._url, self._room)

    def check(self) -> None:
        with _failing_as_unavailable(passing=Unavailable):
            self._store.check()

    def try_out(self) -> None:
        """Refuse a setting that cannot work. An outage may pass, and is only logged."""
        try:
            self._store.try_out()
        except InvalidInput as error:
            raise InvalidInput(f"WOLFSIFT_STORAGE_URL cannot be used: {str(error).rstrip('.')}.") from None
        except Exception as error:
            logs.warning("storage failed", cause=str(error))

    def put(self, name: str, content: Path | bytes) -> None:
        with (
            _failing_as_unavailable(),
            io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file,
        ):
            self._store.put(name, file)

    def mend(self, name: str, original: Path) -> bool:
        """Store a file again if it is missing or differs from `original`, and say whether it was."""
        with suppress(Conflict), self._reading(name) as (stored, size), original.open("rb") as right:
            if size == original.stat().st_size and all(chunk == right.read(len(chunk)) for chunk in _chunks(stored)):
                return False
        self.put(name, original)
        logs.warning("stored file repaired", file=name)
        return True

    def table(self, dataset_id: str, digest: Digest | None = None) -> Table:
        return self._cached(table_file(dataset_id), partial(load_table, vouch=partial(self._vouch, dataset_id, digest)))

    def header(self, dataset_id: str, digest: Digest | None = None) -> Header:
        with self._reading(table_file(dataset_id)) as (file, size):
            return load_header(file, size, partial(self._vouch, dataset_id, digest))

    def lend(self, dataset_id: str) -> "StoredTable":
        return StoredTable(self, dataset_id, self._digest_of(dataset_id))

    def model(self, name: str) -> "Model":
        from wolfsift.model.file import parse_model  # Brings numba.

        return self._cached(name, lambda file, _: parse_model(file.read()))

    def stream(self, name: str) -> tuple[int, Iterator[bytes]]:
        """A model's size and its bytes. One that is missing or damaged raises at once."""

        def chunks() -> Iterator[bytes]:
            with self._reading(name) as (file, _):
                yield from _chunks(file)

        with self._reading(name) as (file, size):
            verify(file, size)
        return size, chunks()

    def erase(self, name: str) -> None:
        with self._lock:
            self._loaded.pop(name, None)
        with _failing_as_unavailable():
            self._store.erase(name)

    def _cached(self, name: str, load: Callable[[IO[bytes], int], Loaded]) -> Loaded:
        loaded = self._loaded
        with self._lock:
            if name in loaded:
                loaded.move_to_end(name)
                return loaded[name][0]
        with self._reading(name) as (file, size):
            content = load(file, size)
        with self._lock:
            while len(loaded) >= CACHED_FILES or sum(size for _, size in loaded.values()) > self._room:
                loaded.popitem(last=False)
            loaded[name] = content, size
        return content

    def _vouch(self, dataset_id: str, digest: Digest | None) -> bool:
        if not (digest := digest or self._digest_of(dataset_id)):
            return False
        found = hashlib.sha256(digest.spec)
        with self._reading(table_file(dataset_id)) as (file, _):
            for chunk in _chunks(file):
                found.update(chunk)
        return found.hexdigest() == digest.sha256

    @contextmanager
    def _reading(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        with _failing_as_unavailable():
            try:
                file, size = self._store.open(name)
                with file:
                    yield file, size
            except FileNotFoundError:
                also = " If that does not help, check that every part has the same WOLFSIFT_STORAGE_URL."
                raise _lost(name, "missing from storage", also) from None
            except InvalidInput as error:
                raise _lost(name, "damaged, or was written by a later release") from error


class StoredTable(NamedTuple):
    """All that a process without SQL needs to read a table and check it."""

    storage: Storage
    dataset_id: str
    digest: Digest | None

    def table(self) -> Table:
        return self.storage.table(self.dataset_id, self.digest)

    def header(self) -> Header:
        return self.storage.header(self.dataset_id, self.digest)


@cache
def _own_storage(url: str, cache_bytes: int) -> Storage:
    return Storage(url, cache_bytes)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


def _lost(name: str, state: str, advice: str = "") -> Conflict:
    logs.warning("stored file unusable", file=name, cause=state)
    if name.endswith(".table"):
        return Conflict(
            f"The stored table of dataset {Path(name).stem} is {state}. "
            f"Upload the same file again, which repairs or replaces it.{advice}"
        )
    return Conflict(f"The job's stored model is {state}. Upload the file again with the job's `spec`.{advice}")


@contextmanager
def _failing_as_unavailable(passing: type[Exception] = WolfsiftError) -> Iterator[None]:
    try:
        yield
    except (passing, MemoryError):
        raise
    except Exception as error:  # Each store has errors of its own.
        logs.warning("storage failed", cause=f"{type(error).__name__}: {error}")
        raise Unavailable("The storage is down or full, or refuses the service. Try again shortly.") from error
