"""Whole files: each way of saving a table reads like the clean file, or says what is wrong."""

import csv
import decimal
import io
import re
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from helpers import read_table
from helpers.io import grid

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = """\
name,zip,joined,spend,visits,member
Zoë Müller,01067,2021-03-25,1234.5,3,true
"Smith, John",20095,2020-11-04,87.25,12,false
José Peña,04109,2019-07-19,,7,true
"""
EXPECTED = pd.DataFrame(
    {
        "name": ["Zoë Müller", "Smith, John", "José Peña"],
        "zip": ["01067", "20095", "04109"],
        "joined": pd.to_datetime(["2021-03-25", "2020-11-04", "2019-07-19"]).as_unit("us"),
        "spend": [1234.5, 87.25, np.nan],
        "visits": [3, 12, 7],
        "member": [True, False, True],
    }
)
HEADER, *ROWS = CLEAN.splitlines(keepends=True)


def rewrite_file(change=str, **dialect):
    out = io.StringIO()
    rows = csv.reader(io.StringIO(CLEAN))
    csv.writer(out, **dialect).writerows([change(cell) for cell in row] for row in rows)
    return out.getvalue()


EQUIVALENT_FILES = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": rewrite_file(delimiter="\t").encode("utf-16"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "no-break space": CLEAN.replace(" ", "\u00a0"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CRLF in text mode": CLEAN.replace("\n", "\r\r\n"),
    "space before quotes": CLEAN.replace(",", ", ").replace(",  ", ", ").replace('\n"', '\n "'),
    "CR": CLEAN.replace("\n", "\r"),
    "decimal commas": rewrite_file(lambda cell: cell.replace(".", ","), delimiter=";"),
    "bars": rewrite_file(delimiter="|"),
    "all quoted": rewrite_file(quoting=csv.QUOTE_ALL),
    "padded": rewrite_file(lambda cell: f"  {cell} "),
    "separator line": "sep=;\n" + rewrite_file(delimiter=";"),
    "closing separator": CLEAN.replace("\n", ",\n"),
    "blank rows": "\n" + "\n  \n".join(CLEAN.splitlines()) + "\n,,,,,\n\n",
    "title": "Customers\n\n" + CLEAN,
    "padded title": "Customers,,,,,\n,,,,,\n" + CLEAN,
    "upper-case booleans": CLEAN.replace("true", "TRUE").replace("false", "False"),
}


@pytest.mark.parametrize("form", EQUIVALENT_FILES)
def test_reads_like_the_clean_file(read_content, form):
    assert_frame_equal(read_content(EQUIVALENT_FILES[form]), EXPECTED)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (CLEAN + "Total,,,1321.75,22,\n", "Line 5 .*sum of the rows"),
        (CLEAN + "\nSource: the shop\n", "Line 6 .*note"),
        ("Exported by,Ann\n" + CLEAN, "Line 1 .*header_line=1"),
        (HEADER + ROWS[0] + HEADER + ROWS[1] + ROWS[2], r"repeat the header.*\[3\]"),
        (HEADER + "---,---,---,---,---,---\n" + "".join(ROWS), "Line 2 .*rule"),
        (CLEAN + "(3 rows)\n", "Line 5 .*note"),
        (CLEAN + ",,,,,\nNote: provisional,,,,,\n", "Line 6 .*note"),
    ],
)
def test_dropped_lines_are_reported(read_content, content, warning):
    with pytest.warns(UserWarning, match=warning):
        assert_frame_equal(read_content(content), EXPECTED)


@pytest.mark.parametrize(
    ("closing", "lines"),
    [
        (",150\n", [7]),
        ("Total sales,9\n", [7]),
        ("Average,30\n", [7]),
        ("Total,151\n", [7]),
        ("All,150\n", [7]),
        ("North total,9\nf,1\nTotal,8\ng,2\n", [7, 9]),
    ],
)
def test_a_possible_total_is_kept_and_named(read_content, closing, lines):
    content = "shop,sales\na,10\nb,20\nc,30\nd,40\ne,50\n" + closing
    with pytest.warns(UserWarning, match=re.escape(f"skip_lines={lines}")):
        kept = read_content(content)
    assert (
        len(kept)
        == content.count("\n") - 1
        == len(read_content(content, skip_lines=lines)) + len(lines)
    )


def test_a_second_line_of_names_can_be_skipped(read_content):
    content = (
        HEADER + "Your name,Your zip code,When?,How much?,How often?,Really?\n" + "".join(ROWS)
    )
    with pytest.raises(ValueError, match=r"line 2.*skip_lines="):
        read_content(content)
    assert_frame_equal(read_content(content, skip_lines=[2]), EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "town", "sample"),
    [("cp1252", "Köln", "Köln"), ("cp1250", "Łódź", "£ódŸ"), ("cp1251", "Тверь", "Òâåðü")],
)
def test_assuming_cp1252_is_reported(read_content, encoding, town, sample):
    content = ("town,x\n" + "Oslo,1\n" * 40_000 + f"{town},2\n").encode(encoding)
    with pytest.warns(UserWarning, match=f"cp1252.*'{sample}'.*encoding="):
        assert read_content(content)["town"].iloc[-1] == sample
    assert read_content(content, encoding=encoding)["town"].iloc[-1] == town


def test_a_title_as_wide_as_the_table_needs_header_line(read_content):
    content = "Sales, by region\n\nx,y\n1,2\n3,4\n"
    with pytest.raises(ValueError, match="header_line=3"):
        read_content(content)
    assert list(read_content(content, header_line=3)) == ["x", "y"]


@pytest.mark.parametrize("line_end", ["\n", "\r\r\n"])
def test_incomplete_first_rows_are_not_titles(read_content, line_end):
    lines = ["name,city,age", "Ann,Paris,", "Di,Bern,", "", "Ed,Riga,", "Bob,Rome,31", "Cy,Oslo,32"]
    assert read_content(line_end.join(lines))["name"].tolist() == ["Ann", "Di", "Ed", "Bob", "Cy"]


@pytest.mark.parametrize("last_row", ["printed cotton,9", "#bar,12", "Source,3", "\nAnn Lee,4"])
def test_a_last_row_that_starts_like_a_note_is_kept(read_content, last_row):
    assert len(read_content(f"type,n\nwoven,10\nknit,12\n{last_row}\n")) == 3


@pytest.mark.parametrize(
    ("content", "line"),
    [("a,n\nx,1\ny,2\n#z,\n", 4), ("a,n\nx,1\n\ny,\nz,\n", 4), ("a,n\n-,-\n+,1\n-,2\n", 2)],
)
def test_a_doubtful_row_is_kept_and_reported(read_content, content, line):
    with pytest.warns(UserWarning, match="was kept") as caught:
        assert len(read_content(content)) == 3
    assert f"skip_lines=[{line}]" in str(caught[0].message)


def test_stray_quotation_marks_do_not_merge_rows(read_content):
    titles = [f"title {number}" for number in range(500)]
    titles[10], titles[400] = '"Weird', '12"'
    content = "id\ttitle\tn\n" + "".join(f"{i}\t{t}\t1\n" for i, t in enumerate(titles))
    with pytest.raises(ValueError, match=r"Line 12 .*quoting=False"):
        read_content(content)
    assert read_content(content, quoting=False)["title"].tolist() == titles
    assert len(read_content(content, quoting=True)) == 110


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_row_names_from_r(read_content, separator):
    content = '"a" "b"\n"1" 5.5 "x"\n"2" 6.5 "y"\n'.replace(" ", separator)
    expected = pd.DataFrame({"column_1": [1, 2], "a": [5.5, 6.5], "b": ["x", "y"]})
    assert_frame_equal(read_content(content), expected)
    with pytest.warns(UserWarning, match="row names"):
        assert read_content(content.replace('"1"', '"Fiat"').replace('"2"', '"Saab"'))[
            "a"
        ].tolist() == [5.5, 6.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (",,\n\n,,\n", "empty"),
        (HEADER, "no rows of data"),
        ("town\nZürich\nMalmö".encode()[:-1], "unexpected end of data"),
        (b"%PDF-1.7\n\xe2\xe3\xcf\xd3\n", "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        ('{"a": [1, 2], "b": [3, 4]}', "JSON"),
        ("<!DOCTYPE html><p>Sign in</p>", "web page"),
        ("Dear all\nThis is a letter.\nIt has no table.\n", "not a table"),
        ("a b c\n1 2 3\n4 5 6\n", "separator=' '"),
        ("a,b\n1,2\n3\n5,6\n", "Line 3 .*does not fit"),
        ("a,b\n1,2\n3,4,5\n5,6\n", "Line 3 .*does not fit"),
        ('a,b\nw,0\n"x,1\ny,2\nz,3\n', "Line 3 has an unmatched quotation mark"),
        ('"a,b"\n"1,2"\n"3,4"\n', "whole row is in one cell"),
        ("名前,x\n田中,1\n鈴木,2\n佐藤,3\n高橋,4\n".encode("cp932"), "encoding="),
        ("Ann,1990\nBo,1985\nCy,2001\n", "header_line=0"),
        ("Ann,2020-01-31\nBo,2021-02-28\n", "header_line=0"),
        ("a,b,,,\nv,w,x,y,z\nv,v,x,y,z\n", "title or the header"),
        ("5.1,3.5\n4.9,3.0\n", "header_line=0"),
        ("1,2\n3,4\n5,6\n", "header_line=0"),
        ("x\n1,5\n2,5\n", "separator=';'"),
    ],
)
def test_what_is_not_a_table_is_refused(read_content, content, message):
    with pytest.raises(ValueError, match=f"^mine.csv: .*{message}"):
        read_content(content)


def test_the_arguments_that_errors_name_resolve_them(read_content):
    assert read_content("5.1,3.5\n4.9,3.0\n", header_line=0)["column_1"].tolist() == [5.1, 4.9]
    assert read_content("1,2\n3,4\n5,6\n", header_line=1)["2"].tolist() == [4, 6]
    assert read_content("x\n1,5\n2,5\n", separator=";")["x"].tolist() == [1.5, 2.5]
    assert read_content("a b\n1  2\n4 5\n", separator=" ")["b"].tolist() == [2, 5]
    assert read_content("a,b\n£5,1\n£6,2\n".encode("cp1252"), encoding="cp1252")["a"].tolist() == [
        5,
        6,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": {"spent": "number"}}, "'spent', which is not a column.*'spend'"),
        ({"kinds": {"spend": "float"}}, r"kinds\['spend'\] must be"),
        ({"missing": {"spent": [0]}}, "missing has 'spent', which is not a column"),
        ({"max_year": 25}, "max_year must be"),
        ({"decimal": ";"}, "decimal must be"),
        ({"separator": "tab"}, "one character"),
        ({"skip_lines": 2}, "must list line numbers"),
        ({"header_line": 9}, "past the end"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"encoding": "windows"}, "unknown encoding"),
    ],
)
def test_bad_arguments(read_content, options, message):
    with pytest.raises(ValueError, match=message):
        read_content(CLEAN, **options)


def test_a_missing_file_is_named_in_full(tmp_path):
    with pytest.raises(FileNotFoundError, match=tmp_path.name):
        read_table(tmp_path / "absent.csv")


def test_column_names(read_content):
    assert list(read_content("name,25%,50%\na,1,2\nb,3,4\n")) == ["name", "25%", "50%"]
    assert list(read_content("country,2019,2020\nPeru,1,2\nChad,3,4\n")) == [
        "country",
        "2019",
        "2020",
    ]
    assert list(read_content("0,1,2\n7,5,3\n4,4,4\n")) == ["0", "1", "2"]
    assert list(read_content(",a\n0,5\n1,6\n")) == ["column_1", "a"]
    with pytest.warns(UserWarning, match="'a' is repeated"):
        assert list(read_content("a,a\n1,2\n3,4\n")) == ["a", "a_2"]


def test_line_numbers_count_the_lines_inside_a_cell(read_content):
    with pytest.raises(ValueError, match="'x' on line 6"):
        read_content('a,b\n"two\nlines",1\nq,2\nr,3\ns,x\n')


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_COLUMNS"])
@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet"])
def test_size_limits(tmp_path, monkeypatch, limit, writer):
    path = tmp_path / "big.xlsx"  # the content decides the format
    getattr(EXPECTED, writer)(path, index=False)
    monkeypatch.setattr(grid, limit, 5)
    with pytest.raises(ValueError, match="exceeds the limit of 5"):
        read_table(path)


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet"])
def test_memory_guard(tmp_path, monkeypatch, writer):
    path = tmp_path / "table.xlsx"
    getattr(pd.DataFrame({"a": np.zeros(1000), "b": 1.5}), writer)(path, index=False)

    def validate_memory(byte_count, subject, advice):
        if byte_count > available_bytes:
            raise MemoryError(subject)

    monkeypatch.setattr(grid, "validate_memory", validate_memory)
    available_bytes = 20_000
    with pytest.raises(MemoryError, match="Reading this file"):
        read_table(path)
    available_bytes = 500_000
    assert read_table(path).shape == (1000, 2)


@pytest.mark.parametrize("column_count", [4, 200])
def test_the_result_can_be_modified(read_content, column_count):
    row = {"n": 1, "x": 0.5, "day": "2020-01-31", "member": True}
    frame = pd.DataFrame(
        {f"{k}{j}": [v, v] for j in range(column_count // 4) for k, v in row.items()}
    )
    table = read_content(frame.to_csv(index=False))
    table.iloc[0, :4] = [2, 1.5, pd.Timestamp("2021-01-01"), False]
    table["new"] = 0
    assert table.iloc[0, :2].tolist() == [2, 1.5]


def test_a_workbook_with_a_title_and_an_offset(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="openpyxl") as book:
        EXPECTED.to_excel(book, index=False, startrow=3, startcol=1)
        book.sheets["Sheet1"]["A1"] = "Customers"
        book.book.create_sheet("Empty")
    assert_frame_equal(read_table(tmp_path / "book.xlsx"), EXPECTED)


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    table = pd.DataFrame({"region": list("NNSS"), "shop": list("abcd"), "x": [1, 2, 3, 4]})
    table.set_index(["region", "shop"]).to_excel(tmp_path / "book.xlsx", merge_cells=True)
    assert_frame_equal(read_table(tmp_path / "book.xlsx"), table)


def test_a_workbook_with_two_tables_needs_a_choice(tmp_path):
    path = tmp_path / "book.xlsx"
    book = openpyxl.Workbook()
    for sheet, value in [(book.active, 1.125), (book.create_sheet("Second"), 2.125)]:
        sheet.append(["x", "y"])
        sheet.append([value, "0,5"])
    book.save(path)
    with pytest.raises(ValueError, match=r"'Second'.*sheet="):
        read_table(path)
    with pytest.raises(ValueError, match="got 'Third'"):
        read_table(path, sheet="Third")
    assert read_table(path, sheet="Second").iloc[0].tolist() == [2.125, 0.5]


def test_a_sheet_of_notes_is_not_the_table(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Made in May"]}).to_excel(book, sheet_name="Notes", index=False)
        EXPECTED.to_excel(book, sheet_name="Data", index=False)
    with pytest.warns(UserWarning, match="sheet='Data'"):
        assert_frame_equal(read_table(tmp_path / "book.xlsx"), EXPECTED)


def test_text_among_a_workbooks_integers_follows_the_files_decimal_mark(tmp_path):
    table = pd.DataFrame({"visits": [3, "1.200"], "spend": ["0,5", "2,25"], "x": [1.125, 2.125]})
    table.to_excel(tmp_path / "book.xlsx", index=False)
    assert read_table(tmp_path / "book.xlsx").iloc[1].tolist() == [1200, 2.25, 2.125]


def test_parquet_keeps_its_types_and_takes_the_same_choices(tmp_path):
    path = tmp_path / "table.parquet"
    EXPECTED.set_index("name").assign(price=decimal.Decimal("1.50")).to_parquet(path)
    assert_frame_equal(read_table(path), EXPECTED.assign(price=1.5))
    kinds = {"name": "drop", "zip": "number", "visits": [3, 7, 12]}
    table = read_table(path, kinds=kinds, missing=[87.25])
    assert "name" not in table
    assert table["zip"].tolist() == [1067, 20095, 4109]
    assert table["visits"].cat.codes.tolist() == [0, 2, 1]
    assert table["spend"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize("seed", range(6))
def test_random_tables_survive_a_round_trip(read_content, seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(20, 60)
    table = pd.DataFrame(
        {
            "word": rng.choice(["a, b", "c;d", 'say "hi"', "O'Neil", "two\nlines"], n),
            "real": rng.normal(size=n) * 10.0 ** rng.integers(-8, 9, n),
            "whole": rng.integers(-(10**12), 10**12, n),
            "with_missing": np.where(rng.random(n) < 0.3, np.nan, rng.random(n)),
        }
    )
    separator, mark = [(",", "."), (";", ","), ("\t", ",")][seed % 3]
    text = table.to_csv(index=False, sep=separator, decimal=mark, lineterminator="\n")
    assert_frame_equal(read_content(text), table, check_exact=True)


def test_the_circulated_insurance_file(course_data):
    with pytest.warns(UserWarning, match="'BIRTH'.*16 March 1939"):
        table = read_table(course_data / "car_insurance_claim.csv")
    assert table.shape == (10302, 27)
    assert table["INCOME"].isna().sum() == 570
    assert table["INCOME"].mean() == pytest.approx(61572.07, abs=0.01)
    assert table["EDUCATION"].value_counts()["<High School"] == 1515
