"""Decoding workbooks, MATLAB, Parquet and HDF5 files in a process of their own, with a cap on its memory.

Their readers are native code that allocates whatever a file claims to need, and some damaged files crash them.
So the child checks the stated shape against the limits, allows itself only the memory that such a shape needs,
and writes the data back in a plain format. It imports little, as it starts once for each file.
"""

import math
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import IO, Any, Literal, NamedTuple

from pydantic_core import from_json, to_json

from wolfsift.refusals import Guard
from wolfsift_contract.errors import InvalidInput, TooLarge

TOO_LARGE, DAMAGED, INVALID = 3, 4, 5
SECONDS = 600
SPARE_BYTES = 2**28
BYTES_PER_CELL = 64
ALIGNMENT = 64
_SETTINGS = {
    # Thread pools and Arrow's own allocator reserve address space by the gigabyte.
    "OPENBLAS_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "HDF5_PLUGIN_PRELOAD": "::",  # A file may not make HDF5 load a library.
    "PYTHONWARNINGS": "ignore",
}


class Decoded(NamedTuple):
    """It crosses the pipe as a line of JSON and then each array's bytes, which the parent uses where they lie."""

    about: Any
    arrays: dict[str, Any]

    def write(self, out: IO[bytes]) -> None:
        shapes = {name: (array.dtype.str, array.shape) for name, array in self.arrays.items()}
        # A worksheet's error cell is spelled as in a CSV file: #N/A.
        written = out.write(to_json([self.about, shapes], fallback=str) + b"\n")
        for array in self.arrays.values():
            written += out.write(bytes(-written % ALIGNMENT))
            written += out.write(array.ravel().view("u1"))

    @classmethod
    def read(cls, answer: bytes) -> "Decoded":
        import numpy as np

        at = answer.index(b"\n") + 1
        (about, shapes), arrays = from_json(answer[:at]), {}
        for name, (dtype, shape) in shapes.items():
            at += -at % ALIGNMENT
            arrays[name] = np.frombuffer(answer, dtype, math.prod(shape), at).reshape(shape)
            at += arrays[name].nbytes
        return cls(about, arrays)


def convert(
    source: Literal["workbook", "mat", "parquet", "h5ad"], raw: bytes, limits: Guard, sheet: int | str | None = None
) -> Decoded:
    request = to_json(
        [source, {name: most for name, most in vars(limits).items() if name.startswith("max_")}, sheet]
    ).decode()
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, request],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _SETTINGS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    ) as child:
        assert child.stdin
        assert child.stdout
        # Not by communicate(), which holds the answer twice.
        deadline = Timer(SECONDS, child.kill)
        deadline.start()
        try:
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.write(raw)
            answer = child.stdout.read()
            status = child.wait()
        finally:
            deadline.cancel()
            child.kill()
    if status == 0:
        return Decoded.read(answer)
    if error := {TOO_LARGE: TooLarge, INVALID: InvalidInput, DAMAGED: ValueError}.get(status):
        raise error(answer.decode(errors="replace"))
    raise ValueError("its reader crashed, or wanted far more memory than such a file needs")


def cap_memory(allowance: int) -> None:
    """Allow this many more bytes than are in use, and some to spare. A later call may allow more."""
    if sys.platform == "linux":
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        cap, ceiling = in_use + SPARE_BYTES + allowance, resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(
            resource.RLIMIT_AS, (cap if ceiling == resource.RLIM_INFINITY else min(cap, ceiling), ceiling)
        )
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
