"""Type the clean columns with Arrow's casts.

This is an optimisation. A column is returned only if `TextColumn` would give the same values
without a message, and all other columns are left to that class.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from helpers.io.columns import MAX_LEVELS, Values, get_spelling_keys
from helpers.io.dates import MONTHS, WEEKDAY
from helpers.io.decoding import normalize_text
from helpers.io.missing import QUANTITY_MARKERS, TEXT_MARKERS
from helpers.io.numbers import CURRENCY

#: Types concatenated columns, given their number. If any column is not clean, it returns None for
#: that column, or raises `ArrowInvalid` so that the batch is bisected.
type Cast = Callable[[pa.ChunkedArray, int], Sequence[Values | None]]

BATCH_CELLS = 100_000  #: short columns are cast together, since each call has a fixed cost
SAMPLE_ROWS = 1000
MARKERS = pa.array(sorted(TEXT_MARKERS | {"NA", "?", ".", "-", ""}))
NUMBER = re.compile(r"\s*(-?[\d.]+([eE][-+]?\d+)?|NA|\?)?\s*")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
#: In lower-case values between NULs: padding, or the start of a number, a date or an escape.
NOT_A_WORD = re.compile(
    rf"\0(?:(?<=\s\0)|\W|inf(inity)?\0|({CURRENCY.lower()})[^a-z]"
    rf"|{WEEKDAY}({'|'.join(MONTHS)})?[-/., ]*\d)"
)
#: A point that cannot be a thousands separator.
DECIMAL_POINT = r"\.(\d{0,2}|\d{4,})$|^-?(0|\d{4,})\.|\..*[eE]"
MIN_DATE, MAX_DATE = np.datetime64("1000", "us"), np.datetime64("3000", "us")
STRING_DTYPE = pd.StringDtype("pyarrow", na_value=np.nan)


def cast_clean_columns(
    columns: Mapping[str, pa.ChunkedArray], decimal: str | None
) -> dict[str, Values]:
    """Return the typed values of the clean `columns`."""
    cast_numbers = partial(_cast_numbers, allow_point=decimal != ",")
    groups: defaultdict[Cast, list[str]] = defaultdict(list)
    for name, cells in columns.items():
        if cells.null_count == len(cells):
            continue
        first_cell = cells[0].as_py() or cells.drop_null()[0].as_py()
        if NUMBER.fullmatch(first_cell):
            groups[cast_numbers].append(name)
        elif first_cell.lower() in ("true", "false"):
            groups[_cast_booleans].append(name)
        else:
            groups[_cast_dates if ISO_DATE.match(first_cell) else _cast_words].append(name)

    typed: dict[str, Values] = {}
    for cast, group in groups.items():
        row_count = len(columns[group[0]])
        is_sampled = cast is _cast_words and row_count > SAMPLE_ROWS
        batch_size = 1 if is_sampled else max(1, BATCH_CELLS // row_count)
        batches = list(itertools.batched(group, batch_size, strict=False))
        while batches:
            names = batches.pop()
            cells = pa.chunked_array([chunk for name in names for chunk in columns[name].chunks])
            try:
                results = zip(names, cast(cells, len(names)), strict=True)
            except pa.ArrowInvalid:
                if half := len(names) // 2:
                    batches += [names[:half], names[half:]]
            else:
                typed |= {name: values for name, values in results if values is not None}
    return typed


def _get_bytes(cells: pa.StringArray) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Return the UTF-8 bytes of `cells`, which is not a slice, and the offset of each cell."""
    offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1)
    return np.frombuffer(cells.buffers()[2], np.uint8, offsets[-1]), offsets


def _cast_numbers(
    columns: pa.ChunkedArray, column_count: int, allow_point: bool
) -> list[Values | None]:
    cells = pa.concat_arrays(columns.chunks)
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        cells = pc.ascii_trim_whitespace(cells)
        cells = pc.if_else(pc.is_in(cells, MARKERS), None, cells)
        numbers = cells.cast(pa.float64())
    values = numbers.to_numpy(zero_copy_only=False).reshape(column_count, -1)
    row_count = values.shape[1]

    # Arrow also accepts codes (007, +4420, 16 digits). Bytes show them faster than a regex does.
    text, offsets = _get_bytes(cells)
    if not len(text):
        return [None] * column_count
    starts = offsets[:-1]
    first = text.take(starts, mode="clip")
    is_code = (first == ord("0")) | (first == ord("+"))
    suspects = np.flatnonzero(is_code)
    is_code[suspects] = (offsets[suspects + 1] - starts[suspects] > 1) & (
        text.take(starts[suspects] + 1, mode="clip") != ord(".")
    )
    is_clean = ~is_code.reshape(values.shape).any(axis=1)
    is_clean &= (np.fmax.reduce(values, axis=1) < 1e15) & (np.fmin.reduce(values, axis=1) > -1e15)
    is_not_digit = (text == ord(".")) | (text > ord("9"))
    is_decimal = np.logical_or.reduceat(is_not_digit, starts[::row_count].clip(max=len(text) - 1))

    sample = cells if column_count > 1 else cells[:SAMPLE_ROWS]
    has_point = pc.match_substring_regex(sample, DECIMAL_POINT).fill_null(False)
    has_point = np.asarray(has_point).reshape(column_count, -1).any(axis=1)
    is_clean &= ~is_decimal | (has_point & allow_point)
    is_integer = ~is_decimal & ~np.isnan(values).any(axis=1)
    return [
        column.astype(np.int64 if integer else np.float64) if clean else None
        for column, clean, integer in zip(values, is_clean, is_integer, strict=True)
    ]


def _cast_dates(cells: pa.ChunkedArray, column_count: int) -> list[Values | None]:
    dates = np.require(cells.cast(pa.timestamp("us")), requirements="W").reshape(column_count, -1)
    is_clean = ~((dates < MIN_DATE) | (dates >= MAX_DATE)).any(axis=1)
    return [column if clean else None for column, clean in zip(dates, is_clean, strict=True)]


def _cast_booleans(cells: pa.ChunkedArray, column_count: int) -> list[Values]:
    if pc.min(pc.binary_length(cells)).as_py() == 1:
        raise pa.ArrowInvalid("Arrow would cast 0 and 1 to booleans.")
    values = np.array(cells.cast(pa.bool_()).fill_null(False)).reshape(column_count, -1)
    masks = np.array(cells.is_null()).reshape(column_count, -1)
    return [
        pd.arrays.BooleanArray(column, mask) if mask.any() else column
        for column, mask in zip(values, masks, strict=True)
    ]


def _cast_words(cells: pa.ChunkedArray, column_count: int) -> list[Values]:
    levels = cells[: SAMPLE_ROWS * column_count].unique()
    has_many_levels = column_count == 1 and len(levels) > MAX_LEVELS
    words = (levels if has_many_levels else cells.unique()).drop_null().to_pylist()
    joined = "\0".join(["", *words, ""])
    lower_case = joined.lower()
    if (
        NOT_A_WORD.search(lower_case)
        or not QUANTITY_MARKERS.isdisjoint(lower_case[1:-1].split("\0"))
        or joined != normalize_text(joined)
        or (has_many_levels and not _are_words(pa.concat_arrays(cells.chunks)))
        or (not has_many_levels and len(set(get_spelling_keys(words))) < len(words))
    ):
        raise pa.ArrowInvalid("The text needs conversion or a warning.")
    text, row_count = cells.cast(pa.large_string()), len(cells) // column_count
    return [
        pd.arrays.ArrowStringArray(text.slice(start, row_count), dtype=STRING_DTYPE)  # type: ignore[call-arg]
        for start in range(0, len(text), row_count)
    ]


def _are_words(cells: pa.StringArray) -> bool:
    """Return whether all cells are Latin text that is not padded, escaped or a missing value."""
    text, offsets = _get_bytes(cells)
    first, last = text.take(offsets[:-1], mode="clip"), text.take(offsets[1:] - 1, mode="clip")
    # The lead byte 0xC2 covers the no-break space, and those past 0xC5 the combining accents.
    is_latin = text.max() <= 0xC5 and not (text == 0xC2).any()
    is_bare = first.min() >= ord("A") and last.min() > ord(" ")
    return bool(is_latin and is_bare and not pc.any(pc.is_in(cells, MARKERS)).as_py())
