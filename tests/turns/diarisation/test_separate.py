"""Separation from end to end, on mono mixes of real and staged calls whose sides are known."""

from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pytest

import turnjudge
from scripts.evaluate_diarisation import compare
from scripts.evaluate_turns import RATE, as_track, during, real_calls
from scripts.mono_mixes import announced, mix_down, read, real, staged
from tests.audio.synthetic import save
from turnjudge.errors import TurnjudgeError
from turnjudge.turns.diarisation import stretches
from turnjudge.turns.diarisation.separate import separate_speakers

CALLS = ["MUL1423", "SNG0072", "SNG0480", "bank"]


@pytest.fixture(scope="module")
def sides(shared):
    return dict(real_calls(shared))


def assert_separated(mix, found):
    seconds = compare(mix, found)
    assert seconds["pure"] >= 0.9 * seconds["scored"]
    assert seconds["covered"] >= 0.75 * seconds["spoken"]


@pytest.mark.parametrize(("name", "rate"), [*((name, 8000) for name in CALLS), ("bank", 16000)])
def test_real_calls_are_separated_in_the_right_order(sides, name, rate):
    mix = mix_down(name, sides[name])
    first, second = separate_speakers(as_track(mix.samples, rate)).turns
    assert_separated(mix, (first, second))
    assert first[0] < second[0]
    assert all(start < end <= following for (start, end), (following, _) in pairwise(sorted(first + second)))


@pytest.mark.parametrize(("who", "role"), [("first", "customer"), ("second", "agent")])
def test_extract_measures_the_named_speaker_and_reports_a_refused_call(shared, sides, tmp_path, who, role):
    save(tmp_path / "both.wav", sides["SNG0480"].mean(axis=1))
    save(tmp_path / "alone.wav", sides["bank"][:, 1])
    table = turnjudge.extract(tmp_path, customer=who, jobs=1)
    assert [problem["call"] for problem in table.attrs["problems"]] == ["alone"]
    measured = table[table["pitch_mean"].notna()]
    assert set(measured["role"]) == {"customer"}
    words = pd.read_csv(shared / "calls/spokenwoz-words.csv").query(f"call == 'SNG0480' and role == '{role}'")
    clock = np.arange(0, 120, 0.01)
    scored, spoken = (during(rows[["start", "end"]].to_numpy(), clock) for rows in (measured, words))
    assert spoken[scored].mean() >= 0.9
    assert scored[spoken].mean() >= 0.7  # the words' times run on into the pauses


def test_staged_calls_meet_the_targets(shared):
    calls = staged(shared, "ravdess", "strict", 8, np.random.default_rng(2))
    total = pd.DataFrame(compare(mix, separate_speakers(as_track(mix.samples)).turns) for mix in calls).sum()
    assert not total.swapped
    assert total.pure >= 0.9 * total.scored
    assert total.covered >= 0.75 * total.spoken


def test_first_follows_the_recording_when_its_opening_is_cut(sides):
    mix = mix_down("agent opens", sides["SNG0480"][round(5.5 * RATE) : 60 * RATE])
    assert mix.agent[0] < mix.customer[0]
    assert_separated(mix, separate_speakers(as_track(mix.samples)).turns)


def test_speech_outside_the_sample_is_separated_too(sides, monkeypatch):
    monkeypatch.setattr(stretches, "_SAMPLE_RUNS", 2)
    monkeypatch.setattr(stretches, "_SAMPLE_RUN", 20.0)
    mix = mix_down("long", sides["SNG0480"])
    assert_separated(mix, separate_speakers(as_track(mix.samples)).turns)


def test_the_result_is_repeatable_and_gain_changes_nothing(sides):
    samples = sides["SNG0480"][: 50 * RATE].mean(axis=1)
    found = separate_speakers(as_track(samples)).turns
    assert separate_speakers(as_track(samples)).turns == found
    for turns, louder in zip(found, separate_speakers(as_track(2 * samples)).turns, strict=True):
        np.testing.assert_allclose(turns, louder, atol=0.15)


@pytest.mark.parametrize("name", ["MUL1423", "bank"])
@pytest.mark.parametrize("side", [0, 1])
def test_one_side_alone_is_refused(sides, name, side):
    with pytest.raises(TurnjudgeError, match=r"one voice.*--customer only"):
        separate_speakers(as_track(sides[name][:, side]))


def test_an_announcement_is_not_taken_for_the_first_speaker(shared):
    outcomes = []
    for mix in islice(announced(shared), 0, None, 6):
        try:
            parties = separate_speakers(as_track(mix.samples))
        except TurnjudgeError as refusal:
            assert "who speaks first" in str(refusal)
            outcomes.append("refused")
        else:
            assert_separated(mix, parties.turns)
            assert parties.course.queue_end > 5
            outcomes.append("left out")
    assert "left out" in outcomes


def test_a_voice_that_never_returns_is_refused(sides):
    one, other = sides["SNG0480"][: 50 * RATE].T
    with pytest.raises(TurnjudgeError, match=r"take turns|one voice"):
        separate_speakers(as_track(np.r_[one, other]))


def test_a_short_conversation_full_of_overlaps_is_refused_not_mixed_up(shared):
    *_, mix = real(shared, "whole")
    with pytest.raises(TurnjudgeError, match="cannot be told apart"):
        separate_speakers(as_track(mix.samples))


def test_an_eight_bit_call_gives_two_speakers_who_take_turns(shared):
    first, second = separate_speakers(as_track(read(shared / "calls" / "mixed" / "dealer.wav")[: 90 * RATE])).turns
    assert min(len(first), len(second)) >= 5


@pytest.mark.parametrize(
    "samples",
    [np.zeros(10), np.zeros(10 * RATE), np.random.default_rng(0).normal(0, 0.1, 10 * RATE)],
    ids=["ten samples", "silence", "noise"],
)
def test_audio_without_speech_is_refused(samples):
    with pytest.raises(TurnjudgeError, match=r"holds 0\.0 s of speech"):
        separate_speakers(as_track(samples))


@pytest.mark.slow
def test_one_side_and_one_actors_moods_are_seldom_two_speakers(shared):
    def is_split(mix):
        try:
            return bool(separate_speakers(as_track(mix.samples)))
        except TurnjudgeError:
            return False

    assert not any(map(is_split, staged(shared, "ravdess", "alone", 12, np.random.default_rng(3))))
    assert sum(map(is_split, staged(shared, "ravdess", "monologue", 24, np.random.default_rng(3)))) <= 4
