"""Packing turns into windows loses and repeats nothing, and telling loops from people who repeat themselves."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from turnjudge.pretrained.recogniser import LONGEST_WINDOW, Heard, Word
from turnjudge.transcription.inventions import is_invented, looped
from turnjudge.transcription.windows import LONG, NO_TURN, SHORT, spectra_of, windows_of


@given(st.lists(st.integers(0, 9000), max_size=12), st.sampled_from([SHORT, LONG]))
def test_every_spectrum_is_in_one_window_that_whisper_can_take(lengths, usual):
    turns = [np.random.default_rng(length).uniform(1, 2, (length, 2)) for length in lengths]
    windows = list(windows_of(enumerate(turns), usual))
    assert all(0 < len(window.power) <= LONGEST_WINDOW - 100 and window.turns.max() > NO_TURN for window in windows)
    for number, power in enumerate(turns):
        own = [window.power[window.turns == number] for window in windows]
        np.testing.assert_array_equal(np.concatenate([power[:0], *own]), power)


def test_windows_end_between_turns():
    windows = list(windows_of((number, np.ones((330, 2))) for number in range(40)))
    assert len(windows) > 8 and all(window.turns[-1] == NO_TURN for window in windows)


def test_gain_changes_nothing_and_pauses_are_shortened():
    sound = np.random.default_rng(0).normal(0, 0.1, 4000).astype(np.float32)
    short, long = (np.r_[sound, np.zeros(pause, np.float32), sound] for pause in (8000, 24_000))
    np.testing.assert_allclose(spectra_of(short / 50, 8000, 80), spectra_of(short, 8000, 80), rtol=0.01, atol=1e-6)
    assert abs(len(spectra_of(long, 8000, 80)) - len(spectra_of(short, 8000, 80))) <= 2
    assert not len(spectra_of(np.zeros(8000, np.float32), 8000, 80))


def heard(*parts, is_cut_off=False):
    """Each part is some words, and the spectra that each of them lasts."""
    texts = [(text, length) for words, length in parts for text in words.split()]
    ends = np.cumsum([length for _, length in texts])
    words = [Word(f" {text}", end - length, end, 0.9) for (text, length), end in zip(texts, ends, strict=True)]
    return Heard(words, 0.0, is_cut_off)


def test_a_loop_is_found_and_a_caller_who_insists_is_not():
    assert not looped(heard(("No, no, no, no, no! I said Tuesday. I said Tuesday.", 25)))
    assert looped(heard(("I said Tuesday.", 25), ("I said Tuesday. I said Tuesday.", 2))) == set(range(3, 9))
    assert looped(heard(("Well, thank you. Thank you. Thank you. Thank", 25), is_cut_off=True)) == set(range(3, 8))
    assert not looped(heard(("4111", 80), ("1111 1111 1111", 2)))


def test_guesses_are_inventions_unless_they_may_be_a_number():
    assert is_invented([Word(" you", 0, 9, 0.3)], no_speech=0.8) and not is_invented([Word(" you", 0, 9, 0.3)], 0.1)
    assert not is_invented([Word(" 4111", 0, 9, 0.01)], no_speech=0.8)
