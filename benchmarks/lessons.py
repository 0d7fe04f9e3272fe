"""Time the notebooks as a student runs them, each in a new kernel. Peak memory needs Linux.

Run ``python -m benchmarks.lessons --help``. The results are in docs/performance.md.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
import nbformat
from nbclient import NotebookClient

from helpers._utils.content import get_lesson_number, list_notebooks
from helpers._utils.paths import CONTENT_DIRECTORY

SLOW_CELL_SECONDS = 2
SINGLE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
#: What the libraries do without the course's startup file, which a baseline checkout would share.
LIBRARY_DEFAULTS = {"GOMP_SPINCOUNT": "300000", "OPENBLAS_NUM_THREADS": str(os.cpu_count())}
_PEAK_SOURCE = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
_FIRST_CALLS = """
import time
from helpers import PAM, gower_matrix, linkage, load_penguins
X = load_penguins().frame.dropna()
start = time.perf_counter()
gower_matrix(X), PAM(3).fit(X), linkage(X)
print(time.perf_counter() - start)
"""
#: Version 1 has no Segmenter: its capstone chooses k by this sweep.
_ANALYSIS = """
import timeit
import helpers as h
policies = h.load_insurance()
X = policies.frame[policies.features].sample(2000, random_state=0)
def analyze():
    if hasattr(h, "Segmenter"):
        return h.Segmenter().fit(X)
    return h.sweep_k(h.PAM(random_state=0), X, range(2, 9), shuffle=True, stability=True)
print(min(timeit.repeat(analyze, number=1, repeat=4)))
"""
baseline_option = click.option(
    "--baseline", type=click.Path(exists=True, path_type=Path), help="Another checkout."
)


class Run(NamedTuple):
    """One execution of a notebook."""

    seconds: float
    cell_seconds: list[float]
    megabytes: float


def run_notebook(path: Path, environment: dict[str, str]) -> Run:
    """Execute the notebook at `path` with its own checkout's package, without optional cells."""
    notebook: Any = nbformat.read(path, 4)
    skipped_tags = {"optional", "remove-cell"}
    cells = [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and skipped_tags.isdisjoint(cell.metadata.get("tags", []))
    ]
    notebook.cells = [*cells, nbformat.v4.new_code_cell(_PEAK_SOURCE)]
    with TemporaryDirectory() as root:
        (directory := Path(root, path.parent.name)).mkdir()
        start_time = time.perf_counter()
        NotebookClient(notebook, timeout=None).execute(
            cwd=directory, env=os.environ | {"PYTHONPATH": str(path.parents[1])} | environment
        )
        seconds = time.perf_counter() - start_time
    cell_seconds = []
    for cell in cells:
        start, stop = (
            datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{state}"])
            for state in ("busy", "idle")
        )
        cell_seconds.append((stop - start).total_seconds())
    return Run(seconds, cell_seconds, int(notebook.cells[-1].outputs[0].text) * 1024 / 1e6)


@click.group()
def main() -> None:
    """Time what a student waits for."""


@main.command()
@click.argument("lessons", nargs=-1, type=int)
@click.option("--part", type=click.Choice(["notebooks", "solutions"]), default="notebooks")
@baseline_option
def sequence(lessons: tuple[int, ...], part: str, baseline: Path | None) -> None:
    """Run LESSONS, or all, one after another. Run it twice to warm the compile cache."""
    for checkout in filter(None, (CONTENT_DIRECTORY, baseline)):
        total = cell_total = 0.0
        for path in list_notebooks(checkout.resolve() / part, ".ipynb"):
            if not lessons or get_lesson_number(path) in lessons:
                run = run_notebook(path, LIBRARY_DEFAULTS if checkout is baseline else {})
                total += run.seconds
                cell_total += sum(run.cell_seconds)
                slow = {
                    i: round(x, 1) for i, x in enumerate(run.cell_seconds) if x > SLOW_CELL_SECONDS
                }
                click.echo(
                    f"{path.stem:28}{run.seconds:5.1f} s {run.megabytes:4.0f} MB, sum {total:.0f}"
                    f" ({cell_total:.0f} in cells); of {len(run.cell_seconds)} cells, slow: {slow}"
                )


@main.command()
@click.argument("lessons", nargs=-1, type=int)
@click.option("--copies", default=4, show_default=True)
def crowd(lessons: tuple[int, ...], copies: int) -> None:
    """Run copies of each of LESSONS at once: with default settings, and with one thread each.

    A single copy is compared with the libraries' own thread settings instead.
    """
    for path in list_notebooks(CONTENT_DIRECTORY / "notebooks", ".ipynb", lessons):
        seconds = []
        for environment in ({}, SINGLE_THREAD if copies > 1 else LIBRARY_DEFAULTS):
            with ThreadPoolExecutor(copies) as pool:
                runs = pool.map(run_notebook, [path] * copies, [environment] * copies)
                seconds.append(max(run.seconds for run in runs))
        default, other = seconds
        click.echo(f"{path.stem:28}{default:5.1f} s against {other:5.1f} s: {default / other:.2f}")


def print_script_time(script: str, checkout: Path, environment: dict[str, str]) -> None:
    """Run `script`, which prints seconds, with the package of `checkout`."""
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, cwd=checkout, env=os.environ | environment)
    click.echo(f"{checkout}: {float(output):.1f} s")


@main.command("compile")
@baseline_option
def compile_kernels(baseline: Path | None) -> None:
    """Time the first Gower, PAM and linkage calls with an empty compile cache."""
    for checkout in filter(None, (CONTENT_DIRECTORY, baseline)):
        with TemporaryDirectory() as cache:
            print_script_time(_FIRST_CALLS, checkout, {"NUMBA_CACHE_DIR": cache})


@main.command("analysis")
@baseline_option
def time_analysis(baseline: Path | None) -> None:
    """Time the capstone's analysis of 2,000 policies."""
    for checkout in filter(None, (CONTENT_DIRECTORY, baseline)):
        print_script_time(_ANALYSIS, checkout, {})


if __name__ == "__main__":
    main()
