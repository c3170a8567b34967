"""The fast engine against Praat and librosa: on speech, on awkward signals and on every short length."""

import dataclasses

import librosa
import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile
import soxr

import turnjudge
from turnjudge.acoustics import fast, praat
from turnjudge.acoustics.bands import BANDS
from turnjudge.acoustics.contours import MEL_BANDS, Contours
from turnjudge.acoustics.fast.resampling import DEPTH, downsample
from turnjudge.acoustics.fast.spectra import mel_filters
from turnjudge.acoustics.measure import Settings, measure_turn
from turnjudge.schema.statuses import OK

each_band = pytest.mark.parametrize("band", BANDS.values(), ids=list(BANDS))

# Relative and absolute; far tighter than users need, so that a slip shows.
TOLERANCES = {
    "pitch": (1e-3, 0),
    "periodicity": (0, 1e-3),
    "intensity": (0, 1e-3),
    "formants": (1e-2, 0),
    "mfcc": (0, 1e-2),
}


def agreement(clips, band):
    """For each contour, whether each frame is Praat's. Frame times must be equal to the bit."""
    frames = {field.name: [] for field in dataclasses.fields(Contours)}
    for clip in clips:
        samples = clip.astype(np.float32)
        ours, theirs = fast.analyse(samples, band), praat.analyse(samples, band)
        for name, found in frames.items():
            got, wanted = getattr(ours, name), getattr(theirs, name)
            np.testing.assert_array_equal(got.times, wanted.times, err_msg=f"{name} of {len(clip)} samples")
            assert got.values.shape == wanted.values.shape
            tolerance = TOLERANCES.get(name) or (0, 1e-5 * wanted.values.max(axis=1, keepdims=True) + 1e-30)
            close = np.isclose(got.values, wanted.values, *tolerance, equal_nan=True)
            found.extend(close if close.ndim == 1 else close.all(axis=1))
    return frames


def assert_agrees(clips, band, share=1.0):
    for name, frames in agreement(clips, band).items():
        assert np.mean(frames) >= share, name


def sine(hertz, rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


def noise(length):
    return np.random.default_rng(0).normal(0, 0.1, length)


def read(path, band, start, end):
    samples, rate = soundfile.read(path, always_2d=True)
    return soxr.resample(samples[round(start * rate) : round(end * rate), 0], rate, band.rate)


@each_band
@pytest.mark.parametrize(("corpus", "every"), [("emodb", 40), ("ravdess", 100)])
def test_speech(shared, band, corpus, every):
    folder = shared / "corpora" / corpus
    turns = pd.read_csv(folder / "turns.csv")[::every]
    assert_agrees([read(folder / turn.file, band, turn.start, turn.end) for turn in turns.itertuples()], band, 0.998)


@pytest.mark.parametrize("call", ["spokenwoz/SNG0072.flac", "mixed/dealer.wav", "two-files/bank-customer.wav"])
def test_real_calls(shared, call):
    band = BANDS["telephone"]
    assert_agrees([read(shared / "calls" / call, band, 0, 20)], band, 0.998)


def test_a_model_trained_with_one_engine_scores_with_the_other(shared):
    folder, call = shared / "corpora/emodb", shared / "calls/two-files/bank-customer.wav"
    turns = pd.read_csv(folder / "turns.csv")[::8].assign(file=lambda rows: [str(folder / file) for file in rows.file])
    model = turnjudge.train(turnjudge.extract(folder, turns=turns, band="telephone", features="extended", jobs=1))
    ours, praats = (
        turnjudge.score(call, model=model, customer="only", engine=engine, jobs=1).turns["p_dissatisfied"]
        for engine in ("fast", "praat")
    )
    assert ours.std() > 0.01
    np.testing.assert_allclose(ours, praats, atol=0.005)


AWKWARD = {
    "silence": lambda rate: np.zeros(rate // 2),
    "dc": lambda rate: np.full(rate // 2, 0.3),
    "faint noise on dc": lambda rate: 0.5 + noise(rate // 2) / 1000,
    "white noise": lambda rate: noise(rate // 2),
    "unscaled integers": lambda rate: np.round(noise(rate // 2) * 32768),
    "nearly nothing": lambda rate: noise(rate // 2) * 1e-20,
    "clipped": lambda rate: np.clip(20 * sine(143, rate) + noise(rate // 2), -1, 1),
    "square wave": lambda rate: np.sign(sine(143, rate)),
    "clicks": lambda rate: (np.arange(rate // 2) % 67 == 0) * 1.0,
    "tone in noise": lambda rate: sine(143, rate, 3) * 0.6 + noise(3 * rate),
    "lost packets": lambda rate: noise(rate // 2) * (np.arange(rate // 2) // (rate // 10) % 2),
    **{f"tone at {hertz}": lambda rate, hertz=hertz: sine(hertz, rate) for hertz in (50, 220.5, 440, 1000, 3900)},
    "16-bit tone": lambda rate: np.round(sine(440, rate) * 32768) / 32768,
}


@each_band
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_signals(band, name):
    assert_agrees([AWKWARD[name](band.rate)], band, 0.99)


@each_band
def test_short_clips(band):
    """Every length near one where a contour gains its first frame, and a spread of the others."""
    firsts = [round(window * band.rate) + off for window in (0.04, 0.05, 0.064) for off in range(-3, 4)]
    samples = sine(143, band.rate) + noise(band.rate // 2) / 4
    assert_agrees([samples[:length] for length in (*range(1, 12), *firsts, *range(12, 2001, 13))], band)


@each_band
def test_every_short_clip_has_values_or_a_status(band):
    samples = (sine(143, band.rate) + noise(band.rate // 2) / 4).astype(np.float32)
    settings = Settings(band.name, "paper", "fast")
    for length in range(1, 2001):
        values, status = measure_turn(samples[:length], settings)
        features = dict(zip(settings.names, values, strict=True))
        measured = np.isfinite([features[f"{track}_mean"] for track in ("pitch", "intensity", "f1")]).all()
        assert measured == (status == OK) == (length >= 0.064 * band.rate), length


@each_band
def test_mel_filters_are_librosas(band):
    wanted = librosa.filters.mel(sr=band.rate, n_fft=band.fft_size, n_mels=MEL_BANDS)
    np.testing.assert_allclose(mel_filters(band.rate, band.fft_size), wanted, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("length", [801, 2096, 2097, 5000, 20011, 1_100_000])
def test_resampling_is_praats(length):
    samples = noise(length).astype(np.float32)
    wanted = parselmouth.Sound(samples.astype(np.float64), 16000).resample(11000, DEPTH)
    got, first_time = downsample(samples, 16000, 11000)
    assert (len(got), first_time) == (wanted.n_samples, wanted.x1)
    np.testing.assert_allclose(got[DEPTH:-DEPTH], wanted.values[0, DEPTH:-DEPTH], atol=1e-9)
