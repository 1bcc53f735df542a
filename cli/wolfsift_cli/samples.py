"""`sample`: the tables that the docs' examples use."""

from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from wolfsift_contract.errors import InvalidInput


def sample(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE...", help="cancer.csv, wine.csv, diabetes.csv or genes.csv.")
    ] = None,
) -> None:
    """Write a table to try things on. cancer.csv, the default, comes with cancer-new.csv: other rows, to predict."""
    from wolfsift.data.examples import sample_tables
    from wolfsift.text import printable

    tables, planned = sample_tables(), {}
    for file in files or [Path("cancer.csv")]:
        if file.name not in tables:
            raise InvalidInput(f"There is no sample {file.name!r}. Choose from {', '.join(tables)}.")
        planned[file] = tables[file.name]
        if file.name == "cancer.csv":
            planned[file.with_name("cancer-new.csv")] = tables["cancer-new.csv"]
    contents = {file: table.to_csv(index=False).encode() for file, table in planned.items()}
    for file, content in contents.items():
        if file.exists() and file.read_bytes() != content:
            raise InvalidInput(f"{file} exists, and holds something else. Move it, or use another folder.")
    for file, content in contents.items():
        file.write_bytes(content)
        echo(printable(f"Wrote {file}: {len(planned[file])} rows. The target is {planned[file].attrs['target']}."))
