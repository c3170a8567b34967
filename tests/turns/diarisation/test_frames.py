"""Frame measurements on synthetic tones whose answer is known."""

import numpy as np
import pytest
from scipy.signal import resample

from turnjudge.audio.track import Track
from turnjudge.turns.diarisation.frames import CEPSTRA, LEVEL, PITCH, analyse


def frames_of(samples, rate=8000):
    track = Track(rate)
    track.append(samples.astype(np.float32))
    return analyse(track, (0, track.seconds))


def buzz(pitch):
    """One second of harmonics with vibrato."""
    time = np.arange(8000) / 8000
    harmonics = np.arange(1, 3900 // pitch + 1)[:, None]
    return 0.1 * (np.sin(2 * np.pi * harmonics * (pitch * time + 0.6 * np.sin(2 * np.pi * 8 * time))) / harmonics).sum(
        0
    )


@pytest.mark.parametrize("pitch", [90, 125])
def test_pitch_is_that_of_the_tone(pitch):
    assert 8000 * np.exp(np.median(frames_of(buzz(pitch)).values[:, PITCH])) == pytest.approx(pitch, rel=0.1)


def test_gain_moves_the_level_alone():
    loud, soft = (frames_of(gain * buzz(125)).values for gain in (1, 0.01))
    np.testing.assert_allclose(loud[:, LEVEL] - soft[:, LEVEL], 40, atol=0.01)
    np.testing.assert_allclose(loud[:, :CEPSTRA], soft[:, :CEPSTRA], atol=0.01)


def test_both_rates_give_the_same_cepstra():
    noise = np.random.default_rng(0).normal(0, 0.1, 8000)
    narrow, wide = frames_of(noise), frames_of(resample(noise, 16000), 16000)
    np.testing.assert_allclose(narrow.values[1:-1, :CEPSTRA], wide.values[1:-1, :CEPSTRA], atol=0.1)


def test_digital_silence_is_finite_and_not_strong():
    samples = buzz(125)
    samples[3200:4800] = 0
    frames = frames_of(samples)
    assert np.isfinite(frames.values).all()
    assert not frames.strong[22:28].any()
    assert frames.strong[:18].all()
