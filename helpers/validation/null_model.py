"""The null model of a table without clusters: one population, joined by a Gaussian copula."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from helpers.tables.conversion import Table, to_frame, to_table
from helpers.tables.schema import ColumnSchema, fit_schema
from helpers.tables.variable_types import to_datetime_like
from helpers.validation.margins import ContinuousMargin, Floats, flatten_valleys, jitter_ties

#: Only this many of a nominal column's most frequent categories are associated with other columns.
MAX_LEVELS = 12
#: In a table with one continuous column, a valley of this many standard errors separates modes.
MIN_COLUMN_DEPTH = 4.0
_CALIBRATION_ROUNDS, _CALIBRATION_ROWS = 10, 2000


@dataclass
class _Margin:
    """The values of one variable, in the order in which latent normal variables assign them."""

    #: One column, or the indicator columns of a one-hot encoded variable.
    columns: pd.DataFrame
    #: The rows with an observed value, sorted by value or by category.
    order: NDArray[np.intp]
    #: The scores whose correlations are matched, as (rows in `order`, latent variables).
    scores: Floats

    def assign_ranks(self, latent: Floats, rng: np.random.Generator) -> NDArray[np.intp]:
        """Map each row of `latent` to an index into `order`, keeping the frequencies.

        With one latent variable, that is its rank. With several, each category in turn takes the
        remaining rows in which its latent variable is largest.
        """
        row_count, latent_count = latent.shape
        quantiles = (2 * np.arange(row_count) + 1) * len(self.order) // (2 * row_count)
        remaining, taken = np.arange(row_count), []
        if latent_count == 1:
            remaining = latent[:, 0].argsort()
        else:
            for index, count in enumerate(self.scores[quantiles].sum(axis=0).astype(int)):
                remaining = remaining[np.argsort(-latent[remaining, index])]
                taken.append(remaining[:count])
                remaining = remaining[count:]
            remaining = rng.permutation(remaining)
        ranks = np.empty(row_count, np.intp)
        ranks[np.concatenate([*taken, remaining])] = quantiles
        return ranks


class GaussianCopula(BaseEstimator):
    """One population with a table's skew, correlations, category frequencies and missing values.

    A sample starts as correlated normal variables. Each column's own values are then assigned to
    the rows by rank, so a sample has exactly the table's histograms, ties and point masses. The one
    exception is a numeric column with several clear modes, whose valleys are filled in. Missing
    values stay in their rows, and one-hot encoded columns stay mutually exclusive.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or None, default=0
        Seeds the simulations that match the correlations.

    Attributes
    ----------
    correlation_ : ndarray of shape (n_latent, n_latent)
        The correlations of the latent normal variables. A numeric, ordered or binary column has
        one, and a nominal column has one for each of its 12 most frequent categories.
    n_modes_ : dict
        The number of modes of each numeric column that has more than one, by column name.

    References
    ----------
    Hennig, C. and Lin, C.-J. (2015). Flexible parametric bootstrap for testing homogeneity against
    clustering and assessing the number of clusters. Statistics and Computing 25, 821-833.

    Examples
    --------
    >>> from helpers import GaussianCopula, make_mixed_clusters
    >>> X, _ = make_mixed_clusters(300, 2, n_numeric=1, separation=8, random_state=0)
    >>> null_model = GaussianCopula().fit(X)
    >>> null_model.n_modes_
    {'number_0': 2}
    >>> sample = null_model.sample(random_state=1)
    >>> sample["category_0"].value_counts().equals(X["category_0"].value_counts())
    True
    """

    def __init__(self, random_state: int | np.random.Generator | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the margins and the correlations.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            A table with any variable types, and with or without missing values.
        y : None
            Ignored.

        Returns
        -------
        GaussianCopula
            The fitted null model.
        """
        rng = np.random.default_rng(self.random_state)
        table = to_table(X)
        check_scalar(len(table), "n_samples", Integral, min_val=2)
        self._is_array, frame = isinstance(table, np.ndarray), to_frame(table)
        self._columns = frame.columns
        self.schema_, values = fit_schema(frame)
        self.continuous_margins_ = {
            index: margin
            for index, column in enumerate(self.schema_.columns)
            if column.variable_type in ("number", "date")
            and (margin := ContinuousMargin.fit(values[index], rng))
        }
        columns = [column for _, column in frame.items()]
        self.n_modes_: dict[Hashable, int] = {}
        # The largest of m normal variables grows as the square root of 2 log m.
        min_depth = np.sqrt(MIN_COLUMN_DEPTH**2 + 2 * np.log(len(self.continuous_margins_) or 1))
        for index, margin in self.continuous_margins_.items():
            if (mode_count := margin.count_modes(values[index], min_depth, rng)) > 1:
                schema = self.schema_.columns[index]
                self.n_modes_[schema.name] = mode_count
                unimodal = _make_unimodal(values[index], margin, rng)
                columns[index] = _replace_values(columns[index], schema, values[index], unimodal)
                values[index] = unimodal

        groups = _group_indicators(values)
        scores = [_compute_group_scores(self.schema_.columns[g], values[g]) for g in groups]
        target = _correlate(np.hstack(scores))
        source = np.repeat(np.arange(len(scores)), [block.shape[1] for block in scores])
        # A category that depends strongly on other columns chooses its rows first.
        strength = (target**2 * (source[:, None] != source)).sum(axis=0)
        priority = np.lexsort([-strength, source])
        self._blocks = np.flatnonzero(np.diff(source)) + 1
        scores = np.hsplit(np.hstack(scores)[:, priority], self._blocks)
        self._margins = [
            _build_margin(pd.concat(columns[group], axis=1), block)
            for group, block in zip(groups, scores, strict=True)
        ]
        self._calibrate(target[np.ix_(priority, priority)], source[:, None] != source, rng)
        return self

    def sample(self, random_state: int | np.random.Generator | None = None) -> Table:
        """Draw a table from the null model.

        Parameters
        ----------
        random_state : int, numpy.random.Generator or None, default=None
            The seed.

        Returns
        -------
        DataFrame or ndarray
            A table with the shape, index and columns of the fitted one.
        """
        check_is_fitted(self)
        rng = np.random.default_rng(random_state)
        normal = rng.standard_normal((len(self._margins[0].columns), len(self.correlation_)))
        columns = []
        for margin, latent in zip(self._margins, self._correlate_normal(normal), strict=True):
            rows = np.arange(len(normal))
            if len(margin.order):
                rows[margin.order] = margin.order[margin.assign_ranks(latent[margin.order], rng)]
            columns.append(margin.columns.take(rows).set_axis(margin.columns.index))
        frame = pd.concat(columns, axis=1).set_axis(self._columns, axis=1)
        return frame.to_numpy() if self._is_array else frame

    def _correlate_normal(self, normal: Floats) -> list[Floats]:
        """Give independent normal variables `correlation_`, and split them by column."""
        eigenvalues, eigenvectors = np.linalg.eigh(self.correlation_)
        root = eigenvectors * np.sqrt(eigenvalues.clip(0)) @ eigenvectors.T
        return np.hsplit(normal @ root, self._blocks)

    def _calibrate(
        self, target: Floats, is_between_columns: NDArray[np.bool_], rng: np.random.Generator
    ) -> None:
        """Adjust `correlation_` until simulated scores have the `target` correlations.

        Cutting a normal variable into categories or ties weakens its correlations.
        """
        normal = rng.standard_normal((max(_CALIBRATION_ROWS, 2 * len(target)), len(target)))
        normal = np.linalg.qr(normal - normal.mean(axis=0)).Q  # removes chance correlations
        self.correlation_ = _project_to_correlation(target)
        for _ in range(_CALIBRATION_ROUNDS):
            simulated = [
                margin.scores[margin.assign_ranks(latent, rng)] if len(margin.order) else 0 * latent
                for margin, latent in zip(
                    self._margins, self._correlate_normal(normal), strict=True
                )
            ]
            error = (target - _correlate(np.hstack(simulated))) * is_between_columns
            self.correlation_ = _project_to_correlation(self.correlation_ + error)


def _make_unimodal(values: Floats, margin: ContinuousMargin, rng: np.random.Generator) -> Floats:
    """Move the continuous values into the valleys, keeping their ranks and their resolution."""
    rows = np.flatnonzero(margin.get_continuous_mask(values))
    jittered = jitter_ties(values[rows], rng)
    distinct = np.unique(values[rows])
    step = np.diff(distinct).min()
    quantiles = flatten_valleys(np.sort(jittered))
    rounded = distinct[0] + np.round((quantiles - distinct[0]) / step) * step
    result = values.copy()
    result[rows[jittered.argsort()]] = rounded.clip(distinct[0], distinct[-1])
    return result


def _replace_values(column: pd.Series, schema: ColumnSchema, old: Floats, new: Floats) -> pd.Series:
    """Return the column whose encoding is `new`, given that the encoding of `column` is `old`."""
    if schema.variable_type == "date":
        return to_datetime_like(column) + pd.to_timedelta(np.round(new - old), unit="s").array
    return pd.Series(new + schema.origin, column.index, name=column.name)


def _group_indicators(values: Floats) -> list[slice]:
    """Split the columns into variables. Adjacent, mutually exclusive binary columns are one."""
    starts, covered = [], None
    for index, column in enumerate(values):
        is_binary = not np.isnan(column).any() and len(np.unique(column)) == 2
        indicator = column > column.min() if is_binary else None
        if indicator is None or covered is None or (covered & indicator).any():
            starts.append(index)
            covered = indicator
        else:
            covered = covered | indicator
    return [slice(start, stop) for start, stop in pairwise([*starts, len(values)])]


def _compute_group_scores(schemas: list[ColumnSchema], values: Floats) -> Floats:
    if len(schemas) == 1:
        return compute_scores(schemas[0], values[0])
    codes = np.arange(1.0, len(values) + 1) @ (values > values.min(axis=1, keepdims=True))
    return compute_scores(ColumnSchema(schemas[0].name, "category"), codes)


def compute_scores(schema: ColumnSchema, values: Floats) -> Floats:
    """Return a column's normal scores, or the indicator variables of its frequent categories."""
    is_observed = ~np.isnan(values)
    levels, first_rows, codes, counts = np.unique(
        values[is_observed], return_index=True, return_inverse=True, return_counts=True
    )
    if schema.variable_type == "category" and len(levels) > 2:
        frequent = levels[np.lexsort([first_rows, -counts])[:MAX_LEVELS]]
        return np.where(is_observed[:, None], values[:, None] == frequent, np.nan)
    midranks = counts.cumsum() - (counts - 1) / 2
    scores = np.full((len(values), 1), np.nan)
    scores[is_observed, 0] = ndtri(midranks / (len(codes) + 1))[codes]
    return scores


def _build_margin(columns: pd.DataFrame, scores: Floats) -> _Margin:
    rows = np.flatnonzero(~np.isnan(scores[:, 0]))
    keys = scores[rows].T if scores.shape[1] == 1 else -scores[rows].T[::-1]
    order = rows[np.lexsort(keys)]
    return _Margin(columns, order, scores[order])


def _correlate(scores: Floats) -> Floats:
    """Return the correlations over pairwise complete rows. A constant column has none."""
    is_observed = (~np.isnan(scores)).astype(float)
    filled = np.nan_to_num(scores)
    counts = np.maximum(is_observed.T @ is_observed, 1)
    means = filled.T @ is_observed / counts
    variances = (filled**2).T @ is_observed / counts - means**2
    scales = np.sqrt(np.where(variances > 1e-12, variances, np.inf))
    correlation: Floats = (filled.T @ filled / counts - means * means.T) / (scales * scales.T)
    np.fill_diagonal(correlation, 1)
    return correlation


def _project_to_correlation(matrix: Floats) -> Floats:
    """Set the negative eigenvalues of a symmetric matrix to 0, and rescale its diagonal to 1."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    covariance: Floats = eigenvectors * eigenvalues.clip(1e-9) @ eigenvectors.T
    scales = np.sqrt(np.diag(covariance))
    return covariance / np.outer(scales, scales)
