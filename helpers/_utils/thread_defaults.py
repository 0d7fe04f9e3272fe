# Stop idle OpenMP and OpenBLAS threads from busy-waiting, which is up to a hundred times slower
# when processes share cores. A variable that the user has set is never overridden.
#
# The libraries read these variables once, as they load, and a notebook may import scikit-learn
# before `helpers`. So pyproject.toml also installs this file as an IPython startup file. It then
# runs in the user's namespace, which is why it has no docstring and leaves no name behind.


def _set_thread_defaults() -> None:
    import os

    if not os.environ.keys() & {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME"}:
        # GNU OpenMP still spins for some microseconds, which bridges consecutive parallel regions.
        os.environ.update(OMP_WAIT_POLICY="PASSIVE", GOMP_SPINCOUNT="1000")
    # OpenBLAS has no passive barrier, and a lesson's matrices are too small to gain from threads.
    # A program that merely imports `helpers` keeps them.
    if __name__ == "__main__" and not os.environ.keys() & {"OMP_NUM_THREADS", "GOTO_NUM_THREADS"}:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


_set_thread_defaults()
del _set_thread_defaults
