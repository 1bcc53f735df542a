"""Delimited text, as people save it."""

import csv
import gzip
import io
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.samples import CSV, FRAME, ROWS, assert_same, features, labels, read, values, with_column
from wolfsift import InvalidInput
from wolfsift.data.reading.formats import delimited, open_sheet
from wolfsift.data.spec import TableSpec
from wolfsift.limits import Limits

CLEAN = read(CSV, target="class")
HEADER, *LINES = CSV.splitlines()


def written(**options):
    return FRAME.to_csv(**{"index": False} | options)


def lines(*rows):
    return "\n".join(rows) + "\n"


SAVED = {
    "semicolons": written(sep=";"),
    "tabs": written(sep="\t"),
    "bars": written(sep="|"),
    "spaces": written(sep=" ", na_rep="NA"),
    "aligned": " " + written(sep="|", na_rep="?").replace("São Paulo", '"São Paulo"').replace("|", "   "),
    "decimal commas": written(sep=";", decimal=","),
    "quoted decimal commas": written(decimal=","),
    "decimal commas and spaces": written(sep=" ", decimal=",", na_rep="NA"),
    "thousands": FRAME.assign(income=FRAME.income.map("${:,.2f}".format)).to_csv(index=False),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "padded": CSV.replace(",", " , "),
    "padded quotes": written(quoting=csv.QUOTE_ALL).replace(",", " , "),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last newline": CSV.rstrip(),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "windows": CSV.encode("cp1252"),
    "excel unicode": written(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "gzip": gzip.compress(CSV.encode()),
    "title": "My study\n\n" + CSV,
    "padded title": "My study,,,,\nExported:,2024,,,\n,,,,\n" + CSV,
    "title with separators": "Study, site, year, v2\n" + CSV,
    "long title": "a title with many more words than the table has\n" + written(sep=" ", na_rep="NA"),
    "separator hint": "sep=;\n" + written(sep=";"),
    "comments": lines("# a, b, c, d, e", HEADER, *LINES[:5], "# checked", *LINES[5:]),
    "empty rows": lines("", HEADER, "", *LINES[:5], ",,,,", "  ", *LINES[5:], "", ""),
    "footer": CSV + "\nSource: the clinic, 2024\n",
    "totals": CSV + "Total,1234,,,\n",
    "units": lines(HEADER, "cm,€,,%,", *LINES),
    "one unit": lines(HEADER, ",€,,,", *LINES),
    "a title and units": lines("My study", HEADER, "[cm],[€],-,[%],-", *LINES),
    "types and roles": lines(HEADER, "c,continuous,d,c,discrete", ",,,,class", *LINES),
    "statistics": CSV + "Mean,4000,,0.1,\nSD,12,,1,\n\nn,24,,23,\nTotal,1234,,,\n",
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separator in the header": lines(HEADER + ",", *LINES),
    "trailing separator in the rows": lines(HEADER, *(line + "," for line in LINES)),
    "row names": written(index=True),
    "row names without a heading": written(index=True, index_label=False),
    "another kind of space": CSV.replace("São Paulo", "São\xa0Paulo", 1),
    "a decomposed accent": "be\u0301nin".join(CSV.rsplit("bénin", 1)),
    "full-width digits": CSV.replace("1", "\uff11").replace(".", "\uff0e"),
    "minus signs": CSV.replace("-", "\u2212"),
    **{
        f"missing as {mark}": written(na_rep=mark)
        for mark in ("NA", "n/a", "NaN", "?", "NULL", "#N/A", "-", ".", "None")
    },
}


def test_the_clean_file():
    np.testing.assert_array_equal(CLEAN.values[[0, 1, 3]], FRAME[["größe", "income", "change"]].T)
    assert CLEAN.values[2, :3].tolist() == [0, 2, 1]
    assert CLEAN.summary.classes == {"bénin": 12, "malin": 12}
    assert (CLEAN.summary.categorical, CLEAN.summary.missing_cells) == (["site"], 1)


@pytest.mark.parametrize("target", [" CLASS", -1])
@pytest.mark.parametrize("form", SAVED)
def test_every_form_reads_as_the_clean_file(form, target):
    assert_same(read(SAVED[form], target=target), CLEAN)


def test_the_summary_says_what_was_understood():
    summary = read(gzip.compress(("Title\n" + SAVED["decimal commas"]).encode("cp1252")), target=-1).summary
    assert summary.read.model_dump(exclude_defaults=True) == {
        "format": "text",
        "compression": "gzip",
        "encoding": "cp1252",
        "separator": ";",
        "decimal": ",",
        "header": True,
    }
    assert "row 1 ('Title')" in summary.notes[0]
    assert "read.encoding" in summary.notes[1]
    assert not any("read.encoding" in note for note in with_column("12" * 9).summary.notes)


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": " ", "decimal": ",", "na_rep": "?"}])
def test_without_a_header(options):
    table = read(written(header=False, **options), target=-1)
    assert_same(table, CLEAN, names=False)
    assert table.names == ["x0", "x1", "x2", "x3"]


def test_a_first_row_that_is_mostly_missing_is_no_title():
    assert read(lines("170,,,,malin", *LINES), target=-1).summary.rows == ROWS + 1


def test_a_last_row_that_is_mostly_missing_is_no_footer():
    assert read(CSV + ",,Nice,,malin\n", target=-1).summary.rows == ROWS + 1


def test_types_above_a_table_of_words():
    body = ["y\tu\t4\tleft", "n\tv\t7\tright", "n\tu\t4\tleft"] * 4
    table = read(lines("a\tb\tc\tparty", "discrete\tstring\tdiscrete\tdiscrete", "\tmeta\t\tclass", *body))
    assert (table.summary.classes, list(features(table))) == ({"left": 8, "right": 4}, ["a", "c"])
    assert table.categorical.all()


def test_of_two_rows_of_words_the_header_names_the_target():
    assert_same(read(lines("body,money,place,body,outcome", HEADER, *LINES), target="class"), CLEAN)


@pytest.mark.parametrize("row", ["ND,ND,Paris,ND,malin", "-,none,Paris,.,malin"])
def test_a_first_row_with_no_measurement_is_no_row_of_units(row):
    assert read(lines(HEADER, row, *LINES), target=-1).summary.rows == ROWS + 1


def test_a_state_and_a_measurement_are_no_statistics():
    assert read(lines("state,x,y", "OH,1,a", "PA,4,b", "RI,2,a", "SD,3,b"), target="y").summary.rows == 4
    turned = lines("kind,T,T,N,N", "area,1,2,3,5", "edge,1,0,3,1", "Mean,2,1,2,7", "SD,0,1,0,2")
    assert list(features(read(turned, target=0, read={"transpose": True}))) == ["area", "edge", "Mean", "SD"]


def test_features_in_rows_under_their_labels_are_told_to_turn():
    text = lines(
        "class" + "\till\twell" * 5, "site" + "\tgut" * 10, *(f"B|{row}" + f"\t0.{row}" * 10 for row in range(30))
    )
    with pytest.raises(InvalidInput, match=r"read\.transpose"):
        read(text, target="class")


def test_other_spellings_of_a_missing_cell():
    table = with_column(["1", "-9", "-9.0", "refused", "ND", "2.5"], read={"missing": ["-9", "refused", "ND"]})
    np.testing.assert_array_equal(values(table)[1], [1, np.nan, np.nan, np.nan, np.nan, 2.5])


def test_plink_has_its_own_codes_for_unknown():
    rows = [
        f"f{row} i{row} 0 0 {1 + row // 3 % 2} {each} {row % 3}" for row, each in enumerate([1, 2, -9, 0, 2, 1] * 2)
    ]
    table = read(lines("FID IID PAT MAT SEX PHENOTYPE rs1_A", *rows), target="PHENOTYPE")
    assert (table.summary.classes, table.summary.dropped_rows) == ({"1": 4, "2": 4}, 4)
    assert "-9" in read(lines("FID IID PAT MAT SEX score rs1_A", *rows), target="score").classes


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["ND", "0.8", "<LOD", "2", "n.d.", "-"], [0, 0.8, 0, 2, 0, np.nan]),
        (["<0.5", "0.8", "< 0.5", "2"], [0.25, 0.8, 0.25, 2]),
        (["<0,5", "0,8", "<5", "2"], [0.25, 0.8, 0.4, 2]),
        (["ND", "-3", "1.5", "<-4"], [-4, -3, 1.5, -5]),
    ],
)
def test_values_under_a_detection_limit_are_below_the_smallest(cells, expected):
    table = with_column(cells)
    np.testing.assert_array_equal(values(table)[1], expected)
    assert any("detection limit" in note and "'x'" in note for note in table.summary.notes)


def test_labels_and_categories_have_no_detection_limit():
    assert labels(read("x,y\n1,<50\n2,50\n4,<50\n", target="y")) == ["<50", "50", "<50"]
    assert with_column(["ND", "SD"] * 4).levels[1] == ["ND", "SD"]
    assert with_column(["<1", "2"] * 4, read={"categorical": [1]}).levels[1] == ["2", "<1"]


def test_rows_to_predict_keep_their_places_even_if_empty():
    sheet = open_sheet(b"a,b\n,\n1,<4\n\n,\n3,ND\n,\n", TableSpec(), None, Limits(), predicting=True)
    np.testing.assert_array_equal(
        sheet.cells.numbers.T, [[np.nan, 1, np.nan, 3, np.nan], [np.nan, 2, np.nan, 0, np.nan]]
    )
    assert sheet.row_numbers.tolist() == [2, 3, 5, 6, 7]


def test_a_table_of_words_alone():
    body = lines(*(f"{'uvw'[row % 3]},{'pq'[row // 6]},{'ab'[row % 2]}" for row in range(12)))
    assert read(body, target=-1).summary.rows == 12
    assert read("shape,colour,kind\n" + body, target=-1).names == ["shape", "colour"]


@pytest.mark.parametrize("first", ["400,410,420,430,class", "0,1,2,3,4"])
def test_a_doubtful_first_row_is_put_to_the_user(first):
    text = lines(first, *(f"{row % 5},{row % 3},{row % 4},{row % 7},{row % 2}" for row in range(12)))
    with pytest.raises(InvalidInput, match=r"read\.header"):
        read(text, target=-1)
    assert read(text, target=-1, read={"header": True}).names == first.split(",")[:4]
    assert read(text, target=first.split(",")[-1]).summary.rows == 12
    assert read(text, target=-1, read={"header": False}).summary.rows == 13


@pytest.mark.parametrize(
    ("text", "by_point", "by_comma"), [('x,y\n"1,234",a\n5,b\n', 1234, 1.234), ("x;y\n1.234;a\n5;b\n", 1.234, 1234)]
)
def test_a_doubtful_decimal_mark_is_put_to_the_user(text, by_point, by_comma):
    with pytest.raises(InvalidInput, match=r"1.234.*read\.decimal"):
        read(text, target="y")
    assert read(text, target="y", read={"decimal": "."}).values[0, 0] == by_point
    assert read(text, target="y", read={"decimal": ","}).values[0, 0] == by_comma


def test_mixed_decimal_marks_are_refused():
    with pytest.raises(InvalidInput, match=r"'1,5'.*'2\.5'.*read\.decimal"):
        with_column(["1,5", "2.5"])


def test_numbers_as_spreadsheets_show_them():
    cells = {
        "1.234,5": 1234.5,
        "-3,5 €": -3.5,
        "(2,50)": -2.5,
        "25%": 0.25,
        "1\u202f000": 1000,
        "1,5E-3": 0.0015,
        "TRUE": 1,
    }
    assert with_column(cells).values[1].tolist() == list(cells.values())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (lines(HEADER, *LINES[:5], "1,2,Nice", *LINES[5:]), "Row 7 has 3 fields, where the table has 5"),
        (lines(HEADER, *LINES[:5], "1,2,Nice,3,4,malin", *LINES[5:]), "Row 7 has 6 fields"),
        (CSV + "170.5,10", "Row 26 has 2 fields"),
        (lines("a,b,c,d", *LINES), "Row 1 has 4 fields"),
        (CSV.replace("Nice", '"Nice', 2), "Row 4 has a quote"),
        (CSV.replace(",", ":"), r"read\.separator"),
        (CSV.encode("utf-16-le"), r"read\.encoding"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text, target=-1)


def test_options_settle_what_cannot_be_found():
    assert_same(read(CSV.replace(",", ":"), target=-1, read={"separator": ":"}), CLEAN)
    cyrillic = "вес,класс\n1,да\n2,нет\n".encode("cp1251")
    with pytest.raises(InvalidInput, match=r"read\.encoding"):
        read(cyrillic, target="класс")
    assert read(cyrillic, target="класс", read={"encoding": "cp1251"}).classes == ["да", "нет"]
    with pytest.raises(InvalidInput, match="not a text encoding"):
        read(CSV, read={"encoding": "zlib"})
    with pytest.raises(InvalidInput, match="not a text encoding"):
        read(CSV, read={"encoding": "punycode"})


@pytest.mark.parametrize(("name", "encoding"), [("µg °C", "cp1252"), ("€", "cp1252"), ("✅", "utf-8"), ("à", "utf-8")])
def test_a_few_accents_among_many_numbers(name, encoding):
    text = "x,y\n" + "1,a\n2,b\n" * 30_000 + f"3,{name}\n"
    assert read(text.encode(encoding), target="y").classes == ["a", "b", name]


@pytest.mark.parametrize("corner", ["gene\t", "\t", ""])
def test_genes_in_rows(corner):
    text = lines("Expression", corner + "T\tT\tN\tN", "p53\t1\t2\t3\t5", "p53\t4\t3\t1\t1", "myc\t0\t1\t0\t2")
    table = read(text, target=0, ignore=[2], read={"transpose": True})
    assert (table.names, table.summary.classes) == (["p53", "p53", "myc"], {"N": 2, "T": 2})
    assert table.values.tolist() == [[1, 2, 3, 5], [4, 3, 1, 1]]


def test_genes_in_rows_below_a_row_of_labels():
    text = lines(",s1,s2,s3,s4", "class,T,T,N,N", "p53,1,2,3,5", "myc,0,1,0,2")
    table = read(text, target="class", read={"transpose": True})
    assert (list(features(table)), table.labels.tolist()) == (["p53", "myc"], [1, 1, 0, 0])
    with pytest.raises(InvalidInput, match=r"read\.transpose"):
        read(text, target="class")


def test_cells_keep_their_places_across_blocks():
    values = np.random.default_rng(0).normal(size=(3000, 50)).round(5)
    labels = ['"two\nlines"' if row == 1500 else "ab"[row % 2] for row in range(len(values))]
    text = lines(*(",".join([*map(str, row), label]) for row, label in zip(values.tolist(), labels, strict=True)))
    table = read(text, target=-1)
    np.testing.assert_array_equal(table.values, values.T)
    assert [table.classes[code] for code in table.labels] == [label.strip('"') for label in labels]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=7, unique=True))
def test_numbers_are_read_exactly(numbers):
    assert with_column(map(repr, numbers)).values[1].tolist() == numbers


def test_reading_text_loads_no_heavy_library():
    script = f"""
import sys
from wolfsift.data.reader import TableSpec, read_table
read_table({SAVED["thousands"].encode()!r}, TableSpec(target="class"))
print({{"pandas", "scipy", "sklearn", "openpyxl"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_separator_beyond_ascii_leaves_other_such_text_whole():
    text = CSV.replace(",", "§").replace("class", "claçs")
    table = read(text, target="claçs", read={"separator": "§"})
    assert np.array_equal(table.values, CLEAN.values, equal_nan=True)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(['"', '"a"', '""', '" 1"', "b", ",", ",", ",", "\n", " "]), max_size=12).map("".join))
def test_quotes_are_dropped_only_where_they_change_nothing(text):
    text += "\n"
    if delimited._has_idle_quotes(text, ","):
        rows = [row or [""] for row in csv.reader(io.StringIO(text), strict=True)]
        assert rows == [line.split(",") for line in text.replace('"', "").splitlines()]
    assert delimited._has_idle_quotes('"","a"\n"1",2\n', ",")
