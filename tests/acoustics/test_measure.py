"""Digital silence is left out, and what is undefined is empty and has a status, in both engines."""

import numpy as np
import pandas as pd
import pytest

from tests.audio.synthetic import RATE, buzz
from turnjudge.acoustics.measure import Settings, measure_turn

each_engine = pytest.mark.parametrize("engine", ["fast", "praat"])
VOICE = buzz([(0, 2)], 2, pitch=140)
HISS = np.random.default_rng(0).normal(0, 0.05, RATE).astype(np.float32)


def measured(samples, engine, excluded=None):
    settings = Settings("telephone", "extended", engine)
    values, status = measure_turn(samples, settings, excluded)
    assert not np.isinf(values).any()
    return pd.Series(values, settings.names), status


def assert_like_the_whole_voice(features, engine):
    whole = measured(VOICE, engine)[0]
    for name in ("intensity_min", "intensity_sd", "mfcc0_mean", "level_p10", "pitch_mean"):
        assert features[name] == pytest.approx(whole[name], abs=0.5), name
    assert features[["voiced_fraction", "pause_share", "duration"]].tolist() == pytest.approx([1, 0, 2], abs=0.01)


@each_engine
@pytest.mark.parametrize("constant", [0, 1 / 4096], ids=["zeros", "A-law's silence"])
@pytest.mark.parametrize("gap", [(0.8, 1.1), (0.8, 0.82), (0, 0.5), (1.5, 2)])
def test_digital_silence_is_left_out(engine, constant, gap):
    samples = VOICE.copy()
    samples[round(gap[0] * RATE) : round(gap[1] * RATE)] = constant
    features, status = measured(samples, engine)
    assert status == "ok"
    assert_like_the_whole_voice(features, engine)


@each_engine
def test_a_quiet_pause_is_not_left_out(engine):
    features = measured(buzz([(0, 0.8), (1.1, 2)], 2, pitch=140), engine)[0]
    assert features["intensity_range"] > 40
    assert features["pause_share"] == pytest.approx(0.15, abs=0.02)


@each_engine
def test_excluded_times_are_left_out(engine):
    samples = np.where(np.abs(np.arange(2 * RATE) / RATE - 0.95) < 0.14, buzz([(0, 2)], 2, pitch=310), VOICE)
    assert_like_the_whole_voice(measured(samples, engine, np.array([[0.8, 1.1]]))[0], engine)


@each_engine
def test_a_whisper_has_no_pitch_and_keeps_the_rest(engine):
    features, status = measured(HISS, engine)
    assert status == "unvoiced"
    assert features.filter(regex="^(pitch|semitones|jitter|harmonicity)_").isna().all()
    assert features.filter(regex=r"^(intensity|f[1-3]|mfcc\d+|level|unvoiced_high)_").notna().all()
    assert features["voiced_fraction"] == 0


@each_engine
def test_a_very_short_turn_has_only_what_fits_in_it(engine):
    features, status = measured(VOICE[: round(0.03 * RATE)], engine)
    assert status == "too short"
    assert features.filter(regex=r"^(pitch|intensity|f\d)_|voiced_fraction").isna().all()
    assert features.filter(regex="^mfcc|^duration").notna().all()


@each_engine
@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(RATE), np.full(RATE, 0.2)], ids=["empty", "zeros", "dc"])
def test_silence_has_only_a_duration(engine, samples):
    features, status = measured(samples.astype(np.float32), engine)
    assert status == "silent"
    assert features.dropna().to_dict() == {"duration": len(samples) / RATE}


@each_engine
def test_the_telephone_band_has_no_fifth_formant(engine):
    features = measured(VOICE + np.resize(HISS, len(VOICE)) / 10, engine)[0]
    assert features.filter(regex="^f5_").isna().sum() == 7
    assert features.filter(regex="^f[1-3]_").notna().all()
