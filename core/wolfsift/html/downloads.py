"""Files that a page carries within itself, so that they can be saved with no server and no script."""

from base64 import b64encode

from markupsafe import Markup


def data_url(content: bytes, media_type: str) -> Markup:
    return Markup("data:{};base64,{}").format(media_type, b64encode(content).decode())
