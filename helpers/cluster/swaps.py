"""Initialising a set of medoids, and improving it on a distance matrix by FasterPAM."""

import math
from typing import NamedTuple

import numpy as np

from helpers._utils.memory import allocate_matrix
from helpers._utils.parallel import count_items_per_thread, run_in_chunks
from helpers._utils.progress import Progress
from helpers.cluster import swap_kernel
from helpers.cluster.swap_kernel import LANE_COUNT, MIN_RELATIVE_GAIN, MedoidState
from helpers.distance.distance_data import get_row_count, take_rows
from helpers.distance.kernel import BLOCK_SIZE, GOWER, DistanceData, Floats, Indices, Mask
from helpers.distance.matrix import precompute_distances

_MAX_BATCH_SIZE = 4096


class SearchSpace(NamedTuple):
    """The input of a k-medoids search."""

    data: DistanceData
    sample_weight: Floats  #: (n,) each row's weight in the loss
    is_candidate: Mask  #: (n,) the rows that may be medoids

    def take_rows(self, rows: Indices) -> SearchSpace:
        """Keep only the rows `rows`."""
        data = take_rows(self.data, rows)
        return SearchSpace(data, self.sample_weight[rows], self.is_candidate[rows])

    def precompute_distances(self, advice: str) -> SearchSpace:
        """Replace the table by its distance matrix. A MemoryError gives `advice`."""
        return self._replace(data=precompute_distances(self.data, advice))

    def shuffle_candidates(self, rng: np.random.Generator) -> Indices:
        """Return the indices of the candidates in random order."""
        return rng.permutation(self.is_candidate.nonzero()[0])


class TooFewDistinctRowsError(ValueError):
    """There are fewer distinct candidates than clusters. The arguments are both counts."""

    def __str__(self) -> str:
        count, k = self.args
        rows = "is only 1 distinct row" if count == 1 else f"are only {count} distinct rows"
        return f"There {rows} to choose medoids from, too few for n_clusters={k}."


def _create_state(space: SearchSpace, k: int) -> MedoidState:
    n, dtype = get_row_count(space.data), space.data.right.dtype
    return MedoidState(
        medoids=np.zeros(k, np.intp),
        distances=allocate_matrix((k, n), dtype, "Lower n_clusters."),
        nearest=np.zeros(n, np.uint32),
        d_nearest=np.full(n, np.inf, dtype),
        d_second=np.full(n, np.inf, dtype),
        sample_weight=space.sample_weight.astype(dtype),
        scratch=np.empty((2, BLOCK_SIZE), dtype),
        removal_losses=np.empty(BLOCK_SIZE),
        lane_indices=np.empty(BLOCK_SIZE, np.uint32),
        lane_sums=np.empty(k * LANE_COUNT),
    )


def compute_loss(state: MedoidState) -> float:
    """Return the weighted sum of the distances to the nearest medoids."""
    return float(swap_kernel.sum_products(state.d_nearest, state.sample_weight))


def initialize_from_rows(space: SearchSpace, k: int, rows: Indices) -> MedoidState:
    """Make medoids of the first `k` rows of `rows` that are at a positive distance apart."""
    state = _create_state(space, k)
    if (count := swap_kernel.add_distinct_medoids(space.data, state, 0, rows)) < k:
        raise TooFewDistinctRowsError(count, k)
    return state


def initialize_randomly(space: SearchSpace, k: int, rng: np.random.Generator) -> MedoidState:
    """Make medoids of `k` distinct candidates, chosen at random."""
    rows, data = space.shuffle_candidates(rng), space.data
    try:
        return initialize_from_rows(space, k, rows)
    except TooFewDistinctRowsError:
        # A row with missing values can be at distance 0 from rows that differ, so it must be last.
        counts = (np.isnan(data.right) if data.formula == GOWER else data.right == 0).sum(axis=0)
        return initialize_from_rows(space, k, rows[counts[rows].argsort(kind="stable")])


def draw_distinct_rows(space: SearchSpace, k: int, rng: np.random.Generator) -> Indices:
    """Draw `k` distinct candidates. The whole table is read only if they are rare."""
    candidates = space.is_candidate.nonzero()[0]
    rows = rng.choice(candidates, min(len(candidates), 4 * k), replace=False)
    try:
        return rows[initialize_randomly(space.take_rows(rows), k, rng).medoids]
    except TooFewDistinctRowsError:
        return initialize_randomly(space, k, rng).medoids


def _score_batch(space: SearchSpace, state: MedoidState, first: int, last: int) -> Floats:
    """Return the change in loss of each row's best swap, which is infinite for a non-candidate."""
    changes, k = np.empty(last - first), len(state.medoids)
    order = state.nearest.astype(np.min_scalar_type(k)).argsort(kind="stable")  # a radix sort
    ends = np.bincount(state.nearest, minlength=k).cumsum()

    def score_chunk(start: int, stop: int) -> None:
        out = np.empty((3, stop - start))
        swap_kernel.score_candidates(space.data.right, state, order, ends, first + start, out)
        changes[start:stop] = out[0]

    chunk_size = min(_MAX_BATCH_SIZE, count_items_per_thread(len(changes), len(order)))
    run_in_chunks(score_chunk, len(changes), chunk_size)
    return np.where(space.is_candidate[first:last], changes, np.inf)


def initialize_greedily(space: SearchSpace, k: int) -> MedoidState:
    """Choose medoids as PAM's BUILD does: one at a time, each lowering the loss most."""
    n, state = get_row_count(space.data), _create_state(space, k)
    # With no medoid yet, d_nearest = 0 makes a row's score the sum of its distances. Later,
    # d_second = d_nearest makes removal free, so that the score is the gain from adding the row.
    scored = state._replace(medoids=state.medoids[:1], d_nearest=np.zeros_like(state.d_nearest))
    with Progress("BUILD", k) as progress:
        for count in range(k):
            space = space._replace(is_candidate=space.is_candidate & (state.d_nearest > 0))
            if not space.is_candidate.any():
                raise TooFewDistinctRowsError(count, k)
            rows = _score_batch(space, scored, 0, n).argmin(keepdims=True)
            swap_kernel.add_distinct_medoids(space.data, state, count, rows)
            nearest, d_nearest = np.zeros_like(state.nearest), state.d_nearest
            scored = scored._replace(nearest=nearest, d_nearest=d_nearest, d_second=d_nearest)
            progress.update_to(count + 1)
    return state


def run_faster_pam(
    space: SearchSpace, state: MedoidState, max_iter: int, start: int = 0
) -> tuple[int, bool]:
    """Swap eagerly until no swap helps. Returns the number of passes, and whether it converged.

    The candidates come in batches, cyclically from row `start`. A batch is scored at once, and its
    improving rows are then tried one by one, best first. Batches grow as swaps get rarer, since
    longer blocks of the matrix are faster to read. Each batch's best rows go on a shortlist, which
    is tried again after any swap: most late swaps are found there, without another pass.
    """
    data, n, k = space.data, len(state.nearest), len(state.medoids)
    batch_size, max_batch_size = min(max(128, n // 16), 512), min(max(128, n // 2), _MAX_BATCH_SIZE)
    losses = np.full(n + 1, compute_loss(state))
    is_shortlisted, shortlist_proportion = np.zeros(n, bool), min(6 * k / n, 0.1)
    scanned_count = rows_since_swap = 0
    with Progress("Swap candidates", None) as progress:
        while rows_since_swap < n and scanned_count < max_iter * n:
            stop = min(start + batch_size, start + n - rows_since_swap, n)
            changes = _score_batch(space, state, start, stop)
            ranked = start + changes.argsort(kind="stable")
            is_shortlisted[ranked] = np.arange(len(ranked)) < shortlist_proportion * len(ranked)
            improving = ranked[: np.count_nonzero(changes < -MIN_RELATIVE_GAIN * losses[0])]
            swap_count, _ = swap_kernel.try_swaps(data, state, improving, 16 + 2 * k, 0, losses)
            rows_since_swap = 0 if swap_count else rows_since_swap + stop - start
            while swap_count:
                losses[0] = losses[swap_count]
                shortlist = (is_shortlisted & space.is_candidate).nonzero()[0]
                swap_count, _ = swap_kernel.try_swaps(data, state, shortlist, n, 0, losses)
            scanned_count += stop - start
            start, batch_size = stop % n, min(2 * batch_size, max_batch_size)
            progress.update_to(scanned_count)
    return math.ceil(scanned_count / n), rows_since_swap >= n
