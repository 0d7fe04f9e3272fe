"""One interface for fitting any scikit-learn-style clusterer or pipeline at several k."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering
from sklearn.pipeline import Pipeline
from sklearn.utils import check_scalar

from helpers._utils.threads import limit_threads_if_small
from helpers.cluster.candidates import select_medoid_candidates
from helpers.cluster.clara import CLARA
from helpers.cluster.clarans import CLARANS
from helpers.cluster.hierarchy import cut
from helpers.cluster.kprototypes import KPrototypes
from helpers.cluster.pam import PAM
from helpers.tables.conversion import Table, to_table
from helpers.tables.labels import NOISE
from helpers.validation.feature_space import FeatureSpace


class FitResult(NamedTuple):
    """The labels of one fit, and its `inertia_` if the clusterer defines its own loss."""

    labels: NDArray[np.intp]
    inertia: float | None = None


def clone_with_seed(model: Any, rng: np.random.Generator, *, replace: bool = False) -> Any:
    """Clone `model`, and set each `random_state` that is None, or with `replace` all of them."""
    if isinstance(model, type) or not hasattr(model, "fit_predict"):
        raise TypeError(
            "model must be a clusterer with a fit_predict method, such as KMeans() or PAM(), and "
            f"the table comes second; got a {type(model).__name__}."
        )
    seed = int(rng.integers(2**31))
    names = [
        name
        for name, value in model.get_params().items()
        if name.endswith("random_state") and (replace or value is None)
    ]
    return clone(model).set_params(**dict.fromkeys(names, seed))


def split_pipeline(model: Any) -> tuple[Pipeline | None, Any]:
    """Return an unfitted copy of the steps before the clusterer, if any, and the clusterer."""
    steps = []
    while isinstance(model, Pipeline):
        steps += [step for _, step in model.steps[:-1]]
        model = model.steps[-1][1]
    named_steps = [(str(index), step) for index, step in enumerate(steps)]
    return clone(Pipeline(named_steps)) if steps else None, model


def get_k_parameter(clusterer: Any) -> str | None:
    """Return the name of the parameter that sets the number of clusters, if there is one."""
    parameters = clusterer.get_params()
    return next((name for name in ("n_clusters", "n_components") if name in parameters), None)


def to_dense_table(X: Any) -> Table:
    """Convert `X` as `to_table` does, and accept a sparse matrix too."""
    return to_table(X.toarray() if sparse.issparse(X) else X)


class ClustererAdapter:
    """A clusterer or pipeline bound to a table. The preprocessing is fitted once, for all k.

    Attributes
    ----------
    model : estimator
        The clusterer or pipeline.
    table : pandas.DataFrame or numpy.ndarray
        The input of `model`.
    preprocessor : sklearn.pipeline.Pipeline or None
        The fitted steps of a pipeline before its last.
    clusterer : estimator
        `model`, or the last step of a pipeline.
    space : FeatureSpace
        The input of `clusterer`, with its metric.
    """

    def __init__(self, model: Any, X: Any) -> None:
        self.model = model
        self.table = to_dense_table(X)
        self.preprocessor, self.clusterer = split_pipeline(model)
        data = self.preprocessor.fit_transform(self.table) if self.preprocessor else X
        dense = to_dense_table(data) if self.preprocessor else self.table
        self.space = FeatureSpace(dense, self.clusterer)
        if self.space.metric == "precomputed" and sparse.issparse(data):
            raise ValueError(
                "A sparse matrix omits distances. With metric='precomputed', pass a dense matrix."
            )

    @property
    def is_precomputed(self) -> bool:
        """Whether `table` holds distances, so that it has no columns to simulate or shuffle."""
        return self.space.metric == "precomputed" and self.preprocessor is None

    def validate_ks(self, ks: Iterable[int]) -> list[int]:
        """Return the distinct values of `ks` in ascending order."""
        if get_k_parameter(self.clusterer) is None:
            raise ValueError(
                f"{type(self.clusterer).__name__} has no number of clusters to set. Use "
                "compare_with_null, bootstrap_stability, or shuffled_reference without ks."
            )
        if not isinstance(ks, Iterable):
            raise TypeError(f"ks must be an iterable of integers such as range(1, 9), got {ks!r}.")
        max_k = len(self.table) - 1
        valid = {int(check_scalar(k, "k in ks", Integral, min_val=1, max_val=max_k)) for k in ks}
        if not valid:
            raise ValueError("ks is empty.")
        return sorted(valid)

    def fit(self, k: int | None = None) -> FitResult:
        """Fit a clone of the clusterer with `k` clusters, or with its own parameters."""
        return self._fit_clone(self.clusterer, self.space.data, k)

    def fit_each(self, ks: Sequence[int | None]) -> Iterator[FitResult]:
        """Fit at each of `ks`. PAM shares one Gower matrix, and linkage shares one tree."""
        if isinstance(self.clusterer, AgglomerativeClustering) and None not in ks:
            tree = self._build_tree()
            yield from (FitResult(cut(tree, k).astype(np.intp)) for k in ks if k)
        elif len(ks) > 1 and isinstance(self.clusterer, PAM) and self.space.metric == "gower":
            yield from map(self._fit_on_matrix, ks)
        else:
            yield from map(self.fit, ks)

    def compute_loss(self, fit: FitResult) -> float:
        """Return the clusterer's own loss, or else the dispersion of its clusters."""
        return self.space.compute_dispersion(fit.labels) if fit.inertia is None else fit.inertia

    def _fit_on_matrix(self, k: int | None) -> FitResult:
        """Fit PAM on the shared Gower matrix, with the medoid candidates of a fit on the table."""
        pam, data = self.clusterer, self.space.data
        candidates = pam.medoid_candidates
        if isinstance(candidates, pd.Series):  # a matrix has no index to align it with
            return self.fit(k)
        if isinstance(candidates, str) and candidates == "complete" and self._has_missing:
            candidates = select_medoid_candidates(data, k or pam.n_clusters, pam.weights)
        model = clone(pam).set_params(
            metric="precomputed", weights=None, asymmetric=(), medoid_candidates=candidates
        )
        return self._fit_clone(model, self.space.distance_matrix, k)

    @cached_property
    def _has_missing(self) -> bool:
        return bool(np.any(pd.isna(self.space.data)))

    def _fit_clone(self, clusterer: Any, data: Table, k: int | None) -> FitResult:
        # k-medoids and k-prototypes take any table and define their own loss, also at k = 1.
        has_own_loss = isinstance(clusterer, PAM | CLARA | CLARANS | KPrototypes)
        if k == 1 and not has_own_loss:
            return FitResult(np.zeros(len(data), dtype=np.intp))
        model = clone(clusterer)
        if k and (parameter := get_k_parameter(clusterer)):
            model.set_params(**{parameter: k})
        with limit_threads_if_small(data.size):
            labels = np.maximum(model.fit_predict(data), NOISE)  # HDBSCAN also returns -2 and -3
        has_own_loss = has_own_loss or hasattr(model, "medoid_indices_")
        return FitResult(labels, model.inertia_ if has_own_loss else None)

    def _build_tree(self) -> NDArray[np.float64]:
        """Return the merges as a SciPy linkage matrix whose heights are the merge order."""
        full_tree = {"n_clusters": 1, "distance_threshold": None, "compute_full_tree": True}
        merges = clone(self.clusterer).set_params(**full_tree).fit(self.space.data).children_
        sizes = [1] * (len(merges) + 1)
        for left, right in merges:
            sizes.append(sizes[left] + sizes[right])
        columns = [merges, np.arange(len(merges)), sizes[-len(merges) :]]
        return np.column_stack(columns).astype(float)
