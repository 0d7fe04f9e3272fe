"""The silhouette plot: one bar a row, sorted within its cluster."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from helpers.plots import layout, theme
from helpers.tables.labels import align_labels, encode_labels

MAX_CLUSTERS = 100
CLUSTER_SPACING = 0.12  # total space between clusters, as a proportion of the bars' height
MAX_TICKS = 20


def silhouette_plot(
    silhouettes: Any,
    labels: Any,
    *,
    title: str = "",
    colours: Mapping[Any, str] | None = None,
    axes: Axes | None = None,
) -> Figure:
    """Draw each row's silhouette as a bar, cluster by cluster, with a line at the mean.

    A cluster's thickness shows its size. Tick labels that would overlap are left out.

    Parameters
    ----------
    silhouettes : array-like
        One value from -1 to 1 for each row, from ``silhouette_rows`` or from scikit-learn's
        ``silhouette_samples``.
    labels : array-like
        Each row's cluster, for at most 100 clusters. Noise (-1) is grey and comes last. Two Series
        are matched by index, and anything else by position.
    title : str, optional
        The title above the plot.
    colours : dict, optional
        A colour for each cluster, in order from the top. The default is ``helpers.colours``.
    axes : matplotlib.axes.Axes, optional
        Draw here, as one panel of a larger figure.

    Returns
    -------
    matplotlib.figure.Figure
        Display it with ``show``.

    Raises
    ------
    ValueError
        If `labels` is a Series whose index is not sorted and `silhouettes` has no index.

    Examples
    --------
    >>> from helpers import silhouette_plot
    >>> figure = silhouette_plot([0.8, 0.6, 0.1, 0.5], ["a", "a", "b", "b"])
    >>> figure.axes[0].get_xlabel()
    'Silhouette (dashed: mean 0.50)'
    """
    values = _validate_silhouettes(silhouettes, labels)
    labels = align_labels(labels, silhouettes)
    if (cluster_count := len(encode_labels(labels, labels).names)) > MAX_CLUSTERS:
        raise ValueError(
            f"labels has {cluster_count:,} clusters; at most {MAX_CLUSTERS} fit a plot."
        )
    palette = theme.resolve_palette(labels, colours)
    axes = layout.prepare_axes(axes, title, grid="x")

    spacing = CLUSTER_SPACING * len(values) / len(palette)
    min_tick_distance = (1 + CLUSTER_SPACING) * len(values) / MAX_TICKS
    top = spacing
    ticks: list[float] = []
    tick_labels = []
    for (label, colour), name in zip(palette.items(), theme.format_levels(palette), strict=True):
        bars = np.sort(values[labels.isin([label])])[::-1]
        # One polygon a cluster: a rectangle for each of 10,000 rows would take seconds.
        edges = top + np.arange(len(bars) + 1)
        axes.fill_betweenx(edges.repeat(2)[1:-1], bars.repeat(2), color=colour, lw=0.4)
        if not ticks or edges.mean() - ticks[-1] >= min_tick_distance:
            ticks.append(edges.mean())
            tick_labels.append(f"{name} ({len(bars):,})")
        top = edges[-1] + spacing

    axes.axvline(0, color="#333333", linewidth=0.8)
    axes.axvline(values.mean(), color="black", linestyle="--")
    axes.set(xlim=(min(-0.2, values.min() - 0.02), 1), ylim=(top, 0))
    layout.label_axes(axes, f"Silhouette (dashed: mean {values.mean():.2f})", "Cluster (rows)")
    axes.set_yticks(ticks, tick_labels, parse_math=False)
    return layout.get_root_figure(axes)


def _validate_silhouettes(silhouettes: Any, labels: Any) -> NDArray[np.float64]:
    """Return `silhouettes` as an array with one value for each of `labels`."""
    values = np.asarray(silhouettes, dtype=float)
    if values.ndim != 1 or values.size == 0 or np.shape(labels) != values.shape:
        raise ValueError(
            "silhouettes and labels must each hold one value for every row, "
            f"but their shapes are {values.shape} and {np.shape(labels)}."
        )
    if not (np.abs(values) <= 1).all():
        raise ValueError("silhouettes must lie from -1 to 1, with none missing. They come first.")
    # An array has lost the index of its table, so the order of its rows cannot be recovered.
    if (
        isinstance(labels, pd.Series)
        and not isinstance(silhouettes, pd.Series)
        and not labels.index.is_monotonic_increasing
    ):
        raise ValueError(
            "labels has an unsorted index and silhouettes has none, so their rows may be in "
            "different orders. To match by index, pass pd.Series(silhouettes, index=X.index). To "
            "match by position, pass labels.to_numpy()."
        )
    return values
