"""Too much is refused before the memory is spent, and damage ends in a clear error."""

import gzip
import re
import struct
import tracemalloc
import zipfile
import zlib
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.data.samples import (
    ARFF,
    CELLS,
    CSV,
    FRAME,
    LIBSVM,
    SPARSE_ARFF,
    X,
    Y,
    h5ad,
    mat,
    npz,
    ods,
    read,
    saved,
    values,
    xlsx,
)
from wolfsift import InvalidInput, Spec, TooLarge
from wolfsift.data.inline import InlineData
from wolfsift.data.stored import save_table
from wolfsift.limits import Limits, parse_json
from wolfsift.selection.plan import Plan
from wolfsift.selection.workload import check_work

TURNED = re.split(b"(?<=\n)", pd.DataFrame(X.T).to_csv(sep="\t").encode(), maxsplit=1)
FILES = {
    "csv": CSV.encode(),
    "european": FRAME.to_csv(sep=";", decimal=",", quoting=2, index=False).encode("cp1252"),
    "spaces": FRAME.to_csv(sep=" ", na_rep="?", header=False, index=False).encode(),
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "arff": ARFF,
    "sparse arff": SPARSE_ARFF,
    "libsvm": LIBSVM,
    "xlsx": xlsx(data=CELLS),
    "npz": npz(X=X, y=Y),
    "npy": saved(lambda file: np.save(file, np.column_stack([X, Y]))),
    "mat": mat(X=X, Y=Y),
    "parquet": FRAME.to_parquet(),
    "ods": ods(CELLS),
    "h5ad": h5ad(sparse.csr_array(X), FRAME[["class"]], list("abcd")),
    "gct": b"#1.3\n4\t24\t0\t1\n" + TURNED[0] + b"class\t" + b"\t".join([b"a", b"b"] * 12) + b"\n" + TURNED[1],
    "geo": b"!Sample_characteristics_ch1"
    + b"\tclass: a\tclass: b" * 12
    + b"\n!series_matrix_table_begin\n"
    + b"".join(TURNED)
    + b"!series_matrix_table_end\n",
}
IN_A_CHILD = ("xlsx", "mat", "parquet", "ods", "h5ad")


def test_the_defaults_are_above_real_use():
    for shape in ((5000, 20_001), (200, 500_001), (1_000_000, 51)):
        Limits().check_shape(*shape)
    with pytest.raises(TooLarge):
        Limits().check_shape(50_000, 50_000)


@pytest.mark.parametrize("form", FILES)
def test_each_format_keeps_to_the_cell_limit(form):
    with pytest.raises(TooLarge, match=r"limit is 99.*raise max_cells"):
        read(FILES[form], target=-1, limits={"max_cells": 99})


@pytest.mark.parametrize(
    ("limit", "most"),
    [
        ("max_rows", 24),
        ("max_columns", 5),
        ("max_cells", 120),
        ("max_bytes", len(FILES["gzip"])),
        ("max_unpacked_bytes", len(FILES["csv"])),
        ("max_classes", 3),
    ],
)
def test_a_limit_is_the_most_that_is_allowed(limit, most):
    assert read(FILES["gzip"], target="site", limits={limit: most}).summary.rows == 24
    with pytest.raises(TooLarge, match=limit):
        read(FILES["gzip"], target="site", limits={limit: most - 1})


def zip_of(name, *pieces):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open(name, "w") as member:
            member.writelines(pieces)

    return saved(write)


def understated_zip():
    honest = zip_of("data.csv", *[bytes(2**20)] * 120)
    return honest.replace(struct.pack("<I", 120 * 2**20), struct.pack("<I", 100))


def overstated_npz():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**4, 10**4)}
    return zip_of("X.npy", saved(lambda file: np.lib.format.write_array_header_1_0(file, header)))


def repeated_text():
    column = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * 10**6])
    return saved(lambda file: pq.write_table(pa.table({"a": column, "y": np.zeros(50_000)}), file))


BOMBS = {
    "gzip": lambda: gzip.compress(b"0,0\n" * 2**20) * 2000,
    "zip that understates its size": understated_zip,
    "npz that overstates its shape": overstated_npz,
    "one text in every cell": repeated_text,
    "libsvm index": lambda: b"1 1:1\n0 2000000000:1\n",
    "sparse matrix": lambda: sparse.coo_array((10**9, 10**6)),
    "sparse mat": lambda: mat(X=sparse.csc_array((10**9, 2))),
    "empty lines": lambda: b"a,b\n" + b"\n" * 10**7,
    "one long row": lambda: b"1,2\n" * 50_000 + b"," * 10**7,
    "rows to be padded": lambda: b"1,2\n" * 50_000 + b"1," * 50_000,
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_bomb_is_refused_in_little_memory(bomb):
    data = BOMBS[bomb]()
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge):
            read(data, target=-1)
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


def test_a_mat_file_gets_only_the_memory_that_its_shape_needs():
    plain = mat(X=X)
    lying = plain[128:].replace(struct.pack("<II", 9, X.nbytes), struct.pack("<II", 9, 2**31 - 8))
    packed = zlib.compress(lying)
    with pytest.raises(InvalidInput, match="far more than its stated shape"):
        read(plain[:128] + struct.pack("<II", 15, len(packed)) + packed, target=0)


def test_a_cell_in_the_far_corner_of_a_worksheet_gets_no_more():
    with pytest.raises(InvalidInput, match="far more memory"):
        read(xlsx(data=[["a", "b"], *[[]] * 5000, {"XFD": 1}]), target=0)


def test_a_mat_file_that_crashes_scipy_is_only_refused():
    unknown_type = mat(X=X).replace(struct.pack("<II", 9, X.nbytes), struct.pack("<II", 30_000, X.nbytes))
    with pytest.raises(InvalidInput, match="MATLAB"):
        read(unknown_type, target=0)


SPLICES = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([0, 1, 1, 4, 40, 10**6]),
        st.binary(max_size=4)
        | st.sampled_from([b'"', b"\n", b",", b";", b" ", b"#", b"{", b"1e999", b"9" * 30, b"-", b"NA"]),
    ),
    min_size=1,
    max_size=4,
)


def assert_table_or_refusal(data, **fields):
    with suppress(InvalidInput):
        table = read(data, **fields)
        assert not np.isinf(values(table)).any()
        assert np.isfinite(table.labels).all()
        saved(lambda file: save_table(table, file))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("form", FILES)
def test_a_mangled_file_ends_in_a_table_or_a_refusal(form):
    @settings(derandomize=True, max_examples=3 if form in IN_A_CHILD else 60, deadline=None)
    @given(SPLICES, st.sampled_from([-1, 0, "class"]), st.sampled_from([False, False, True]))
    def mangle(splices, target, transpose):
        data = FILES[form]
        for share, removed, inserted in splices:
            at = int((0.5 + share) % 1 * len(data))
            data = data[:at] + inserted + data[at + removed :]
        assert_table_or_refusal(data, target=target, read={"transpose": transpose})

    mangle()


CELL = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "a", "1", "1,5", "-", "#", "Total"])
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.integers(0, 4).flatmap(lambda width: st.lists(st.lists(CELL, min_size=width, max_size=width), max_size=9)),
    st.sampled_from(["classification", "regression"]),
    st.booleans(),
)
def test_any_cells_end_in_a_table_or_a_refusal(rows, task, transpose):
    frame = pd.DataFrame(rows, dtype=object)
    for data in (InlineData(X=rows), frame, frame.to_csv(index=False, header=False)):
        assert_table_or_refusal(data, target=-1, task=task, read={"transpose": transpose})


def test_json():
    assert parse_json(b'\xef\xbb\xbf{"a": [[1]]}', Limits(max_json_depth=3)) == {"a": [[1]]}
    with pytest.raises(TooLarge, match="max_json_depth"):
        parse_json(b'{"a": [[1]]}', Limits(max_json_depth=2))
    with pytest.raises(TooLarge, match="max_json_bytes"):
        parse_json(b"[1, 2]", Limits(max_json_bytes=5))
    for raw in (b"[" * 10**5, b"{", b"\xff", b'"\\ud800"'):
        with pytest.raises(InvalidInput):
            parse_json(raw)


def test_work():
    def check(limits=None, **fields):
        check_work(Plan(read(X, Y), Spec.parse(fields)), Limits(**limits or {}))

    endless = {"optimizer": {"name": "bgsa", "population": 1000, "iterations": 100_000}, "runs": 1000}
    with pytest.raises(TooLarge, match=r"core-hours.*budget"):
        check(**endless)
    check(**endless, budget={"seconds": 10})
    check(**endless, budget={"evaluations": 1000})
    with pytest.raises(TooLarge, match="max_searches"):
        check({"max_searches": 5})
    with pytest.raises(TooLarge, match="max_population_cells"):
        check({"max_population_cells": 39}, optimizer="ibgwo4")
