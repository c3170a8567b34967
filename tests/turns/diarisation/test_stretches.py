"""Stretches, pauses and the sample of a long call."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnjudge.turns.diarisation.stretches import Pause, join_touching, pauses_between, sample


@given(st.lists(st.tuples(st.floats(-0.08, 1), st.floats(0.15, 2)), min_size=1, max_size=60))
def test_stretches_cover_the_speech_once(steps):
    ends = np.cumsum(np.sum(steps, axis=1))
    speech = [(end - length, end) for end, (_, length) in zip(ends, steps, strict=True)]
    stretches = np.array(join_touching(speech))
    assert (np.diff(stretches.ravel()) >= 0).all()
    assert np.diff(stretches).max() <= 20
    for time in np.mean(speech, axis=1):
        assert ((stretches[:, 0] <= time) & (time <= stretches[:, 1])).any()


def test_pauses_are_sorted_by_length():
    assert pauses_between([(0, 1), (1, 2), (2.1, 3), (4, 5)]).tolist() == [Pause.NONE, Pause.SHORT, Pause.LONG]


def test_a_short_call_is_sampled_whole():
    assert sample([(3.0 * number, 3.0 * number + 2) for number in range(100)]) == list(range(100))


@pytest.mark.parametrize("length", [0.15, 2.0, 20.0])
def test_four_hours_are_sampled_from_the_opening_on_within_a_bound(length):
    stretches = [(start, start + length) for start in np.arange(0, 4 * 3600, length + 0.2)]
    chosen = sample(stretches)
    assert chosen[:2] == [0, 1]
    assert chosen[-1] > 0.8 * len(stretches)
    assert len(chosen) * max(length, 1) <= 350
