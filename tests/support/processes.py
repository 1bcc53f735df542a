"""Starting, watching and ending child processes."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import psutil


def eventually(condition, seconds=60, pause=0.02):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(pause)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A command in a process group of its own, so that all that it starts can be found and ended."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(word) for word in command], log, options
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.kill()

    @property
    def pid(self):
        return self.process.pid

    def launch(self):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(self.command, start_new_session=True, **streams, **self.options)
        return self

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.output()
            return self.is_ready()

        eventually(ready, 200)  # The first start compiles the kernels.
        return self

    def start(self):
        return self.launch().wait_until_ready()

    def is_ready(self):
        raise NotImplementedError

    def output(self):
        """Since the latest launch."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def family(self):
        """The living processes of the group."""
        living = []
        for process in psutil.process_iter(["status"]):
            with suppress(ProcessLookupError):
                if os.getpgid(process.pid) == self.pid and process.info["status"] != psutil.STATUS_ZOMBIE:
                    living.append(process.pid)
        return living

    def signal_all(self, number):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)

    def stop(self):
        """Ask the first process to end, as an operator would, and give its exit status."""
        if self.process is None:
            return None
        self.signal_all(signal.SIGCONT)
        self.process.send_signal(self.stop_signal)
        return self.process.wait(30)

    def kill(self):
        if self.process:
            self.signal_all(signal.SIGKILL)
            self.process.wait()
            self.process = None
