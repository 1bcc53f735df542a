"""What watches the storm from outside: the callbacks' receiver, and a count of the database's connections."""

import base64
import secrets
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
from standardwebhooks import Webhook, WebhookVerificationError

from benchmarks.soak.faults import OUR_NAME

CONNECTION_STATES = """
    SELECT coalesce(wait_event, state) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND application_name <> %s
"""


class Receiver(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Verifying)
        self.url = f"http://127.0.0.1:{self.server_port}/ended"
        self.secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        self.verified: list[tuple[str, str]] = []
        """Each call's job, and the status that it told of."""
        self.forged: list[bytes] = []

    def __enter__(self) -> "Receiver":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Verifying(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        with suppress(ConnectionError):
            if len(body := self.rfile.read(length)) < length:
                return  # Its sender was killed.
            try:
                work = Webhook(self.server.secret).verify(body, dict(self.headers))["data"]
                self.server.verified.append((work["id"], work["status"]))
            except WebhookVerificationError:
                self.server.forged.append(body)
            self.send_response(204)
            self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def counting_connections(database_url: str, allowed: int) -> Iterator[list[int]]:
    """The number of the service's connections, ten times a second. Any excess is described as it happens."""
    counts: list[int] = []
    done = threading.Event()

    def count() -> None:
        while not done.wait(0.1):
            with (
                suppress(psycopg.OperationalError),
                psycopg.connect(database_url, autocommit=True, application_name=OUR_NAME) as sql,
            ):
                while not done.wait(0.1):
                    states = Counter(state for (state,) in sql.execute(CONNECTION_STATES, [OUR_NAME]))
                    counts.append(states.total())
                    if states.total() > allowed:
                        print(f"{states.total()} connections: {dict(states)}", file=sys.stderr, flush=True)

    (counter := threading.Thread(target=count, daemon=True)).start()
    try:
        yield counts
    finally:
        done.set()
        counter.join()
