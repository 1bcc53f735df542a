"""HTTP/1.1 that overlooks an offer of another protocol, as Java's client and `curl --http2` make.

httptools takes whatever follows such a request's headers to be in the new protocol, so uvicorn loses the body. h11
keeps it, but would slow every request.
"""

from typing import Any

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class Http(HttpToolsProtocol):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.parser = _Rereader(self)  # type: ignore[assignment]

    def on_headers_complete(self) -> None:
        if not self.has_offer():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self.has_offer():
            super().on_message_complete()

    def has_offer(self) -> bool:
        return self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers)

    def head_without_offer(self) -> bytes:
        first = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        return b"\r\n".join([first, *(b"%s: %s" % line for line in self.headers if line[0] != b"upgrade"), b"", b""])


class _Rereader:
    """A parser that starts over on a request that made an offer, as if it had made none."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._start_over()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    def feed_data(self, data: bytes) -> None:
        while True:
            try:
                return self._parser.feed_data(data)
            except HttpParserUpgrade as stop:
                if not self._http.has_offer():
                    raise
                data = self._http.head_without_offer() + data[stop.args[0] :]
                self._start_over()

    def _start_over(self) -> None:
        self._parser = HttpRequestParser(self._http)
        self._parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn's own has it.
