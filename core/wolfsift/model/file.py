"""A model as one file: a line that names the format, a line of JSON, raw arrays, and the SHA-256 of all that."""

import io
import os
import re
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from wolfsift.data.reading.formats.files import read_bytes
from wolfsift.limits import DEFAULT_LIMITS, Limits
from wolfsift.model.checks import check_model
from wolfsift.model.checksum import DIGEST_BYTES, verify, with_checksum
from wolfsift.model.fitted import Model
from wolfsift.model.kinds import KINDS
from wolfsift.model.packing import Packer, Unlisted, Unpacker
from wolfsift_contract.errors import InvalidInput

FORMAT = 1
_SIGNATURE = re.compile(rb"wolfsift model (\d{1,9})\n")


def save_model(model: Model, file: Any) -> None:
    """The same model always gives the same bytes. A stream need only have `write`."""
    packer = Packer(KINDS)
    try:
        outline = to_json(packer.pack(model))
    except Unlisted:
        raise InvalidInput(
            "A model built on your own estimator cannot be saved, as that would take pickle, which can run code. "
            "It predicts in this process. To save one, choose a model by name."
        ) from None
    content = with_checksum(b"".join([b"wolfsift model %d\n" % FORMAT, outline, b"\n", *packer.arrays]))
    if isinstance(file, (str, os.PathLike)):
        Path(file).expanduser().write_bytes(content)
    else:
        file.write(content)


def load_model(file: Any, *, limits: Limits = DEFAULT_LIMITS) -> Model:
    """Open a saved or downloaded model, from a path, bytes or a binary stream. Nothing in the file is ever run."""
    return parse_model(read_bytes(file, limits))


def parse_model(raw: bytes) -> Model:
    if not (signature := _SIGNATURE.match(raw)):
        raise InvalidInput("The file is not a Wolfsift model. Get one from Model.save, or from GET /jobs/{id}/model.")
    if int(signature[1]) > FORMAT:
        raise InvalidInput(
            f"The model is in format {int(signature[1])}, and this release opens formats up to {FORMAT}. "
            "Upgrade Wolfsift."
        )
    content = memoryview(raw)[:-DIGEST_BYTES]
    verify(io.BytesIO(raw), len(raw))
    try:
        end = raw.index(b"\n", signature.end())
        model = Unpacker(KINDS, content[end + 1 :]).unpack(from_json(raw[signature.end() : end]), Model)
        check_model(model)
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InvalidInput(f"The model file is damaged, or was written by a later release: {cause}.") from error
    return model
