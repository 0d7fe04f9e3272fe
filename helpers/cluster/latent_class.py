"""A latent class model for mixed tables, fitted by expectation-maximisation (EM)."""

import warnings
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar

from helpers._utils.progress import Progress
from helpers._utils.threads import limit_blas_threads
from helpers.cluster.em import ClassParameters, EMSteps
from helpers.cluster.em_initialization import generate_memberships
from helpers.cluster.mixed_base import MixedClusterer
from helpers.cluster.mixed_encoding import fit_mixed_encoding
from helpers.cluster.skew import Floats, compute_margin
from helpers.tables.schema import Values


class _EMResult(NamedTuple):
    log_likelihood: float
    parameters: ClassParameters
    labels: NDArray[np.intp]
    iteration_count: int
    converged: bool


class LatentClassMixture(MixedClusterer):
    """A mixture in which the variables are independent within each class.

    A number is normal within a class, after a transform that reduces its skew. A category, or a
    number with two values, has its own probabilities in each class. Dates and the ranks of ordered
    categories are numbers. A missing value is left out of the likelihood. A variable that is
    unrelated to the others gets the same distribution in every class, and so has no influence.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of classes.
    reduce_skew : bool, default=True
        Whether to apply an inverse hyperbolic sine, which acts as a logarithm, to each skewed or
        heavy-tailed number.
    shrinkage : float, default=0.3
        Each class's variance is shrunk to the pooled variance, which counts as this proportion of
        an average class's rows. 0 gives free variances.
    reg_covar : float, default=0.01
        The proportion of a number's total variance that is added to its variance in each class.
        The variance hidden by tied values is added too, so that no class collapses onto one value.
    alpha : float, default=1.0
        The mean pseudo-count that is added to each category in each class, shared out in
        proportion to the categories' overall frequencies.
    n_init : int, default=2
        The number of initialisations, of which the one that leads to the highest likelihood is
        kept. They alternate between k-means on the leading principal components and k-means on all
        the variables.
    max_iter : int, default=500
        The largest number of EM iterations for each initialisation.
    tol : float, default=1e-4
        EM stops when the mean log-likelihood of a row changes by less than this.
    random_state : int, numpy.random.Generator or None, default=None
        The seed.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The most probable class of each row.
    weights_ : ndarray of shape (n_clusters,)
        The proportion of each class.
    means_ : pandas.DataFrame
        Each class's mean of each number, transformed back to the table's units: for a skewed
        number, that is its median. Dates are in seconds from the earliest, ordered levels in ranks.
    variances_ : pandas.DataFrame
        Each class's variance of each number, after any transform of its skew.
    probabilities_ : pandas.DataFrame
        The probability of each (column, level) in each class.
    n_parameters_ : int
        The number of free parameters, as `bic` counts them.
    n_iter_ : int
        The number of EM iterations of the best initialisation.
    converged_ : bool
        Whether that initialisation converged.

    References
    ----------
    Hunt, L. and Jorgensen, M. (1999). Mixture model clustering using the MULTIMIX program.
    Australian & New Zealand Journal of Statistics 41(2), 153-171.

    Examples
    --------
    >>> from helpers import LatentClassMixture, make_mixed_clusters
    >>> X, _ = make_mixed_clusters(500, 3, skew=1, n_noise=2, missing_rate=0.05, random_state=0)
    >>> bics = {k: LatentClassMixture(k, random_state=0).fit(X).bic(X) for k in range(1, 6)}
    >>> min(bics, key=bics.get)
    3
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        reduce_skew: bool = True,
        shrinkage: float = 0.3,
        reg_covar: float = 0.01,
        alpha: float = 1.0,
        n_init: int = 2,
        max_iter: int = 500,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.reduce_skew = reduce_skew
        self.shrinkage = shrinkage
        self.reg_covar = reg_covar
        self.alpha = alpha
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    @limit_blas_threads
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Estimate the parameters of the classes.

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
        LatentClassMixture
            The fitted estimator.
        """
        for name in ("shrinkage", "tol"):
            check_scalar(getattr(self, name), name, Real, min_val=0)
        for name in ("reg_covar", "alpha"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        schema, values, sample_weight = self._read_fit_input(X, sample_weight)
        encoding = fit_mixed_encoding(
            schema, values, sample_weight, binarize=True, reduce_skew=self.reduce_skew
        )
        tie_variances = [
            compute_margin(row, sample_weight).tie_variance for row in values[encoding.numeric]
        ]
        variance_floors = self.reg_covar + np.array(tie_variances)
        em = EMSteps(encoding.build_design(values))
        rng = np.random.default_rng(self.random_state)
        starts = generate_memberships(em.design, sample_weight, self.n_clusters, self.n_init, rng)
        results = [self._run_em(em, start, sample_weight, variance_floors) for start in starts]
        best = max(results, key=lambda result: result.log_likelihood)
        _, self._parameters, self.labels_, self.n_iter_, self.converged_ = best
        self._encoding = encoding
        self.weights_ = self._parameters.proportions
        per_class = 2 * len(encoding.numeric) + int((encoding.level_counts - 1).sum())
        self.n_parameters_ = self.n_clusters * (per_class + 1) - 1
        if not self.converged_:
            message = f"LatentClassMixture did not converge in max_iter={self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    @property
    def means_(self) -> pd.DataFrame:
        """Each class's mean of each number, in the table's units."""
        encoding = self._encoding
        means = self._parameters.means * encoding.scales + encoding.means
        for column, (center, scale) in zip(means.T, encoding.transforms, strict=True):
            column[:] = center + scale * np.sinh(column) if scale else column
        return pd.DataFrame(means, columns=[self._schema.names[i] for i in encoding.numeric])

    @property
    def variances_(self) -> pd.DataFrame:
        """Each class's variance of each number, after any transform of its skew."""
        variances = self._parameters.variances * self._encoding.scales**2
        return pd.DataFrame(variances, columns=self.means_.columns)

    @property
    def probabilities_(self) -> pd.DataFrame:
        """The probability of each (column, level) in each class."""
        schema = self._schema
        pairs = [
            (schema.columns[index].name, level)
            for index in self._encoding.categorical
            for level in schema.columns[index].levels
            or (schema.minimum[index], schema.maximum[index])
        ]
        columns = pd.MultiIndex.from_tuples(pairs, names=["column", "level"])
        return pd.DataFrame(self._parameters.probabilities, columns=columns)

    def predict(self, X: Any) -> NDArray[np.intp]:
        """Label each row with its most probable class.

        Parameters
        ----------
        X : DataFrame or array-like
            New rows. Columns are matched by name, and extra columns are ignored. An unseen
            category counts as missing.

        Returns
        -------
        ndarray of shape (n_samples,)
            The class of each row.
        """
        chunks = map(self._estimate_memberships, self._encode_new_rows(X))
        return np.concatenate([memberships.argmax(axis=0) for memberships, _ in chunks])

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's posterior probability of each class: its soft membership.

        Parameters
        ----------
        X : DataFrame or array-like
            New rows, as for `predict`.

        Returns
        -------
        ndarray of shape (n_samples, n_clusters)
            Each row adds up to 1.
        """
        chunks = map(self._estimate_memberships, self._encode_new_rows(X))
        return np.concatenate([memberships.T for memberships, _ in chunks])

    def score_samples(self, X: Any) -> Floats:
        """Return the log-likelihood of each row's observed values, in the table's units.

        Parameters
        ----------
        X : DataFrame or array-like
            New rows, as for `predict`.

        Returns
        -------
        ndarray of shape (n_samples,)
            A low value marks a row that no class explains.
        """
        scores = []
        for values in self._encode_new_rows(X):
            encoding, log_likelihoods = self._encoding, self._estimate_memberships(values)[1]
            for row, transform, scale in zip(
                values[encoding.numeric], encoding.transforms, encoding.scales, strict=True
            ):
                log_jacobians = transform.compute_log_derivative(row) - np.log(scale)
                log_likelihoods += np.nan_to_num(log_jacobians)
            scores.append(log_likelihoods)
        return np.concatenate(scores)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean log-likelihood of the rows.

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
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """Return the Bayesian information criterion (BIC).

        The lowest BIC can overcount groups, since correlation within one is modelled by more
        classes, or undercount them in a small table. `compare_with_null` tests for groups.

        Parameters
        ----------
        X : DataFrame or array-like
            The fitted table.

        Returns
        -------
        float
            ``-2 * log_likelihood + n_parameters_ * log(n_samples)``. Lower is better.
        """
        scores = self.score_samples(X)
        return float(-2 * scores.sum() + self.n_parameters_ * np.log(len(scores)))

    def _estimate_memberships(self, values: Values) -> tuple[Floats, Floats]:
        design = self._encoding.build_design(values)
        return EMSteps(design).run_e_step(self._parameters)

    def _run_em(
        self, em: EMSteps, memberships: Floats, sample_weight: Floats, variance_floors: Floats
    ) -> _EMResult:
        previous, total_weight = -np.inf, sample_weight.sum()
        with Progress("EM iterations", None) as progress:
            for iteration in range(1, self.max_iter + 1):
                memberships *= sample_weight
                parameters = em.run_m_step(memberships, self.shrinkage, variance_floors, self.alpha)
                memberships, log_likelihoods = em.run_e_step(parameters)
                current = float(log_likelihoods @ sample_weight / total_weight)
                if converged := abs(current - previous) < self.tol:
                    break
                previous = current
                progress.update_to(iteration)
        return _EMResult(current, parameters, memberships.argmax(axis=0), iteration, converged)
