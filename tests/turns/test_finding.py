"""Turn finding on real speech, with synthetic line noise, tones, music and echo added."""

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import fftconvolve, lfilter

import turnjudge
from scripts.evaluate_turns import (
    RATE,
    against_words,
    as_track,
    matched,
    real_calls,
    staged_calls,
    turns_in,
    turns_of,
    unmoved,
)
from tests.audio.synthetic import encode, save
from turnjudge.turns.finding import LONGEST_FOUND_TURN, find_turns, join_pauses
from turnjudge.turns.levels import running_peak


def noise(seconds, size=3e-4, seed=0):
    return np.random.default_rng(seed).normal(0, size, round(seconds * RATE))


def tone(seconds, *hertz):
    return 0.3 * np.sin(2 * np.pi * np.outer(hertz, np.arange(round(seconds * RATE)) / RATE)).mean(axis=0)


def spaced(sounds, pause):
    return np.concatenate([np.pad(sound, (0, round(pause * RATE))) for sound in sounds])


def music(seconds=12):
    """A plucked melody in the range of the voice, over a chord."""
    steps = np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12], round(seconds / 0.4))
    decay = np.exp(-6 * np.arange(round(0.4 * RATE)) / RATE)
    melody = [sum(tone(0.4, 220 * 2 ** (step / 12) * k) / k for k in range(1, 7)) * decay for step in steps]
    return np.concatenate(melody) + tone(seconds, 110, 165, 277) / 5


NOT_SPEECH = {
    "American ring tone": lambda: spaced([tone(2, 440, 480)] * 2, 4),
    "British ring tone": lambda: spaced([spaced([tone(0.4, 400, 450)] * 2, 0.2)] * 3, 1.8),
    "European ring tone": lambda: spaced([tone(1, 425)] * 2, 4),
    "busy tone": lambda: spaced([tone(0.5, 480, 620)] * 5, 0.5),
    "recording beep": lambda: tone(0.4, 1400),
    "fast DTMF": lambda: spaced([tone(0.1, a, b) for a in (697, 770, 852, 941) for b in (1209, 1336, 1477)], 0.1),
    "slow DTMF": lambda: spaced([tone(0.25, a, b) for a in (697, 770, 852, 941) for b in (1209, 1336, 1477)], 0.6),
    "hold music": music,
    "mains hum": lambda: tone(4, 50, 100, 150, 250, 350),
    "hiss": lambda: spaced([noise(seconds, 0.05) for seconds in (0.2, 0.6, 3)], 1),
    "rumble": lambda: lfilter([1], [1, -0.98], noise(3, 0.01)),
    "crackle": lambda: 0.5 * (noise(4, 1) > 2.8),
}


@pytest.fixture(scope="module")
def calls(shared):
    return dict(real_calls(shared))


@pytest.fixture(scope="module")
def said(calls):
    """The bank's customer says `yes`, and `my name is patricia brown`."""
    spans = {"yes": (34.05, 34.5), "sentence": (13.7, 15.2)}
    return {name: calls["bank"][round(start * RATE) : round(end * RATE), 0] for name, (start, end) in spans.items()}


def line(seconds, *placed):
    """Faint line noise with each (start, samples) added."""
    samples = noise(seconds, seed=1)
    for start, sound in placed:
        samples[round(start * RATE) :][: len(sound)] += sound
    return samples


def assert_turns(found, wanted, slack=0.2):
    assert np.array(found) == pytest.approx(np.array(wanted), abs=slack)


def test_turns_cover_the_words_of_real_calls_and_little_else(shared):
    coverage, precision = against_words(shared)
    assert coverage >= 0.85
    assert precision >= 0.95


def test_the_true_turns_of_staged_calls_are_found(shared):
    calls = staged_calls(shared, 8, seed=2)
    assert np.mean([hit for samples, truth in calls for hit in matched(truth, turns_of(*samples.T)[0])]) >= 0.95


def test_shouts_and_screams_are_speech(shared):
    folder, found = shared / "corpora/ravdess", []
    turns = pd.read_csv(folder / "turns.csv")
    for turn in turns[turns.file.str.startswith("03-01-05-02")].itertuples():  # strong anger
        samples = soxr.resample(*soundfile.read(folder / turn.file), RATE)
        found += matched([(turn.start, turn.end)], turns_of(line(6, (0, samples / abs(samples).max() / 2)))[0])
    assert len(found) == 96
    assert np.mean(found) >= 0.95


@pytest.mark.parametrize("gain", [1, 0.2])
def test_a_short_yes_is_a_turn(said, gain):
    samples = line(9, (1, said["sentence"]), (6, gain * said["yes"]))
    assert_turns(turns_of(samples)[0], [(1, 2.5), (6, 6.45)])


def test_a_pause_ends_a_turn_only_if_it_is_long_or_answered(said):
    sentence = said["sentence"]
    own = line(14, (1, sentence), (3.3, sentence), (8, sentence), (10.3, sentence))
    assert_turns(turns_of(own)[0], [(1, 4.8), (8, 11.8)])
    customer, agent = turns_of(own, line(14, (9.65, said["yes"])))
    assert_turns(customer, [(1, 4.8), (8, 9.5), (10.3, 11.8)])
    assert_turns(agent, [(9.65, 10.1)])


def test_a_word_of_agreement_does_not_split_a_turn():
    assert join_pauses([(0, 2), (2.3, 4)], [(2, 2.3)]) == [(0, 4)]
    assert join_pauses([(0, 2), (3, 4)], [(0.5, 1)]) == [(0, 4)]


def test_a_monologue_is_split_at_a_pause():
    turns = join_pauses([(start, start + 4.5) for start in range(0, 200, 5)], [])
    assert len(turns) == 4
    assert max(end - start for start, end in turns) <= LONGEST_FOUND_TURN


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_alone_are_no_turns(name):
    assert turns_of(line(15, (1, NOT_SPEECH[name]()))) == [[]]


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_neither_join_nor_hide_quiet_speech(said, name):
    sound, quiet = NOT_SPEECH[name](), 0.03 * said["sentence"] / abs(said["sentence"]).max()
    after = 3.1 + len(sound) / RATE + 0.6
    samples = line(after + 3, (1, quiet), (3.1, sound), (after, quiet))
    assert_turns(turns_of(samples)[0], [(1, 2.5), (after, after + 1.5)], slack=0.3)


@pytest.mark.parametrize(("loss", "delay"), [(12, 0.02), (20, 0.15), (30, 0.45)])
def test_the_other_sides_echo_is_not_the_customer(calls, loss, delay):
    customer, agent = calls["SNG0480"][: 45 * RATE].T
    path = noise(0.05, 0.02) * np.exp(-np.arange(400) / 80)  # a handset's reflections
    path[0] = 1
    echo = np.pad(fftconvolve(agent, path), (round(delay * RATE), 0))[: len(agent)] * 10 ** (-loss / 20)
    wanted = turns_of(customer, agent)[0]
    assert_turns(turns_of(customer + echo, agent)[0], wanted)
    assert turns_of(noise(45) + echo, agent)[0] == []
    assert turns_of(customer + echo)[0] != wanted  # it does pass for speech without the other channel


def test_speaking_over_the_agent_is_kept(calls, said):
    agent = calls["SNG0480"][: 45 * RATE, 1]  # speaks from 22 to 29 s
    assert_turns(turns_of(line(45, (24, said["sentence"])) + agent / 30, agent)[0], [(24, 25.5)])


def test_turns_survive_a_noisy_line(calls):
    customer = calls["SNG0480"][: 60 * RATE, 0]
    wanted = turns_of(customer)[0]
    speech_level = np.concatenate([customer[round(a * RATE) : round(b * RATE)] for a, b in wanted]).std()
    assert_turns(turns_of(customer + noise(60, speech_level / 10 ** (10 / 20)))[0], wanted, slack=0.4)


@pytest.mark.parametrize("decibels", [-12, 12])
@pytest.mark.parametrize("name", ["SNG0072", "bank"])
def test_gain_does_not_move_turns(calls, name, decibels):
    changed = np.round(calls[name] * 10 ** (decibels / 20) * 2**15) / 2**15
    for found, wanted in zip(turns_of(*changed.T), turns_of(*calls[name].T), strict=True):
        assert_turns(found, wanted, slack=0.05)


@pytest.mark.parametrize("name", ["ULAW.wav", "IMA_ADPCM.wav", "a.ogg", "a.mp3", "a.m4a", "a.webm"])
def test_a_real_call_keeps_its_turns_in_lossy_formats(calls, tmp_path, name):
    sides, path = calls["bank"].T, tmp_path / name
    if path.suffix in (".wav", ".ogg"):
        save(path, *sides, subtype=path.stem if path.suffix == ".wav" else None)
    else:
        encode(path, *np.ascontiguousarray(sides))
    assert all(unmoved(turns_of(*sides), turns_in(path)))


def test_the_wide_rate_gives_the_same_turns(calls):
    tracks = [as_track(side, 16000) for side in calls["bank"].T]
    assert all(unmoved(turns_of(*calls["bank"].T), find_turns(tracks)))


def test_lossless_formats_give_the_same_scores(shared, calls, tmp_path):
    exact = np.round(calls["bank"] * 2**15).astype(np.int16)
    (tmp_path / "calls").mkdir()
    for subtype in ("PCM_16", "PCM_24", "PCM_32"):
        soundfile.write(tmp_path / f"calls/{subtype}.wav", exact, RATE, subtype)
    soundfile.write(tmp_path / "calls/float.wav", exact / 2**15, RATE, "FLOAT")
    soundfile.write(tmp_path / "calls/flac.flac", exact, RATE)
    soundfile.write(tmp_path / "calls/sphere.sph", exact, RATE, format="NIST")
    folder = shared / "corpora/emodb"
    labelled = pd.read_csv(folder / "turns.csv")[::8].assign(file=lambda turns: [str(folder / f) for f in turns.file])
    model = turnjudge.train(turnjudge.extract(folder, turns=labelled, band="telephone", features="extended", jobs=1))
    turns = turnjudge.score(tmp_path / "calls", model=model, customer="left", jobs=1).turns
    scores = [own[["start", "end", "p_voice", "p_dissatisfied"]].to_numpy() for _, own in turns.groupby("call")]
    assert len(scores) == 6
    assert np.nanstd(scores[0][:, -1]) > 0
    for own in scores[1:]:
        np.testing.assert_array_equal(own, scores[0])


@given(st.integers(0, 3 * RATE), st.integers(0, 10 * RATE), st.sampled_from([0, 1e-4, 1]), st.sampled_from([0, 0.4]))
def test_turns_lie_in_order_within_any_excerpt(calls, length, start, gain, offset):
    sides = calls["MUL1423"][start : start + length].T * gain + offset
    for turns in find_turns([as_track(side) for side in sides]):
        times = [time for turn in turns for time in turn]
        assert times == sorted(set(times))
        assert all(0 <= time <= length / RATE for time in times)


@given(st.lists(st.integers(-100, 0), min_size=1, max_size=60), st.integers(0, 40), st.integers(0, 40))
def test_running_peak_is_the_maximum_of_each_window(levels, before, after):
    wanted = [max(levels[max(frame - before, 0) : frame + after + 1]) for frame in range(len(levels))]
    assert running_peak(np.array(levels, float), before, after).tolist() == wanted
