import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from helpers.validation.valleys import find_nearest_rows


@pytest.mark.parametrize("shape", [(3, 1), (40, 2), (300, 7), (90, 90)])
def test_nearest_rows_match_scikit_learn(shape):
    features = np.random.default_rng(0).normal(size=shape)
    expected = NearestNeighbors().fit(features).kneighbors(None, min(60, shape[0] - 1), False)
    np.testing.assert_array_equal(find_nearest_rows(features), expected)
