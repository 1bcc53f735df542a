"""The child: a file on standard input, and its data or the reason for refusing it on standard output."""

import os
import sys

from pydantic_core import from_json

from wolfsift.data.reading.confined import DAMAGED, INVALID, TOO_LARGE
from wolfsift.data.reading.confined.decoders import decode_mat, decode_parquet, decode_workbook
from wolfsift.refusals import Guard
from wolfsift_contract.errors import InvalidInput, TooLarge


def _main(request: str) -> int:
    source, allowed, sheet = from_json(request)
    raw, limits = sys.stdin.buffer.read(), Guard()
    vars(limits).update(allowed)
    try:
        if source == "h5ad":
            from wolfsift.data.reading.confined.hdf5 import decode_h5ad

            decoded = decode_h5ad(raw, limits, sheet)
        else:
            decoded = {"workbook": decode_workbook, "mat": decode_mat, "parquet": decode_parquet}[source](raw, limits)
        decoded.write(sys.stdout.buffer)
    except MemoryError:
        message, status = "it unpacks to far more than its stated shape needs", DAMAGED
    except InvalidInput as error:
        message, status = str(error), TOO_LARGE if isinstance(error, TooLarge) else INVALID
    except Exception as error:
        message, status = str(error), DAMAGED
    else:
        return 0
    sys.stdout.buffer.write(message.encode(errors="replace"))
    return status


_status = _main(sys.argv[1])
sys.stdout.flush()
os._exit(_status)  # Unloading the libraries would take as long as a small file does.
