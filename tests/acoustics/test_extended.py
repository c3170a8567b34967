"""The extended features on synthetic tones whose answers are known, and under a change of gain."""

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

from turnjudge.acoustics.bands import BANDS
from turnjudge.acoustics.measure import Settings, measure_turn
from turnjudge.schema.features import EXTENDED_NAMES, LEVEL_FEATURES

RATE = 8000
TIMES = np.arange(2 * RATE) / RATE


def features_of(samples, band="telephone"):
    settings = Settings(band, "extended")
    return pd.Series(measure_turn(samples.astype(np.float32), settings)[0], settings.names)


def tone(semitones=24.0, decibels=0.0, harmonics=(1, 1 / 2, 1 / 3, 1 / 4, 1 / 5), noise=1e-5):
    """Two seconds, with pitch in semitones above 55 Hz. Pitch and level may be arrays over TIMES."""
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(55 * 2 ** (semitones / 12), TIMES.shape)) / RATE
    sound = sum(size * np.sin(number * phase) for number, size in enumerate(harmonics, 1))
    return 0.2 * sound * 10 ** (decibels / 20) + np.random.default_rng(0).normal(0, noise, len(TIMES))


def assert_values(features, tolerance, **wanted):
    assert features[list(wanted)].to_dict() == pytest.approx(wanted, abs=tolerance)


def test_a_steady_tone_has_its_pitch_and_no_movement():
    features = features_of(tone())
    assert_values(features, 0.01, semitones_mean=24, semitones_p10=24, semitones_p90=24, pitch_slope_sd=0)
    assert_values(features, 0.03, pause_share=0, voiced_share=1, voiced_runs=0.5, voiced_level_mean=0)
    assert_values(features, 0.03, log_duration=np.log(2), longest_run=np.log(2), jitter_mean=np.log(0.02))


def test_a_glide_has_its_slope_and_course():
    features = features_of(tone(semitones=18 + 6 * TIMES, decibels=-5 * TIMES))
    assert_values(features, 0.002, pitch_slope_mean=0.06)
    assert_values(features, 0.02, pitch_step_mean=np.log(0.18 + 0.05), pitch_swing_mean=np.log(0.72 + 0.2))
    assert_values(features, 0.15, semitones_sd=12 / 12**0.5, semitones_p10=19.2, semitones_p90=28.8, semitones_skew=0)
    assert_values(features, 0.15, **{f"semitones_fifth{n}": 2.4 * (n - 3) for n in range(1, 6)})
    assert_values(features, 0.15, voiced_level_fifth1=4, voiced_level_fifth5=-4)
    assert features["semitones_with_voiced_level"] < -0.9


def test_harmonics_give_their_balance():
    features = features_of(tone(semitones=12 * np.log2(250 / 55), harmonics=(1, 0.5, 0, 0, 0, 0, 0, 0.1)))
    assert_values(features, 0.1, h1_h2_mean=20 * np.log10(2), brightness_mean=10 * np.log10(0.01 / 1.25))


@pytest.mark.parametrize("ratio", [10, 20])
def test_harmonicity_is_the_ratio_of_tone_to_noise(ratio):
    features = features_of(tone(harmonics=(1,), noise=0.2 / 2**0.5 / 10 ** (ratio / 20)))
    assert_values(features, 1.0, harmonicity_mean=ratio)


def test_bursts_give_their_rhythm():
    """Five bursts of 0.2 s, one every 0.4 s from 0.15 s on. The spectral window makes each 0.03 s longer."""
    features = features_of(tone(decibels=np.where((TIMES - 0.15) % 0.4 < 0.2, 0, -80)))
    assert_values(features, 0.02, pause_share=1 - 0.23 / 0.4, voiced_runs=2.5)
    assert_values(features, 0.2, mean_run=np.log(0.2), log_onset=np.log(0.15 + 0.03), log_fade=np.log(0.05 + 0.03))


@pytest.mark.parametrize(("hertz", "name"), [(1, "modulation0"), (3, "modulation2"), (6, "modulation4")])
def test_a_swell_gives_its_rate(hertz, name):
    features = features_of(tone(decibels=-3 * np.cos(2 * np.pi * hertz * TIMES)))
    assert np.exp(features[name]) > 0.9
    assert_values(features, 0.1, syllable_rate=hertz)
    assert_values(features, 0.15, voiced_level_sd=3 / 2**0.5)


def test_an_unsteady_voice_has_more_jitter_and_shimmer():
    steady, wobble = features_of(tone()), np.sin(2 * np.pi * 17 * TIMES)
    assert features_of(tone(semitones=24 + wobble / 2))["jitter_mean"] > steady["jitter_mean"] + 1
    assert features_of(tone(decibels=2 * wobble))["shimmer_mean"] > steady["shimmer_mean"] + 1


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.parametrize("decibels", [-12, 12])
def test_gain_moves_only_the_four_level_features(shared, band, decibels):
    for name in ("03a01Nc", "03a02Wb"):
        speech = soxr.resample(*soundfile.read(shared / f"corpora/emodb/{name}.flac"), BANDS[band].rate)
        before, after = features_of(speech, band), features_of(speech * 10 ** (decibels / 20), band)
        assert before[list(EXTENDED_NAMES)].notna().all()
        moved = ~np.isclose(before, after, rtol=1e-3, atol=1e-3, equal_nan=True)
        assert set(before.index[moved]) == set(LEVEL_FEATURES)
