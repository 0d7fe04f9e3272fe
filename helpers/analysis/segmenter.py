"""The whole analysis of a table as one estimator."""

import os
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from helpers._utils.progress import create_progress_bar
from helpers._utils.threads import limit_blas_threads
from helpers.analysis.segmentation.assignment import Assigner, extract_parameters
from helpers.analysis.segmentation.dependence import (
    compute_explained_variance,
    find_leading_variable,
)
from helpers.analysis.segmentation.description import (
    MEAN,
    compute_components,
    select_typical_rows,
    summarize_segments,
)
from helpers.analysis.segmentation.naming import name_segments
from helpers.analysis.segmentation.preparation import Preparation, prepare_table
from helpers.analysis.segmentation.search import METHODS, Finding, Search, count_distinct_rows
from helpers.analysis.segmentation.storage import (
    parse_column_name,
    read_segmenter_file,
    serialize_segmenter,
)
from helpers.analysis.segmentation.verdict_text import explain_verdict
from helpers.tables.conversion import select_columns, to_frame, to_table
from helpers.tables.drift import validate_new_rows
from helpers.tables.labels import NOISE

#: To be judged, a segment needs this many rows on average, of which two are distinct.
MIN_ROWS_PER_CLUSTER = 3
MAX_CLUSTER_COUNT = 50
_SAVED_ATTRIBUTES = ("names", "verdict", "explanation", "method")


class UnsupportedSegmentsWarning(UserWarning):
    """No number of segments is supported by the data."""


class Segmenter(ClusterMixin, BaseEstimator):
    """Segment a table as it comes, name the segments, and say whether they are real.

    1. Columns. The outcome, identifiers, free text, constants and duplicates are left out. So is
       noise, from 200 rows up: a column with one mode that is independent of all the others. Skew
       is reduced.
    2. k. `compare_with_null` tests all k at once. If it finds groups, k is tried in order of
       nearness to their number, and otherwise in order of silhouette. One of the first three is
       kept if its segments are separated, or else the first k at which every segment is stable: its
       Jaccard similarity in `bootstrap_stability` is 0.75 or more. If none is, k is the number of
       groups found or else 2, with a warning.
    3. Method. `LatentClassMixture` is used, unless `KPrototypes` and `PAM` agree with each other
       more than with it, by an adjusted Rand index of 0.1: then `KPrototypes` is. The other methods
       are tried if that one misses groups that the test found, or leaves a segment empty.
    4. Verdict. Stable segments are "separated" if they are the groups that the test found, and do
       not merely restate the categories of one or two columns. Other stable segments are
       "repeatable". Unstable segments are "constructed".

    The model is fitted on at most 20,000 random rows, and judged on 1,000. All rows are labelled.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of segments, from 2 to 50.
    method : {"auto", "latent_class", "kprototypes", "pam"}, default="auto"
        The clustering method. "pam" uses Gower's distance with balanced weights.
    features : list of column names, optional
        The columns to cluster on. Only constant ones are then left out.
    outcome : column name, optional
        A column that is held out, and summarised by segment afterwards.
    random_state : int or None, default=0
        The seed.
    max_clusters : int, default=8
        The largest k that ``n_clusters="auto"`` tries.
    reduce_skew : bool, default=True
        Whether to transform skewed numbers, as `LatentClassMixture` does.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's segment, from 0 for the largest. A row with no observed feature has -1.
    n_clusters_ : int
        The number of segments.
    names_ : list of str
        Each segment's name, which is true of most of its rows. Assign to it to rename segments.
    verdict_ : {"separated", "repeatable", "constructed"}
        What the evidence allows you to claim.
    explanation_ : str
        The verdict and its evidence in words, and what to try if it is weak.
    method_ : str
        The method that was used.
    features_ : list
        The columns that were used.
    columns_ : pandas.DataFrame
        For each column of the table, its `role` ("feature", or why it was left out), its
        `variable_type`, its `missing` rate, any `note`, and whether its skew was `transformed`.
    p_value_ : float
        The result of the test against one population.
    scores_ : pandas.DataFrame
        The table of `compare_with_null` by k, and the weakest segment's `stability` where it was
        measured.
    n_rows_tested_ : int
        The number of rows behind `p_value_` and the stability.
    segments_ : pandas.DataFrame
        Each segment's `name`, `size`, `proportion` and `stability`.
    profile_ : pandas.DataFrame
        Each feature's median or proportions, by segment and for all rows, in the table's units.
    outcome_ : pandas.DataFrame or None
        The outcome's mean or proportions, in the same form.
    examples_ : pandas.DataFrame
        Three typical rows of each segment, indexed by segment.
    feature_importances_ : pandas.Series
        The proportion of each feature's variance that lies between the segments.
    leading_feature_ : column name or None
        The feature that the segments depend on most, if it also leads in refits on half samples.

    Examples
    --------
    >>> from helpers import Segmenter, make_mixed_clusters
    >>> X, _ = make_mixed_clusters(300, 3, separation=6, skew=1, n_noise=1, random_state=0)
    >>> segmenter = Segmenter(max_clusters=4).fit(X.assign(customer_id=range(300)))
    >>> segmenter.n_clusters_, segmenter.verdict_
    (3, 'separated')
    >>> segmenter.columns_["role"].tail(2).to_dict()
    {'noise_0': 'noise', 'customer_id': 'identifier'}
    """

    # The distance with which the validation functions compute this model's silhouettes.
    metric = "gower"
    weights = "balanced"
    asymmetric = ()

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        method: str = "auto",
        features: Sequence[Hashable] | None = None,
        outcome: Hashable | None = None,
        random_state: int | None = 0,
        *,
        max_clusters: int = 8,
        reduce_skew: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.features = features
        self.outcome = outcome
        self.random_state = random_state
        self.max_clusters = max_clusters
        self.reduce_skew = reduce_skew

    @limit_blas_threads
    def fit(self, X: Any, y: Any = None) -> Self:
        """Run the analysis.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The table. Its dtypes give the variable types, and values may be missing.
        y : None
            Ignored. Name the outcome's column with `outcome`.

        Returns
        -------
        Segmenter
            The fitted estimator.
        """
        if self.method not in ("auto", *METHODS):
            raise ValueError(f"method must be one of {['auto', *METHODS]}, got {self.method!r}.")
        frame, rng = to_frame(X), np.random.default_rng(self.random_state)
        # An EM run that stops early is judged like any other, by its stability.
        quiet = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
        with quiet, create_progress_bar(4, "Segmenter") as bar:
            prepared = prepare_table(frame, self.features, self.outcome, self.reduce_skew, rng)
            bar.update()
            search = Search(prepared.design, int(rng.integers(2**31)))
            methods = list(METHODS) if self.method == "auto" else [self.method]
            finding = search.run(methods, self._list_ks(search.evidence))
            bar.update()
            clusters = self._label_rows(prepared, finding)
            bar.update()
            self._record_evidence(prepared, search, finding, rng)
            self._describe_segments(frame, prepared, finding.candidate.jaccards.iloc[clusters])
        self.n_features_in_ = frame.shape[1]
        if self.verdict_ == "constructed" and self.n_clusters == "auto":
            warnings.warn(self.explanation_, UnsupportedSegmentsWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[np.intp]:
        """Assign new rows to the segments.

        Parameters
        ----------
        X : DataFrame or array-like
            New rows. The features are matched by name, and all other columns are ignored.

        Returns
        -------
        ndarray of shape (n_samples,)
            Each row's segment, an index into `names_`, or -1 if it has no observed feature.
        """
        check_is_fitted(self)
        table = to_table(X)
        if isinstance(table, np.ndarray) and hasattr(self, "columns_"):  # it has the fitted layout
            names = self.columns_.index.tolist()
            table = pd.DataFrame(select_columns(table, names), columns=names)
        table = select_columns(table, self.features_)
        values = self._assigner.schema.encode(table)
        validate_new_rows(self._assigner.schema, table, values)
        return self._assigner.assign_rows(values)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write all that `predict` needs, and the names and the verdict, to a JSON file.

        The file holds the category names and each number's range, and for "pam" the medoids.

        Parameters
        ----------
        path : str or path-like
            The file, such as "segments.json". `load_segmenter` reads it.
        overwrite : bool, default=False
            Whether an existing file may be replaced.

        Returns
        -------
        pathlib.Path
            The file.
        """
        self._validate_names()
        description = {name: getattr(self, f"{name}_") for name in _SAVED_ATTRIBUTES}
        description["outcome"] = self.outcome
        return _write_text(path, serialize_segmenter(self._assigner, description), overwrite)

    def write_report(
        self, path: str | os.PathLike[str], *, title: str = "Segments", overwrite: bool = False
    ) -> Path:
        """Write the verdict, the segments, their profiles and typical rows as one offline page.

        Parameters
        ----------
        path : str or path-like
            The file, such as "segments.html".
        title : str, default="Segments"
            The page's heading.
        overwrite : bool, default=False
            Whether an existing file may be replaced.

        Returns
        -------
        pathlib.Path
            The file.
        """
        from helpers.analysis.segmentation.html_report import render_report  # loads matplotlib

        self._validate_names()
        if not hasattr(self, "labels_"):
            raise NotFittedError(
                "A loaded Segmenter holds no rows to report on. Call write_report after fit."
            )
        return _write_text(path, render_report(self, title, self._components), overwrite)

    @property
    def segments_(self) -> pd.DataFrame:
        """Each segment's name, size, proportion and stability."""
        return self._segments.assign(name=self.names_)[["name", *self._segments]]

    @property
    def profile_(self) -> pd.DataFrame:
        """Each feature's median or proportions, by segment and for all rows."""
        return self._profile.set_axis([*self.names_, "All rows"], axis=1)

    @property
    def outcome_(self) -> pd.DataFrame | None:
        """The outcome's mean or proportions, by segment and for all rows."""
        names = [*self.names_, "All rows"]
        return None if self._outcome is None else self._outcome.set_axis(names, axis=1)

    def _list_ks(self, evidence: pd.DataFrame) -> list[int]:
        is_auto = isinstance(self.n_clusters, str) and self.n_clusters == "auto"
        name = "max_clusters" if is_auto else "n_clusters"
        k = check_scalar(getattr(self, name), name, Integral, min_val=2, max_val=MAX_CLUSTER_COUNT)
        distinct_count = count_distinct_rows(evidence)
        max_k = min(len(evidence) // MIN_ROWS_PER_CLUSTER, distinct_count // 2)
        if max_k < (2 if is_auto else k):
            raise ValueError(
                f"The features have {distinct_count} distinct rows, too few to judge "
                f"{2 if is_auto else k} segments. Add features, or group the rows with groupby."
            )
        return list(range(2, min(k, max_k) + 1)) if is_auto else [int(k)]

    def _label_rows(self, prepared: Preparation, finding: Finding) -> NDArray[np.intp]:
        """Label all rows, and return the model's clusters in order of decreasing size."""
        k = self.n_clusters_ = len(finding.candidate.jaccards)
        parameters = extract_parameters(finding.candidate.model, prepared.design)
        assigner = Assigner(prepared.schema, prepared.encoding, parameters, np.arange(k))
        clusters = assigner.assign_rows(prepared.values)
        order = np.argsort(-np.bincount(clusters + 1, minlength=k + 1)[1:], kind="stable")
        self._assigner = replace(assigner, segments=order.argsort())
        self.labels_ = np.append(self._assigner.segments, NOISE)[clusters]
        return order

    def _record_evidence(
        self, prepared: Preparation, search: Search, finding: Finding, rng: np.random.Generator
    ) -> None:
        names, method = prepared.variable_names, finding.candidate.method
        self.columns_, self.features_ = prepared.columns, prepared.schema.names
        self.method_, self.verdict_ = method, finding.verdict
        self.explanation_ = explain_verdict(finding, names, self.n_clusters == "auto")
        self.p_value_, self.n_rows_tested_ = finding.null_test.p_value, len(search.evidence)
        stabilities = {
            k: other.candidate.jaccards.min()
            for (other_method, k), other in search.findings.items()
            if other_method == method
        }
        self.scores_ = finding.null_test.table.assign(stability=pd.Series(stabilities))
        explained = compute_explained_variance(prepared.design, self.labels_[prepared.sample_rows])
        self.feature_importances_ = pd.Series(explained, pd.Index(names, tupleize_cols=False))
        model = search.create_model(method, self.n_clusters_)
        leader = find_leading_variable(
            model, search.evidence, prepared.design, int(explained.argmax()), rng
        )
        self.leading_feature_ = None if leader is None else names[leader]

    def _describe_segments(
        self, frame: pd.DataFrame, prepared: Preparation, stabilities: pd.Series
    ) -> None:
        k, features = self.n_clusters_, frame.loc[:, self.features_]
        sample, sample_labels = (
            features.iloc[prepared.sample_rows],
            self.labels_[prepared.sample_rows],
        )
        self.names_ = name_segments(sample, sample_labels, k)
        sizes = np.bincount(self.labels_ + 1, minlength=k + 1)[1:]
        self._segments = pd.DataFrame(
            {"size": sizes, "proportion": sizes / sizes.sum(), "stability": stabilities.to_numpy()}
        ).rename_axis("segment")
        self._profile = summarize_segments(features, self.labels_, k)
        self._outcome = None
        if self.outcome is not None:
            self._outcome = summarize_segments(frame.loc[:, [self.outcome]], self.labels_, k, MEAN)
        rows = select_typical_rows(prepared.design, sample_labels)
        self.examples_ = sample.iloc[rows].set_axis(pd.Index(sample_labels[rows], name="segment"))
        self._components = compute_components(prepared.design, sample_labels)

    def _validate_names(self) -> None:
        check_is_fitted(self)
        names = self.names_
        if (
            isinstance(names, dict)
            or len(set(map(str, names))) != len(names)
            or len(names) != self.n_clusters_
        ):
            raise ValueError(
                f"names_ must be a list of {self.n_clusters_} distinct names, got {names!r}."
            )
        self.names_ = list(map(str, names))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


def load_segmenter(path: str | os.PathLike[str]) -> Segmenter:
    """Read a file that `Segmenter.save` wrote. The file is JSON, so this runs none of its content.

    Parameters
    ----------
    path : str or path-like
        The file.

    Returns
    -------
    Segmenter
        An estimator with `predict`, `save`, `names_`, `n_clusters_`, `verdict_`, `explanation_`,
        `method_` and `features_`.

    Raises
    ------
    ValueError
        If the file is damaged, is no saved `Segmenter`, or comes from a later release.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from helpers import Segmenter, load_segmenter, make_mixed_clusters
    >>> X, _ = make_mixed_clusters(200, 2, random_state=0)
    >>> segmenter = Segmenter(2).fit(X)
    >>> with TemporaryDirectory() as directory:
    ...     loaded = load_segmenter(segmenter.save(f"{directory}/segments.json"))
    >>> bool((loaded.predict(X) == segmenter.labels_).all())
    True
    """
    assigner, document = read_segmenter_file(
        Path(path).expanduser(), (*_SAVED_ATTRIBUTES, "outcome")
    )
    k, features = len(assigner.segments), assigner.schema.names
    segmenter = Segmenter(k, document["method"], features, parse_column_name(document["outcome"]))
    for name in _SAVED_ATTRIBUTES:
        setattr(segmenter, f"{name}_", document[name])
    segmenter._assigner, segmenter.n_clusters_, segmenter.features_ = assigner, k, features
    return segmenter


def _write_text(path: str | os.PathLike[str], text: str, overwrite: bool) -> Path:
    path = Path(path).expanduser()
    if path.exists() and not overwrite:
        raise FileExistsError(
            f"{path} exists and was left as it is. Choose another name, or pass overwrite=True."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w" if overwrite else "x", encoding="utf-8") as file:
        file.write(text)
    return path
