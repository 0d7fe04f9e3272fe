import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from helpers.tables.schema import UNSEEN, ColumnSchema, fit_schema
from tests.references import make_random_table


def encode(fitted, new):
    return fit_schema(pd.DataFrame({"x": fitted}))[0].encode(pd.DataFrame({"x": new}))[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_schema_survives_json_and_encodes_any_subset_alike(seed):
    table = make_random_table(seed)
    table = table.assign(duration=table["day"] - table["day"].min(), large=2**62 + table.index)
    schema, values = fit_schema(table)
    schema.columns = [ColumnSchema(**json.loads(json.dumps(asdict(c)))) for c in schema.columns]
    assert_array_equal(np.isnan(values), table.isna().T)
    assert_array_equal(schema.encode(table[::-3][table.columns[::-1]]), values[:, ::-3])


@pytest.mark.parametrize(
    ("fitted", "new", "expected"),
    [
        (["a", "b"], ["b", "c", None], [1, UNSEEN, np.nan]),
        (["1.0", "2.0"], [2, 1], [1, 0]),
        (["1.1", "1.10"], ["1.10", "1.100"], [1, UNSEEN]),
        ([True, False], ["TRUE", "false"], [1, 0]),
        ([True, False], [1, 0], [1, 0]),
        ([1.5, 2], [None, None], [np.nan, np.nan]),
        (pd.Categorical(["b"], ["b", "a"], ordered=True), ["a", "b"], [1, 0]),
        (pd.to_datetime(["2020-01-01"], utc=True), [pd.Timestamp("2020-01-01 01:01+01:00")], [60]),
    ],
)
def test_later_values_are_matched_by_value(fitted, new, expected):
    assert_array_equal(encode(fitted, new), expected)


@pytest.mark.parametrize(
    ("fitted", "new", "message"),
    [
        ([1, 2], ["a"], "holds numbers in the reference table"),
        (pd.to_datetime(["2020-01-01"]), ["2020-01-01"], "holds dates in the reference table"),
        (["a", "a", "b", "b"], [1], "holds text in one table"),
        (pd.Categorical(["a"], ordered=True), ["b"], "has no rank"),
        ([1, np.inf], [1], "infinite"),
    ],
)
def test_incompatible_columns_raise(fitted, new, message):
    with pytest.raises(ValueError, match=message):
        encode(fitted, new)


def test_an_ignored_column_is_not_read():
    schema, values = fit_schema(pd.DataFrame({"x": [1, 2], "lists": [[], [1]]}), ignored=[1])
    assert values.tolist() == [[1, 2], [0, 0]]
    assert schema.encode(pd.DataFrame({"x": [3], "lists": [np.inf]})).tolist() == [[3], [0]]


def test_encoding_does_not_need_the_private_iterator_of_pandas(monkeypatch):
    table = make_random_table(0)
    expected = fit_schema(table)[1]
    monkeypatch.setattr(pd.DataFrame, "_iter_column_arrays", None, raising=False)
    assert_array_equal(fit_schema(table)[1], expected)


@pytest.mark.parametrize("dtype", ["str", "string[python]", "large_string[pyarrow]", object])
def test_text_in_several_chunks(dtype):
    chunks = [pd.Series(values, dtype=dtype) for values in (["b", "a"], [None], ["c", "a", "b"])]
    schema, values = fit_schema(pd.concat(chunks)[1:].to_frame())
    assert schema.columns[0].levels == ["a", "c", "b"]
    assert_array_equal(values, [[0, np.nan, 1, 0, 2]])
    assert np.isnan(schema.encode(chunks[1].to_frame())).all()


@pytest.mark.parametrize(
    "dtype", ["float16", "Float32", "Sparse[float]", "double[pyarrow]", object]
)
def test_numeric_dtypes(dtype):
    table = pd.DataFrame({"x": pd.Series([1, np.nan, 2.5]).astype(dtype), "text": "a"})
    assert_array_equal(fit_schema(table)[1][0], [1, np.nan, 2.5])


@pytest.mark.parametrize("origin", [2**62, -(2**62)])
def test_large_integers_are_summarised_relative_to_their_origin(origin):
    integers = pd.array([origin + 3, None, origin], "Int64")
    schema, values = fit_schema(pd.DataFrame({"x": integers, "y": [1e18, 0, 0]}))
    assert [column.origin for column in schema.columns] == [origin, 0]
    assert_array_equal(values[0], [3, np.nan, 0])
    assert (schema.minimum.tolist(), schema.maximum.tolist()) == ([0, 0], [3, 1e18])


@pytest.mark.parametrize("level_count", [300, 3000])
def test_a_short_text_column_is_matched_with_many_levels(level_count):
    levels = [f"level {code}" for code in range(level_count)]
    assert_array_equal(encode(levels, ["level 7", None, "level 299"]), [7, np.nan, 299])
    assert_array_equal(encode(levels, ["level 7", "other"]), [7, UNSEEN])
