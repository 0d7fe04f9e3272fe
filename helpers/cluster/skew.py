"""Reducing the skew and the heavy tails of a numeric variable."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

type Floats = NDArray[np.float64]

#: A transform must raise the correlation with the normal scores by this much to be used.
MIN_GAIN = 0.02
#: The scales to try, in median absolute deviations: from one end of the range, and from its median.
_END_SCALES, _MEDIAN_SCALES = (0.1, 0.3, 1.0, 3.0), (1.0, 3.0)
_MAX_VALUE_COUNT = 1000


class AsinhTransform(NamedTuple):
    """``asinh((x - center) / scale)``: linear near `center`, and logarithmic far from it.

    Unlike a logarithm, it is defined for any later value. A `scale` of 0 is the identity.
    """

    center: float = 0.0
    scale: float = 0.0

    def apply(self, values: Floats) -> Floats:
        """Transform `values`."""
        return np.arcsinh((values - self.center) / self.scale) if self.scale else values

    def compute_log_derivative(self, values: Floats) -> Floats:
        """Return the log Jacobian at `values`, which keeps a density in the original units."""
        return -np.log(np.hypot(values - self.center, self.scale)) if self.scale else 0 * values


class Margin(NamedTuple):
    """The distinct values of a variable, each with its slice of the normal distribution."""

    values: Floats
    proportions: Floats
    normal_scores: Floats  #: the mean of each slice

    @property
    def tie_variance(self) -> float:
        """The proportion of a normal variable's variance that these ties would hide."""
        return max(0.0, float(1 - self.proportions @ self.normal_scores**2))


def compute_margin(values: Floats, sample_weight: Floats | None = None) -> Margin:
    """Summarise the observed `values` of a variable."""
    weights = np.ones(len(values)) if sample_weight is None else sample_weight
    is_counted = ~np.isnan(values) & (weights > 0)
    counts: NDArray[Any]
    if (weights == 1).all():  # counting needs a sort, and weighting a much slower argsort
        distinct, counts = np.unique(values[is_counted], return_counts=True)
    else:
        distinct, inverse = np.unique(values[is_counted], return_inverse=True)
        counts = np.bincount(inverse, weights[is_counted])
    proportions = counts / (counts.sum() or 1)
    quantiles = ndtri(proportions.cumsum()[:-1].clip(max=1))
    densities = np.exp(-0.5 * quantiles**2) / np.sqrt(2 * np.pi)
    scores = -np.diff(densities, prepend=0, append=0)[: len(distinct)] / proportions
    return Margin(distinct, proportions, scores)


def fit_asinh_transform(margin: Margin) -> AsinhTransform:
    """Choose the transform with the straightest normal probability plot.

    The family is smooth, so separated groups stay separated, which normal scores would undo.
    """
    values, proportions, scores = margin
    if len(values) < 3:
        return AsinhTransform()
    median = _compute_weighted_median(values, proportions)
    deviations = np.abs(values - median)
    order = deviations.argsort()[1:]  # without the median itself, which may be most of the rows
    spread = _compute_weighted_median(deviations[order], proportions[order])
    candidates = [AsinhTransform()]
    for center, scales in (
        (values[0], _END_SCALES),
        (median, _MEDIAN_SCALES),
        (values[-1], _END_SCALES),
    ):
        candidates += [AsinhTransform(float(center), scale * spread) for scale in scales]
    if len(values) > _MAX_VALUE_COUNT:
        indices = np.searchsorted(proportions.cumsum(), np.linspace(0, 1, _MAX_VALUE_COUNT))
        indices = indices.clip(max=len(values) - 1)
        values, scores = values[indices], scores[indices]
        proportions = np.full(len(indices), 1 / len(indices))
    transformed = np.array([candidate.apply(values) for candidate in candidates])
    transformed -= (transformed @ proportions)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        correlations = transformed @ (proportions * scores) / np.sqrt(transformed**2 @ proportions)
    correlations = np.nan_to_num(correlations, posinf=0) / np.sqrt(proportions @ scores**2)
    correlations[0] += MIN_GAIN
    return candidates[correlations.argmax()]


def _compute_weighted_median(sorted_values: Floats, weights: Floats) -> float:
    cumulative = weights.cumsum()
    return float(sorted_values[np.searchsorted(cumulative, cumulative[-1] / 2)])
