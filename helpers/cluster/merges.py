"""Finding the merges of a linkage: pairs of rows, one from each cluster, and their heights."""

from functools import partial
from typing import Any

import numpy as np

from helpers._utils.memory import count_fitting, validate_memory
from helpers._utils.parallel import VALUES_PER_CHUNK, count_items_per_thread, run_in_chunks
from helpers._utils.progress import Progress
from helpers.cluster.chain_kernel import (
    FIRST_ACTIVE,
    NO_SLOT,
    OCCUPIED_COUNT,
    WARD,
    WARD_CENTROIDS,
    ChainState,
    compact_workspace,
    follow_chain,
)
from helpers.cluster.tree_kernel import extend_spanning_tree
from helpers.distance.distance_data import (
    estimate_cost,
    get_row_count,
    replace_values,
    take_right_rows,
)
from helpers.distance.kernel import (
    BLOCK_SIZE,
    EUCLIDEAN,
    PRECOMPUTED,
    SQEUCLIDEAN,
    DistanceData,
    Floats,
    Indices,
)
from helpers.distance.matrix import precompute_distances

#: Up to this cost of a distance, Ward's method is faster on centroids.
_MAX_CENTROID_COST = 20
#: Above this cost, computing the whole matrix first is faster than computing rows on demand.
_MAX_ON_DEMAND_COST = 32
#: The workspace typically needs this proportion of n rows. With less memory, fail at once.
_TYPICAL_WORKSPACE = 0.1
#: A round merges this proportion of the clusters, or all of them if they are few.
_MERGES_PER_ROUND, _MAX_LAST_ROUND_SIZE = 0.3, 256
#: Centroids have no workspace to compact, so shorter rounds cost less.
_CENTROID_MERGES_PER_ROUND = 0.1
_ADVICE = "Use a sample or single linkage, or CLARA or CLARANS, which need no such matrix."


def _get_steps_per_call(data: DistanceData) -> int:
    return max(1, 100 * VALUES_PER_CHUNK // (get_row_count(data) * estimate_cost(data)))


def merge_by_spanning_tree(data: DistanceData) -> tuple[Indices, Floats]:
    """Find the merges of single linkage, in memory linear in the rows.

    In order of height, joining each row to the one added before it gives the same clusters as the
    tree's own edges (Müllner, 2011).
    """
    n, scratch = get_row_count(data), np.empty((2, BLOCK_SIZE), data.right.dtype)
    path, heights = np.zeros(n, np.intp), np.empty(n - 1)
    rows, tree_distances = np.arange(n), np.full(n, np.inf)
    tree_distances[0], start = np.nan, 0
    with Progress("Linkage", n - 1) as progress:
        while start < n - 1:
            if data.formula != PRECOMPUTED:  # drop the rows that are in the tree
                is_outside = ~np.isnan(tree_distances)
                rows, tree_distances = rows[is_outside], tree_distances[is_outside]
                data = take_right_rows(data, rows)
            stop = start + min(_get_steps_per_call(data), max(256, len(rows) // 8))
            extend_spanning_tree(
                data, rows, tree_distances, path[start:], heights[start:stop], scratch
            )
            progress.update_to(start := min(stop, n - 1))
    return np.column_stack([path[:-1], path[1:]]).astype(np.uint32), heights


def merge_by_chain(data: DistanceData, method: int) -> tuple[Indices, Floats]:
    """Find the merges of any method but single linkage. Ward's heights are squared."""
    n, cost = get_row_count(data), estimate_cost(data)
    if method == WARD and data.formula == EUCLIDEAN and cost <= _MAX_CENTROID_COST:
        centroids = data.right - np.median(data.right, axis=1, keepdims=True)  # limits rounding
        data = replace_values(data, centroids)._replace(formula=SQEUCLIDEAN)
        return _run_rounds(data, _create_state(data, 1, centroids), WARD_CENTROIDS)
    subject = f"The workspace for linkage of {n:,} rows typically"
    validate_memory(_TYPICAL_WORKSPACE * n * n * 8, subject, _ADVICE)
    if cost > _MAX_ON_DEMAND_COST and count_fitting(2 * n, n * 8) == 2 * n:
        data = precompute_distances(data, _ADVICE)
    return _run_rounds(data, _create_state(data, count_fitting(n, n * 8), np.empty((0, n))), method)


def _create_log(cluster_count: int, centroids: Floats) -> dict[str, Any]:
    """Return the fields of `ChainState` for an empty log, whose length ends the round."""
    is_last_round = cluster_count <= _MAX_LAST_ROUND_SIZE
    proportion = _CENTROID_MERGES_PER_ROUND if len(centroids) else _MERGES_PER_ROUND
    length = cluster_count - 1 if is_last_round else int(proportion * cluster_count)
    return {
        "replayed_count": np.zeros(cluster_count, np.intp),
        "merges": np.empty((length, 2), np.uint32),
        "coefficients": np.empty((length, 2)),
        "heights": np.empty(length),
    }


def _create_state(data: DistanceData, slot_count: int, centroids: Floats) -> ChainState:
    n = get_row_count(data)
    return ChainState(
        workspace=np.empty((slot_count, n)),  # the system maps only the pages that are used
        slot_order=np.arange(slot_count),
        owners=np.zeros(slot_count, np.intp),
        slots=np.full(n, NO_SLOT),
        rows=np.arange(n, dtype=np.uint32),
        sizes=np.ones(n),
        centroids=centroids,
        chain=np.zeros(n, np.intp),
        is_in_chain=np.zeros(n, bool),
        counters=np.zeros(3, np.intp),
        scratch=np.empty((2, BLOCK_SIZE), data.right.dtype),
        **_create_log(n, centroids),
    )


def _drop_inactive(state: ChainState, method: int) -> ChainState:
    """Return the state for the next round, in which the active clusters are renumbered."""
    is_active = state.sizes > 0
    active, new_index = is_active.nonzero()[0].astype(np.uint32), is_active.cumsum() - 1
    compact_slots = partial(compact_workspace, state, method, active)
    slot_count = int(state.counters[OCCUPIED_COUNT])
    run_in_chunks(compact_slots, slot_count, count_items_per_thread(slot_count, len(is_active)))
    state.counters[FIRST_ACTIVE] = 0
    return state._replace(
        owners=new_index[state.owners].clip(0),  # stale entries must stay valid indices
        chain=new_index[state.chain].clip(0),
        slots=state.slots[active],
        rows=state.rows[active],
        sizes=state.sizes[active],
        centroids=state.centroids.take(active, axis=1),
        is_in_chain=state.is_in_chain[active],
        **_create_log(len(active), state.centroids),
    )


def _run_rounds(data: DistanceData, state: ChainState, method: int) -> tuple[Indices, Floats]:
    n, merges, heights = get_row_count(data), [], []
    with Progress("Linkage", n - 1) as progress:
        while True:
            merge_count, step_count = 0, _get_steps_per_call(data)
            while merge_count < len(state.heights):
                merge_count = follow_chain(data, state, method, merge_count, step_count)
                if merge_count < 0:
                    raise MemoryError(
                        f"Linkage of {n:,} rows needs a workspace of more than the "
                        f"{state.workspace.nbytes / 1e9:,.1f} GB of memory that is free. {_ADVICE}"
                    )
                progress.update_to(n - len(state.rows) + merge_count)
            merges.append(state.rows[state.merges])
            heights.append(state.heights)
            if merge_count == len(state.rows) - 1:
                return np.concatenate(merges), np.concatenate(heights)
            state = _drop_inactive(state, method)
            if method == WARD_CENTROIDS:
                data = replace_values(data, state.centroids)
            elif data.formula != PRECOMPUTED:
                data = take_right_rows(data, state.rows)
