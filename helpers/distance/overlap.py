"""Pairs of rows with no observed column in common, whose Gower distance is undefined.

The kernel gives such a pair the maximum distance, so that a search avoids it. A function whose
result would contain that value raises a ValueError instead.
"""

import numpy as np

from helpers.distance.kernel import GOWER, DistanceData, Floats, Indices, Mask

_PAIRS_PER_CHUNK = 2**22


def _find_observed(data: DistanceData) -> tuple[Mask, Mask] | None:
    """Return which left and right values are observed, or None if all pairs must overlap."""
    if data.formula != GOWER or data.first_incomplete or len(data.left_codes):
        return None
    return ~np.isnan(data.left)[data.columns], ~np.isnan(data.right)[data.columns]


def _find_patterns(is_observed: Mask) -> tuple[Floats, Indices]:
    """Return each distinct pattern of observed columns, and the first row that has it."""
    packed = np.ascontiguousarray(np.packbits(is_observed, axis=0).T)
    rows = np.sort(np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1])
    return is_observed[:, rows].T.astype(np.float32), rows


def _make_error(first: str, second: str) -> ValueError:
    return ValueError(
        f"Gower's distance between {first} and {second} (counting from 0) is undefined: each "
        "column is missing in one or both. Drop such rows, or impute some of their missing values."
    )


def validate_all_pairs(
    data: DistanceData, left_name: str = "row", row_numbers: Indices | None = None
) -> None:
    """Raise a ValueError if any distance is undefined.

    The message calls a left row `left_name`. `row_numbers` maps a subset's rows to the table's.
    """
    if (observed := _find_observed(data)) is None:
        return
    if sum(mask.sum(axis=0).min() for mask in observed) > len(data.columns):  # pigeonhole principle
        return
    (left_patterns, left_rows), (right_patterns, right_rows) = map(_find_patterns, observed)
    chunk_size = max(1, _PAIRS_PER_CHUNK // len(right_patterns))
    for start in range(0, len(left_patterns), chunk_size):
        i, j = np.nonzero(left_patterns[start : start + chunk_size] @ right_patterns.T == 0)
        if len(i):
            pairs = np.column_stack([left_rows[start + i], right_rows[j]])
            pair = pairs[(pairs[:, 0] != pairs[:, 1]).argmax()]  # prefer two different rows
            left_row, right_row = pair if row_numbers is None else row_numbers[pair]
            raise _make_error(f"{left_name} {left_row}", f"row {right_row}")


def validate_pairs(data: DistanceData, left_rows: Indices, right_rows: Indices) -> None:
    """Raise a ValueError if a distance from ``left_rows[i]`` to ``right_rows[i]`` is undefined."""
    if len(left_rows) and (observed := _find_observed(data)) is not None:
        overlaps = (observed[0][:, left_rows] & observed[1][:, right_rows]).any(axis=0)
        if not overlaps.all():
            pair = overlaps.argmin()
            raise _make_error(f"query {left_rows[pair]}", f"row {right_rows[pair]}")


def relabel_undefined(
    data: DistanceData, medoids: Indices, labels: Indices, distances: Floats
) -> None:
    """Give each right row at the maximum distance the first medoid that it overlaps with.

    Such a row is equally far from all medoids. One that overlaps with none is a ValueError.
    """
    if data.formula != GOWER or not len(rows := (distances == 1).nonzero()[0]):
        return
    if (observed := _find_observed(data)) is not None:
        overlaps = observed[0][:, medoids].T @ observed[1][:, rows]
        if not (has_medoid := overlaps.any(axis=0)).all():
            raise _make_error(f"row {rows[has_medoid.argmin()]}", "every medoid")
        labels[rows] = overlaps.argmax(axis=0)
