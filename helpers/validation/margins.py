"""The distribution of one numeric column: its ties, its skew and its modes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression
from scipy.signal import find_peaks

from helpers.cluster.skew import AsinhTransform, compute_margin, fit_asinh_transform

type Floats = NDArray[np.float64]

#: A column with fewer distinct values is ordinal: its frequencies are no evidence of clusters.
MIN_DISTINCT_VALUES = 10
#: A point mass holds this proportion of the rows, and this multiple of each adjacent value's count.
POINT_MASS_RATE, POINT_MASS_RATIO = 0.02, 3
_BIN_COUNT = 60
_WINDOW_WIDTHS = (4, 7, 12)


def compute_valley_depth(peak_count: Floats, valley_count: Floats) -> Floats:
    """Return the difference between two Poisson counts, in standard errors.

    The square root stabilises the variance, so the result is about standard normal if both windows
    have the same density.
    """
    return np.sqrt(2 * peak_count + 0.75) - np.sqrt(2 * valley_count + 0.75)


def find_point_masses(values: Floats) -> NDArray[np.bool_]:
    """Mark the entries that equal a value far more frequent than its neighbours, such as 0."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    padded = np.pad(counts, 1)
    is_frequent = counts >= max(5, POINT_MASS_RATE * counts.sum())
    is_spike = counts > POINT_MASS_RATIO * np.maximum(padded[:-2], padded[2:])
    return np.isin(values, distinct[is_frequent & is_spike])


def jitter_ties(values: Floats, rng: np.random.Generator) -> Floats:
    """Spread tied values uniformly over three steps of the column's local resolution.

    One step would remove the ties. Three also smooth heaping, the preference for round numbers.
    """
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) in (1, len(values)):
        return values
    gaps = np.pad(np.diff(distinct), 1, "edge")
    steps = np.minimum(gaps[:-1], gaps[1:]) * (counts > 1)
    return np.asarray(values + steps[codes] * rng.uniform(-1.5, 1.5, len(values)))


def scan_valleys(values: Floats) -> Floats:
    """Return the depths of the valleys in the histogram of `values`, deepest first.

    A valley is a window with fewer values than some equally wide window on each side of it. Each
    depth is the prominence of one secondary mode, at the window width that gives the deepest.
    """
    counts = np.histogram(values, _BIN_COUNT)[0]
    profiles = [np.convolve(counts, np.ones(width)) for width in _WINDOW_WIDTHS]
    return max(map(_measure_prominences, profiles), key=lambda depths: depths[0])


def _measure_prominences(counts: Floats) -> Floats:
    heights = compute_valley_depth(np.concatenate([[0], counts, [0]]), np.zeros(1))
    heights += 1e-9 * np.arange(len(heights))  # of two equal peaks, only one is the highest
    prominences = find_peaks(heights, prominence=0)[1]["prominences"]
    return np.append(np.sort(prominences)[-2::-1], 0.0)


def flatten_valleys(sorted_values: Floats) -> Floats:
    """Return the quantiles of a unimodal distribution that is close to `sorted_values`.

    This is Grenander's estimator on each side of the mode: isotonic regression makes the spacings
    between consecutive values shrink up to the mode and grow after it.
    """
    window = max(2, len(sorted_values) // 10)
    mode = int((sorted_values[window:] - sorted_values[:-window]).argmin()) + window // 2
    spacings = np.diff(sorted_values)
    left = isotonic_regression(spacings[:mode], increasing=False).x
    right = isotonic_regression(spacings[mode:]).x
    return np.cumsum(np.concatenate([sorted_values[:1], left, right]))


@dataclass(frozen=True)
class ContinuousMargin:
    """A numeric column with enough distinct values, outside its point masses, to have modes."""

    point_masses: Floats
    transform: AsinhTransform

    @classmethod
    def fit(cls, values: Floats, rng: np.random.Generator) -> ContinuousMargin | None:
        """Describe `values`, in which NaN is missing. Return None for an ordinal column."""
        is_point_mass = find_point_masses(values)
        continuous = values[~is_point_mass & ~np.isnan(values)]
        if len(np.unique(continuous)) < MIN_DISTINCT_VALUES:
            return None
        transform = fit_asinh_transform(compute_margin(jitter_ties(continuous, rng)))
        return cls(np.unique(values[is_point_mass]), transform)

    def get_continuous_mask(self, values: Floats) -> NDArray[np.bool_]:
        """Mark the entries that are neither missing nor a point mass."""
        return ~np.isnan(values) & ~np.isin(values, self.point_masses)

    def standardize(self, values: Floats, rng: np.random.Generator) -> Floats:
        """Remove ties and skew, and standardise. Point masses become missing values."""
        mask = self.get_continuous_mask(values)
        scores = self.transform.apply(jitter_ties(values[mask], rng))
        result = np.full(len(values), np.nan)
        result[mask] = (scores - scores.mean()) / (scores.std() or 1)
        return result

    def count_modes(self, values: Floats, min_depth: float, rng: np.random.Generator) -> int:
        """Count the modes that valleys deeper than `min_depth` separate."""
        scores = self.standardize(values, rng)
        return 1 + int((scan_valleys(scores[~np.isnan(scores)]) > min_depth).sum())
