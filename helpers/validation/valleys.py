"""Density valleys between clusters, measured along their linear discriminants.

A cut through one population passes through dense regions. Between separate groups there are fewer
rows than at the centre of either.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage

from helpers.distance.inputs import prepare_distances
from helpers.distance.matrix import find_neighbors
from helpers.tables.conversion import Table
from helpers.tables.labels import NOISE
from helpers.validation.feature_space import count_clusters
from helpers.validation.margins import Floats, compute_valley_depth
from helpers.validation.null_model import GaussianCopula, compute_scores

#: Positions on a discriminant are scaled so that the medians of the two clusters are 0 and 1.
_WINDOW_WIDTH = 0.36
_WINDOW_CENTRES = np.array([0, 1, 0.38, 0.5, 0.62])
_MAX_ITERATIONS = 20
_IMPUTATION_ROUNDS = 5
_NEIGHBOR_COUNT = 60
#: This many rows of a cluster may lie in the valley around it.
_BRIDGE_ROWS = 2
#: Clusters that a valley of this many standard errors divides count as separate groups.
MIN_GROUP_DEPTH = 3.2


class Features(NamedTuple):
    """A table in the coordinates in which valleys are measured, as (rows, columns)."""

    #: The continuous columns, standardised, without skew, ties, point masses or missing values.
    continuous: Floats
    #: Those and all other columns, with categories as indicators. Empty if there are no others.
    mixed: Floats
    #: The values of each continuous column that were not imputed.
    observed: list[Floats]


class Valleys(NamedTuple):
    """The clusters that were measured, and the depths of the valleys that connect them."""

    labels: NDArray[np.intp]
    #: The edges of the minimum spanning tree, since a route through a third cluster is no valley.
    depths: Floats

    @property
    def group_count(self) -> int:
        """The number of groups that remain when clusters without a deep valley are merged."""
        return 1 + int((self.depths > MIN_GROUP_DEPTH).sum())

    @property
    def max_depth(self) -> float:
        """The depth of the deepest valley, or 0 if there is none."""
        return float(self.depths.max(initial=0))


def encode_features(table: Table, null_model: GaussianCopula, rng: np.random.Generator) -> Features:
    """Encode the table that `null_model` was fitted on, or a sample from it."""
    values, margins = null_model.schema_.encode(table), null_model.continuous_margins_
    columns = [margin.standardize(values[index], rng) for index, margin in margins.items()]
    continuous = impute_randomly(np.reshape(columns, (-1, len(table))).T, rng)
    # At half a standard deviation, a number has the variance of a balanced indicator variable.
    blocks = [continuous / 2]
    for index, schema in enumerate(null_model.schema_.columns):
        if index not in margins:
            scores = compute_scores(schema, values[index])
            if scores.shape[1] == 1 and schema.variable_type != "category":
                scores = scores / 2
            is_observed = ~np.isnan(scores[:, :1])
            means = scores[is_observed[:, 0]].sum(axis=0) / max(is_observed.sum(), 1)
            blocks.append(np.where(is_observed, scores - means, 0))
    mixed = np.hstack(blocks) if len(blocks) > 1 else continuous[:, :0]
    return Features(continuous, mixed, [column[~np.isnan(column)] for column in columns])


def impute_randomly(features: Floats, rng: np.random.Generator) -> Floats:
    """Fill in standardised `features` by stochastic regression on the other columns.

    A mean or a regression without noise would pile rows up, which makes a mode.
    """
    is_missing = np.isnan(features)
    filled = np.where(is_missing, rng.standard_normal(features.shape), features)
    incomplete = np.flatnonzero(is_missing.any(axis=0))
    for _ in range(_IMPUTATION_ROUNDS if len(incomplete) else 0):
        precision = np.linalg.inv(_regularize(filled))
        for index in incomplete:
            rows, diagonal = is_missing[:, index], precision[index, index]
            noise = rng.standard_normal(rows.sum()) / np.sqrt(diagonal)
            filled[rows, index] += noise - filled[rows] @ precision[index] / diagonal
    return filled


def measure_valleys(features: Floats, labels: NDArray[np.intp], *, refine: bool) -> Valleys:
    """Measure the valley between each pair of clusters, in standard errors."""
    is_clustered = labels != NOISE
    codes = np.unique(labels[is_clustered], return_inverse=True)[1]
    if not features.shape[1] or not codes.any():
        return Valleys(labels, np.empty(0))
    scores = _compute_discriminants(features[is_clustered], codes, features, refine)
    for _ in range(_MAX_ITERATIONS if refine else 0):
        previous, codes = codes, scores.argmax(axis=1)
        if np.array_equal(previous, codes):
            break
        codes = (np.bincount(codes) > 0).cumsum()[codes] - 1
        scores = _compute_discriminants(features, codes, features, refine)
    if len(codes) < len(features):
        codes = scores.argmax(axis=1)
    members = [scores[codes == code] for code in range(scores.shape[1])]
    if len(members) < 2:
        return Valleys(codes, np.empty(0))
    depths = np.array(
        [
            _measure_pair(members[a][:, b] - members[a][:, a], members[b][:, b] - members[b][:, a])
            for a, b in zip(*np.triu_indices(len(members), 1), strict=True)
        ]
    )
    return Valleys(codes, linkage(depths.clip(0), "single")[:, 2])


def find_nearest_rows(features: Floats) -> NDArray[np.intp]:
    """Return the nearest other rows of each row, nearest first."""
    count = min(_NEIGHBOR_COUNT, len(features) - 1)
    if not features.shape[1]:
        return np.empty((len(features), 0), np.intp)
    data = prepare_distances(features, "sqeuclidean", None, ())[0]
    return np.asarray(find_neighbors(data, count + 1)[1][:, 1:], np.intp)


def measure_isolation(neighbors: NDArray[np.intp], labels: NDArray[np.intp]) -> Valleys:
    """Measure the valley around each cluster of any shape, by its rows' nearest neighbours.

    At a cut through one population, some rows soon have a neighbour in another cluster. At a
    valley, even the outermost rows have many nearer neighbours in their own.
    """
    if not neighbors.size or count_clusters(labels) < 2:
        return Valleys(labels, np.empty(0))
    # A band of noise is no valley, so a noise row joins the cluster of its nearest clustered row.
    candidates = np.column_stack([labels, labels[neighbors]])
    filled = candidates[np.arange(len(labels)), (candidates != NOISE).argmax(axis=1)]
    own_counts = (filled[neighbors] == filled[:, None]).cumprod(axis=1).sum(axis=1)
    # A valley needs a peak on both sides: a few outliers do not make the other rows a cluster.
    peak_counts = [
        min(np.sort(own_counts[filled == label])[: _BRIDGE_ROWS + 1][-1], (filled != label).sum())
        for label in np.setdiff1d(filled, NOISE)
    ]
    depths = compute_valley_depth(np.sort(peak_counts)[1:], np.array(_BRIDGE_ROWS))
    return Valleys(labels, depths.clip(0))


def _regularize(residuals: Floats) -> Floats:
    """Return the covariance of centred `residuals`, with a ridge that grows with the columns."""
    row_count, column_count = residuals.shape
    ridge = 0.005 + column_count / row_count
    return residuals.T @ residuals / row_count + ridge * np.eye(column_count)


def _compute_discriminants(
    train: Floats, codes: NDArray[np.intp], features: Floats, whiten: bool
) -> Floats:
    """Return each row's linear discriminant score for each cluster, with equal priors."""
    sizes = np.bincount(codes)
    means = (codes == np.arange(len(sizes))[:, None]) @ train / sizes[:, None]
    coefficients = (
        np.linalg.solve(_regularize(train - means[codes]), means.T) if whiten else means.T
    )
    return features @ coefficients - (means.T * coefficients).sum(axis=0) / 2


def _measure_pair(first: Floats, second: Floats) -> float:
    """Compare the row count between two projected clusters with the counts at their medians."""
    if not (len(first) and len(second)):
        return 0.0
    start, stop = (np.sort(values)[len(values) // 2] for values in (first, second))
    distances = np.abs(
        np.concatenate([first, second]) - start - (stop - start) * _WINDOW_CENTRES[:, None]
    )
    counts = (distances <= abs(stop - start) * _WINDOW_WIDTH / 2).sum(axis=1)
    return float(compute_valley_depth(counts[:2].min(), counts[2:].min()))
