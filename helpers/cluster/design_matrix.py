"""A mixed table as one matrix, in which k-prototypes and EM are two matrix products a step.

Each numeric variable is one feature, and each category one indicator feature. A missing value is 0
in all of them. Below the features, one row for each variable says where it is observed. Any sum
over a sample's observed variables is then linear in the sample's column of the matrix.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from helpers._utils.memory import validate_memory
from helpers.cluster.skew import Floats

#: With more indicator features than this, the matrix is sparse.
_MAX_DENSE_LEVEL_COUNT = 150


@dataclass(frozen=True)
class DesignMatrix:
    """Standardised numbers and category codes, each (variables, samples) with NaN for missing."""

    numbers: Floats
    codes: Floats  #: an unseen category is negative: observed, but with no indicator
    level_counts: NDArray[np.intp]

    @property
    def sample_count(self) -> int:
        return int(self.numbers.shape[1])

    @cached_property
    def feature_variables(self) -> NDArray[np.intp]:
        """The index of each feature's variable. The numeric variables come first."""
        counts = np.concatenate([np.ones(len(self.numbers), np.intp), self.level_counts])
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """The index of each variable's first feature."""
        return np.flatnonzero(np.diff(self.feature_variables, prepend=-1))

    @cached_property
    def is_observed(self) -> NDArray[np.bool_]:
        """Whether each value is observed, as (variables, samples)."""
        return ~np.vstack([np.isnan(self.numbers), np.isnan(self.codes)])

    @cached_property
    def matrix(self) -> Any:
        """The features and the observed indicators, as an ndarray or a sparse array."""
        level_count, number_count = int(self.level_counts.sum()), len(self.numbers)
        is_dense = level_count <= _MAX_DENSE_LEVEL_COUNT
        row_count = 2 * number_count + len(self.codes) + (level_count if is_dense else 0)
        byte_count = 24 * row_count * self.sample_count  # the parts, the matrix, and a product
        validate_memory(
            byte_count, "The encoded table", "Fit a sample, and predict the other rows."
        )
        numbers = np.where(self.is_observed[:number_count], self.numbers, 0)
        if is_dense:
            pairs = zip(self.codes, self.level_counts, strict=True)
            indicators = [codes == np.arange(float(count))[:, None] for codes, count in pairs]
            return np.vstack([numbers, *indicators, self.is_observed])
        variables, samples = np.nonzero(self.codes >= 0)
        levels = self.codes[variables, samples].astype(np.intp)
        levels += (self.starts[number_count:] - number_count)[variables]
        shape = (level_count, self.sample_count)
        blocks = [
            numbers,
            sparse.coo_array((np.ones(len(levels)), (levels, samples)), shape),
            self.is_observed,
        ]
        return sparse.vstack([sparse.coo_array(block, dtype=float) for block in blocks], "csc")

    def take_samples(self, indices: NDArray[np.intp] | slice) -> DesignMatrix:
        """Return the design matrix of some samples."""
        return DesignMatrix(self.numbers[:, indices], self.codes[:, indices], self.level_counts)

    def get_features(self, indices: NDArray[np.intp]) -> Floats:
        """Return the features of some samples, as (*indices.shape, features)."""
        columns = self.matrix[:, indices.ravel()][: len(self.feature_variables)]
        dense: Floats = columns.toarray() if sparse.issparse(columns) else columns
        return dense.T.reshape(*indices.shape, -1)

    def sum_by_variable(self, values: Floats) -> Floats:
        """Add up the last axis of `values`, which runs over the features, within each variable."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def sum_by_cluster(self, memberships: Floats) -> tuple[Floats, Floats]:
        """Return each feature's weighted sum, and each variable's weighted count of observations.

        `memberships` is (..., samples), and the results are (..., features) and (..., variables).
        """
        sums = memberships.reshape(-1, self.sample_count) @ self.matrix.T
        sums = sums.reshape(*memberships.shape[:-1], -1)
        return sums[..., : len(self.feature_variables)], sums[..., len(self.feature_variables) :]

    def evaluate(self, coefficients: Floats, intercepts: Floats) -> Floats:
        """Return ``coefficients @ features`` plus the `intercepts` of the observed variables."""
        weights = np.concatenate([coefficients, intercepts], axis=-1)
        scores: Floats = weights.reshape(-1, weights.shape[-1]) @ self.matrix
        return scores.reshape(*weights.shape[:-1], self.sample_count)

    def compute_gini_impurities(self, sample_weight: Floats) -> Floats:
        """Return each categorical variable's probability that two samples differ in it."""
        sums, counts = self.sum_by_cluster(sample_weight)
        purities = self.sum_by_variable(sums**2) / np.maximum(counts**2, np.finfo(float).tiny)
        return np.where(counts > 0, 1 - purities, 0)[len(self.numbers) :]
