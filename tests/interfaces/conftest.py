import os
import re
import shutil
import sysconfig
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from wolfsift_cli.main import run
from wolfsift_cli.samples import sample
from wolfsift_client import Client


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """The files that the docs' examples name."""
    folder = tmp_path_factory.mktemp("samples")
    sample([folder / name for name in ("cancer.csv", "wine.csv", "diabetes.csv", "genes.csv")])
    return folder


@pytest.fixture
def folder(samples, tmp_path, monkeypatch):
    """The working folder, with its own copy of the samples."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    monkeypatch.delenv("WOLFSIFT_SERVER", raising=False)
    monkeypatch.delenv("WOLFSIFT_API_KEY", raising=False)
    monkeypatch.delenv("WOLFSIFT_CALLBACK_SECRET", raising=False)


@pytest.fixture
def client(service):
    with Client(service.url) as client:
        yield client


@pytest.fixture
def shell_path(monkeypatch):
    """Puts this environment's `wolfsift` first on PATH."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.fixture
def stand_in():
    """Starts a local server that answers by `reply(request)`: (status, headers, body), or None to hang up."""

    def start(reply):
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                seen.append(SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body))
                if response := reply(seen[-1]):
                    status, headers, content = response
                    self.send_response(status)
                    for name, value in ({"Content-Length": len(content)} | headers).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(content)

            def log_message(self, *_):
                pass

            do_GET = do_POST = answer

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", seen=seen)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def command(folder, capsys):
    """Runs `wolfsift`, checks its exit code, and gives its output, or its one line of error."""

    def call(*arguments, code=0):
        exit_code, (out, err) = run(list(arguments)), capsys.readouterr()
        assert exit_code == code, err
        if code:
            assert re.fullmatch(r"Error: .+\n", err)
        return err if code else out

    return call
