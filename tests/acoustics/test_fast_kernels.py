"""The fast engine's parts against NumPy and known answers, and its promises about input and determinism."""

import dataclasses
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import lfilter

from turnjudge.acoustics import fast
from turnjudge.acoustics.bands import BANDS
from turnjudge.acoustics.fast.lanes import LANES, gather, load, store, total
from turnjudge.acoustics.fast.roots import polynomial_roots
from turnjudge.acoustics.paper import paper_features
from turnjudge.acoustics.silence import find_gaps
from turnjudge.compiled import kernel

each_band = pytest.mark.parametrize("band", BANDS.values(), ids=list(BANDS))
CHECKING_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK") == "1"


def vowel(rate, pitch=125, resonances=(600, 1300, 2400, 3300), seconds=0.6):
    samples = lfilter([1], [1, -0.96], np.arange(round(seconds * rate)) % (rate // pitch) == 0)
    for hertz in resonances:
        radius = np.exp(-np.pi * 80 / rate)
        samples = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / rate), radius**2], samples)
    return (0.5 * samples / np.abs(samples).max()).astype(np.float32)


def assert_identical(first, second):
    for one, other in zip(dataclasses.astuple(first), dataclasses.astuple(second), strict=True):
        np.testing.assert_array_equal(one[0], other[0])
        np.testing.assert_array_equal(one[1], other[1])


def test_a_synthetic_vowel_has_its_pitch_and_formants():
    contours = fast.analyse(vowel(8000), BANDS["telephone"])
    np.testing.assert_allclose(contours.pitch.values[5:], 125, rtol=1e-3)
    assert contours.periodicity.values[5:].min() > 0.99
    np.testing.assert_allclose(np.median(contours.formants.values, axis=0), [600, 1300, 2400, 3300, np.nan], rtol=0.03)


@each_band
def test_a_sine_of_one_pascal_has_94_decibels(band):
    samples = np.sqrt(2) * np.sin(2 * np.pi * 500 * np.arange(band.rate) / band.rate)
    np.testing.assert_allclose(fast.analyse(samples, band).intensity.values, 93.98, atol=0.01)


@given(st.integers(0, 2**32), st.integers(1, 40), st.sampled_from([8, 10]))
def test_roots_are_found_whatever_came_before(seed, count, degree):
    rng, wanted = np.random.default_rng(seed), []
    for pairs in rng.integers(degree // 2 - 2, degree // 2 + 1, count):
        upper = rng.uniform(0.3, 0.999, pairs) * np.exp(1j * rng.uniform(0.05, 3.1, pairs))
        wanted.append(np.concatenate((upper, upper.conj(), rng.uniform(-1, 1, degree - 2 * pairs))))
    polynomials = np.array([np.poly(roots).real for roots in wanted])
    kind = rng.integers(0, 8, count)
    polynomials[kind == 0, 1:], polynomials[kind == 1, 1:] = np.nan, 0  # silence; all roots in one place
    parts = polynomial_roots(polynomials)
    distances = np.abs((parts[:, :degree] + 1j * parts[:, degree:])[:, :, None] - np.array(wanted)[:, None, :])
    assert (distances.min(axis=1)[kind > 1] < 1e-4).all()
    assert np.isnan(parts[kind == 0]).all()


@each_band
def test_contours_depend_on_the_samples_alone(band):
    samples = vowel(band.rate) + np.random.default_rng(0).normal(0, 0.01, round(0.6 * band.rate)).astype(np.float32)
    kept, first = samples.copy(), fast.analyse(samples, band)
    fast.analyse(np.full(3 * band.rate, 1e3, np.float32), band)  # leaves other numbers in freed memory
    frozen = np.frombuffer(samples.tobytes(), np.float32)
    forms = [samples, samples.astype(np.float64), frozen, np.repeat(samples, 2)[::2], np.pad(samples, 1)[1:-1]]
    with ThreadPoolExecutor(2) as pool:
        for again in pool.map(lambda form: fast.analyse(form, band), forms):
            assert_identical(first, again)
    np.testing.assert_array_equal(samples, kept)


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(1, 400)), max_size=8))
def test_gaps_are_the_constant_runs_of_a_packet_or_more(pieces):
    samples = np.repeat(*np.array(pieces, int).reshape(-1, 2).T).astype(np.float32)
    edges = np.flatnonzero(np.diff(samples, prepend=np.nan, append=np.nan) != 0)
    runs = np.column_stack((edges[:-1], edges[1:]))
    np.testing.assert_array_equal(find_gaps(samples, 8000), runs[np.diff(edges) >= 160] / 8000)


@st.composite
def sounds(draw):
    """Stretches of noise, tones and repeated patterns, at any level."""
    rng, pieces = np.random.default_rng(draw(st.integers(0, 99))), [np.empty(0)]
    for length in draw(st.lists(st.integers(1, 1500) | st.integers(1500, 12000), max_size=4)):
        pattern = np.resize(draw(arrays(np.float32, st.integers(1, 5), elements=st.floats(-1, 1, width=32))), length)
        tone = np.sin(np.arange(length) * draw(st.floats(0, np.pi)))
        piece = draw(st.sampled_from([0, 1, 2]).map([pattern, tone, rng.normal(size=length)].__getitem__))
        pieces.append(piece * draw(st.sampled_from([1, 1, 1, 0, 1e-4, 1e-30, 32768])))
    return np.concatenate(pieces).astype(np.float32)


@each_band
@given(samples=sounds())
def test_any_sound_gives_values_in_range(band, samples):
    contours = fast.analyse(samples, band)
    voiced, formants = ~np.isnan(contours.pitch.values), contours.formants.values
    assert ((contours.pitch.values[voiced] > 70) & (contours.pitch.values[voiced] < 600)).all()
    assert ((contours.periodicity.values[voiced] > 0) & (contours.periodicity.values[voiced] <= 1)).all()
    assert np.isnan(contours.periodicity.values[~voiced]).all()
    assert not ((formants < 50) | (formants > band.formant_ceiling - 50)).any()
    np.testing.assert_array_equal(formants, np.sort(formants, axis=1))
    assert all(np.isfinite(contour.values).all() for contour in (contours.intensity, contours.spectrum, contours.mfcc))
    assert not np.isinf(paper_features(contours, len(samples) / band.rate)).any()


@each_band
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(samples=sounds(), bad=st.sampled_from([np.nan, np.inf, -3e38]), place=st.floats(0, 1))
def test_any_sound_with_a_broken_sample_keeps_its_frames(band, samples, bad, place):
    clean = fast.analyse(samples, band)
    samples[round(place * (len(samples) - 1)) :][:1] = bad
    broken = fast.analyse(samples, band)
    assert [part[1].shape for part in dataclasses.astuple(broken)] == [p[1].shape for p in dataclasses.astuple(clean)]


@each_band
def test_any_sound_may_end_at_any_sample(band):
    samples = vowel(band.rate)
    for length in range(2300):
        assert len(fast.analyse(samples[:length], band).mfcc.times) == length // band.hop + 1


@kernel
def touch(flat, starts, loaded, stored, offset):
    store(flat, stored, load(flat, loaded))
    return total(gather(flat, starts, 0, offset))


def test_any_sound_is_really_checked():
    """Lanes are loaded by our own machine code, which would otherwise pass a bounds check by ignoring it."""
    flat, starts = np.ones(LANES + 1), np.arange(LANES)
    assert touch(flat, starts, 1, 1, 1) == LANES
    for places in [(2, 0, 0), (-1, 0, 0), (0, 2, 0), (0, 0, 2), (0, 0, -1)] if CHECKING_BOUNDS else []:
        with pytest.raises(IndexError):
            touch(flat, starts, *places)


@pytest.mark.slow
def test_kernels_stay_within_bounds():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "any_sound"]
    done = subprocess.run(command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_engine_starts_without_the_reference_libraries():
    code = """
import sys, numpy
from turnjudge.acoustics.measure import Settings, measure_turn
measure_turn(numpy.sin(numpy.arange(4000, dtype="float32")), Settings(engine="fast"))
print(*{"librosa", "parselmouth", "sklearn"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
