import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from turnjudge.training.svm import eliminate


@given(st.integers(4, 120), st.integers(1, 70), st.sampled_from([0.01, 1.0, 30.0]), st.floats(0, 3))
def test_the_weights_are_those_of_liblinear_and_the_ranks_leave_no_gap(rows, columns, cost, separation):
    labels, rng = np.arange(rows) % 3 == 0, np.random.default_rng(rows)
    values = rng.normal(size=(rows, columns)) + separation * labels[:, None] * rng.random(columns)
    ranking, weights = eliminate(values, labels, cost, 5)
    peer = LinearSVC(C=cost, dual=False, tol=1e-12, max_iter=100_000).fit(values, labels)
    np.testing.assert_allclose(weights, peer.coef_[0], atol=1e-3)
    assert sorted(ranking) == [1] * min(columns, 5) + list(range(2, columns - 3))
