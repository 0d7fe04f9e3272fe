from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from helpers import PALETTE, silhouette_plot, silhouette_rows
from helpers.plots.theme import NOISE_COLOUR


def get_tick_labels(axes):
    return [tick.get_text() for tick in axes.get_yticklabels()]


def measure_bars(polygon):
    """Read a cluster's bars from the top, by probing its outline."""
    path = polygon.get_paths()[0]
    top, bottom = path.vertices[:, 1].min(), path.vertices[:, 1].max()
    grid = np.arange(-0.995, 1, 0.01)
    inside = [
        path.contains_points(np.column_stack([grid, np.full(len(grid), y)]))
        for y in np.arange(top + 0.5, bottom)
    ]
    return [np.sign(grid[row]).sum() / 100 for row in inside]


def test_each_row_is_a_bar_sorted_within_its_cluster():
    (axes,) = silhouette_plot([0.2, -0.6, 0.7, 0.5, 0.9], [1, 0, 0, 1, 0]).axes
    assert [measure_bars(polygon) for polygon in axes.collections] == [[0.9, 0.7, -0.6], [0.5, 0.2]]
    assert [to_hex(p.get_facecolor()[0]).upper() for p in axes.collections] == PALETTE[:2]
    assert get_tick_labels(axes) == ["0 (3)", "1 (2)"]
    assert axes.lines[-1].get_xdata()[0] == pytest.approx(0.34)
    assert axes.get_xlim()[0] < -0.6
    assert axes.yaxis_inverted()


def test_order_follows_the_levels_or_the_colours():
    labels = pd.Series(pd.Categorical(list("abb"), list("bca")), index=[3, 5, 7])
    assert get_tick_labels(silhouette_plot([0, 0.1, 0.2], labels).axes[0]) == ["b (2)", "a (1)"]
    (axes,) = silhouette_plot([0, 0.1, 0.2], labels, colours={"a": "red", "b": "blue"}).axes
    assert get_tick_labels(axes) == ["a (1)", "b (2)"]
    assert to_hex(axes.collections[0].get_facecolor()[0]) == "#ff0000"


def test_draws_into_a_panel_and_keeps_text_as_text():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    text = r"$\nonsense$"
    assert silhouette_plot([0.1, 0.2], [text, "b"], title=text, axes=right) is figure
    figure.draw_without_rendering()
    assert (len(left.collections), len(right.collections)) == (0, 2)


def test_tick_labels_of_small_clusters_do_not_overlap():
    labels = np.repeat(np.arange(12), [5000, *[3] * 10, 5000])
    figure = silhouette_plot(np.linspace(-1, 1, len(labels)), labels)
    figure.draw_without_rendering()
    boxes = [tick.get_window_extent() for tick in figure.axes[0].get_yticklabels()]
    assert len(figure.axes[0].collections) == 12
    assert len(boxes) >= 3
    assert not any(upper.overlaps(lower) for upper, lower in pairwise(boxes))


@pytest.mark.parametrize(
    ("silhouettes", "labels", "message"),
    [
        (0.4, [0, 1], "one value for every row"),
        ([0.1, 0.2], [0, 1, 1], "one value for every row"),
        ([], [], "one value for every row"),
        ([0, 1, 2], [0.1, 0.2, 0.3], "from -1 to 1"),
        ([0.1, np.nan], [0, 1], "none missing"),
        ([0.1, 0.2], ["a", None], "missing for 1 of 2"),
        (np.zeros(101), np.arange(101), "at most 100"),
    ],
)
def test_invalid_input_raises(silhouettes, labels, message):
    with pytest.raises(ValueError, match=message):
        silhouette_plot(silhouettes, labels)


def test_a_cluster_without_a_colour_raises():
    with pytest.raises(ValueError, match=r"no entry for \['b'\]"):
        silhouette_plot([0.1, 0.2], ["a", "b"], colours={"a": "red"})


def test_noise_is_grey_and_last():
    (axes,) = silhouette_plot([0, 0.4, 0.5], [-1, 0, 1]).axes
    assert get_tick_labels(axes) == ["0 (1)", "1 (1)", "Noise (1)"]
    actual = [to_hex(polygon.get_facecolor()[0]).upper() for polygon in axes.collections]
    assert actual == [*PALETTE[:2], NOISE_COLOUR]


@pytest.mark.parametrize("index", [[0, 1, 2], [10, 20, 30], list("xyz")])
def test_shuffled_labels_are_matched_by_index_or_rejected(index):
    silhouettes = pd.Series([0.2, 0.9, 0.7], index=index)
    shuffled = pd.Series(list("abb"), index=index).iloc[[2, 0, 1]]
    (axes,) = silhouette_plot(silhouettes, shuffled).axes
    assert [measure_bars(polygon) for polygon in axes.collections] == [[0.2], [0.9, 0.7]]
    with pytest.raises(ValueError, match="unsorted index"):
        silhouette_plot(silhouettes.to_numpy(), shuffled)


@pytest.mark.parametrize("ids", [[30, 10, 40, 20], list("cadb"), [0, 2, 3, 7]])
def test_silhouette_rows_stay_with_labels_that_are_sorted_by_id(ids):
    X = pd.DataFrame({"x": [0, 1, 4, 6]}, index=ids)
    labels = pd.Series(list("aabb"), index=ids).sort_index()
    (axes,) = silhouette_plot(silhouette_rows(X, labels), labels).axes
    assert measure_bars(axes.collections[0]) == pytest.approx([0.8, 0.75])
