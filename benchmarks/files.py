"""Compare `read_table` and `save_labels` with pandas, in time and peak memory.

Run it as ``python -m benchmarks.files``. Each call is measured in a new process, because allocators
keep freed memory. Peak memory needs Linux.
"""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.measure import read_memory_mb
from helpers import read_table, save_labels

type Operation = Callable[[Path], Callable[[], object]]

#: A call is repeated, three times if it is not slow, and its shortest time counts.
MIN_SECONDS, MAX_SECONDS = 0.5, 4.0


def make_customers(row_count: int, column_count: int = 10) -> pd.DataFrame:
    """Return identifiers, integers, floats with missing values, dates, words and booleans."""
    rng = np.random.default_rng(0)
    blocks = [
        pd.DataFrame(
            {
                "id": [f"C{block}{number:07d}" for number in range(row_count)],
                "age": rng.integers(18, 90, row_count),
                "income": np.where(
                    rng.random(row_count) < 0.05, np.nan, rng.lognormal(10, 1, row_count).round(2)
                ),
                "score": rng.normal(size=row_count).round(4),
                "visits": rng.poisson(4, row_count),
                "balance": rng.integers(0, 10**6, row_count),
                "date": np.datetime64("2015-01-01")
                + rng.integers(0, 3000, row_count).astype("m8[D]"),
                "city": rng.choice(["New York", "Lagos", "Zürich", "Lima"], row_count),
                "plan": rng.choice(["basic", "plus"], row_count),
                "member": rng.random(row_count) < 0.5,
            }
        ).add_suffix(f"_{block}")
        for block in range(column_count // 10)
    ]
    return pd.concat(blocks, axis=1)


def prepare_read_table(path: Path) -> Callable[[], object]:
    """Return a call of `read_table`."""
    return lambda: read_table(path)


def prepare_read_csv(path: Path) -> Callable[[], object]:
    """Return a call of `pandas.read_csv` that is told which columns hold dates."""
    dates = [name for name in pd.read_csv(path, nrows=0).columns if name.startswith("date")]
    return lambda: pd.read_csv(path, parse_dates=dates)


def prepare_save_labels(path: Path) -> Callable[[], object]:
    """Return a call of `save_labels` that writes a workbook."""
    table = read_table(path)
    labels = np.arange(len(table)) % 4
    return lambda: save_labels(table, labels, path.with_suffix(".xlsx")).unlink()


def prepare_to_excel(path: Path) -> Callable[[], object]:
    """Return a call of `DataFrame.to_excel`, with its faster engine."""
    table = read_table(path)
    table["cluster"] = np.arange(len(table)) % 4
    return lambda: table.to_excel(path.with_name("peer.xlsx"), index=False, engine="xlsxwriter")


def measure_call(operation: Operation, path: Path, warm_up_path: Path) -> tuple[float, float]:
    """Return the seconds of a call, and the megabytes that its first run adds at its peak."""
    operation(warm_up_path)()
    call = operation(path)
    Path("/proc/self/clear_refs").write_text("5", "ascii")  # resets the peak
    baseline, peak, durations = read_memory_mb("VmRSS"), 0.0, list[float]()
    while sum(durations) < MIN_SECONDS or (len(durations) < 3 and sum(durations) < MAX_SECONDS):
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
        peak = peak or read_memory_mb("VmHWM")
    return min(durations), peak - baseline


def compare_operations(label: str, table: pd.DataFrame, ours: Operation, peer: Operation) -> None:
    """Print the time and the memory of two operations on a CSV file of `table`."""
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as directory,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        path, warm_up_path = Path(directory, "table.csv"), Path(directory, "small.csv")
        table.to_csv(path, index=False)
        make_customers(20).to_csv(warm_up_path, index=False)
        (seconds, megabytes), (peer_seconds, peer_megabytes) = (
            pool.submit(measure_call, operation, path, warm_up_path).result()
            for operation in (ours, peer)
        )
    click.echo(
        f"{label}, {len(table):,} x {table.shape[1]:,}: {seconds:.3f} s, {megabytes:.0f} MB | "
        f"pandas: {peer_seconds:.3f} s, {peer_megabytes:.0f} MB | "
        f"{seconds / peer_seconds:.2f} times its time"
    )


@click.command()
@click.option("--only", type=click.Choice(["read", "save"]), help="Measure one of the functions.")
def main(only: str | None) -> None:
    """Measure reading a CSV file and saving a workbook."""
    if only != "save":
        readers = (prepare_read_table, prepare_read_csv)
        for shape in [(300_000, 10), (1_000_000, 10), (50, 1000)]:
            compare_operations("read_table", make_customers(*shape), *readers)
        numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 1000)).round(4))
        compare_operations("read_table, only numbers", numbers.add_prefix("x"), *readers)
    if only != "read":
        for row_count in [20_000, 100_000]:
            table = make_customers(row_count)
            compare_operations("save_labels", table, prepare_save_labels, prepare_to_excel)


if __name__ == "__main__":
    main()
