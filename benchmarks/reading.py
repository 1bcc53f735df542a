"""The processor time to read each format into a table, beside its plain library reader's.

python -m benchmarks.reading [--shapes 100x20 200x5000 50000x20] [--only FORMAT ...]

Ours includes typing the columns, finding the design and the child process that decodes some formats. The plain reader
only loads the cells, and joins the sample sheet if there is one.
"""

import argparse
import io
import resource
from collections.abc import Callable
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd
from scipy.io import arff, loadmat
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from benchmarks.tables import Shape
from tests.data.samples import h5ad, mat, npz, saved, xlsx
from wolfsift.data.reader import read_table
from wolfsift.data.spec import TableSpec

SHAPES = ["100x20", "200x5000", "50000x20"]


class Format(NamedTuple):
    write: Callable[[pd.DataFrame, pd.Series], bytes]
    plain: Callable[[io.BytesIO], Any]
    sheet: bool = False
    """Whether the labels come in a sample sheet."""


def whole(X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    return pd.concat([X, y], axis=1)


def write_arff(X: pd.DataFrame, y: pd.Series) -> bytes:
    header = "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in X) + "@attribute label {0,1}\n@data\n"
    return (header + whole(X, y).to_csv(index=False, header=False)).encode()


def write_geo(X: pd.DataFrame, y: pd.Series) -> bytes:
    described = {"geo_accession": X.index, "characteristics_ch1": [f"label: {each}" for each in y]}
    lines = ['!Series_title\t"t"', *(f'!Sample_{key}\t"' + '"\t"'.join(row) + '"' for key, row in described.items())]
    table = X.T.to_csv(sep="\t", index_label="ID_REF", quoting=2)
    return "\n".join([*lines, "!series_matrix_table_begin", table + "!series_matrix_table_end\n"]).encode()


def write_gct(X: pd.DataFrame, y: pd.Series) -> bytes:
    table = pd.concat([pd.Series("na", X.columns, name="Description"), X.T], axis=1)
    return f"#1.2\n{X.shape[1]}\t{len(X)}\n{table.to_csv(sep=chr(9), index_label='Name')}".encode()


def read_h5ad(file: io.BytesIO) -> Any:
    with h5py.File(file) as root:
        return root["X"][:], root["obs/label"][:], root["obs/_index"].asstr()[:], root["var/_index"].asstr()[:]


FORMATS = {
    "CSV": Format(lambda X, y: whole(X, y).to_csv(index=False).encode(), pd.read_csv),
    "CSV, quoted IDs": Format(lambda X, y: whole(X, y).to_csv(index_label="id", quoting=2).encode(), pd.read_csv),
    "CSV, genes in rows": Format(lambda X, y: X.T.to_csv().encode(), lambda f: pd.read_csv(f, index_col=0).T, True),
    "Parquet": Format(lambda X, y: whole(X, y).to_parquet(index=False), pd.read_parquet),
    "npz": Format(lambda X, y: npz(X=X, label=y), lambda file: dict(np.load(file))),
    "xlsx": Format(
        lambda X, y: xlsx(data=[[*X, "label"], *whole(X, y).to_numpy().tolist()]),
        lambda file: pd.read_excel(file, engine="calamine"),
    ),
    "ARFF": Format(write_arff, lambda file: arff.loadarff(io.TextIOWrapper(file))),
    "LIBSVM": Format(
        lambda X, y: saved(lambda file: dump_svmlight_file(X[X > 1].fillna(0), y, file)), load_svmlight_file
    ),
    "h5ad": Format(lambda X, y: h5ad(X.to_numpy(), y.to_frame(), X.columns), read_h5ad),
    "GEO": Format(write_geo, lambda file: pd.read_csv(file, sep="\t", comment="!", index_col=0).T),
    "GCT": Format(write_gct, lambda file: pd.read_csv(file, sep="\t", skiprows=2, index_col=0).iloc[:, 1:].T, True),
    "MAT": Format(lambda X, y: mat(X=X.to_numpy(), label=y.to_numpy()), loadmat),
}


def processor_time(work: Callable[[], Any]) -> float:
    """The least of two, child processes included."""

    def spent() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    marks = [spent()]
    for _ in range(2):
        work()
        marks.append(spent())
    return float(np.diff(marks).min())


def files(kind: Format, rows: int, features: int) -> tuple[bytes, bytes | None]:
    values, labels = Shape(rows, features).make()
    X = pd.DataFrame(values.round(4), [f"GSM{row}" for row in range(rows)]).add_prefix("g")
    y = pd.Series(labels, X.index, name="label")
    return kind.write(X, y), y[::-1].to_csv(index_label="sample").encode() if kind.sheet else None


def compare(kind: Format, rows: int, features: int) -> tuple[float, float]:
    content, sheet = files(kind, rows, features)

    def ours() -> None:
        summary = read_table(content, TableSpec(target="label"), samples=sheet).summary
        assert (summary.rows, summary.features) == (rows, features), summary

    def plain() -> Any:
        loaded = kind.plain(io.BytesIO(content))
        return loaded.join(pd.read_csv(io.BytesIO(sheet), index_col=0)) if sheet else loaded

    return processor_time(ours), processor_time(plain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shapes", nargs="+", default=SHAPES, help="ROWSxFEATURES")
    parser.add_argument("--only", nargs="+", default=FORMATS, choices=FORMATS)
    options = parser.parse_args()
    print(f"| Milliseconds, ours / plain | {' | '.join(options.shapes)} |\n" + "|---" * (len(options.shapes) + 1) + "|")
    for name in options.only:
        times = (compare(FORMATS[name], *map(int, shape.split("x"))) for shape in options.shapes)
        cells = " | ".join(f"{1e3 * ours:,.0f} / {1e3 * plain:,.1f}" for ours, plain in times)
        print(f"| {name}{', with a sheet' * FORMATS[name].sheet} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
