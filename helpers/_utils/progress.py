"""Progress bars that appear after a delay and are removed when the work ends."""

import html
import io
import sys
import threading
from time import monotonic
from typing import Any, Self

from tqdm import tqdm

#: Work that ends sooner shows no bar.
PROGRESS_DELAY_SECONDS = 3.0


class _ProgressBar(tqdm):
    """A bar with a thread lock. tqdm's default starts a process, which delays a kernel's exit."""

    _lock = threading.RLock()


class _NotebookBar(_ProgressBar):
    """A bar in an updatable notebook output. Text on stderr would remain, in a red box."""

    _handle: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        """Draw the bar, or empty its output if `msg` is "", as tqdm requests on closing."""
        from IPython.display import display

        bundle = {}
        if msg != "":
            value = f' value="{self.n}" max="{self.total}"' if self.total else ""
            bundle["text/html"] = f"<progress{value}></progress> {html.escape(str(self))}"
        if self._handle is None:
            self._handle = display(bundle, raw=True, display_id=True)
        else:
            self._handle.update(bundle, raw=True)


def _is_in_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def print_notice(text: str) -> None:
    """Print `text` to stderr, or to stdout in a notebook, which shows stderr as an error."""
    print(text, file=sys.stdout if _is_in_kernel() else sys.stderr, flush=True)


def create_progress_bar(total: float | None, description: str) -> tqdm:
    """Create a bar for use in ``with``. It appears after `PROGRESS_DELAY_SECONDS`."""
    in_kernel = _is_in_kernel()
    graphic = "" if in_kernel else "|{bar}| "
    status = f"{{percentage:3.0f}}% {graphic}{{remaining}} to go" if total else "{n_fmt} done"
    return (_NotebookBar if in_kernel else _ProgressBar)(
        total=total,
        desc=description,
        delay=PROGRESS_DELAY_SECONDS,
        leave=False,
        bar_format="{desc}: " + status,
        file=io.StringIO() if in_kernel else None,  # discards tqdm's carriage returns
    )


class Progress:
    """A lazily created bar, for calls that usually take less time than constructing a tqdm."""

    def __init__(self, description: str | None, total: float | None = 1.0) -> None:
        self._description, self._total = description or "", total
        self._start_time = monotonic()
        self._bar: tqdm | None = None

    def update_to(self, completed: float) -> None:
        """Set the completed part of the total."""
        if self._bar is not None:
            self._bar.update(completed - self._bar.n)
        elif monotonic() - self._start_time >= PROGRESS_DELAY_SECONDS:
            self._bar = create_progress_bar(self._total, self._description)
            self._bar.delay = 0  # the delay has already elapsed
            self._bar.n = self._bar.last_print_n = completed
            self._bar.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        if self._bar is not None:
            self._bar.close()
