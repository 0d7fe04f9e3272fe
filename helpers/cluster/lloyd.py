"""Lloyd's algorithm on a design matrix, with several initialisations in one matrix product.

The distance from a sample to a centre is the weighted sum, over the sample's observed variables, of
the squared differences in their features. A mismatch of categories is a squared difference of 2.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from helpers._utils.progress import Progress
from helpers.cluster.design_matrix import DesignMatrix
from helpers.cluster.skew import Floats

#: A rare category is scaled as if it had this Gini impurity.
MIN_IMPURITY = 0.1
#: Initialisations run together while their distances stay in the processor's cache.
_MAX_BATCH_VALUES = 100_000
#: Expanding the square leaves this much of a distance of 0, relative to the squared norms.
_ROUNDING = 1e-12


class LloydResult(NamedTuple):
    """The best of several runs."""

    inertia: float
    centers: Floats  #: (clusters, features)
    labels: NDArray[np.intp]
    iteration_count: int


class SquaredDistances:
    """The distances from the samples of `design` to any centres."""

    def __init__(self, design: DesignMatrix, variable_weights: Floats) -> None:
        self.design, self.variable_weights = design, variable_weights
        self.feature_weights = variable_weights[design.feature_variables]
        squares = design.is_observed.astype(float)  # 1 for a category
        np.fmax(design.numbers**2, 0, out=squares[: len(design.numbers)])  # 0 if missing
        self.squared_norms = variable_weights @ squares

    def compute(self, centers: Floats) -> Floats:
        """Return the distances from `centers`, (..., features), as (..., samples)."""
        weighted = centers * self.feature_weights
        distances = self.design.evaluate(
            -2 * weighted, self.design.sum_by_variable(weighted * centers)
        )
        distances += self.squared_norms
        return distances


def create_unit_distances(design: DesignMatrix) -> SquaredDistances:
    """Scale each categorical variable to a total variance of 1, like a standardised number."""
    impurities = design.compute_gini_impurities(np.ones(design.sample_count)).clip(min=MIN_IMPURITY)
    return SquaredDistances(design, np.append(np.ones(len(design.numbers)), 1 / impurities))


def run_lloyd(
    distances: SquaredDistances,
    sample_weight: Floats,
    n_clusters: int,
    *,
    use_modes: bool,
    n_init: int,
    max_iter: int,
    rng: np.random.Generator,
) -> LloydResult:
    """Return the best of `n_init` runs from k-means++ initialisations.

    With `use_modes` a centre holds the modal categories (k-prototypes), and otherwise their
    proportions (k-means on indicator variables).
    """
    batch_size = max(1, _MAX_BATCH_VALUES // (n_clusters * len(sample_weight)))
    results = []
    with Progress("Initialisations", n_init) as progress:
        for start in range(0, n_init, batch_size):
            run_count = min(batch_size, n_init - start)
            centers = _initialize_centers(distances, sample_weight, n_clusters, run_count, rng)
            results.append(iterate_lloyd(distances, sample_weight, centers, use_modes, max_iter))
            progress.update_to(start + run_count)
    return min(results, key=lambda result: result.inertia)


def _initialize_centers(
    distances: SquaredDistances,
    sample_weight: Floats,
    n_clusters: int,
    run_count: int,
    rng: np.random.Generator,
) -> Floats:
    """Choose (runs, clusters, features) centres by greedy k-means++."""
    runs, centers = np.arange(run_count), []
    nearest = np.full((run_count, len(sample_weight)), np.inf)
    potentials = np.tile(sample_weight, (run_count, 1))
    for index in range(n_clusters):
        cumulative = potentials.cumsum(axis=1)
        if not cumulative[:, -1].all():
            rows = "is only 1 distinct row" if index == 1 else f"are only {index} distinct rows"
            raise ValueError(f"There {rows}, too few for n_clusters={n_clusters}.")
        trial_count = 2 + int(np.log(n_clusters)) if index else 1
        draws = rng.random((run_count, trial_count)) * cumulative[:, -1:]
        samples = np.array(
            [row.searchsorted(draw, "right") for row, draw in zip(cumulative, draws, strict=True)]
        )
        trials = distances.design.get_features(samples)
        trial_distances = np.minimum(distances.compute(trials), nearest[:, None])
        best = (trial_distances @ sample_weight).argmin(axis=1)
        centers.append(trials[runs, best])
        nearest = trial_distances[runs, best]
        potentials = np.where(
            nearest > _ROUNDING * distances.squared_norms, nearest * sample_weight, 0
        )
    return np.stack(centers, axis=1)


def iterate_lloyd(
    distances: SquaredDistances,
    sample_weight: Floats,
    centers: Floats,
    use_modes: bool,
    max_iter: int,
) -> LloydResult:
    """Improve each run's `centers` until no label changes, and return the best run."""
    results = []
    clusters = np.arange(centers.shape[1])[:, None]
    previous = np.full((len(centers), len(sample_weight)), -1)
    for iteration in range(max_iter + 1):
        all_distances = distances.compute(centers)
        labels = _find_nearest_centers(all_distances)
        is_done = (labels == previous).all(axis=1) | (iteration == max_iter)
        for run in np.flatnonzero(is_done):
            inertia = float(all_distances[run].min(axis=0).clip(min=0) @ sample_weight)
            results.append(LloydResult(inertia, centers[run], labels[run], iteration))
        if is_done.all():
            break
        previous = labels[~is_done]
        memberships = (previous[:, None] == clusters) * sample_weight
        for run, cluster in np.argwhere(~memberships.any(axis=2)):
            costs = all_distances[~is_done][run].min(axis=0) * (sample_weight > 0)
            farthest = costs.argsort()[-1 - cluster]  # each empty cluster takes another sample
            memberships[run, :, farthest] = (clusters[:, 0] == cluster) * sample_weight[farthest]
        centers = _update_centers(distances.design, memberships, use_modes)
    return min(results, key=lambda result: result.inertia)


def _find_nearest_centers(distances: Floats) -> NDArray[np.intp]:
    """Return ``distances.argmin(axis=1)``, which NumPy vectorises only along the last axis."""
    k = distances.shape[1]
    is_nearest = distances == distances.min(axis=1, keepdims=True)
    priorities = np.arange(k, 0, -1, dtype=np.min_scalar_type(k))[:, None]
    labels: NDArray[np.intp] = k - (is_nearest * priorities).max(axis=1).astype(np.intp)
    return labels


def _update_centers(design: DesignMatrix, memberships: Floats, use_modes: bool) -> Floats:
    sums, counts = design.sum_by_cluster(memberships)
    counts = counts[..., design.feature_variables]
    if not counts.all():  # a cluster with no value of a variable takes the whole table's
        is_observed = counts > 0
        sums = np.where(is_observed, sums, sums.sum(axis=1, keepdims=True))
        counts = np.where(is_observed, counts, counts.sum(axis=1, keepdims=True))
    centers: Floats = sums / np.maximum(counts, np.finfo(float).tiny)
    if use_modes:
        for start, count in zip(
            design.starts[len(design.numbers) :], design.level_counts, strict=True
        ):
            proportions = centers[..., start : start + count]
            proportions[:] = proportions.argmax(axis=-1)[..., None] == np.arange(count)
    return centers
