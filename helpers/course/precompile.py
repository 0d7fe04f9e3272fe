"""Filling numba's cache before a lesson needs it."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

import helpers


def compile_kernels() -> None:
    """Call the public API on a small table, the most used functions first."""
    # These imports also write bytecode and matplotlib's font cache, which lesson 0 waits for.
    _ = helpers.show, helpers.explore
    policies = helpers.load_insurance()
    table = policies.frame[policies.features].head(300)
    numeric = table.select_dtypes("number").dropna().to_numpy(dtype=float)
    distances = helpers.gower_matrix(table)
    inputs = [
        (table, "gower"),
        (distances, "precomputed"),
        (distances.astype("float32"), "precomputed"),
        (numeric, "manhattan"),
        (numeric, "euclidean"),
    ]
    for X, metric in inputs:
        model = helpers.PAM(3, metric=metric, random_state=0).fit(X)
        helpers.cut(helpers.linkage(X, "average", metric=metric), 3)
        helpers.silhouette_sweep(X, {3: model.labels_}, metric=metric)
        helpers.linkage(X, "single", metric=metric)
        if metric != "precomputed":
            model.predict(X)
            helpers.CLARA(3, metric=metric, random_state=0).fit(X)
            helpers.CLARANS(3, metric=metric, random_state=0).fit(X)
    helpers.gower_neighbors(table.head(), table)
    helpers.PAM(3, metric="gower", init="build").fit(table)
    helpers.linkage(numeric, "ward", metric="euclidean")


@contextmanager
def compile_in_background() -> Iterator[None]:
    """Run `compile_kernels` in a low-priority process, terminated when the context exits."""
    command = [sys.executable, "-P", "-m", __name__]
    null = subprocess.DEVNULL
    with psutil.Popen(command, stdin=null, stdout=null, stderr=null) as process:
        with suppress(psutil.Error):
            process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
        try:
            yield
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()  # safe, because numba writes its cache files atomically


if __name__ == "__main__":
    compile_kernels()
