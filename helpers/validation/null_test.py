"""A Monte Carlo test of "one population" against "clusters", over all k at once.

The same statistics are computed on the table and on samples from its null model. Each is
standardised by its null distribution, and the largest is compared with the largest in each sample.
That is the maxT adjustment of Westfall and Young, so trying many k costs no false positives.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score
from sklearn.utils import check_scalar

from helpers._utils.progress import create_progress_bar
from helpers._utils.threads import limit_blas_threads
from helpers.tables.conversion import to_frame
from helpers.validation.adapter import (
    ClustererAdapter,
    clone_with_seed,
    get_k_parameter,
    split_pipeline,
    to_dense_table,
)
from helpers.validation.feature_space import count_clusters, take_rows
from helpers.validation.margins import Floats, scan_valleys
from helpers.validation.null_model import GaussianCopula
from helpers.validation.valleys import (
    Valleys,
    encode_features,
    find_nearest_rows,
    measure_isolation,
    measure_valleys,
)

SIGNIFICANCE_LEVEL = 0.05
#: The silhouette is no evidence if one cluster has more than this proportion of the rows.
MAX_CLUSTER_RATE = 0.93
#: With fewer null samples, no p-value can reach the significance level.
MIN_DRAWS = 19
#: The k with the best silhouette is accepted if all its valleys are at least this deep.
MIN_SUPPORTING_DEPTH = 1.5
#: No real population is exactly a Gaussian copula, and with enough rows a plain test would detect
#: that. So an observed statistic is first lowered by its absolute tolerance, and by this proportion
#: of its null mean.
RELATIVE_TOLERANCE = 0.25


class Statistic(NamedTuple):
    """The absolute tolerance of a test statistic, and lower bounds on its null distribution."""

    tolerance: float
    #: A flat density has shallow valleys by chance, even where the null model's density has a peak.
    min_mean: float
    min_deviation: float


STATISTICS = {
    "silhouette": Statistic(0.03, 0.0, 0.02),
    "valley": Statistic(0.5, 1.0, 0.5),
    "mixed_valley": Statistic(0.7, 1.0, 0.7),
    "column_valley": Statistic(0.0, 1.0, 0.5),
}


@dataclass(frozen=True, eq=False)
class NullTestResult:
    """The result of `run_null_test`. `compare_with_null` describes the attributes."""

    p_value: float
    n_clusters: int
    table: pd.DataFrame
    labels: pd.DataFrame
    n_modes: dict[Hashable, int]
    n_rows: int
    n_rows_tested: int


class _Measurement(NamedTuple):
    statistics: Floats  #: shape (statistics, ks)
    labelings: list[NDArray[np.intp]]
    valleys: list[Valleys]


@limit_blas_threads
def run_null_test(
    model: Any,
    X: Any,
    ks: Iterable[int] | None = range(2, 9),
    *,
    n_draws: int = 20,
    max_rows: int | None = 1000,
    random_state: int | np.random.Generator | None = 0,
) -> NullTestResult:
    """Compute the numbers of `compare_with_null`, which describes the parameters."""
    rng = np.random.default_rng(random_state)
    model = clone_with_seed(model, rng)
    check_scalar(n_draws, "n_draws", Integral, min_val=MIN_DRAWS)
    table = to_dense_table(X)
    row_count, index = len(table), to_frame(table).index
    validate_has_columns(model)
    if max_rows is not None:
        check_scalar(max_rows, "max_rows", Integral, min_val=3)
    # The parameters of a model without k, such as DBSCAN's radius, suit one density of rows.
    has_k = _has_k(split_pipeline(model)[1])
    if has_k and max_rows is not None and row_count > max_rows:
        rows = np.sort(rng.choice(row_count, max_rows, replace=False))
        table, index = take_rows(table, rows), index[rows]
    adapter = ClustererAdapter(model, table)
    tested_ks = _select_ks(adapter, ks if has_k else None)

    null_model = GaussianCopula(rng).fit(table)
    with create_progress_bar(n_draws + 1, "Null model") as bar:
        observed = _measure(adapter, tested_ks, null_model, rng)
        null = np.empty((n_draws, *observed.statistics.shape))
        for statistics in null:
            bar.update()
            sample = ClustererAdapter(model, null_model.sample(rng))
            statistics[:] = _measure(sample, tested_ks, null_model, rng).statistics

    evidence = observed.statistics.copy()
    evidence[0] *= [not _splits_off_outliers(labels) for labels in observed.labelings]
    # Dependence that the copula cannot imitate also raises the silhouette, but makes no valley.
    evidence[0] *= evidence[1:3].max(axis=0) > MIN_SUPPORTING_DEPTH
    scores, p_values = compute_adjusted_p_values(evidence, null)
    k_index = pd.Index(
        [k or count_clusters(observed.labelings[0]) for k in tested_ks], dtype=int, name="k"
    )
    result = _build_table(observed, null, p_values).set_axis(k_index)
    n_clusters = 1
    if p_values.min() <= SIGNIFICANCE_LEVEL:
        mode_count = max(null_model.n_modes_.values(), default=1)
        n_clusters = _choose_n_clusters(result, observed.valleys, scores[0], mode_count)
    if n_clusters > 1 and None not in tested_ks:
        candidates = k_index[k_index >= n_clusters]
        n_clusters = int(candidates[0] if len(candidates) else k_index[-1])
    labels = pd.DataFrame(np.transpose(observed.labelings), index=index, columns=k_index)
    return NullTestResult(
        float(p_values.min()),
        n_clusters,
        result,
        labels,
        null_model.n_modes_,
        row_count,
        len(index),
    )


def validate_has_columns(model: Any) -> None:
    """Reject a model that takes a distance matrix, from which no null model can be fitted."""
    preprocessor, clusterer = split_pipeline(model)
    if preprocessor is None and getattr(clusterer, "metric", None) == "precomputed":
        raise ValueError(
            "The null model needs the table's columns, not its distances. Compute them in a "
            "pipeline: make_pipeline(FunctionTransformer(gower_matrix), model)."
        )


def compute_adjusted_p_values(observed: Floats, null: Floats) -> tuple[Floats, Floats]:
    """Return the standardised statistics, and their p-values adjusted for taking the largest.

    `observed` has shape (statistics, ks), and `null` has shape (draws, statistics, ks).
    """
    tolerance, min_mean, min_deviation = np.array(list(STATISTICS.values())).T[:, :, None]
    mean = np.maximum(null.mean(axis=0), min_mean)
    deviation = np.maximum(null.std(axis=0, ddof=1), min_deviation)
    scores = (observed - mean - tolerance - RELATIVE_TOLERANCE * mean) / deviation
    null_maxima = ((null - mean) / deviation).max(axis=(1, 2))
    exceedances = (null_maxima >= scores[..., None]).sum(axis=-1)
    return scores, (1 + exceedances) / (1 + len(null))


def _splits_off_outliers(labels: NDArray[np.intp]) -> bool:
    """Whether one cluster has nearly all rows, which gives heavy tails a high silhouette."""
    return bool(np.unique(labels, return_counts=True)[1].max() > MAX_CLUSTER_RATE * len(labels))


def _has_k(clusterer: Any) -> bool:
    parameter = get_k_parameter(clusterer)
    return parameter is not None and clusterer.get_params()[parameter] is not None


def _select_ks(adapter: ClustererAdapter, ks: Iterable[int] | None) -> Sequence[int | None]:
    """Return the values of `ks` above 1, or [None] to fit the model with its own parameters."""
    if ks is None:
        return [None]
    if not (selected := [k for k in adapter.validate_ks(ks) if k > 1]):
        raise ValueError("ks needs a number of clusters above 1.")
    return selected


def _measure(
    adapter: ClustererAdapter,
    ks: Sequence[int | None],
    null_model: GaussianCopula,
    rng: np.random.Generator,
) -> _Measurement:
    """Cluster one table at each k, and compute `STATISTICS`."""
    labelings = [fit.labels for fit in adapter.fit_each(ks)]
    features = encode_features(adapter.table, null_model, rng)
    neighbors = find_nearest_rows(features.continuous)
    valleys = [
        max(
            measure_valleys(features.continuous, labels, refine=True),
            measure_isolation(neighbors, labels),
            key=lambda valley: (valley.group_count, valley.max_depth),
        )
        for labels in labelings
    ]
    mixed = [measure_valleys(features.mixed, labels, refine=False) for labels in labelings]
    column_depth = max((scan_valleys(column)[0] for column in features.observed), default=0.0)
    statistics = [
        np.nan_to_num(adapter.space.compute_silhouettes(labelings)),
        [valley.max_depth for valley in valleys],
        [valley.max_depth for valley in mixed],
        [column_depth] * len(ks),
    ]
    return _Measurement(np.array(statistics), labelings, valleys)


def _build_table(observed: _Measurement, null: Floats, p_values: Floats) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for index, name in enumerate(list(STATISTICS)[:-1]):  # the last does not depend on k
        columns[name] = observed.statistics[index]
        columns[f"{name}_null"] = null[:, index].mean(axis=0)
        columns[f"{name}_null_high"] = null[:, index].max(axis=0)
    columns["n_groups"] = [valley.group_count for valley in observed.valleys]
    columns["agreement"] = [
        adjusted_rand_score(labels, valley.labels)
        for labels, valley in zip(observed.labelings, observed.valleys, strict=True)
    ]
    columns["p_value"] = p_values[:-1].min(axis=0)
    return pd.DataFrame(columns)


def _choose_n_clusters(
    table: pd.DataFrame, valleys: list[Valleys], silhouette_scores: Floats, mode_count: int
) -> int:
    """Return the number of groups in a table that has some.

    Deep valleys and modes are counted. Shallow valleys count too at the k with the best
    standardised silhouette. Without valleys, as in a table of categories, the silhouette decides.
    """
    is_significant = table["p_value"].to_numpy() <= SIGNIFICANCE_LEVEL
    count = max(mode_count, *(valley.group_count for valley in valleys))
    best = int(silhouette_scores.argmax())
    k = int(table.index[best])
    if is_significant[best] and (valleys[best].depths > MIN_SUPPORTING_DEPTH).sum() == k - 1:
        count = max(count, k)
    if count == 1:
        count = int(table.index[int(np.where(is_significant, table["silhouette"], -1).argmax())])
    return max(count, 2)
