"""What one process holds to reach the shared state."""

from wolfsift_services.broker import Broker
from wolfsift_services.database import CONNECTIONS, Database
from wolfsift_services.settings import Settings
from wolfsift_services.storage import Storage


class Backend:
    """It holds connections and threads, so a forked process makes its own."""

    def __init__(self, settings: Settings, connections: int = CONNECTIONS) -> None:
        self.settings = settings
        self.database = Database(settings, connections=connections)
        self.storage = Storage(settings.storage_url or str(settings.data_dir / "datasets"), settings.cache_bytes)
        self.broker = Broker(settings)

    def close(self) -> None:
        self.broker.close()
        self.database.close()
