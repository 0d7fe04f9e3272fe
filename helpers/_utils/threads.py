"""Running small jobs on one BLAS or OpenMP thread, since waking others would cost more."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, wraps

from threadpoolctl import ThreadpoolController

#: Finding the loaded libraries takes milliseconds, so it is done once.
_get_controller = cache(ThreadpoolController)
_MAX_SMALL_VALUE_COUNT = 50_000


def limit_threads_if_small(value_count: int) -> AbstractContextManager[object]:
    """Return a context with one BLAS and one OpenMP thread, unless `value_count` is large."""
    is_small = value_count <= _MAX_SMALL_VALUE_COUNT
    return _get_controller().limit(limits=1) if is_small else nullcontext()


def limit_blas_threads[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Make `function` run with one BLAS thread, and restore the limit afterwards."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with _get_controller().limit(limits=1, user_api="blas"):
            return function(*args, **kwargs)

    return wrapper
