"""The look of every figure, and ``show``, which displays one with its alt text."""

import base64
import html
import io
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from plotnine import element_blank, element_rect, element_text, theme, theme_minimal, theme_set

from helpers.tables.labels import NOISE, encode_labels

#: Okabe and Ito's colours, which readers with the common types of colour blindness can tell apart.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
NOISE_COLOUR = "#B3B3B3"
SIZE, DPI = (8, 4.5), 100


def theme_course() -> theme:
    """Return the course's plotnine theme. Importing ``show`` makes it the default.

    Returns
    -------
    plotnine.theme
        A minimal theme with a white background and large text.

    Examples
    --------
    >>> from helpers import theme_course
    >>> theme_course().getp("figure_size")
    (8, 4.5)
    """
    return theme_minimal(base_size=13) + theme(
        figure_size=SIZE,
        dpi=DPI,
        plot_background=element_rect(fill="white", color="white"),
        plot_title=element_text(size=14, weight="bold", ha="left"),
        plot_title_position="plot",
        panel_grid_minor=element_blank(),
        panel_spacing=0.025,
        axis_text=element_text(size=11, color="#333333"),
        legend_text=element_text(size=12),
        strip_text=element_text(size=12),
    )


theme_set(theme_course())


def colours(labels: Iterable[Hashable]) -> dict[Any, str]:
    """Map each distinct label to a colour, for any ``colours=`` or for ``scale_color_manual``.

    Parameters
    ----------
    labels : iterable
        Cluster labels. A categorical keeps the order of its levels; other labels are sorted.

    Returns
    -------
    dict
        Label to colour: from ``PALETTE``, or from viridis for more than eight clusters. Noise
        (label -1) is grey and comes last, so it does not change the colours of the clusters.

    Examples
    --------
    >>> from helpers import colours
    >>> colours([1, 0, -1, 1])
    {0: '#0072B2', 1: '#E69F00', -1: '#B3B3B3'}
    """
    levels = pd.Series(labels).astype("category").cat.categories.tolist()
    noise = select_noise(levels)
    clusters = [level for level in levels if level not in noise]
    palette = PALETTE
    if len(clusters) > len(PALETTE):
        colour_map = colormaps["viridis"].resampled(len(clusters))
        palette = [to_hex(colour_map(index)) for index in range(len(clusters))]
    return dict(zip(clusters, palette, strict=False)) | dict.fromkeys(noise, NOISE_COLOUR)


def select_noise(levels: list[Any]) -> list[Any]:
    """Return those of the distinct labels `levels` that mean noise."""
    codes = encode_labels(pd.Series(levels, dtype=object), range(len(levels))).codes
    return [level for level, code in zip(levels, codes, strict=True) if code == NOISE]


def resolve_palette(labels: Any, user_colours: Mapping[Any, str] | None) -> dict[Any, str]:
    """Return the colour of each label that occurs, in the order of `user_colours` or `colours`."""
    levels = pd.Series(labels).dropna().unique().tolist()
    palette = colours(labels) if user_colours is None else dict(user_colours)
    for level in select_noise(levels):
        palette.setdefault(level, NOISE_COLOUR)
    if missing := [level for level in levels if level not in palette]:
        raise ValueError(f"colours has no entry for {missing[:10]}. It has {list(palette)}.")
    return {level: palette[level] for level in sorted(levels, key=list(palette).index)}


def format_levels(levels: Iterable[Any]) -> list[str]:
    """Return the text of each distinct label in a legend or on an axis."""
    levels = list(levels)
    noise = select_noise(levels)
    # Integer labels become floats in a column that has missing values.
    levels = [int(x) if isinstance(x, float) and x.is_integer() else x for x in levels]
    return [
        ("Noise" if level == NOISE else f"Noise ({level})") if level in noise else str(level)
        for level in levels
    ]


def render_output(figure: Any, alt: str) -> dict[str, str]:
    """Render a figure as a notebook output."""
    buffer = io.BytesIO()
    if isinstance(figure, Figure):
        canvas, dpi = figure.canvas, figure.dpi
        try:  # savefig would draw a figure with a layout engine twice
            figure.dpi = DPI
            FigureCanvasAgg(figure).print_png(buffer)
        finally:
            figure.set(canvas=canvas, dpi=dpi)
    else:
        figure.save(buffer, format="png", verbose=False)
    png = base64.b64encode(buffer.getvalue()).decode("ascii")
    # JupyterLab gives a PNG output no alt text, so it gets HTML. Exporters take the PNG.
    image = f'<img src="data:image/png;base64,{png}" alt="{html.escape(alt)}">'
    return {"text/html": image, "image/png": png, "text/plain": alt}


def show(figure: Any, alt: str) -> None:
    """Display a figure with a description for readers who cannot see it.

    Parameters
    ----------
    figure : plotnine plot or composition, or matplotlib Figure
        The figure, such as the result of `scatter_plot`.
    alt : str
        What the figure shows, in a sentence or two.

    Examples
    --------
    >>> from helpers import histogram_plot, show
    >>> figure = histogram_plot({"age": [21, 34, 35, 58]}, "age")
    >>> show(figure, alt="Ages run from 21 to 58.")  # doctest: +ELLIPSIS
    {...'text/plain': 'Ages run from 21 to 58.'}
    """
    display(render_output(figure, alt), raw=True)
