"""Which rows may be medoids.

Gower's distance leaves a missing value out, so an incomplete row is near to more rows than a
complete one, and the textbook search prefers it as a medoid. docs/algorithms.md has the rule that
prevents this, and its measurements.
"""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from helpers._utils.parallel import run_in_chunks
from helpers.cluster.swaps import SearchSpace, TooFewDistinctRowsError, draw_distinct_rows
from helpers.distance.distance_data import take_left_rows, take_right_rows, to_float32
from helpers.distance.inputs import prepare_distances
from helpers.distance.kernel import GOWER, MANHATTAN, DistanceData, Indices, Mask
from helpers.distance.matrix import compute_matrix
from helpers.distance.weights import Weights
from helpers.tables.conversion import Table
from helpers.tables.labels import align_labels

#: The most complete rows are at least this many for each cluster, and this proportion of all rows.
MIN_ROWS_PER_CLUSTER, MIN_PROPORTION = 5, 0.05
#: Another row is a candidate if at most this proportion of its neighbours are more complete.
NEIGHBOR_COUNT, MAX_MORE_COMPLETE = 20, 0.25
#: In a longer table, neighbours are sought in a seeded sample of this many rows.
MAX_REFERENCE_ROWS = 2000
#: With more incomplete rows than this, a sample of this many shows which patterns to examine.
MAX_QUERY_COUNT = 10_000
_DISTANCES_PER_CHUNK = 250_000


def select_medoid_candidates(table: Any, n_clusters: int, weights: Weights = None) -> Mask:
    """Return the rows that ``medoid_candidates="complete"`` allows as medoids.

    These are the most complete rows, and any row whose neighbours are as incomplete as itself, so
    that a group that lacks a column still gets a medoid. A distance matrix does not show missing
    values: pass this mask with ``metric="precomputed"`` to get the same search as on the table.

    Parameters
    ----------
    table : table of shape (n_rows, n_columns)
        A pandas, polars or Arrow table, an array, or a list of rows.
    n_clusters : int
        The number of clusters that will be fitted.
    weights : dict, Series or "balanced", optional
        Column weights, as for `gower_matrix`.

    Returns
    -------
    ndarray of bool of shape (n_rows,)
        True for each candidate: for every row, if no value is missing.

    Examples
    --------
    >>> import numpy as np
    >>> from helpers.cluster.candidates import select_medoid_candidates
    >>> table = np.arange(40.0).reshape(20, 2)
    >>> table[[3, 8], 0] = np.nan
    >>> np.flatnonzero(~select_medoid_candidates(table, 2))
    array([3, 8])
    """
    data, _, table = prepare_distances(table, "gower", weights, ())
    check_scalar(n_clusters, "n_clusters", Integral, min_val=1, max_val=len(table))
    space = SearchSpace(data, np.ones(len(table)), np.ones(len(table), bool))
    return _select_complete_rows(space, int(n_clusters))


def parse_candidates(option: Any, space: SearchSpace, table: Table, k: int) -> Mask:
    """Return the candidates of `space` that the option `medoid_candidates` allows."""
    if isinstance(option, str) and option in ("complete", "all"):
        return space.is_candidate if option == "all" else _select_complete_rows(space, k)
    if isinstance(option, pd.Series) and option.dtype.kind == "b":
        option = align_labels(option, table, "medoid_candidates").to_numpy(bool)
    rows, n = np.asarray(option), len(table)
    if rows.dtype.kind in "iu" and rows.ndim == 1 and ((rows >= 0) & (rows < n)).all():
        rows = np.isin(np.arange(n), rows)
    if rows.dtype.kind != "b" or rows.shape != (n,):
        raise ValueError(
            f'medoid_candidates must be "complete", "all", row indices from 0 to {n - 1}, or a '
            f"boolean mask of length {n}, got {np.array2string(rows, threshold=10)}."
        )
    return np.asarray(rows & space.is_candidate)


def _select_complete_rows(space: SearchSpace, k: int) -> Mask:
    data = space.data
    if data.formula != GOWER or data.first_incomplete == len(data.columns):
        return space.is_candidate
    missing_counts = np.zeros(len(space.is_candidate), np.int32)
    for column in data.columns[data.first_incomplete :].tolist():
        missing_counts += np.isnan(data.right[column])
    rows = space.is_candidate.nonzero()[0]
    min_count = min(len(rows), max(MIN_ROWS_PER_CLUSTER * k, MIN_PROPORTION * len(rows)))
    threshold = np.bincount(missing_counts[rows]).cumsum().searchsorted(min_count)
    is_selected = space.is_candidate & (missing_counts <= threshold)
    if not len(others := rows[missing_counts[rows] > threshold]):
        return is_selected

    rng = np.random.default_rng(0)
    neighbor_count = max(4, min(NEIGHBOR_COUNT, len(rows) // (2 * k)))
    if len(rows) > (reference_count := max(MAX_REFERENCE_ROWS, 2 * k * NEIGHBOR_COUNT)):
        rows = rng.choice(rows, reference_count, replace=False)
    data = to_float32(data)

    def select_irreplaceable(queries: Indices) -> Indices:
        counts = _count_substitutes(data, missing_counts, queries, rows, neighbor_count)
        return queries[counts <= MAX_MORE_COMPLETE * neighbor_count]

    if len(others) > MAX_QUERY_COUNT:  # skip the patterns that a sample shows to be replaceable
        examples = select_irreplaceable(rng.choice(others, MAX_QUERY_COUNT, replace=False))
        others = others[np.isin(_hash_patterns(data, others), _hash_patterns(data, examples))]
    is_selected[select_irreplaceable(others)] = True
    complete = (is_selected & (missing_counts == 0)).nonzero()[0][: 4 * k]
    sums = data.right.take(complete, axis=1).take(data.columns.tolist(), axis=0).sum(axis=0)
    if len(set(sums.tolist())) < k:  # else k complete rows differ, with no need for distances
        try:
            draw_distinct_rows(space._replace(data=data, is_candidate=is_selected), k, rng)
        except TooFewDistinctRowsError:
            return space.is_candidate
    return is_selected


def _hash_patterns(data: DistanceData, rows: Indices) -> Indices:
    """Return a hash of the set of missing columns in each of `rows`."""
    hashes = np.zeros(len(rows), np.uint64)
    for column in data.columns[data.first_incomplete :].tolist():
        hashes = 3 * hashes + np.isnan(data.right[column, rows])  # an odd base survives overflow
    return hashes


def _count_substitutes(
    data: DistanceData, missing_counts: Indices, queries: Indices, rows: Indices, count: int
) -> Indices:
    """Count the more complete rows among each query's `count` nearest `rows`, in float32 `data`.

    A missing value counts as a full mismatch. Otherwise the least complete rows would be every
    query's neighbours. The kernel does that when all columns are declared complete, since it
    replaces a NaN difference by the column's cap.
    """
    end, substitute_counts = len(data.columns), np.empty(len(queries), np.intp)
    data = data._replace(formula=MANHATTAN, first_incomplete=end, first_asymmetric=end)
    data, reference_counts = take_right_rows(data, rows), missing_counts[rows]

    def count_chunk(start: int, stop: int) -> None:
        chunk = queries[start:stop]
        # Non-negative floats sort as their bits do. An appended bit marks the rows that are no more
        # complete than the query, so that they lose ties and can be counted after the partition.
        keys = compute_matrix(take_left_rows(data, chunk), "Lower n_clusters.").view(np.uint32)
        keys <<= 1
        keys |= reference_counts >= missing_counts[chunk, None]
        keys.partition(count - 1)
        substitute_counts[start:stop] = count - (keys[:, :count] & 1).sum(axis=1)

    run_in_chunks(count_chunk, len(queries), max(1, _DISTANCES_PER_CHUNK // len(rows)))
    return substitute_counts
