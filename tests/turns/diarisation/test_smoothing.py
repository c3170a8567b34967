"""The forward-backward pass against a sum over every path."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from turnjudge.turns.diarisation.smoothing import smooth


@given(st.lists(st.tuples(st.floats(-8, 8), st.floats(0.001, 0.999)), min_size=1, max_size=8))
def test_it_matches_the_sum_over_all_paths(frames):
    evidence, chances = (np.array(column) for column in zip(*frames, strict=True))
    paths = np.array(list(product([0, 1], repeat=len(frames))))
    scores = paths @ evidence + np.log(np.where(np.diff(paths) != 0, chances[1:], 1 - chances[1:])).sum(axis=1)
    expected = [logsumexp(scores[states == 1]) - logsumexp(scores[states == 0]) for states in paths.T]
    np.testing.assert_allclose(smooth(evidence, chances), expected, atol=1e-6)


def test_a_long_certain_run_stays_finite():
    assert np.isfinite(smooth(np.full(100_000, 50.0), np.full(100_000, 0.002))).all()
