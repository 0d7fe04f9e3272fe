"""Read a user's file as a typed table."""

import difflib
import os
import warnings
from collections.abc import Collection, Mapping, Sized
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from helpers.io.clean import cast_clean_columns
from helpers.io.columns import Formats, Kind, TextColumn, Values, infer_formats
from helpers.io.decoding import transcode_to_utf8
from helpers.io.delimited import split_text
from helpers.io.grid import Grid, validate_size
from helpers.io.missing import SYMBOL_MARKERS, TEXT_MARKERS, MissingValues, Spellings, get_spellings
from helpers.io.rows import extract_table, validate_split, warn_about_totals
from helpers.io.workbook import read_sheet

KINDS = ("number", "date", "text", "category", "drop")
PARQUET_SIGNATURE = b"PAR1"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: str | os.PathLike[str],
    *,
    kinds: Mapping[str, Kind] | None = None,
    missing: Spellings = (),
    not_missing: Spellings = (),
    decimal: str | None = None,
    dayfirst: bool | None = None,
    max_year: int | None = None,
    sheet: str | None = None,
    header_line: int | None = None,
    skip_lines: Collection[int] = (),
    separator: str | None = None,
    quoting: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx or Parquet file as a typed table.

    Start with the path alone. If the file is ambiguous, an error or a warning names the argument
    that resolves it. No row is dropped and no categories are merged on a guess.

    Parameters
    ----------
    path : str or path-like
        The file: at most 250 MB, 50 million cells and 5,000 columns.
    kinds : dict, optional
        The variable types of some columns. Each name maps to ``"number"``, ``"date"``, ``"text"``
        (or ``"category"``), ``"drop"``, a list of levels from low to high, or a date format such
        as ``"%Y%m%d"``.
    missing : list or dict of lists, optional
        Further values that mean unknown: ``[-999, "refused"]`` for all columns, or
        ``{"pdays": [-1]}`` for one. A number matches in any format.
    not_missing : list or dict of lists, optional
        Usual spellings of a missing value that are real values here, such as ``{"iso": ["NA"]}``.
    decimal : {".", ","}, optional
        The decimal mark.
    dayfirst : bool, optional
        Whether 03/04/2020 is in April.
    max_year : int, optional
        The latest year that a two-digit year can mean.
    sheet : str, optional
        The name of a workbook's sheet.
    header_line : int, optional
        The line of column names, counted from 1. 0 means that there is none.
    skip_lines : list of int, optional
        Lines that are not data, such as a line of units, counted from 1.
    separator : str, optional
        The character between cells.
    quoting : bool, optional
        Whether quotation marks enclose cells. By default they do, but a quoted cell whose lines
        look like rows is an error.
    encoding : str, optional
        The encoding, if it is not UTF-8, UTF-16 or cp1252.

    Returns
    -------
    pandas.DataFrame
        The rows in the file's order, indexed from 0.

    Raises
    ------
    FileNotFoundError
        If `path` is not a file.
    ValueError
        If the file is ambiguous, exceeds a limit or is not a table, or an argument is invalid.
    MemoryError
        If the table would not fit in the available memory.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from helpers import read_table
    >>> with TemporaryDirectory() as directory:
    ...     path = Path(directory, "shirts.csv")
    ...     _ = path.write_text("id;size;price\\n007;M;12,50\\n008;S;-999\\n", encoding="utf-8")
    ...     read_table(path, kinds={"size": ["S", "M", "L"]}, missing={"price": [-999]})
        id size  price
    0  007    M   12.5
    1  008    S    NaN
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path.absolute()}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', got {decimal!r}.")
    if separator is not None and len(separator) != 1:
        raise ValueError(f"separator must be one character, got {separator!r}.")
    if max_year is not None and max_year not in range(1100, 10_000):
        raise ValueError(f"max_year must be a year with four digits, got {max_year!r}.")
    if not (
        isinstance(skip_lines, Collection) and all(isinstance(n, Integral) for n in skip_lines)
    ):
        raise ValueError(f"skip_lines must list line numbers, as in [2, 3], got {skip_lines!r}.")
    orders = {} if dayfirst is None else dict.fromkeys("/-.", bool(dayfirst))
    options = _ColumnOptions(kinds or {}, missing, not_missing, Formats(decimal, orders, max_year))
    messages = options.messages

    try:
        validate_size(byte_count=path.stat().st_size, peak_bytes=2 * path.stat().st_size)
        with path.open("rb") as file:
            signature = file.read(4)
        if signature == PARQUET_SIGNATURE:
            table = _read_parquet(path, options)
        else:
            if signature in WORKBOOK_SIGNATURES:
                grid = read_sheet(path, sheet, messages)
            else:
                content = transcode_to_utf8(path.read_bytes(), encoding, messages)
                grid = split_text(content, separator, quoting, messages)
                del content
            grid, names = extract_table(grid, header_line, list(skip_lines), messages)
            if separator is None:
                validate_split(grid, names)
            columns = _convert_grid(grid, names, options)
            warn_about_totals(list(columns.values()), grid, messages)
            index = pd.RangeIndex(len(grid.cells))
            # A copy consolidates the blocks, without which pandas warns about a wide table.
            table = pd.DataFrame(columns, index, copy=len(columns) > 50)
    except MemoryError:  # Arrow's is also an ArrowException
        raise
    except (ValueError, pa.ArrowException) as error:
        raise ValueError(f"{path.name}: {error}") from None
    for message in messages:
        warnings.warn(f"{path.name}: {message}", stacklevel=2)
    return table


@dataclass
class _ColumnOptions:
    """The arguments of `read_table` that concern columns, and the warnings so far."""

    kinds: Mapping[str, Kind]
    missing: Spellings
    not_missing: Spellings
    formats: Formats
    messages: list[str] = field(default_factory=list)

    @property
    def has_spellings(self) -> bool:
        return not all(
            isinstance(a, Sized) and not len(a) for a in (self.missing, self.not_missing)
        )

    def get_missing(self, name: str) -> MissingValues:
        return MissingValues(
            get_spellings(self.missing, name), get_spellings(self.not_missing, name)
        )

    def select_names(self, names: list[str]) -> list[str]:
        """Validate the options against the file's column `names`, and return those to read."""
        for parameter in ["kinds", "missing", "not_missing"]:
            argument = getattr(self, parameter)
            for name in argument if isinstance(argument, Mapping) else ():
                if name not in names:
                    nearest = difflib.get_close_matches(str(name), names, n=5, cutoff=0)
                    raise ValueError(
                        f"{parameter} has {name!r}, which is not a column. The nearest: {nearest}."
                    )
        for name, kind in self.kinds.items():
            if isinstance(kind, str):
                is_valid = kind in KINDS or "%" in kind
            else:
                is_valid = (
                    isinstance(kind, list | tuple | range) and len(set(kind)) == len(kind) > 0
                )
            if not is_valid:
                raise ValueError(
                    f"kinds[{name!r}] must be one of {KINDS}, a date format, or a list of distinct "
                    f"levels from low to high, got {kind!r}."
                )
        return [name for name in names if self.kinds.get(name) != "drop"]


def _convert_grid(
    grid: Grid, names: Mapping[int, str], options: _ColumnOptions
) -> dict[str, Values]:
    """Type the columns: the clean ones with Arrow, and the others with `TextColumn`."""
    indices = {name: index for index, name in names.items()}
    all_cells = grid.cells.columns
    cells = {name: all_cells[indices[name]] for name in options.select_names(list(indices))}
    stored_as_text = {names[index] for index in grid.text_columns & names.keys()}

    is_inferred = cells.keys() - options.kinds.keys() - stored_as_text
    candidates = {name: cells[name] for name in cells if name in is_inferred}
    values = cast_clean_columns(candidates, options.formats.decimal)
    float_columns = [cells[name] for name in values if values[name].dtype.kind == "f"]
    for name in list(values) if options.has_spellings else ():
        if _has_listed_values(cells[name], values[name], options.get_missing(name)):
            del values[name]

    columns = [
        TextColumn(
            name,
            cells[name],
            grid.line_numbers,
            options.kinds.get(name),
            options.get_missing(name),
            options.messages,
            name in stored_as_text,
        )
        for name in cells
        if name not in values
    ]
    has_point = bool(columns and grid.separator) and any(
        pc.any(pc.match_substring_regex(column, r"\d\.|\.\d")).as_py() for column in float_columns
    )
    inferred = infer_formats(columns, grid.separator, has_point)
    for column in columns:
        declared = options.formats
        if indices[column.name] in grid.decimal_columns:
            declared = replace(declared, decimal=".")
        values[column.name] = column.convert(declared, inferred)

    # NA among numbers or dates shows that the file writes missing values so.
    if (assumed := [column.name for column in columns if column.has_assumed_na]) and not any(
        values[name].dtype.kind in "fM" and _contains_any(cells[name], {"NA"}) for name in cells
    ):
        options.messages.append(
            f"NA was read as a missing value in {assumed}. If it is a category, such as 'none', "
            f"pass not_missing={{{assumed[0]!r}: ['NA']}}. To confirm, pass missing=['NA']."
        )
    return {name: values[name] for name in cells}


def _has_listed_values(cells: pa.ChunkedArray, values: Values, missing: MissingValues) -> bool:
    """Return whether a column has a value that `missing` or `not_missing` lists."""
    spellings = missing.included | missing.excluded
    if values.dtype.kind in "if" and np.isin(np.asarray(values), missing.numbers).any():
        return True
    return bool(spellings) and _contains_any(pc.utf8_trim_whitespace(cells), spellings)


def _contains_any(cells: pa.ChunkedArray, values: Collection[str]) -> bool:
    return bool(pc.any(pc.is_in(cells, pa.array(list(values)))).as_py())


def _read_parquet(path: Path, options: _ColumnOptions) -> pd.DataFrame:
    """Read a Parquet file, whose columns keep their types unless `options` change them."""
    with pq.ParquetFile(path) as file:
        metadata = file.metadata
        row_count, column_count = metadata.num_rows, metadata.num_columns
        unpacked = sum(
            metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)
        )
        peak_bytes = 2 * max(unpacked, 6 * row_count * column_count)
        validate_size(row_count=row_count, column_count=column_count, peak_bytes=peak_bytes)
        stored = file.read()
    if not row_count:
        raise ValueError("The file is empty.")
    table = stored.to_pandas(date_as_object=False)
    is_positional = table.index.names == [None] and table.index.dtype.kind in "iu"
    table = table.reset_index(drop=is_positional).rename(columns=str)
    decimals = [column.name for column in stored.schema if pa.types.is_decimal(column.type)]
    table = table.astype(dict.fromkeys(decimals, "float64"))
    table = table[options.select_names(list(table.columns))]

    for name in list(table.columns):
        values, missing, declared = table[name], options.get_missing(name), options.formats
        if name not in options.kinds and not missing.included:
            continue
        text = values.astype("str")
        if values.dtype.kind == "f":
            text, declared = text.str.removesuffix(".0"), replace(declared, decimal=".")
        if name in options.kinds:
            if options.kinds[name] in ("text", "category"):  # Parquet has nulls for missing values
                missing = replace(missing, excluded=TEXT_MARKERS | SYMBOL_MARKERS | {"NA"})
            cells, lines = pa.chunked_array(pa.array(text)), np.arange(1, row_count + 1)
            column = TextColumn(name, cells, lines, options.kinds[name], missing, options.messages)
            table[name] = column.convert(declared, Formats())
        else:
            numbers = missing.numbers if values.dtype.kind in "iuf" else []
            table[name] = values.mask(text.isin(missing.included) | values.isin(numbers))
    return table
