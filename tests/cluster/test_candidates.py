import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from helpers import CLARA, CLARANS, PAM, gower_matrix
from helpers.cluster import candidates as candidates_module
from helpers.cluster.candidates import select_medoid_candidates
from tests.references import compute_loss, compute_reference_gower, make_random_table

ESTIMATORS = pytest.mark.parametrize("cls", [PAM, CLARA, CLARANS])


def make_incomplete_blobs(missing_rate, n=1200, seed=0):
    X, labels = make_blobs(n, 6, centers=4, cluster_std=2.5, random_state=seed)
    X[np.random.default_rng(seed).random(X.shape) < missing_rate] = np.nan
    has_value = ~np.isnan(X).all(axis=1)
    return X[has_value], labels[has_value]


@ESTIMATORS
@pytest.mark.parametrize("missing_rate", [0.05, 0.3])
def test_missing_values_do_not_choose_the_medoids(cls, missing_rate):
    X, labels = make_incomplete_blobs(missing_rate)
    default = cls(4, random_state=0).fit(X)
    textbook = cls(4, medoid_candidates="all", random_state=0).fit(X)
    assert not np.isnan(default.cluster_centers_).any()
    assert np.isnan(textbook.cluster_centers_).any()
    scores = [adjusted_rand_score(labels, model.labels_) for model in (default, textbook)]
    assert scores[0] > scores[1]


@ESTIMATORS
@pytest.mark.parametrize("missing_rate", [0, 0.1])
def test_a_group_that_lacks_a_column_gets_its_medoid(cls, missing_rate):
    X, labels = make_incomplete_blobs(missing_rate, 2400)
    X[labels == 2, 0] = np.nan
    X, labels = X[has_value := ~np.isnan(X).all(axis=1)], labels[has_value]
    model = cls(4, random_state=0).fit(X)
    assert sorted(labels[model.medoid_indices_]) == [0, 1, 2, 3]
    assert np.isnan(model.cluster_centers_).sum() == 1


def test_a_table_without_complete_rows_uses_its_most_complete_ones():
    X = np.random.default_rng(0).normal(size=(400, 40))
    X[np.random.default_rng(1).random(X.shape) < 0.3] = np.nan
    is_candidate, missing_counts = select_medoid_candidates(X, 3), np.isnan(X).sum(axis=1)
    assert 20 <= is_candidate.sum() < 60
    assert missing_counts[is_candidate].max() < missing_counts[~is_candidate].min()


def test_too_few_distinct_complete_rows_make_every_row_a_candidate():
    X = np.array([[0, 0]] * 40 + [[1, np.nan], [2, np.nan]])
    assert select_medoid_candidates(X, 3).all()
    assert len(set(PAM(3).fit_predict(X))) == 3


@pytest.mark.parametrize("has_incomplete_group", [False, True])
def test_sampling_the_patterns_keeps_the_candidates(has_incomplete_group, monkeypatch):
    X, labels = make_incomplete_blobs(0.05)
    X[(labels == 2) & has_incomplete_group, 0] = np.nan
    expected = select_medoid_candidates(X, 4)
    monkeypatch.setattr(candidates_module, "MAX_QUERY_COUNT", 50)
    assert_array_equal(select_medoid_candidates(X, 4), expected)


def test_an_unweighted_column_does_not_count():
    assert select_medoid_candidates(make_random_table(0)[["complete", "day"]], 2, {"day": 0}).all()


@pytest.mark.parametrize("seed", range(3))
def test_candidates_do_not_depend_on_the_order_of_rows_or_columns(seed):
    X, labels = make_incomplete_blobs(0.1, 500, seed)
    X[labels == 0, 0] = np.nan
    order = np.random.default_rng(seed).permutation(len(X))
    expected = select_medoid_candidates(X, 4)[order]
    assert_array_equal(select_medoid_candidates(X[order, ::-1], 4), expected)


@pytest.mark.parametrize("weights", [None, "balanced"])
@pytest.mark.parametrize("k", [2, 5])
def test_a_shared_matrix_gives_the_result_of_the_table(k, weights):
    table, options = make_random_table(0, 300), {"weights": weights, "asymmetric": ["rare"]}
    mask = select_medoid_candidates(table, k, weights)
    expected = PAM(k, random_state=0, **options).fit(table).labels_
    D = gower_matrix(table, dtype="float32", **options)
    for candidates in (mask, mask.nonzero()[0].tolist(), pd.Series(mask)):
        model = PAM(k, "precomputed", medoid_candidates=candidates, random_state=0)
        assert_array_equal(model.fit_predict(D), expected)


@pytest.mark.parametrize("model", [PAM(), PAM(init="build"), CLARA(sample_size=200), CLARANS()])
def test_no_swap_among_listed_candidates_helps(model):
    table, rows = make_random_table(0, 400), [5, 50, 150, 333]
    model.set_params(n_clusters=3, medoid_candidates=rows, random_state=0).fit(table)
    D = compute_reference_gower(table)
    best_loss = min(compute_loss(D, set(rows) - {row}) for row in rows)
    assert set(model.medoid_indices_) < set(rows)
    assert model.inertia_ == pytest.approx(best_loss, rel=0.02 if type(model) is CLARA else 1e-9)


@ESTIMATORS
@pytest.mark.parametrize("candidates", ["complete", "all"])
def test_an_undefined_distance_that_no_result_needs_is_accepted(cls, candidates):
    X = np.array(
        [[0, 0], [1, 1], [2, 2], [8, 8], [9, 9], [10, 10]] * 3 + [[1, np.nan], [np.nan, 9]]
    )
    labels = cls(2, medoid_candidates=candidates, random_state=0).fit_predict(X)
    assert adjusted_rand_score(labels, np.nanmax(X, axis=1) > 5) == 1


@ESTIMATORS
@pytest.mark.parametrize("candidates", ["best", [0, 3], [-1, 0], [True], [0.5, 1], [1], [], None])
def test_invalid_candidates_raise(cls, candidates):
    with pytest.raises(ValueError, match=r"medoid_candidates must be|only 1 distinct row"):
        cls(2, medoid_candidates=candidates).fit([[0], [1], [5]])


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_are_counted_as_by_a_full_sort_with_ties(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.integers(5, size=(400, 4)) / 4  # exact in float32, with many equal distances
    X[:, 1:][rng.random((400, 3)) < 0.15] = np.nan
    X[(X[:, 0] > 0.5) & (rng.random(400) < 0.8), 1] = np.nan
    missing_counts = np.isnan(X).sum(axis=1)
    D = np.nan_to_num(np.abs(X[:, None] - X), nan=1).sum(axis=2)
    neighbors = np.lexsort([np.broadcast_to(missing_counts, D.shape), D])[:, :20]
    expected = (missing_counts[neighbors] < missing_counts[:, None]).mean(axis=1) <= 0.25
    assert 0 < expected[missing_counts > 0].mean() < 1
    monkeypatch.setattr(candidates_module, "_DISTANCES_PER_CHUNK", 20_000)
    assert_array_equal(select_medoid_candidates(X, 3), expected)
