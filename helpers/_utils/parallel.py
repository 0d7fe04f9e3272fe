"""Running a kernel over the chunks of a job on all cores.

Control returns to Python after each chunk, so that a job can show progress and be interrupted. No
result may depend on which thread takes which chunk.
"""

import math
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from numba.core import config

from helpers._utils.progress import Progress

#: Roughly how many values one chunk should read: enough to amortise the cost of a Python call.
VALUES_PER_CHUNK = 4_000_000
#: Reading fewer values than this takes less time than handing them to another thread.
MIN_VALUES_PER_THREAD = 500_000


def get_thread_count() -> int:
    """Return the number of cores to use, which ``NUMBA_NUM_THREADS`` can lower."""
    return config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def count_items_per_thread(total: int, values_per_item: int) -> int:
    """Return the chunk size that divides `total` items among as many threads as they can occupy."""
    return max(math.ceil(total / get_thread_count()), MIN_VALUES_PER_THREAD // values_per_item)


@cache
def _get_pool(process_id: int, thread_count: int) -> ThreadPoolExecutor:
    """Return one pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count, thread_name_prefix="helpers")


def run_in_chunks(
    function: Callable[[int, int], object],
    total: int,
    chunk_size: int,
    description: str | None = None,
) -> None:
    """Call ``function(start, stop)`` on each chunk of ``range(total)``.

    With a `description`, a long job shows a progress bar.
    """
    if total <= chunk_size:
        function(0, total)
        return
    pending = deque(range(0, total, chunk_size))

    def process_chunks(progress: Progress | None = None) -> None:
        while True:
            try:
                start = pending.popleft()
            except IndexError:
                return
            function(start, min(start + chunk_size, total))
            if progress:
                progress.update_to(start / total)

    worker_count = get_thread_count() - 1  # the calling thread works too
    try:
        futures = [
            _get_pool(os.getpid(), worker_count).submit(process_chunks)
            for _ in range(min(worker_count, len(pending) - 1))
        ]
        with Progress(description) as progress:
            process_chunks(progress if description else None)
    finally:
        pending.clear()  # an interrupt or an exception stops the other threads too
    for future in futures:
        if not future.cancel():
            future.result()
