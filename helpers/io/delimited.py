"""Split a CSV or TSV file into cells."""

import csv
import io
import itertools
import re
import statistics

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from helpers.io.grid import Grid, validate_size

SEPARATORS = ",;\t|"
MARKUP = rb'(?i)\s*(\{\s*["}]|\[\s*[\[{"\]]|<(\?xml|!doctype|html|table))'
SAMPLE_BYTES = 100_000
SAMPLE_LINES = 40
BYTES_PER_CELL = 14  #: an Arrow offset and a typed value


def split_text(
    content: bytes, separator: str | None, quoting: bool | None, messages: list[str]
) -> Grid:
    """Split UTF-8 `content` into cells. The other parameters are those of `read_table`."""
    if re.match(MARKUP, content):
        raise ValueError("This is JSON, XML or a web page, not a table. Export it as CSV or xlsx.")
    if b"\r\r\n" in content[:SAMPLE_BYTES]:  # CRLF that was written in text mode on Windows
        content = content.replace(b"\r\r\n", b"\n")
    if declared := re.match(rb'"?sep=([ -~\t])"?(?=[\r\n])', content):  # Excel's declaration
        separator, content = separator or declared[1].decode(), content[declared.end() :]
    sample = content[:SAMPLE_BYTES].decode(errors="ignore").splitlines()
    lines = list(filter(str.strip, sample[:-1] if len(content) > SAMPLE_BYTES else sample))
    separator = separator or _detect_separator(lines[:SAMPLE_LINES] or sample, quoting)

    line_end = b"\n" if b"\n" in content else b"\r"
    line_count = _count_byte(content, line_end) + (not content.endswith(line_end))
    width = len(next(csv.reader(sample[:1], delimiter=separator), []))
    peak_bytes = len(content) + BYTES_PER_CELL * line_count * width
    validate_size(row_count=line_count, column_count=width, peak_bytes=peak_bytes)
    grid = _split_rectangle(content, separator, quoting, line_count, width)
    return grid or _split_records(content, separator, quoting, messages)


def _count_byte(content: bytes, byte: bytes) -> int:
    """Count one byte, several times faster than `bytes.count` does."""
    chunks = np.array_split(np.frombuffer(content, np.uint8), len(content) // 2**18 + 1)
    return sum(int(np.count_nonzero(chunk == ord(byte))) for chunk in chunks)


def _detect_separator(lines: list[str], quoting: bool | None) -> str:
    counts = {mark: {line.count(mark) for line in lines} for mark in SEPARATORS}
    regular = [mark for mark in SEPARATORS if len(counts[mark]) == 1 and counts[mark] != {0}]
    if len(regular) == 1 and (quoting is False or regular[0] in re.sub('".*?"', "", lines[0])):
        return regular[0]
    if lines and re.fullmatch(r'"[^"]*"( "[^"]*")+', lines[0]):  # R's write.table
        return " "
    dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=list(SEPARATORS))
    if dialect is None:
        raise ValueError("The separator is not clear. Pass it, as in separator=';'.")
    return dialect.delimiter or ","  # one column


def _split_rectangle(
    content: bytes, separator: str, quoting: bool | None, line_count: int, width: int
) -> Grid | None:
    """Split with Arrow's fast parser, or return None unless each line is a row of `width` cells."""
    has_padded_quotes = b'"' in content and f'{separator} "'.encode() in content
    if separator == " " or not separator.isascii() or has_padded_quotes or not width:
        return None
    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(use_threads=False, autogenerate_column_names=True),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char=quoting is not False and '"',
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False,
                default_column_type=pa.string(),
                null_values=[""],
                strings_can_be_null=True,
                true_values=[],  # unused, and each column would hold a copy of the defaults
                false_values=[],
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(cells) != line_count:
        return None
    line_numbers = np.arange(1, line_count + 1, dtype=np.int32)
    return Grid(cells, line_numbers, np.full(line_count, cells.num_columns, np.int16), separator)


def _split_records(
    content: bytes, separator: str, quoting: bool | None, messages: list[str]
) -> Grid:
    """Split with the `csv` module, which allows rows of any length and cells that span lines."""
    cell_count = content.count(separator.encode())
    peak_bytes = 2 * (len(content) + BYTES_PER_CELL * cell_count)
    validate_size(row_count=cell_count, column_count=1, peak_bytes=peak_bytes)
    # The sentinel row is absorbed into a cell only if a quotation mark is never closed.
    lines = itertools.chain(io.TextIOWrapper(io.BytesIO(content), "utf-8"), ["\n"])
    reader = csv.reader(
        lines,
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if quoting is False else csv.QUOTE_MINIMAL,
    )
    batches, batch, starts, row = [], [], [1], [""]
    multiline: dict[int, int | None] = {}
    try:
        for row in reader:
            if reader.line_num > starts[-1]:
                multiline[starts[-1]] = _get_line_width(separator.join(row), separator)
            starts.append(reader.line_num + 1)
            batch.append(row)
            if len(batch) == 500:  # small batches keep garbage collection short
                batches.append(pa.array(batch, pa.list_(pa.string())))
                batch = []
                validate_size(row_count=len(starts), column_count=max(len(row), 1))
    except csv.Error:  # a cell exceeds the module's size limit
        starts.append(0)
        row = [""]
    if row:
        raise ValueError(
            f"Line {starts[-2]} has an unmatched quotation mark or a huge cell. Correct it, or "
            "pass quoting=False to read quotation marks as ordinary characters."
        )

    rows = pa.concat_arrays([*batches, pa.array(batch, pa.list_(pa.string()))])
    counts = pc.list_value_length(rows).to_numpy()
    if multiline and quoting is None:
        is_line = ~np.isin(starts[:-1], list(multiline)) & (counts > 0)
        _validate_multiline_cells(multiline, np.bincount(counts[is_line], minlength=1), messages)
    width = max(int(counts.max()), 1)
    validate_size(row_count=len(rows), column_count=width, peak_bytes=4 * len(rows) * width)
    flat, offsets = rows.flatten(), np.cumsum(counts) - counts
    flat = pc.if_else(pc.equal(flat, ""), None, flat)
    columns = {str(j): flat.take(pa.array(offsets + j, mask=counts <= j)) for j in range(width)}
    return Grid(pa.table(columns), np.array(starts[:-1]), counts, separator)


def _get_line_width(record: str, separator: str) -> int | None:
    """Return the cell count that most lines of `record` have without quoting, if there is one."""
    widths = [line.count(separator) + 1 for line in record.split("\n") if line.strip()] or [0]
    width = statistics.mode(widths)
    return width if widths.count(width) > len(widths) / 2 else None


def _validate_multiline_cells(
    line_widths: dict[int, int | None], width_counts: NDArray[np.intp], messages: list[str]
) -> None:
    """Raise if records that span lines look like the rows between two stray quotation marks.

    `line_widths` has `_get_line_width` by line number, and `width_counts` is the histogram of the
    other records' widths.
    """
    table_width = (width_counts * np.arange(len(width_counts))).argmax()
    if lines := [line for line, width in line_widths.items() if width == table_width]:
        message = (
            f"Line {lines[0]} opens a quoted cell whose lines look like rows. Pass quoting=False "
            "to read quotation marks as ordinary characters, or quoting=True if it is one cell."
        )
        if len(lines) == len(line_widths):
            raise ValueError(message)
        messages.append(message)  # other cells show that the file does quote line breaks
