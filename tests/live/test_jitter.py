"""Frames that are lost, late or repeated."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from turnjudge.live.jitter import JitterBuffer

FRAMES = np.arange(1, 2 * 100 * 160 + 1, dtype=np.int16).reshape(2, 100, 160)
IN_ORDER = [(track, number) for number in range(100) for track in (0, 1)]


def played(arrivals, stamp=lambda number: 160 * number):
    buffer = JitterBuffer(8000)
    blocks = [block for track, at in arrivals for block in buffer.add(track, stamp(at), FRAMES[track, at])]
    return np.hstack([*blocks, *buffer.rest()]), buffer


@given(st.randoms(use_true_random=True))
def test_frames_that_are_a_little_late_or_come_twice_change_nothing(random):
    repeated = random.sample(IN_ORDER, 20)
    samples, buffer = played(sorted(IN_ORDER + repeated, key=lambda frame: frame[1] + random.uniform(0, 4)))
    assert (samples == FRAMES.reshape(2, -1)).all() and (buffer.lost, buffer.dropped) == (0, 20 * 160)


def test_a_lost_or_very_late_frame_is_silence_and_moves_nothing():
    samples, buffer = played([*(frame for frame in IN_ORDER if frame not in [(0, 10), (1, 50)]), (1, 50)])
    expected = FRAMES.copy()
    expected[0, 10] = expected[1, 50] = 0
    assert (samples == expected.reshape(2, -1)).all() and (buffer.lost, buffer.dropped) == (160, 160)


def test_stamps_may_wobble():
    samples, buffer = played(IN_ORDER, lambda number: 160 * number + 24 * (number % 3))
    assert (samples == FRAMES.reshape(2, -1)).all() and not buffer.lost + buffer.dropped


def test_one_track_may_run_a_second_behind():
    samples, _ = played(sorted(IN_ORDER, key=lambda frame: frame[1] * (1 + frame[0] / 2)))
    assert (samples == FRAMES.reshape(2, -1)).all()


def test_a_track_that_is_absent_is_not_waited_for():
    buffer = JitterBuffer(8000)
    assert sum(block.shape[1] for at in range(50) for block in buffer.add(0, 160 * at, FRAMES[0, at])) == 8000
