"""Encoding a table's columns as floats, and later tables in the same way."""

import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from helpers._utils.parallel import run_in_chunks
from helpers.tables.conversion import (
    Column,
    Table,
    get_column_names,
    iterate_columns,
    list_values,
    select_columns,
)
from helpers.tables.variable_types import VariableType, infer_variable_type, to_datetime_like

#: The code of a category that the fitted table did not have.
UNSEEN = -1
#: The squares of larger values would overflow.
MAX_MAGNITUDE = 1e150
#: Integers from this magnitude up lose digits as floats, unless an origin is subtracted first.
_MAX_EXACT_INTEGER = 2.0**53
_VALUES_PER_BLOCK = 250_000
#: Hashing a string takes about this many times as long as copying a number.
_TEXT_COST = 16
#: Hashing this many strings takes about as long as the fixed overhead of factorising a column.
_FEW_LEVELS = 2000
_BOOLEAN_TEXT = {"true": 1, "false": 0}

type Level = str | int | float | bool
type Values = NDArray[np.float64]


@dataclass
class ColumnSchema:
    """How one column is encoded. Every field except `name` is a JSON value.

    A number is itself minus `origin`. A date is its seconds since 1970 minus `origin`, and a
    timedelta its seconds. A category is its index in `levels`. A missing value is NaN.
    """

    name: Hashable
    variable_type: VariableType
    levels: list[Level] = field(default_factory=list)
    origin: int = 0
    #: The proportion of values that occur once: Good and Turing's estimate for unseen categories.
    singleton_rate: float = 0.0

    @cached_property
    def _code_by_level(self) -> dict[Level, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @cached_property
    def _code_by_value(self) -> dict[Level, int]:
        """Map 1, 1.0, "1" and "1.0" to one code, unless several fitted levels have that value."""
        codes: dict[Level, int] = {}
        for code, value in enumerate(map(_parse_value, self.levels)):
            codes[value] = UNSEEN if value in codes else code
        return codes

    @cached_property
    def text_levels(self) -> pa.Array:
        """The levels as Arrow strings, with a null for each level of another type."""
        return pa.array([x if isinstance(x, str) else None for x in self.levels], pa.large_string())

    def encode(self, column: Column) -> NDArray[Any]:
        """Encode a column of a later table. A new nominal category is `UNSEEN`."""
        if self.variable_type in ("category", "ordered"):
            return self._encode_levels(column)
        is_boolean = self.variable_type == "number" and column.dtype.kind == "b"
        if not is_boolean and infer_variable_type(column) != self.variable_type:
            if np.all(pd.isna(column)):
                return np.full(len(column), np.nan)
            raise ValueError(
                f"Column {self.name!r} holds {self.variable_type}s in the reference table, but "
                f"has dtype {column.dtype} in the other table."
            )
        if self.variable_type == "date":
            return _encode_dates(column, self.origin)
        return _encode_numbers(column, self.name, self.origin)

    def _encode_levels(self, column: Column) -> NDArray[Any]:
        max_level_count = max(len(column), _FEW_LEVELS)  # Arrow hashes every level in each call
        if isinstance(column, pd.arrays.ArrowStringArray) and len(self.levels) <= max_level_count:
            text = column.__arrow_array__()
            indices = pc.index_in(text, self.text_levels, skip_nulls=True)
            if indices.null_count == text.null_count:  # every value is spelt as a fitted level
                return np.asarray(indices)
        codes, levels = _factorize(column, self.name)
        if levels == self.levels and codes.min() >= 0:
            return codes
        fitted_codes = [self._code_by_level.get(level, UNSEEN) for level in levels]
        if UNSEEN in fitted_codes:
            fitted_codes = [
                self._code_by_value.get(_parse_value(level), UNSEEN) if code == UNSEEN else code
                for level, code in zip(levels, fitted_codes, strict=True)
            ]
        values: Values = np.array([*fitted_codes, np.nan]).take(codes)
        if levels and self.levels and max(fitted_codes) == UNSEEN:
            sides = (self.levels, levels)
            has_text = [any(isinstance(_parse_value(x), str) for x in side) for side in sides]
            if has_text[0] != has_text[1] and self.singleton_rate < 0.5:
                raise ValueError(
                    f"Column {self.name!r} holds text in one table, but not in both: "
                    f"{self.levels[:3]} against {levels[:3]}."
                )
        if self.variable_type == "ordered" and (is_unseen := values == UNSEEN).any():
            raise ValueError(
                f"Column {self.name!r} has the level {levels[codes[is_unseen.argmax()]]!r}, "
                f"which has no rank among the ordered levels of the reference table, {self.levels}."
            )
        return values


@dataclass
class TableSchema:
    """The encoding of each column of a fitted table, and the range of its encoded values."""

    columns: list[ColumnSchema]
    is_used: NDArray[np.bool_]  #: False for an ignored column, which is encoded as 0
    minimum: Values
    maximum: Values
    missing_rate: Values

    @cached_property
    def names(self) -> list[Hashable]:
        """The column names, in the order of the encoded values."""
        return [column.name for column in self.columns]

    @cached_property
    def is_nominal(self) -> NDArray[np.bool_]:
        """Whether each column holds unordered categories."""
        return np.array([column.variable_type == "category" for column in self.columns])

    def encode(self, table: Table) -> Values:
        """Encode a later table, whose columns `select_columns` matches, as (columns, rows)."""
        table = select_columns(table, self.names)
        is_plain = all(c.variable_type == "number" and not c.origin for c in self.columns)
        if is_plain and self.is_used.all() and (values := _copy_plain_numbers(table)) is not None:
            return values
        return _encode_columns(table, self.is_used, lambda i, c: self.columns[i].encode(c))


def fit_schema(table: Table, ignored: Collection[int] = ()) -> tuple[TableSchema, Values]:
    """Learn the schema of `table`, and return it with the encoded values as (columns, rows).

    `ignored` holds the indices of columns that are neither read nor validated.
    """
    names = get_column_names(table)
    columns = [ColumnSchema(name, "number") for name in names]
    is_used = np.ones(len(names), bool)
    for index in ignored:
        is_used[index] = False
    values = None if ignored else _copy_plain_numbers(table)
    if values is None:
        values = _encode_columns(table, is_used, lambda i, c: _fit_column(columns[i], c))
    minimum, maximum, missing_rate = summarize_values(values, names)

    is_inexact = np.maximum(-minimum, maximum) >= _MAX_EXACT_INTEGER
    for index in is_inexact.nonzero()[0].tolist():
        if (column := pd.DataFrame(table, copy=False).iloc[:, index]).dtype.kind in "iu":
            columns[index].origin = int(column.min())
            values[index] = columns[index].encode(column)
            minimum[index], maximum[index] = 0, np.nanmax(values[index])
    return TableSchema(columns, is_used, minimum, maximum, missing_rate), values


def summarize_values(values: Values, names: Sequence[Hashable]) -> tuple[Values, Values, Values]:
    """Return each encoded column's minimum, maximum and missing rate. Infinity is an error."""
    minimum, maximum, missing_rate = np.zeros((3, len(values)))

    def summarize(start: int, stop: int) -> None:
        block = values[start:stop]
        np.fmin.reduce(block, axis=1, out=minimum[start:stop])
        np.fmax.reduce(block, axis=1, out=maximum[start:stop])
        for index in np.isnan(block.min(axis=1)).nonzero()[0].tolist():
            missing_rate[start + index] = np.count_nonzero(np.isnan(block[index])) / block.shape[1]

    run_in_chunks(summarize, len(values), get_columns_per_chunk(values))
    if len(too_large := (np.maximum(-minimum, maximum) > MAX_MAGNITUDE).nonzero()[0]):
        raise ValueError(
            f"Column {names[too_large[0]]!r} has an infinite value, or one beyond "
            f"{MAX_MAGNITUDE:g}. Correct it, or mark it as missing."
        )
    return minimum, maximum, missing_rate


def get_columns_per_chunk(values: Values) -> int:
    """Return how many encoded columns fit in the processor's cache."""
    return max(1, _VALUES_PER_BLOCK // int(values.shape[1]))


def _encode_columns(table: Table, is_used: NDArray[np.bool_], encode: Any) -> Values:
    columns = list(iterate_columns(table))
    values = np.empty((len(columns), len(table)))

    def encode_chunk(start: int, stop: int) -> None:
        for index in range(start, stop):
            values[index] = encode(index, columns[index]) if is_used[index] else 0

    has_text = any(isinstance(column, pd.arrays.ArrowStringArray) for column in columns)
    chunk_size = get_columns_per_chunk(values) // (_TEXT_COST if has_text else 1)
    run_in_chunks(encode_chunk, len(columns), max(1, chunk_size))
    return values


def _copy_plain_numbers(table: Table) -> Values | None:
    """Copy a table of NumPy numbers at once. Returns None if it has other dtypes."""
    if isinstance(table, pd.DataFrame):
        columns = iterate_columns(table)
        if not all(isinstance(c, np.ndarray) and c.dtype.kind in "iuf" for c in columns):
            return None
        table = table.to_numpy()
    return np.array(table.T, dtype=float, order="C")


def _fit_column(schema: ColumnSchema, column: Column) -> NDArray[Any]:
    """Fill in `schema` from `column`, and return the encoded values."""
    schema.variable_type = infer_variable_type(column)
    if schema.variable_type == "number":
        return _encode_numbers(column, schema.name, 0)
    if schema.variable_type == "date":
        earliest = np.fmin.reduce(_encode_dates(column, 0))
        schema.origin = 0 if math.isnan(earliest) else int(earliest)
        return _encode_dates(column, schema.origin)
    if isinstance(column, pd.arrays.ArrowStringArray):
        codes, schema.text_levels = _factorize_text(column)
        schema.levels = schema.text_levels.to_pylist()
    else:
        codes, schema.levels = _factorize(column, schema.name)
    if 4 * len(schema.levels) > len(codes):
        schema.singleton_rate = float(
            (np.bincount(np.add(codes, 1, dtype=np.intp))[1:] == 1).sum() / len(codes)
        )
    return codes if codes.min() >= 0 else np.where(codes < 0, np.nan, codes)


def _encode_numbers(column: Column, name: Hashable, origin: int) -> NDArray[Any]:
    if not origin and isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return np.asarray(column)
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {name!r} has no order.")
    series = pd.Series(column, copy=False)
    if not origin:
        return series.to_numpy(float, na_value=np.nan)
    values = np.full(len(series), np.nan)
    exact = [int(x) - origin + float(x % 1) for x in series.dropna().tolist()]  # Python integers
    values[series.notna().to_numpy()] = exact
    return values


def _encode_dates(column: Column, origin: int) -> Values:
    times = to_datetime_like(pd.Series(column, copy=False), utc=True)
    start: Any = np.timedelta64(origin, "s")
    if times.dtype.kind == "M":
        start = pd.Timestamp(np.datetime64(origin, "s"), tz=times.dt.tz and "UTC")
    seconds: pd.Series = (times - start) / np.timedelta64(1, "s")
    return seconds.to_numpy(float, na_value=np.nan)


def _factorize(column: Column, name: Hashable) -> tuple[NDArray[Any], list[Level]]:
    """Return each row's code, or -1 for a missing value, and the level of each code."""
    if isinstance(column.dtype, np.dtypes.BoolDType):
        return np.asarray(column).view(np.int8), [False, True]
    array: Any = column.array if isinstance(column, pd.Series) else column
    if isinstance(array, pd.arrays.ArrowStringArray):
        codes, text_levels = _factorize_text(array)
        return codes, text_levels.to_pylist()
    if isinstance(array, pd.Categorical):
        return array.codes, _to_levels(list_values(array.categories))
    if infer_variable_type(column) == "ordered":  # an Arrow dictionary
        return _factorize(array.__arrow_array__().to_pandas(), name)
    try:
        codes, uniques = pd.factorize(array)
    except TypeError as error:
        raise TypeError(
            f"Column {name!r}: each argument must be a string or a number ({error})."
        ) from None
    return codes, _to_levels(uniques.tolist())


def _factorize_text(array: Any) -> tuple[NDArray[Any], pa.Array]:
    """Factorise an ArrowStringArray. pandas's own method has twice the overhead."""
    encoded = array.__arrow_array__().dictionary_encode().combine_chunks()
    codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    return codes.to_numpy(), encoded.dictionary


def _to_levels(uniques: list[Any]) -> list[Level]:
    return [x if type(x) in (str, int, float, bool) else _to_level(x) for x in uniques]


def _to_level(value: Any) -> Level:
    is_scalar = isinstance(value, np.generic) and value.dtype.kind in "biufU"
    return value.item() if is_scalar else str(value)


def _parse_value(level: Level) -> Level:
    """Return the number that a level spells, or the level itself if it spells none."""
    if not isinstance(level, str):
        return level
    for parse in (int, float):
        try:
            return number if math.isfinite(number := parse(level)) else level
        except ValueError, OverflowError:
            continue
    return _BOOLEAN_TEXT.get(level.lower(), level)
