"""Each sign of the phone system, on sounds whose nature is known."""

from itertools import product

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from scripts.evaluate_turns import RATE, as_track
from scripts.queue_sounds import at_level, over, sung, tone
from tests.audio.synthetic import buzz
from turnjudge.audio.mixes import hold_one_mix
from turnjudge.schema.cue import Cue
from turnjudge.turns.levels import frame_levels
from turnjudge.turns.played.announcements import announced, is_announcement
from turnjudge.turns.played.music import best_runs, is_tone, steadiness
from turnjudge.turns.played.recurrence import copies_of
from turnjudge.turns.played.signs import live_speech
from turnjudge.turns.spans import covered

RINGS = {"us": ((440, 480), (2, 4)), "uk": ((400, 450), (0.4, 0.2, 0.4, 2)), "europe": ((425,), (1, 4))}


@pytest.fixture(scope="module")
def sounds(shared):
    own = {name: soundfile.read(shared / f"calls/queue/{name}.flac")[0] for name in ("welcome", "wait", "music")}
    return own | {"call": soundfile.read(shared / "calls/spokenwoz/SNG0480.flac", 30 * RATE)[0]}


def noisy(samples, level=2e-4):
    return samples + np.random.default_rng(0).normal(0, level, samples.shape)


def played(*sides):
    return live_speech([as_track(side) for side in noisy(np.array(sides))])[1]


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=8), st.integers(1, 4))
def test_the_best_runs_are_those_of_brute_force(evidence, cost):
    def worth(mask):
        return np.dot(mask, evidence) - cost * (np.diff(np.r_[0, mask]) > 0).sum()

    assert worth(best_runs(np.array(evidence, float), cost)) == max(map(worth, product([0, 1], repeat=len(evidence))))


@pytest.mark.parametrize("rate", [8000, 16000])
def test_notes_are_steady_and_noise_and_hum_are_not(rate):
    tune = np.concatenate([buzz([(0, 1)], 0.8, 200 * 2 ** (note / 12), rate) for note in range(10)])
    assert np.median(steadiness(tune, rate)) > 0.9
    assert np.median(steadiness(noisy(0 * tune), rate)) < 0.1
    assert np.median(steadiness(buzz([(0, 8)], 8, 50, rate), rate)) < 0.1


@pytest.mark.parametrize("name", RINGS)
def test_ringing_is_a_wait_and_a_held_vowel_is_no_tone(name):
    rings = np.tile(tone(*RINGS[name]), 3)
    assert played(rings).anywhere == [pytest.approx((0, len(rings) / RATE - RINGS[name][1][-1]), abs=0.2)]
    assert not is_tone(buzz([(0, 1)], 1), RATE)


def test_a_recording_beep_and_a_keypad_make_no_wait(sounds):
    talk = sounds["call"].sum(axis=1)
    keys = np.concatenate([tone((low, 1336), (0.1, 0.4)) for low in (697, 770, 852, 941) * 3])
    assert not played(np.r_[talk[: 15 * RATE], tone((1400,), (0.4, 5)), talk[15 * RATE :], keys, talk]).anywhere


def test_a_song_is_music_though_its_words_pass_for_speech(sounds):
    song = at_level(over(sung(sounds["welcome"], 200, np.random.default_rng(0)), sounds["music"], 3), -26)
    waits = played(np.r_[song, np.zeros(RATE), sounds["call"].sum(axis=1)]).anywhere
    assert waits == [pytest.approx((0, len(song) / RATE), abs=1.5)]


@pytest.mark.parametrize("behind", ["radio", "noise", "hum"])
def test_what_lies_behind_a_conversation_is_no_wait(sounds, behind):
    left, right = sounds["call"].T
    beds = {"radio": sounds["music"][: len(left)], "noise": noisy(0 * left), "hum": buzz([(0, 30)], 30, 50)}
    left = at_level(left, -26) + at_level(beds[behind], -38)
    for waits in (played(left, right).anywhere, played(left + right).anywhere):
        assert all(end < 3.5 for _, end in waits)  # when the first word is said


def test_only_a_recording_recurs(sounds):
    welcome, pause = sounds["welcome"], np.zeros(RATE + 37)
    track = as_track(noisy(np.r_[welcome, pause, sounds["wait"], pause, 0.5 * welcome, pause, -welcome[::-1]]))
    again = (len(welcome) + len(sounds["wait"]) + 2 * len(pause)) / RATE
    assert copies_of((0.2, 6), track, frame_levels(track)) == [pytest.approx((again + 0.2, again + 6), abs=0.02)]


def test_an_announcement_in_dead_air_is_a_wait_and_a_prompt_that_is_answered_is_not(sounds):
    prompt, answer, gap = sounds["wait"], sounds["call"][: 9 * RATE, 0], np.zeros(15 * RATE)
    assert covered([(8, 40)], played(np.r_[prompt, gap, prompt, gap, prompt]).anywhere) == 1
    assert not played(np.tile(np.r_[prompt, 0 * answer], 3), np.tile(np.r_[0 * prompt, answer], 3)).anywhere


def test_a_bot_that_repeats_its_prompt_to_a_silent_caller_is_not_on_hold(sounds):
    prompt, gap = sounds["wait"], np.zeros(9 * RATE)
    bot = np.r_[sounds["welcome"], gap, prompt, gap, prompt, gap]
    assert not played(
        np.r_[np.zeros(7 * RATE), sounds["call"][3 * RATE : 5 * RATE, 0], 0 * bot[9 * RATE :]], bot
    ).anywhere


@pytest.mark.parametrize(("gain", "lag"), [(1, 0), (0.5, 0), (1, 800)])
def test_one_voice_on_both_channels_is_played(sounds, gain, lag):
    welcome, (left, right) = np.pad(sounds["welcome"], (0, RATE)), sounds["call"].T
    found = played(np.r_[gain * np.roll(welcome, lag), left], np.r_[welcome, right])
    assert found.anywhere == [pytest.approx((0, 7.3), abs=0.8)]


def test_crosstalk_is_not_played(sounds):
    left, right = sounds["call"].T
    assert not played(left + 0.3 * right, right + 0.3 * left).anywhere


def test_a_long_queue_on_both_channels_does_not_make_a_call_mono(sounds):
    queue = np.tile(sounds["music"], 15)
    assert not hold_one_mix(*(as_track(np.r_[queue, side[: 20 * RATE]]) for side in sounds["call"].T))


def test_the_words_of_a_queue_and_those_of_a_person():
    assert is_announcement("All of our agents are currently busy.")
    assert is_announcement("Ihr Anruf geht an den nächsten freien Mitarbeiter")
    assert not is_announcement("I heard that all your agents are busy for an hour!")
    words = ["Welcome.", "This", "call", "may", "be", "recorded.", "Good", "morning,", "how", "can", "I", "help?"]
    assert announced([Cue(at, at + 0.9, word) for at, word in enumerate(words)]) == [(0, 5.9)]
    assert not announced([Cue(0, 2, "Sam speaking."), Cue(2, 4, "This call may be recorded.")])
