"""The SHA-256 that ends a model's file. Checking it needs none of the model's own code."""

import hashlib
from typing import IO

from wolfsift_contract.errors import InvalidInput

DIGEST_BYTES = 32
CHUNK_BYTES = 2**20


def with_checksum(content: bytes) -> bytes:
    return content + hashlib.sha256(content).digest()


def verify(file: IO[bytes], size: int) -> None:
    digest, end = hashlib.sha256(), size - DIGEST_BYTES
    for start in range(0, end, CHUNK_BYTES):
        digest.update(file.read(min(CHUNK_BYTES, end - start)))
    if digest.digest() != file.read():
        raise InvalidInput("The model file is damaged or cut short: its checksum does not match. Fetch it again.")
