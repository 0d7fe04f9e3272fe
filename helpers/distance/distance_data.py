"""Building and slicing the kernel's input, `DistanceData`."""

from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from helpers.distance.encoding import DistanceEncoder, EncodedTable
from helpers.distance.kernel import GOWER, PRECOMPUTED, SQEUCLIDEAN, DistanceData, Floats, Indices

_NO_CODES = np.empty((0, 0), np.int16)
_MAX_CODE = np.iinfo(np.int16).max


def _make_read_only(array: Floats) -> Floats:
    """Give every table one numba type, so that read-only input needs no second compilation."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


def wrap_matrix(matrix: Floats) -> DistanceData:
    """Wrap a valid distance matrix."""
    view, columns, caps = _make_read_only(matrix), np.empty(0, np.uint64), np.empty(0, matrix.dtype)
    return DistanceData(view, view, _NO_CODES, _NO_CODES, 0.0, columns, caps, 0, 0, PRECOMPUTED)


def _copy_codes(values: Floats, columns: Indices) -> NDArray[np.int16]:
    codes = np.empty((len(columns), values.shape[1]), np.int16)
    for column_codes, column in zip(codes, columns.tolist(), strict=True):
        column_codes[:] = values[column]
    return codes


def pair_tables(encoder: DistanceEncoder, left: EncodedTable, right: EncodedTable) -> DistanceData:
    """Set up the distances between the rows of two tables that `encoder` has encoded."""
    weights, formula = encoder.relative_weights, encoder.metric.formula
    is_used, has_missing = weights > 0, left.has_missing | right.has_missing
    is_symmetric = is_used & ~encoder.is_asymmetric
    is_complete = is_symmetric & ~has_missing
    is_countable = is_complete & encoder.is_nominal & (encoder.schema.maximum <= _MAX_CODE)
    code_weight = float(median_low(weights[is_countable].tolist() or [0]))
    counted = (is_countable & (weights == code_weight)).nonzero()[0][:_MAX_CODE]
    is_complete[counted] = False
    masks = is_complete, is_symmetric & has_missing, is_used & encoder.is_asymmetric
    complete, incomplete, asymmetric = (mask.nonzero()[0] for mask in masks)
    columns = np.concatenate([complete, incomplete, asymmetric]).astype(np.uint64)
    values, codes = _make_read_only(right.values), _copy_codes(right.values, counted)
    return DistanceData(
        left=values if left is right else _make_read_only(left.values),
        right=values,
        left_codes=codes if left is right else _copy_codes(left.values, counted),
        right_codes=codes,
        code_weight=code_weight,
        columns=columns,
        caps=weights[columns] if formula == GOWER else np.full(len(columns), np.inf),
        first_incomplete=len(complete),
        first_asymmetric=len(complete) + len(incomplete),
        formula=formula,
    )


def get_row_count(data: DistanceData) -> int:
    """Return the number of right rows."""
    return int(data.right.shape[1])


def estimate_cost(data: DistanceData) -> int:
    """Return roughly how many values the kernel reads for one distance."""
    return len(data.columns) + len(data.left_codes) // 4 + 4


def bound_diameter(data: DistanceData) -> float:
    """Return an upper bound on the distances within one table."""
    if data.formula == GOWER:
        return 1.0
    ranges = np.ptp(data.right, axis=1)
    return float((ranges**2 if data.formula == SQEUCLIDEAN else ranges).sum())


def take_rows(data: DistanceData, rows: Indices) -> DistanceData:
    """Keep the distances among the rows `rows` of one table."""
    if data.formula == PRECOMPUTED:
        return wrap_matrix(data.right[np.ix_(rows, rows)])
    data = take_right_rows(data, rows)
    return data._replace(left=data.right, left_codes=data.right_codes)


def take_right_rows(data: DistanceData, rows: Indices) -> DistanceData:
    """Set up the distances from all left rows to the left rows `rows`."""
    values, codes = data.left.take(rows, axis=1), data.left_codes.take(rows, axis=1)
    return data._replace(right=_make_read_only(values), right_codes=codes)


def take_left_rows(data: DistanceData, rows: Indices) -> DistanceData:
    """Keep the distances from the left rows `rows` to all right rows."""
    values, codes = data.left.take(rows, axis=1), data.left_codes.take(rows, axis=1)
    return data._replace(left=_make_read_only(values), left_codes=codes)


def replace_values(data: DistanceData, values: Floats) -> DistanceData:
    """Set up the distances among other numeric rows. Later writes to `values` take effect."""
    view = _make_read_only(values)
    return data._replace(left=view, right=view)


def to_float32(data: DistanceData) -> DistanceData:
    """Round the tables to float32, which halves the kernel's time."""

    def round_values(values: Floats) -> Floats:
        if data.formula == GOWER:  # its columns already start at 0
            return _make_read_only(values.astype(np.float32))
        out = np.empty(values.shape, np.float32)
        return _make_read_only(np.subtract(values, data.right[:, :1], out=out, casting="same_kind"))

    right = round_values(data.right)
    left = right if data.left is data.right else round_values(data.left)
    return data._replace(left=left, right=right, caps=data.caps.astype(np.float32))
