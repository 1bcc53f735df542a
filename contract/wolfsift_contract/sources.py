"""Tables that are named by a URL."""

import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote


def is_url(data: Any) -> bool:
    """A scheme has two letters or more, as one alone is a drive."""
    return isinstance(data, str) and bool(re.match(r"[a-z][a-z\d+.-]+://", data, re.IGNORECASE))


def name_in(url: str) -> str:
    """The file's name, with none of the credentials that the rest may hold."""
    path = re.split(r"[?#]", url)[0].partition("://")[2].partition("/")[2]
    return PurePosixPath(unquote(path)).name or "table"
