"""Other servers on loopback: one that serves tables and receives callbacks, and a proxy."""

import base64
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

from standardwebhooks import Webhook

from tests.support.processes import Process, free_port, listens
from tests.support.servers import program

SECRET = "whsec_" + base64.b64encode(b"the tests sign with these bytes.").decode()


class Peer(ThreadingHTTPServer):
    """`routes` maps a path to bytes, to (status, headers), or to a function of the request. Others are a 204."""

    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Request)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https://localhost' if tls else 'http://127.0.0.1'}:{self.server_port}"
        self.routes, self.seen, self.closing = {}, [], threading.Event()

    def __enter__(self):
        self._direct = patch.dict(os.environ, no_proxy="127.0.0.1,localhost")
        self._direct.start()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        self._direct.stop()

    def hang(self, _):
        self.closing.wait()

    def at(self, path):
        return [request for request in self.seen if request.path.partition("?")[0] == path]

    def events(self, work_id):
        """Each delivery for this job or study, as the specification's own library verifies it."""
        calls = (request for request in self.seen if work_id.encode() in request.body)
        return [Webhook(SECRET).verify(call.body, dict(call.headers)) for call in calls]


def running_peer():
    with Peer() as running:
        yield running


class _Request(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(self)
        answer = self.server.routes.get(self.path.partition("?")[0], (204, {}))
        with suppress(ConnectionError):
            if callable(answer):
                answer = answer(self)
            if isinstance(answer, bytes):
                self.answer(200, {"Content-Length": len(answer)}, answer)
            elif answer:
                self.answer(*answer)

    do_POST = do_GET

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Nginx(Process):
    def __init__(self, folder, location, upstream):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        server = f"listen 127.0.0.1:{self.port}; location {location} {{ proxy_pass {upstream}; }}"
        alone = "daemon off; master_process off; pid nginx.pid; events {}"
        (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {spools} server {{ {server} }} }}")
        super().__init__([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder / "nginx.log")

    def is_ready(self):
        return listens(self.port)
