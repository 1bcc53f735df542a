"""What one process holds to reach the shared state."""

from pydantic_core import from_json, to_json
from sqlalchemy import bindparam, select

from wolfsift_services.broker import Broker
from wolfsift_services.database import CONNECTIONS, Database
from wolfsift_services.reserve import Reserve
from wolfsift_services.schema import datasets
from wolfsift_services.settings import Settings
from wolfsift_services.storage import Digest, Storage

_DIGEST = select(datasets.c.digest, datasets.c.resource).where(datasets.c.id == bindparam("id"))


class Backend:
    """It holds connections and threads, so a forked process makes its own."""

    def __init__(self, settings: Settings, connections: int = CONNECTIONS) -> None:
        self.settings = settings
        self.database = Database(settings, connections=connections)
        self.reserve = Reserve(self.database)
        url = settings.storage_url or str(settings.data_dir / "datasets")
        self.storage = Storage(url, settings.cache_bytes, self._digest_of)
        self.broker = Broker(settings)

    def try_out(self) -> None:
        """At start: refuse a Redis or a storage that cannot work as it is set up."""
        self.broker.try_out()
        self.storage.try_out()

    def close(self) -> None:
        self.broker.close()
        self.reserve.close()
        self.database.close()

    def _digest_of(self, dataset_id: str) -> Digest | None:
        with self.database.connect() as sql:
            row = sql.execute(_DIGEST, {"id": dataset_id}).first()
        return Digest(to_json(from_json(row.resource)["spec"]), row.digest) if row else None
