"""Converting the tables that users have to pandas or NumPy, and matching their columns."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

#: A DataFrame, or a two-dimensional numeric array, whose columns are named 0, 1, ...
type Table = pd.DataFrame | NDArray[Any]
#: The values of one column.
type Column = pd.Series | ExtensionArray | NDArray[Any]


def to_table(data: Any, name: str = "X") -> Table:
    """Convert `data` to a non-empty DataFrame with unique column names, or a numeric array.

    `data` may be a pandas, polars or Arrow table, a Series, a dict of columns, an array, or a list
    of rows. A pandas table and a numeric array are not copied. `name` appears in error messages.
    """
    table = data if isinstance(data, pd.DataFrame) else _convert(data, name)
    if 0 in table.shape:
        row_count, column_count = table.shape
        unit = "feature(s)" if row_count else "sample(s)"  # scikit-learn's wording
        raise ValueError(
            f"{name} is empty: it has 0 {unit} (shape=({row_count}, {column_count})) while a "
            "minimum of 1 is required."
        )
    if isinstance(table, pd.DataFrame) and not table.columns.is_unique:
        duplicate = table.columns[table.columns.duplicated()][0]
        raise ValueError(f"{name} has more than one column named {duplicate!r}.")
    return table


def to_frame(data: Any, name: str = "X") -> pd.DataFrame:
    """Convert `data` as `to_table` does, but always to a DataFrame."""
    table = to_table(data, name)
    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, copy=False)


def _convert(data: Any, name: str) -> Table:
    if hasattr(data, "to_frame"):  # a pandas or polars Series
        return to_table(data.to_frame(), name)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return pd.DataFrame.from_arrow(data)  # type: ignore[attr-defined]  # not in pandas-stubs
    if hasattr(data, "toarray"):
        raise TypeError(f"{name} is a sparse matrix, but dense data is required: {name}.toarray().")
    if hasattr(data, "collect"):
        raise TypeError(f"{name} is a lazy table, but its values are required: {name}.collect().")
    if isinstance(data, Mapping) or getattr(getattr(data, "dtype", None), "names", None):
        return pd.DataFrame(data)
    if isinstance(data, np.ma.MaskedArray) and data.ndim == 2:
        return pd.DataFrame(data)  # masked entries become missing values
    if isinstance(data, list | tuple):
        if data and (isinstance(data[0], Mapping | pd.Series) or hasattr(data[0], "_fields")):
            return pd.DataFrame(list(data))
        array = np.array(data, dtype=object)  # NumPy would turn the numbers of a mixed row to text
    else:
        array = np.asarray(data)
    if array.ndim != 2:
        raise ValueError(
            f"{name} must be a DataFrame or a two-dimensional array with rows of equal length, got "
            f"a {type(data).__name__} with ndim={array.ndim}. Reshape your data with "
            "reshape(-1, 1) if it is one column, or reshape(1, -1) if it is one row."
        )
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has dtype {array.dtype}.")
    if array.dtype.kind in "iuf":
        return array
    frame = pd.DataFrame(array).infer_objects()
    is_numeric = len(frame.columns) and all(dtype.kind in "iuf" for dtype in frame.dtypes)
    return frame.to_numpy() if is_numeric and frame.dtypes.nunique() == 1 else frame


def iterate_columns(table: Table) -> Iterator[Column]:
    """Yield each column of `table` without a copy, for reading only."""
    if isinstance(table, np.ndarray):
        yield from table.T
    # A Series takes longer to build than a short column to encode. pandas has no public way around.
    elif iterate := getattr(table, "_iter_column_arrays", None):
        yield from iterate()
    else:
        for _, column in table.items():
            yield column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def get_column_names(table: Table) -> list[Hashable]:
    """Return the column names of `table`, which for an array are 0, 1, ..."""
    if isinstance(table, pd.DataFrame):
        return list_values(table.columns)
    return list(range(table.shape[1]))


def list_values(index: pd.Index) -> list[Any]:
    """Return ``index.tolist()``. Arrow lists its own strings several times faster than pandas."""
    if isinstance(index.dtype, pd.StringDtype) and index.dtype.storage == "pyarrow":
        text = index.array.__arrow_array__()
        if not text.null_count:
            return list(text.to_pylist())
    return list(index.tolist())


def select_columns(
    table: Table, names: Sequence[Hashable], name: str = "X", *, ignore_extra: bool = True
) -> Table:
    """Return the columns `names` of `table`, in that order.

    Columns are matched by name. They are matched by position only if one side has no names: it is
    an array, or its names are 0, 1, ... and the other side's are not integers.
    """
    actual, expected = get_column_names(table), list(names)
    if actual == expected:
        return table
    unnamed = [side == list(range(len(side))) for side in (actual, expected)]
    if (
        isinstance(table, np.ndarray)
        or all(unnamed)
        or (any(unnamed) and _have_no_integers(expected if unnamed[0] else actual))
    ):
        if len(actual) != len(expected):
            raise ValueError(
                f"{name} has {len(actual)} columns, but {len(expected)} are expected. Columns "
                "without names are matched by position."
            )
        return table
    actual_set, expected_set = set(actual), set(expected)
    missing = [column for column in expected if column not in actual_set]
    unexpected = [column for column in actual if column not in expected_set]
    if missing or (unexpected and not ignore_extra):
        raise ValueError(
            f"{name} must have the columns of the reference table: missing {missing[:20]}, "
            f"unexpected {unexpected[:20]}."
        )
    return table.loc[:, expected]


def _have_no_integers(names: list[Hashable]) -> bool:
    return not any(isinstance(name, int) for name in names)
