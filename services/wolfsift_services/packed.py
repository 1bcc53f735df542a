"""A column of JSON that is compressed when it is large, as a report that names 50,000 features three times is."""

import base64
import zlib

from sqlalchemy import Dialect, Text, TypeDecorator

LARGE = 2**18
MARK = "zlib:"
"""No JSON begins so."""


class PackedJson(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or len(value) < LARGE:
            return value
        return min(value, MARK + base64.b64encode(zlib.compress(value.encode(), 1)).decode(), key=len)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or not value.startswith(MARK):
            return value
        return zlib.decompress(base64.b64decode(value.removeprefix(MARK))).decode()
