"""What the client alone cannot do, and what to install for it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wolfsift_client.errors import MissingExtra

if TYPE_CHECKING:
    from pandas import DataFrame as DataFrame

    from wolfsift.model.fitted import Model as Model


@contextmanager
def needing(what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        missing = str(error.name).partition(".")[0]
        raise MissingExtra(f"{what} needs {missing}, which is not installed. {remedy}") from error


def install(extra: str) -> str:
    return f'Add the client\'s extra "{extra}": pip install "./client[{extra}]".'


def check_progress() -> None:
    with needing("A progress bar", install("progress")):
        import rich  # noqa: F401


def open_model(content: bytes) -> "Model":
    with needing("Predicting with no server", "Use `predict`, or install the whole library: pip install ."):
        from wolfsift.model.file import load_model

    return load_model(content)


def open_frame(parquet: bytes) -> "DataFrame":
    with needing("A DataFrame", install("frames") + " Or ask `reduced_file` for CSV."):
        import pandas
        import pyarrow  # noqa: F401

    return pandas.read_parquet(io.BytesIO(parquet))
