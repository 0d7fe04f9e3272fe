"""Silhouettes, from a distance matrix or directly from a table."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from helpers._utils.parallel import VALUES_PER_CHUNK, get_thread_count, run_in_chunks
from helpers.distance.distance_data import estimate_cost, get_row_count, take_rows
from helpers.distance.encoding import ColumnNames
from helpers.distance.inputs import prepare_distances
from helpers.distance.kernel import PRECOMPUTED, DistanceData, Floats, Indices
from helpers.distance.matrix import get_block_size
from helpers.distance.overlap import validate_all_pairs
from helpers.distance.weights import Weights
from helpers.tables.conversion import Table, to_frame
from helpers.tables.labels import NOISE, encode_labels
from helpers.validation.silhouette_kernel import Partitions, fill_silhouettes, sum_by_cluster


def silhouette_rows(
    X: Any,
    labels: Any,
    metric: str = "gower",
    *,
    weights: Weights = None,
    asymmetric: ColumnNames = (),
) -> Floats | pd.Series:
    """Compute each row's silhouette, (b - a) / max(a, b), in memory linear in the rows.

    a is the row's mean distance to the rest of its cluster, and b its mean distance to the nearest
    other cluster. A row alone in its cluster scores 0. So does noise, which is not a cluster.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
        A pandas, polars or Arrow table, an array, or a list of rows. With
        ``metric="precomputed"``, a square distance matrix.
    labels : array-like of shape (n_rows,)
        Numbers or names; -1 is noise. A Series is matched to the rows by its index.
    metric : str, default="gower"
        The distance that was used for clustering, as for `PAM`.
    weights : dict, Series or "balanced", optional
        Column weights, as for `gower_matrix`.
    asymmetric : list of column names, default=()
        Asymmetric binary variables, as for `gower_matrix`.

    Returns
    -------
    ndarray or Series of shape (n_rows,)
        The silhouettes, from -1 to 1, in the row order of `X`. If `labels` is a Series in another
        order, they are a Series with the index of `X`, so that the two can still be matched.

    Raises
    ------
    ValueError
        If there are fewer than 2 clusters, `labels` does not match the rows, or two rows have no
        observed column in common.

    References
    ----------
    Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of
    cluster analysis. Journal of Computational and Applied Mathematics 20, 53-65.

    Examples
    --------
    >>> from helpers import silhouette_rows
    >>> silhouette_rows([[0], [1], [4], [6], [20]], [0, 0, 1, 1, -1]).round(2)
    array([0.8 , 0.75, 0.43, 0.64, 0.  ])
    """
    data, _, table = prepare_distances(X, metric, weights, asymmetric)
    silhouettes: Floats = compute_silhouettes(data, [_encode_clusters(labels, table, "labels")])[0]
    index = table.index if isinstance(table, pd.DataFrame) else None
    if index is not None and isinstance(labels, pd.Series) and not labels.index.equals(index):
        return pd.Series(silhouettes, index)
    return silhouettes


def silhouette_sweep(
    X: Any,
    labelings: Any,
    metric: str = "gower",
    *,
    weights: Weights = None,
    asymmetric: ColumnNames = (),
) -> pd.Series:
    """Compute the mean silhouette of several clusterings, in one pass over the distances.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
        A table or a distance matrix, as for `silhouette_rows`.
    labelings : dict or DataFrame
        The labels of each clustering, under any name, such as its k. Noise counts as 0 in the mean.
    metric : str, default="gower"
        The distance that was used for clustering, as for `PAM`.
    weights : dict, Series or "balanced", optional
        Column weights, as for `gower_matrix`.
    asymmetric : list of column names, default=()
        Asymmetric binary variables, as for `gower_matrix`.

    Returns
    -------
    Series
        The mean silhouette under each name.

    Raises
    ------
    ValueError
        As for `silhouette_rows`, for any of the clusterings.

    Examples
    --------
    >>> from helpers import silhouette_sweep
    >>> silhouette_sweep([[0], [1], [4], [6]], {2: [0, 0, 1, 1], 3: [0, 0, 1, 2]}).round(2)
    2    0.65
    3    0.35
    Name: silhouette, dtype: float64
    """
    if hasattr(labelings, "schema"):  # a polars or Arrow table, whose rows have no index
        labelings = {name: column.array for name, column in to_frame(labelings).items()}
    if not isinstance(labelings, Mapping | pd.DataFrame) or not (names := list(labelings)):
        raise ValueError(
            'labelings must hold one or more clusterings in a dict, such as {"k = 3": labels}.'
        )
    data, _, table = prepare_distances(X, metric, weights, asymmetric)
    codes = [_encode_clusters(labelings[name], table, f"labelings[{name!r}]") for name in names]
    return pd.Series(compute_silhouettes(data, codes).mean(axis=1), names, name="silhouette")


def _encode_clusters(labels: Any, table: Table, name: str) -> Indices:
    codes, names = encode_labels(labels, table, name)
    if len(names) < 2:
        raise ValueError(
            f"{name} has {len(names)} cluster{'' if len(names) else 's'}, not counting noise, and "
            "a silhouette needs at least 2."
        )
    return codes


def _build_partitions(codes: Indices) -> Partitions:
    offsets = np.concatenate([[0], (codes.max(axis=1) + 1 - NOISE).cumsum()])
    clusters = codes + (offsets[:-1, None] - NOISE)
    order = np.lexsort(clusters[::-1])
    ordered = clusters.take(order, axis=1)
    changes = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0).nonzero()[0]
    cell_ends = np.concatenate([changes + 1, [len(order)]])
    sizes = np.bincount(clusters.ravel()).astype(float)
    return Partitions(clusters, offsets, sizes, order, cell_ends)


def compute_silhouettes(
    data: DistanceData, labelings: list[Indices], *, allow_undefined: bool = False
) -> Floats:
    """Return each row's silhouette under each of the encoded `labelings`.

    With `allow_undefined`, two rows with no observed column in common are at distance 1.
    """
    codes, rows = np.array(labelings), None
    if data.formula != PRECOMPUTED and codes.min() == NOISE:
        rows = (codes != NOISE).any(axis=0).nonzero()[0]  # no distance to any other row is needed
        data = take_rows(data, rows)
    if not allow_undefined:
        validate_all_pairs(data, row_numbers=rows)
    if rows is None:
        return _run_kernels(data, _build_partitions(codes))
    out = np.zeros(codes.shape)
    out[:, rows] = _run_kernels(data, _build_partitions(codes.take(rows, axis=1)))
    return out


def _run_kernels(data: DistanceData, partitions: Partitions) -> Floats:
    n, cluster_count = get_row_count(data), len(partitions.sizes)
    out = np.empty(partitions.clusters.shape)

    def compute_chunk(start: int, stop: int) -> None:
        sums, buffer = np.zeros((cluster_count, stop - start)), np.empty(stop - start)
        scratch = np.empty((5, stop - start), data.right.dtype)
        sum_by_cluster(data, partitions, start, sums, buffer, scratch)
        fill_silhouettes(partitions, start, sums, buffer, out)

    size = max(math.ceil(n / get_thread_count()), VALUES_PER_CHUNK // (n * estimate_cost(data)))
    size = min(size, get_block_size(data), max(64, VALUES_PER_CHUNK // cluster_count))
    run_in_chunks(compute_chunk, n, size, "Silhouettes")
    return out
