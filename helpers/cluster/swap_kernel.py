"""The swaps that PAM, CLARA and CLARANS search through (Schubert and Rousseeuw, 2021).

Making the candidate c a medoid in place of medoid m changes the loss by

    the sum over all rows o of min(d - d_nearest, 0)
    + the sum over the rows o of cluster m of clip(d, d_nearest, d_second) - d_nearest,

where d, d_nearest and d_second are the distances from o to c, to its nearest medoid and to its
second nearest, and each term is multiplied by the sample weight of o. One pass over the rows
therefore scores c against all k medoids.
"""

from typing import Any, NamedTuple

import numpy as np

from helpers._utils.jit import (
    compile_kernel,
    compile_reduction_kernel,
    compile_subkernel,
    inline_in_kernel,
)
from helpers.distance.kernel import (
    BLOCK_SIZE,
    DistanceData,
    Floats,
    Indices,
    compute_distances,
    minimum,
    select,
)

#: A swap must lower the loss by this proportion, so that rounding cannot make the search cycle.
MIN_RELATIVE_GAIN = 1e-12
#: Adjacent rows add to different accumulators, so that no addition waits for the previous one.
LANE_COUNT = 4


class MedoidState(NamedTuple):
    """A set of medoids, and each row's distances to them."""

    medoids: Indices  #: (k,) row indices
    distances: Floats  #: (k, n) from each medoid
    nearest: Indices  #: (n,) index into `medoids`
    d_nearest: Floats  #: (n,) distance to the nearest medoid
    d_second: Floats  #: (n,) distance to the second nearest
    sample_weight: Floats  #: (n,)
    scratch: Floats  #: (2, BLOCK_SIZE) for the distance kernel
    removal_losses: Floats  #: (BLOCK_SIZE,) scratch for `_find_best_swap`, as are the next two
    lane_indices: Indices  #: (BLOCK_SIZE,)
    lane_sums: Floats  #: (k * LANE_COUNT,)


@inline_in_kernel
def _add_medoid(data: DistanceData, state: MedoidState, medoid_index: int, row: int) -> None:
    """Make `row` the medoid at the unused `medoid_index`."""
    state.medoids[medoid_index] = row
    for start in range(0, len(state.nearest), BLOCK_SIZE):
        stop = start + BLOCK_SIZE
        d_nearest, d_second = state.d_nearest[start:stop], state.d_second[start:stop]
        nearest, stored = state.nearest[start:stop], state.distances[medoid_index, start:stop]
        distances = compute_distances(
            data, row, start, state.scratch[0, : len(nearest)], state.scratch[1]
        )
        for o in range(len(nearest)):
            d, previous = distances[o], d_nearest[o]
            stored[o] = d
            nearest[o] = select(d < previous, np.uint32(medoid_index), nearest[o])
            d_second[o] = minimum(d_second[o], select(d < previous, previous, d))
            d_nearest[o] = minimum(d, previous)


@compile_subkernel
def _remove_medoid(state: MedoidState, medoid_index: int) -> None:
    """Remove `medoid_index`, and update the rows for which it was nearest or second nearest."""
    distances, nearest = state.distances, state.nearest
    d_nearest, d_second = state.d_nearest, state.d_second
    for o in range(len(nearest)):
        if distances[medoid_index, o] <= d_second[o]:
            distances[medoid_index, o] = np.inf
            label, best, second = (
                medoid_index,
                distances[medoid_index, o],
                distances[medoid_index, o],
            )
            for m in range(len(distances)):
                d = distances[m, o]
                label = select(d < best, m, label)
                second = minimum(second, select(d < best, best, d))
                best = minimum(d, best)
            nearest[o], d_nearest[o], d_second[o] = label, best, second


@compile_kernel
def add_distinct_medoids(data: DistanceData, state: MedoidState, count: int, rows: Indices) -> int:
    """Add distinct rows of `rows` to the `count` medoids so far, up to k. Returns the new count."""
    for row in rows:
        if count == len(state.medoids):
            break
        if state.d_nearest[row] > 0:
            _add_medoid(data, state, count, row)
            count += 1
    return count


@inline_in_kernel
def _find_best_swap(data: DistanceData, state: MedoidState, candidate: int) -> tuple[int, float]:
    """Return the index of the best medoid for `candidate` to replace, and the change in loss."""
    sums, scratch = state.lane_sums, state.scratch
    removal_losses, lane_indices = state.removal_losses, state.lane_indices
    for m in range(len(sums)):
        sums[m] = 0
    shared_change = 0.0
    for start in range(0, len(state.nearest), BLOCK_SIZE):
        stop = start + BLOCK_SIZE
        d_nearest, d_second = state.d_nearest[start:stop], state.d_second[start:stop]
        nearest, weight = state.nearest[start:stop], state.sample_weight[start:stop]
        d = compute_distances(data, candidate, start, scratch[0, : len(nearest)], scratch[1])
        for o in range(len(nearest)):
            d_if_kept = minimum(d[o], d_nearest[o])
            shared_change += weight[o] * (d_if_kept - d_nearest[o])
            removal_losses[o] = weight[o] * (minimum(d[o], d_second[o]) - d_if_kept)
            lane_indices[o] = nearest[o] * LANE_COUNT + (o & (LANE_COUNT - 1))
        for o in range(len(nearest)):
            sums[lane_indices[o]] += removal_losses[o]
    best_index, best_loss = int(np.intp(0)), np.inf  # a literal 0 compiles the callees twice
    for m in range(len(state.medoids)):
        removal_loss = 0.0
        for lane in range(LANE_COUNT):
            removal_loss += sums[m * LANE_COUNT + lane]
        if removal_loss < best_loss:
            best_index, best_loss = m, removal_loss
    return best_index, shared_change + best_loss


@compile_reduction_kernel
def try_swaps(
    data: DistanceData,
    state: MedoidState,
    candidates: Indices,
    max_failures: int,
    failure_count: int,
    losses: Floats,
) -> tuple[int, int]:
    """Swap in each candidate that lowers the loss, until `max_failures` consecutive ones fail.

    ``losses[0]`` holds the current loss, and the loss after each swap is appended. Returns the
    number of swaps, and the number of failures since the last one.
    """
    swap_count = 0
    for candidate in candidates:
        if failure_count >= max_failures:
            break
        if state.medoids[state.nearest[candidate]] == candidate:
            continue
        medoid_index, change = _find_best_swap(data, state, candidate)
        failure_count += 1
        if change < -MIN_RELATIVE_GAIN * losses[swap_count]:
            _remove_medoid(state, medoid_index)
            _add_medoid(data, state, medoid_index, candidate)
            swap_count, failure_count = swap_count + 1, 0
            losses[swap_count] = sum_products(state.d_nearest, state.sample_weight)
    return swap_count, failure_count


@compile_reduction_kernel
def sum_products(x: Floats, y: Floats) -> float:
    """Return the dot product of `x` and `y` in float64."""
    total = 0.0
    for o in range(len(x)):
        total += np.float64(x[o]) * y[o]
    return total


@compile_subkernel
def _load_row(state: MedoidState, order: Indices, position: int, end: int) -> tuple[Any, ...]:
    """Return ``order[position]``, its weight, and its two weighted distances; 0 from `end` on."""
    row, zero = order[min(position, end - 1)], state.d_nearest.dtype.type(0)
    weight = state.sample_weight[row]
    if position >= end or weight == 0:
        return row, zero, zero, zero
    return row, weight, weight * state.d_nearest[row], weight * state.d_second[row]


@compile_subkernel
def _add_row_pair(matrix: Floats, a: Any, b: Any, candidate: int) -> tuple[Any, Any]:
    """Return the loss of two loaded rows beside `candidate`, with and without their medoid."""
    x, y = a[1] * matrix[a[0], candidate], b[1] * matrix[b[0], candidate]
    return minimum(x, a[2]) + minimum(y, b[2]), minimum(x, a[3]) + minimum(y, b[3])


@compile_kernel
def score_candidates(
    matrix: Floats, state: MedoidState, order: Indices, ends: Indices, start: int, out: Floats
) -> None:
    """Write to ``out[0]`` the change in loss of the best swap of each candidate from `start` on.

    This is `_find_best_swap` with its loops interchanged: it vectorises across the candidates, for
    any k. `order` lists the rows by cluster, and `ends` holds the end of each cluster in it. Eight
    rows are read at once, to use more of the memory bandwidth. ``out[1:]`` is scratch.
    """
    shared_change, removal_loss, best_loss = out[0], out[1], out[2]
    begin = 0
    for j in range(len(best_loss)):
        shared_change[j], removal_loss[j], best_loss[j] = 0, 0, np.inf
    for end in ends:
        for i in range(begin, end, 8):
            a, b = _load_row(state, order, i, end), _load_row(state, order, i + 1, end)
            c, d = _load_row(state, order, i + 2, end), _load_row(state, order, i + 3, end)
            e, f = _load_row(state, order, i + 4, end), _load_row(state, order, i + 5, end)
            g, h = _load_row(state, order, i + 6, end), _load_row(state, order, i + 7, end)
            current = ((a[2] + b[2]) + (c[2] + d[2])) + ((e[2] + f[2]) + (g[2] + h[2]))
            for j in range(np.uint64(len(best_loss))):
                candidate = np.uint64(start) + j
                p, q = (
                    _add_row_pair(matrix, a, b, candidate),
                    _add_row_pair(matrix, c, d, candidate),
                )
                r, s = (
                    _add_row_pair(matrix, e, f, candidate),
                    _add_row_pair(matrix, g, h, candidate),
                )
                if_kept = (p[0] + q[0]) + (r[0] + s[0])
                if_removed = (p[1] + q[1]) + (r[1] + s[1])
                shared_change[j] += if_kept - current
                removal_loss[j] += if_removed - if_kept
        for j in range(len(best_loss)):
            best_loss[j], removal_loss[j] = minimum(best_loss[j], removal_loss[j]), 0
        begin = end
    for j in range(len(best_loss)):
        shared_change[j] += best_loss[j]
