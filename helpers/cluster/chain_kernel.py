"""Agglomerative clustering by the nearest-neighbour chain (Müllner, 2011).

A cluster that the chain has reached holds a row of a workspace, with its distances to the other
clusters. Rows are reused, so far fewer than n are needed. A merge would change one entry in every
row, and strided writes are slow. So merges are logged, and a row replays the log when it is next
read. The work is done in rounds, and the clusters that became inactive are dropped between them.

Ward's distances also follow from the clusters' centroids. The method `WARD_CENTROIDS` uses those,
and recomputes its single workspace row at each step.
"""

from typing import NamedTuple

import numpy as np

from helpers._utils.jit import compile_kernel, compile_subkernel, inline_in_kernel
from helpers.cluster.tree_kernel import argmin
from helpers.distance.kernel import (
    PRECOMPUTED,
    DistanceData,
    Floats,
    Indices,
    Mask,
    fill_distances,
    select,
)

COMPLETE, AVERAGE, WEIGHTED, WARD, WARD_CENTROIDS = range(5)
#: Indices into `ChainState.counters`.
CHAIN_LENGTH, FIRST_ACTIVE, OCCUPIED_COUNT = range(3)
#: In `ChainState.slots`, a singleton that the chain has not reached.
NO_SLOT = -1


class ChainState(NamedTuple):
    """The state of one round on m clusters, kept between calls so that it can be interrupted."""

    workspace: Floats  #: (slots, n) distances, squared for Ward; infinite to self and to inactive
    slot_order: Indices  #: (slots,) the occupied slots, then the free ones
    owners: Indices  #: (slots,) the cluster in each of the occupied entries of `slot_order`
    slots: Indices  #: (m,) each cluster's index in `slot_order`, or `NO_SLOT`
    rows: Indices  #: (m,) a table row of each cluster
    sizes: Floats  #: (m,) 0 for a cluster that was merged into another
    centroids: Floats  #: for `WARD_CENTROIDS`, a writable view of the table
    replayed_count: Indices  #: (m,) the number of merges that each cluster's distances reflect
    chain: Indices  #: each cluster is the nearest neighbour of the previous one
    is_in_chain: Mask  #: (m,)
    merges: Indices  #: (merges, 2) the log: the first cluster is merged into the second
    coefficients: Floats  #: (merges, 2) their Lance-Williams coefficients, or sizes for Ward
    heights: Floats  #: (merges,)
    counters: Indices  #: (3,)
    scratch: Floats  #: (2, block size) for the distance kernel


@compile_subkernel
def _update_distance(
    method: int, x: float, y: float, a: float, b: float, size: float, height: float
) -> float:
    """Apply the Lance-Williams formula to `x` and `y`, the distances to two merged clusters."""
    if method == COMPLETE:
        return x if x > y else y
    if method == WARD:
        return ((a + size) * x + (b + size) * y - size * height) / (a + b + size)
    return a * x + b * y


@inline_in_kernel
def _get_distances(state: ChainState, cluster: int) -> Floats:
    return state.workspace[state.slot_order[state.slots[cluster]], : len(state.sizes)]


@inline_in_kernel
def _fill_row(data: DistanceData, state: ChainState, method: int, cluster: int) -> None:
    """Write the distances from `cluster` to the table's active rows, or to the centroids."""
    row, size, scratch = _get_distances(state, cluster), state.sizes[cluster], state.scratch
    left_row = cluster if method == WARD_CENTROIDS else np.intp(state.rows[cluster])
    for start in range(0, len(row), scratch.shape[1]):
        stop = start + scratch.shape[1]
        block, sizes, rows = row[start:stop], state.sizes[start:stop], state.rows[start:stop]
        d = scratch[0, : len(block)]
        if data.formula == PRECOMPUTED:
            matrix_row = data.right[left_row]
            for j in range(len(block)):
                d[j] = matrix_row[rows[j]]
        else:
            fill_distances(data, left_row, start, d, scratch[1])
        if method == WARD_CENTROIDS:  # `d` holds squared Euclidean distances
            for j in range(len(block)):
                distance = d[j] * (2 * size * sizes[j] / (size + sizes[j]))
                block[j] = select(sizes[j] > 0, distance, np.inf)
        else:
            for j in range(len(block)):
                distance = np.float64(d[j])
                distance = select(method == WARD, distance * distance, abs(distance))
                block[j] = select(sizes[j] > 0, distance, np.inf)
    row[cluster] = np.inf


@compile_subkernel
def _occupy_slot(state: ChainState, cluster: int, merge_count: int) -> None:
    """Register the new row of a singleton, and copy in its distances to the other slots' owners."""
    row, count = _get_distances(state, cluster), state.counters[OCCUPIED_COUNT]
    for slot in range(count):
        row[state.owners[slot]] = state.workspace[state.slot_order[slot], cluster]
    state.owners[count], state.replayed_count[cluster] = cluster, merge_count
    state.counters[OCCUPIED_COUNT] += 1


@compile_subkernel
def _release_slot(state: ChainState, cluster: int) -> None:
    """Free the row of `cluster`, by swapping it with the last occupied entry of `slot_order`."""
    state.counters[OCCUPIED_COUNT] -= 1
    order, slot, last = state.slot_order, state.slots[cluster], state.counters[OCCUPIED_COUNT]
    order[slot], order[last] = order[last], order[slot]
    state.owners[slot] = state.owners[last]
    state.slots[state.owners[slot]] = slot


@compile_subkernel
def _replay_merges(state: ChainState, method: int, cluster: int, merge_count: int) -> None:
    """Update the distances of `cluster` to reflect `merge_count` merges."""
    row, size = _get_distances(state, cluster), state.sizes[cluster]
    merges, coefficients, heights = state.merges, state.coefficients, state.heights
    for t in range(np.uint64(state.replayed_count[cluster]), np.uint64(merge_count)):
        x, y, a, b = merges[t, 0], merges[t, 1], coefficients[t, 0], coefficients[t, 1]
        row[y] = _update_distance(method, row[x], row[y], a, b, size, heights[t])
        row[x] = np.inf
    state.replayed_count[cluster] = merge_count


@compile_subkernel
def _merge_centroids(state: ChainState, x: int, y: int) -> None:
    """Move the centroid of `y` to that of the union of `x` and `y`."""
    proportion, centroids = state.sizes[x] / (state.sizes[x] + state.sizes[y]), state.centroids
    for f in range(len(centroids)):
        centroids[f, y] += proportion * (centroids[f, x] - centroids[f, y])


@compile_subkernel
def _merge_rows(state: ChainState, method: int, x: int, y: int, merge_count: int) -> float:
    """Give `y` the distances of the union of `x` and `y`, and return the distance between them."""
    _replay_merges(state, method, x, merge_count)
    _replay_merges(state, method, y, merge_count)
    row_x, row_y = _get_distances(state, x), _get_distances(state, y)
    sizes, height = state.sizes, row_y[x]
    a, b = sizes[x], sizes[y]
    if method == AVERAGE:
        a, b = a / (a + b), b / (a + b)
    elif method == WEIGHTED:
        a, b = 0.5, 0.5
    for j in range(len(row_y)):
        row_y[j] = _update_distance(method, row_x[j], row_y[j], a, b, sizes[j], height)
    row_y[x] = row_y[y] = np.inf
    state.coefficients[merge_count, 0], state.coefficients[merge_count, 1] = a, b
    state.replayed_count[y] = merge_count + 1
    _release_slot(state, x)
    return float(height)


@compile_kernel
def follow_chain(
    data: DistanceData, state: ChainState, method: int, merge_count: int, step_count: int
) -> int:
    """Extend the chain or merge its last two clusters, until the log is full or `step_count` times.

    Returns the number of merges so far, or -1 if the workspace has no free slot.
    """
    chain, is_in_chain, counters = state.chain, state.is_in_chain, state.counters
    for _ in range(step_count):
        if merge_count == len(state.heights):
            break
        if counters[CHAIN_LENGTH] == 0:
            while state.sizes[counters[FIRST_ACTIVE]] == 0:
                counters[FIRST_ACTIVE] += 1
            chain[0] = counters[FIRST_ACTIVE]
            is_in_chain[chain[0]], counters[CHAIN_LENGTH] = True, 1
        length = counters[CHAIN_LENGTH]
        tip, previous = chain[length - 1], chain[max(length - 2, 0)]
        if method != WARD_CENTROIDS and state.slots[tip] != NO_SLOT:
            _replay_merges(state, method, tip, merge_count)
        elif counters[OCCUPIED_COUNT] == len(state.workspace):
            return -1
        else:
            state.slots[tip] = counters[OCCUPIED_COUNT]
            _fill_row(data, state, method, tip)
            if method != WARD_CENTROIDS:
                _occupy_slot(state, tip, merge_count)
        row = _get_distances(state, tip)
        nearest = argmin(row)
        if row[nearest] < row[previous] and not is_in_chain[nearest]:
            chain[length], is_in_chain[nearest] = nearest, True
            counters[CHAIN_LENGTH] += 1
            continue
        x, y = min(tip, previous), max(tip, previous)  # reciprocal nearest neighbours
        if method == WARD_CENTROIDS:
            state.heights[merge_count] = row[previous]
            _merge_centroids(state, x, y)
        else:
            state.heights[merge_count] = _merge_rows(state, method, x, y, merge_count)
        state.merges[merge_count, 0], state.merges[merge_count, 1] = x, y
        state.sizes[x], state.sizes[y] = 0, state.sizes[x] + state.sizes[y]
        is_in_chain[x] = is_in_chain[y] = False
        counters[CHAIN_LENGTH] -= 2
        merge_count += 1
    return merge_count


@compile_kernel
def compact_workspace(
    state: ChainState, method: int, active: Indices, start: int, stop: int
) -> None:
    """Replay the whole log in slots `start` to `stop`, and keep their distances to `active`."""
    for slot in range(start, stop):
        _replay_merges(state, method, state.owners[slot], len(state.heights))
        row = _get_distances(state, state.owners[slot])
        for j in range(len(active)):
            row[j] = row[active[j]]
