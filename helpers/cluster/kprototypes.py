"""k-prototypes and k-modes."""

import warnings
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from helpers._utils.threads import limit_blas_threads
from helpers.cluster.design_matrix import DesignMatrix
from helpers.cluster.lloyd import SquaredDistances, iterate_lloyd, run_lloyd
from helpers.cluster.mixed_base import MixedClusterer
from helpers.cluster.mixed_encoding import fit_mixed_encoding
from helpers.cluster.skew import Floats
from helpers.tables.conversion import to_frame
from helpers.tables.variable_types import to_datetime_like


class KPrototypes(MixedClusterer):
    """k-means for mixed tables: a prototype holds the means of numbers and the modes of categories.

    The distance to a prototype is the sum of the squared differences in the standardised numbers,
    plus `gamma` for each category that differs. A missing value is left out of that sum. Dates and
    the ranks of ordered categories are numbers. On a table without numbers this is k-modes.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    gamma : float or "auto", default="auto"
        The cost of one mismatch. "auto" is the mean variance of the numbers over the mean Gini
        impurity of the categories, so that both variable types weigh the same. For k-modes it is 1.
    standardize : bool, default=True
        Whether to divide each number by its standard deviation.
    init : "k-means++" or list of int, default="k-means++"
        The initialisation, or the positions of the rows that are the first prototypes.
    n_init : int, default=10
        The number of k-means++ initialisations. The one with the lowest inertia is kept.
    max_iter : int, default=300
        The largest number of iterations for each initialisation.
    random_state : int, numpy.random.Generator or None, default=None
        The seed.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each row.
    cluster_centers_ : pandas.DataFrame of shape (n_clusters, n_features)
        The prototypes, in the table's units. An ordered column shows the level nearest to the mean.
    inertia_ : float
        The weighted sum of the distances from each row to its prototype.
    gamma_ : float
        The cost of one mismatch.
    n_iter_ : int
        The number of iterations of the best initialisation.

    References
    ----------
    Huang, Z. (1998). Extensions to the k-means algorithm for clustering large data sets with
    categorical values. Data Mining and Knowledge Discovery 2(3), 283-304.

    Examples
    --------
    >>> import pandas as pd
    >>> from helpers import KPrototypes
    >>> X = pd.DataFrame({"age": [20, 24, None, 60, 64], "job": ["a", "a", "a", "b", "b"]})
    >>> KPrototypes(2, random_state=0).fit(X).cluster_centers_.sort_values("age", ignore_index=True)
        age job
    0  22.0   a
    1  62.0   b
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        gamma: float | Literal["auto"] = "auto",
        standardize: bool = True,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.gamma = gamma
        self.standardize = standardize
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    @limit_blas_threads
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the prototypes.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The table. Its dtypes give the variable types, and values may be missing.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_samples,), optional
            How many times each row counts.

        Returns
        -------
        KPrototypes
            The fitted estimator.
        """
        schema, values, sample_weight = self._read_fit_input(X, sample_weight)
        encoding = fit_mixed_encoding(schema, values, sample_weight)
        design = encoding.build_design(values)
        variances = np.ones_like(encoding.scales) if self.standardize else encoding.scales**2
        self.gamma_ = self._compute_gamma(design, variances, sample_weight)
        self._variable_weights = np.append(variances, [self.gamma_ / 2] * len(design.codes))
        distances = SquaredDistances(design, self._variable_weights)
        if isinstance(self.init, str) and self.init == "k-means++":
            result = run_lloyd(
                distances,
                sample_weight,
                self.n_clusters,
                use_modes=True,
                n_init=self.n_init,
                max_iter=self.max_iter,
                rng=np.random.default_rng(self.random_state),
            )
        else:
            centers = design.get_features(self._read_init(design.sample_count))[None]
            result = iterate_lloyd(distances, sample_weight, centers, True, self.max_iter)
        self.inertia_, self._centers, self.labels_, self.n_iter_ = result
        self._encoding = encoding
        self.cluster_centers_ = self._decode_centers(X, design)
        if self.n_iter_ == self.max_iter:
            message = f"KPrototypes did not converge in max_iter={self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[np.intp]:
        """Label each row with its nearest prototype.

        Parameters
        ----------
        X : DataFrame or array-like
            New rows. Columns are matched by name, and extra columns are ignored.

        Returns
        -------
        ndarray of shape (n_samples,)
            The cluster of each row.
        """
        chunks = map(self._compute_distances, self._encode_new_rows(X))
        return np.concatenate([distances.argmin(axis=0) for distances in chunks])

    def score(self, X: Any, y: Any = None) -> float:
        """Return minus the sum of the distances from the rows to their nearest prototypes.

        Parameters
        ----------
        X : DataFrame or array-like
            New rows, as for `predict`.
        y : None
            Ignored.

        Returns
        -------
        float
            Higher is better.
        """
        chunks = map(self._compute_distances, self._encode_new_rows(X))
        return -float(sum(distances.min(axis=0).sum() for distances in chunks))

    def _compute_distances(self, values: Floats) -> Floats:
        design = self._encoding.build_design(values)
        return SquaredDistances(design, self._variable_weights).compute(self._centers)

    def _compute_gamma(self, design: DesignMatrix, variances: Floats, weights: Floats) -> float:
        if self.gamma != "auto":
            return float(check_scalar(self.gamma, "gamma", Real, min_val=0, max_val=1e150))
        impurities = design.compute_gini_impurities(weights)
        is_mixed = len(variances) and impurities.any()
        return float(variances.mean() / impurities.mean()) if is_mixed else 1.0

    def _read_init(self, row_count: int) -> NDArray[np.intp]:
        rows = np.asarray(self.init)
        is_valid = rows.shape == (self.n_clusters,) and rows.dtype.kind in "iu"
        if not (is_valid and rows.min() >= 0 and rows.max() < row_count):
            raise ValueError(
                f'init must be "k-means++", or n_clusters={self.n_clusters} row positions from 0 '
                f"to {row_count - 1}, got {self.init!r}."
            )
        return rows

    def _decode_centers(self, X: Any, design: DesignMatrix) -> pd.DataFrame:
        encoding, schema, number_count = self._encoding, self._schema, len(design.numbers)
        values = np.tile(schema.minimum, (self.n_clusters, 1))
        numbers = self._centers[:, :number_count]
        values[:, encoding.numeric] = numbers * encoding.scales + encoding.means
        blocks = np.split(self._centers, design.starts, axis=1)[1 + number_count :]
        for index, indicators in zip(encoding.categorical, blocks, strict=True):
            values[:, index] = indicators.argmax(axis=1)
        columns: dict[Any, Any] = {}
        for index, (column, centers) in enumerate(zip(schema.columns, values.T, strict=True)):
            if column.levels and not np.isnan(centers).any():
                columns[index] = [column.levels[round(code)] for code in centers]
            elif column.variable_type == "date":
                times = to_datetime_like(to_frame(X).iloc[:, index])
                seconds = np.round(centers - schema.minimum[index], 3)
                columns[index] = times.min() + pd.to_timedelta(seconds, "s")
            else:
                columns[index] = centers + column.origin
        return pd.DataFrame(columns).set_axis(pd.Index(schema.names), axis=1)
