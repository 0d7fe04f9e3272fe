"""All the distances of a `DistanceData`, or only the smallest ones."""

import numpy as np

from helpers._utils.memory import allocate_matrix
from helpers._utils.parallel import VALUES_PER_CHUNK, count_items_per_thread, run_in_chunks
from helpers.distance.distance_data import estimate_cost, get_row_count, wrap_matrix
from helpers.distance.kernel import BLOCK_SIZE, PRECOMPUTED, DistanceData, Floats, Indices
from helpers.distance.matrix_kernel import fill_rows, find_nearest_left, find_nearest_right

_CACHE_BYTES = 200_000
#: From this cost up, copying a distance across the diagonal is faster than computing it again.
_MIN_MIRROR_COST = 15


def get_block_size(data: DistanceData) -> int:
    """Return how many right rows fit in the L2 cache."""
    if data.formula == PRECOMPUTED:  # each value is read once, and longer blocks prefetch better
        return 4 * BLOCK_SIZE
    row_count = _CACHE_BYTES // (estimate_cost(data) * data.right.itemsize)
    return min(2 * BLOCK_SIZE, max(128, row_count // 128 * 128))


def _get_rows_per_chunk(data: DistanceData) -> int:
    return max(64, 2 * VALUES_PER_CHUNK // (get_row_count(data) * estimate_cost(data)))


def compute_matrix(data: DistanceData, advice: str) -> Floats:
    """Return the distance from each left row to each right row. A MemoryError gives `advice`."""
    out = allocate_matrix((data.left.shape[1], get_row_count(data)), data.right.dtype, advice)
    mirror = data.left is data.right and estimate_cost(data) >= _MIN_MIRROR_COST

    def fill_chunk(start: int, stop: int) -> None:
        fill_rows(data, start, stop, mirror, out, np.empty(get_block_size(data), out.dtype))

    # Threads that mirror into adjacent columns would suffer from false sharing.
    min_chunk_size = min(256, len(out) // 32) if mirror else 0
    run_in_chunks(fill_chunk, len(out), max(min_chunk_size, _get_rows_per_chunk(data)), "Distances")
    return out


def precompute_distances(data: DistanceData, advice: str) -> DistanceData:
    """Compute all the distances once, for an algorithm that reads each of them many times."""
    return data if data.formula == PRECOMPUTED else wrap_matrix(compute_matrix(data, advice))


def assign_rows(data: DistanceData, centers: Indices) -> tuple[Indices, Floats]:
    """Return each right row's nearest left row, as an index into `centers`, and its distance."""
    n, dtype = get_row_count(data), data.right.dtype
    distances, labels = np.empty(n, dtype), np.empty(n, np.intp)

    def search_chunk(start: int, stop: int) -> None:
        scratch = np.empty((2, BLOCK_SIZE), dtype)
        find_nearest_left(data, centers, start, distances[start:stop], labels[start:stop], scratch)

    chunk_size = max(BLOCK_SIZE, VALUES_PER_CHUNK // (len(centers) * estimate_cost(data)))
    run_in_chunks(search_chunk, n, chunk_size, "Assigning rows")
    return labels, distances


def find_neighbors(data: DistanceData, count: int) -> tuple[Floats, Indices]:
    """Return the distances and indices of each left row's nearest right rows, nearest first."""
    shape, advice = (data.left.shape[1], count), "Ask for fewer neighbours or fewer queries."
    all_distances = allocate_matrix(shape, data.right.dtype, advice)
    all_distances.fill(np.inf)
    all_indices = allocate_matrix(shape, np.intp, advice)

    def search_chunk(start: int, stop: int) -> None:
        distances, indices = all_distances[start:stop], all_indices[start:stop]
        indices.fill(0)
        scratch = np.empty((2, get_block_size(data)), distances.dtype)
        find_nearest_right(data, start, distances, indices, scratch)
        order = np.arange(stop - start)[:, None], np.lexsort((indices, distances))
        distances[:], indices[:] = distances[order], indices[order]

    rows_per_thread = count_items_per_thread(shape[0], get_row_count(data) * estimate_cost(data))
    chunk_size = min(rows_per_thread, _get_rows_per_chunk(data))
    run_in_chunks(search_chunk, shape[0], chunk_size, "Neighbours")
    return all_distances, all_indices
