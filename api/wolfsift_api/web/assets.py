"""The style sheet, the scripts and the icon."""

import hashlib
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

from wolfsift.html import base_style

MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
CONTENTS = {file.name: file.read_bytes() for file in (files(__package__) / "static").iterdir()}
CONTENTS["style.css"] = base_style().encode() + CONTENTS["app.css"]
FOLDER = f"/pages/static/{hashlib.sha256(repr(sorted(CONTENTS.items())).encode()).hexdigest()[:12]}"
"""Named after what it holds, so that a browser can keep the files for good, and an upgrade is seen at once."""
PATHS = [f"{FOLDER}/{name}" for name in CONTENTS]

router = APIRouter()


@router.get(FOLDER + "/{name}")
async def get_asset(name: str) -> Response:
    if name not in CONTENTS:
        raise HTTPException(404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(CONTENTS[name], headers=headers, media_type=MEDIA_TYPES[PurePath(name).suffix])
