"""Seeded properties of reading and writing."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from helpers import PAM, gower_matrix, read_table
from helpers.io import reading
from helpers.io.spreadsheet import write_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WORDS = ["Total", "Source: x", "#bar", "printed cotton", "--", "*", "Ann Lee", '"Weird', '12"', ""]
#: Cells that a column mostly has, and cells that it may have once.
COMMON_CELLS = [
    ["1", "25", "-3", "0"],
    ["1.5", "-0.25", "3", "1e3"],
    ["1.250", "2.500", "7"],
    ["2020-01-31", "1999-12-01"],
    ["true", "FALSE"],
    ["red", "New York", "Zoë"],
]
RARE_CELLS = [
    "", " ", "NA", "na", "?", "-", "nan", "inf", "007", "+5", "0x1F", "1.0", "1,5", " 7", "red ",
    "Red", "'=x", "Zoe\u0308", "a\u00a0b", "$5", "12345678901234567", "2020-01-31 10:30", "none",
    "2020-01-31T10:30:00Z", "4512-03-11", "2020-02", "true", "Jan 2020", "1_000",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_reading_never_loses_a_data_row(read_content, seed):
    rng = np.random.default_rng(seed)
    read_count = 0
    for _ in range(30):
        row_count, separator = rng.integers(2, 12), rng.choice([",", ";", "\t"])
        rows = [
            [rng.choice(WORDS), rng.choice(WORDS), rng.choice(["", "", "31", "4.5"])]
            for _ in range(row_count)
        ]
        for number, row in enumerate(rows):
            row[rng.integers(2)] += "" if any(row[1:]) else f" {number}"
            row[1] = row[1] or ("" if row[2] else "x")
        buffer = io.StringIO()
        if rng.random() < 0.5:
            csv.writer(buffer, delimiter=separator).writerows(rows)
        else:  # an export that does not quote
            buffer.writelines(separator.join(row) + "\n" for row in rows)
        lines = [separator.join(["name", "city", "age"]), *buffer.getvalue().splitlines()]
        lines.insert(rng.integers(len(lines)), "")
        try:
            table = read_content(rng.choice(["\n", "\r\n", "\r\r\n"]).join(lines))
        except ValueError:
            continue  # an error loses nothing
        read_count += 1
        assert table.shape == (row_count, 3), lines
    assert read_count >= 15


@pytest.mark.parametrize("row_count", [8, 1500])
@pytest.mark.parametrize(
    "common", [*COMMON_CELLS, [f"C{i}" for i in range(1500)]], ids=lambda c: c[0]
)
def test_clean_columns_are_typed_like_all_others(read_content, monkeypatch, common, row_count):
    def read_or_fail(content):
        try:
            return read_content(content, header_line=1)
        except ValueError as error:
            return str(error)

    rng = np.random.default_rng(row_count)
    for rare in [common[0], *rng.choice(RARE_CELLS, 8, replace=False)]:
        cells = [*rng.choice(common, row_count), rare, common[0]]
        content = "x;y\n" + "".join(f"{cell};1\n" for cell in cells)
        actual = read_or_fail(content)
        with monkeypatch.context() as patch:
            patch.setattr(reading, "cast_clean_columns", lambda columns, decimal: {})
            expected = read_or_fail(content)
        if isinstance(expected, str):
            assert actual == expected
        else:
            assert_frame_equal(actual, expected, check_exact=True, obj=rare)


@pytest.mark.parametrize("common", COMMON_CELLS, ids=lambda c: c[0])
def test_columns_cast_in_one_batch_are_typed_independently(read_content, monkeypatch, common):
    rng = np.random.default_rng(0)
    columns = {"decimal": ["0.5"] * 8}
    for index, rare in enumerate([*common, "", "NA", " ", "Red", "0", "2020-01-31 10:30", *common]):
        cells = [*rng.choice(common, 6), rare, common[0]]
        with suppress(ValueError):  # one invalid column would hide all the others
            read_content("x;y\n" + "".join(f"{cell};0.5\n" for cell in cells), header_line=1)
            columns[f"x{index}"] = cells
    content = pd.DataFrame(columns).to_csv(sep=";", index=False)
    actual = read_content(content, header_line=1)
    actual.iloc[0] = actual.iloc[1]  # the arrays are writeable
    monkeypatch.setattr(reading, "cast_clean_columns", lambda columns, decimal: {})
    expected = read_content(content, header_line=1)
    expected.iloc[0] = expected.iloc[1]
    assert_frame_equal(actual, expected, check_exact=True)


@pytest.mark.parametrize("seed", range(3))
def test_a_clustering_does_not_depend_on_the_file_format(tmp_path, seed):
    rng = np.random.default_rng(seed)
    row_count = 60
    table = pd.DataFrame(
        {
            "amount": rng.lognormal(size=row_count),
            "count": rng.integers(0, 9, row_count),
            "day": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 999, row_count), "D"),
            "zip": rng.choice(["01067", "20095", "04109"], row_count),
            "genotype": rng.choice(["AA", "Aa", "aa"], row_count),
            "result": rng.choice(["++", "+", "-", "=x"], row_count),
            "grade": rng.integers(1, 4, row_count),
            "member": pd.array(rng.random(row_count) < 0.5),
        }
    )
    table = table.mask(rng.random(table.shape) < 0.05)
    expected = table.astype({"grade": pd.CategoricalDtype([1, 2, 3], ordered=True)})
    labels = PAM(3, random_state=0).fit_predict(expected)
    table.to_csv(tmp_path / "pandas.csv", index=False, sep=";", decimal=",")
    paths = [write_table(table, tmp_path / f"table.{end}") for end in ["csv", "xlsx", "parquet"]]
    for path in [*paths, tmp_path / "pandas.csv"]:
        actual = read_table(path, kinds={"grade": [1, 2, 3]})
        np.testing.assert_allclose(gower_matrix(actual), gower_matrix(expected), atol=1e-6)
        np.testing.assert_array_equal(PAM(3, random_state=0).fit_predict(actual), labels)
