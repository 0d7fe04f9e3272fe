"""Clustering large applications by randomised search."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from helpers._utils.parallel import (
    MIN_VALUES_PER_THREAD,
    VALUES_PER_CHUNK,
    get_thread_count,
    run_in_chunks,
)
from helpers._utils.progress import Progress
from helpers.cluster.estimator import MedoidClusterer
from helpers.cluster.swap_kernel import try_swaps
from helpers.cluster.swaps import SearchSpace, compute_loss, initialize_randomly
from helpers.distance.distance_data import estimate_cost
from helpers.distance.encoding import ColumnNames
from helpers.distance.kernel import Indices
from helpers.distance.weights import Weights

#: Up to this many rows, the distance matrix takes at most 128 MB and may be precomputed.
MAX_MATRIX_ROWS = 4000


class _LocalSearch:
    """One local search, which cycles through the candidates in a random order."""

    def __init__(self, space: SearchSpace, k: int, max_failures: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.data, self.max_failures = space.data, max_failures
        self.state = initialize_randomly(space, k, rng)
        self.order = space.shuffle_candidates(rng)
        self.losses = [compute_loss(self.state)]
        self.step_count = self.failure_count = 0

    def run_steps(self, count: int) -> None:
        steps = np.arange(self.step_count, self.step_count + count)
        candidates = self.order[steps % len(self.order)]
        losses = np.full(count + 1, self.losses[-1])
        swap_count, self.failure_count = try_swaps(
            self.data, self.state, candidates, self.max_failures, self.failure_count, losses
        )
        self.losses.extend(losses[1 : swap_count + 1])
        self.step_count += count


class CLARANS(MedoidClusterer):
    """k-medoids by random swaps, on all the rows and without an n by n matrix.

    A step draws a candidate that is not a medoid, scores it against all k medoids in one pass, and
    makes the best of those swaps if it lowers the loss. Memory is linear in the rows, except that
    the distances of up to 4,000 rows may be precomputed.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    metric : str, default="gower"
        "gower", "manhattan", "euclidean", "sqeuclidean", "cosine", "correlation" or "precomputed",
        or one of SciPy's synonyms, such as "cityblock".
    weights : dict, Series or "balanced", optional
        Column weights, as for `gower_matrix`.
    asymmetric : list of column names, default=()
        Asymmetric binary variables, as for `gower_matrix`.
    medoid_candidates : {"complete", "all"} or array-like, default="complete"
        The rows that may be medoids. "complete" keeps missing values from choosing them: see
        `select_medoid_candidates`. "all" is the textbook search. An array holds row indices or a
        boolean mask.
    numlocal : int, default=2
        The number of local searches, each from random medoids. The best is kept.
    maxneighbor : int, default=1200
        A search ends after this many consecutive steps without a swap. They draw no row twice, so
        a value of n - k or more rules out every swap.
    random_state : int, Generator or None, default=None
        A seed gives the same result on any number of threads.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each row's cluster.
    medoid_indices_ : ndarray of shape (n_clusters,)
        The medoids' row indices, in ascending order.
    cluster_centers_ : DataFrame or ndarray
        The medoids' rows; None if the metric is "precomputed".
    inertia_ : float
        The loss: the weighted sum of the distances, not squared, from each row to its medoid.
    weights_ : Series or None
        The weight of each column in Gower's distance, which `predict` reuses.
    loss_history_ : list of ndarray
        For each search, the initial loss and the loss after each swap, to about seven digits.

    References
    ----------
    Ng, R. T. and Han, J. (2002). CLARANS: a method for clustering objects for spatial data mining.
    IEEE Transactions on Knowledge and Data Engineering 14(5), 1003-1016.

    Examples
    --------
    >>> from helpers import CLARANS
    >>> model = CLARANS(2, "manhattan", random_state=0).fit([[0], [1], [2], [7], [8], [9]])
    >>> model.medoid_indices_, model.inertia_
    (array([1, 4]), 4.0)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        metric: str = "gower",
        *,
        weights: Weights = None,
        asymmetric: ColumnNames = (),
        medoid_candidates: Any = "complete",
        numlocal: int = 2,
        maxneighbor: int = 1200,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.weights = weights
        self.asymmetric = asymmetric
        self.medoid_candidates = medoid_candidates
        self.numlocal = numlocal
        self.maxneighbor = maxneighbor
        self.random_state = random_state

    def _search_medoids(self, space: SearchSpace, k: int, rng: np.random.Generator) -> Indices:
        check_scalar(self.numlocal, "numlocal", Integral, min_val=1)
        check_scalar(self.maxneighbor, "maxneighbor", Integral, min_val=1)
        n = len(space.is_candidate)
        max_failures = min(int(self.maxneighbor), int(space.is_candidate.sum()) - k)
        if n <= min(MAX_MATRIX_ROWS, 2 * self.numlocal * max_failures):  # rows will be tried twice
            space = space.precompute_distances("Close some other programs.")
        step_cost = n * estimate_cost(space.data)
        step_count = min(4 * n, max(1, 25 * VALUES_PER_CHUNK // step_cost))
        seeds = rng.integers(2**63, size=self.numlocal).tolist()
        thread_count = get_thread_count() if max_failures * step_cost > MIN_VALUES_PER_THREAD else 1
        histories, all_medoids = [], []
        with Progress("CLARANS steps", None) as progress:
            total_steps = 0
            for first in range(0, self.numlocal, thread_count):
                batch = seeds[first : first + thread_count]
                searches = [_LocalSearch(space, k, max_failures, seed) for seed in batch]
                while active := [s for s in searches if s.failure_count < max_failures]:
                    run_in_chunks(lambda i, _: active[i].run_steps(step_count), len(active), 1)
                    total_steps += step_count * len(active)
                    progress.update_to(total_steps)
                histories += [np.array(search.losses) for search in searches]
                all_medoids += [search.state.medoids for search in searches]
        self.loss_history_ = histories
        return all_medoids[np.argmin([losses[-1] for losses in histories])]
