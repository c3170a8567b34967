"""A call's turns, and who the customer is: from transcripts, channels and pairs of files."""

import json
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import soundfile

from tests.audio.synthetic import RATE, buzz, save
from tests.formats.transcripts.samples import SAMPLES
from turnjudge.audio.recording import Recordings
from turnjudge.corpus.locate import locate_turns
from turnjudge.corpus.plan import plan_calls
from turnjudge.errors import TurnjudgeError
from turnjudge.turns.course import Course, Parties

AGENT, CUSTOMER = buzz([(0.5, 1.5)], 4, 120), buzz([(2, 3.5)], 4)


def located(audio, **options):
    (call,) = plan_calls(audio, **options).calls
    with closing(Recordings(RATE)) as recordings:
        return locate_turns(call, recordings)


def beside(folder, name, *channels, text=None):
    (folder / f"call.{name.split('.')[-1]}").write_text(text or SAMPLES[name], encoding="utf-8")
    return save(folder / "call.wav", *channels)


def brief(turns):
    return [(turn.role, turn.channel, turn.start, turn.end) for turn in turns]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_turns(tmp_path, name):
    mono = located(beside(tmp_path, name, AGENT + CUSTOMER), customer="second")
    assert brief(mono) == [("agent", "", 0.5, 1.5), ("customer", "", 2, 3.5)]
    assert [turn.text for turn in mono] == (["", ""] if name == "a.rttm" else ["Hello.", "Café closed"])
    stereo = located(beside(tmp_path, name, AGENT, CUSTOMER), customer="right")
    assert brief(stereo) == [("agent", "left", 0.5, 1.5), ("customer", "right", 2, 3.5)]


@pytest.mark.parametrize("side", ["left", "right"])
def test_roles_are_matched_to_channels_despite_gain_and_echo(tmp_path, side):
    channels = [0.03 * (CUSTOMER + 0.2 * AGENT), AGENT][:: 1 if side == "left" else -1]
    assert brief(located(beside(tmp_path, "contact-lens.json", *channels)))[1] == ("customer", side, 2, 3.5)
    (tmp_path / "call.json").unlink()
    turns = pd.DataFrame({"role": ["bot", "user"], "start": [0.5, 2], "end": [1.5, 3.5]})
    assert located(tmp_path, turns=turns)[1].channel == side


def test_a_name_picks_the_transcript_that_has_it_and_words_come_from_another(tmp_path):
    beside(tmp_path, "whisperx.json", AGENT + CUSTOMER)
    turns = located(beside(tmp_path, "a.rttm", AGENT + CUSTOMER), customer="X")
    assert [(turn.role, turn.text) for turn in turns] == [("customer", "Hello."), ("agent", "Café closed")]


def test_an_utterance_takes_its_words_and_passes_over_notes(tmp_path):
    beside(tmp_path, "a.txt", CUSTOMER, text="Call back on Monday")
    whisper = json.dumps({"segments": [{"start": 2, "end": 3.5, "text": " Closed"}]})
    (turn,) = located(beside(tmp_path, "a.json", CUSTOMER, text=whisper))
    assert (turn.text, np.isnan(turn.start)) == ("Closed", True)
    assert brief(located(tmp_path, customer="only")) == [("customer", "", 2, 3.5)]


@pytest.mark.parametrize(
    ("name", "customer", "message"),
    [
        ("a.rttm", None, "does not show who the customer is. Its speakers are x, y"),
        ("a.rttm", "Eve", "does not show a speaker 'Eve'"),
        ("contact-lens.json", "left", "points to 'AGENT'"),
        ("contact-lens.json", "first", "points to 'AGENT'"),
    ],
)
def test_transcript_that_does_not_settle_who_the_customer_is(tmp_path, name, customer, message):
    with pytest.raises(TurnjudgeError, match=message):
        located(beside(tmp_path, name, AGENT, CUSTOMER), customer=customer)


@pytest.mark.parametrize(
    ("channels", "customer", "message"),
    [
        ([CUSTOMER], "left", "has one channel"),
        ([AGENT, CUSTOMER], "only", "two different channels"),
        ([AGENT, CUSTOMER], "Ann", "no transcript that could name 'Ann'"),
        ([AGENT, CUSTOMER * 0], "right", "never speaks"),
        ([AGENT, CUSTOMER * 0], "first", "only one side speaks"),
        ([CUSTOMER * 0], "first", ""),
    ],
)
def test_option_that_does_not_fit_the_audio(tmp_path, channels, customer, message):
    with pytest.raises(TurnjudgeError, match=f"call.wav: .*{message}"):
        located(save(tmp_path / "call.wav", *channels), customer=customer)


def test_mono_call_is_separated(tmp_path, monkeypatch):
    parties = Parties([[(0.5, 1.5)], [(2, 4)]], Course(4))
    monkeypatch.setattr("turnjudge.turns.diarisation.separate.separate_speakers", lambda *_: parties)
    turns = located(save(tmp_path / "call.wav", AGENT + CUSTOMER), customer="second")
    assert brief(turns) == [("agent", "", 0.5, 1.5), ("customer", "", 2, 4)]


def test_captions_without_speakers_give_words_to_the_turns_in_the_audio(shared, tmp_path):
    call, _ = soundfile.read(shared / "calls/spokenwoz/SNG0072.flac", frames=6 * RATE)
    captions = "WEBVTT\n\n00:00.460 --> 00:01.520\nhello\n\n00:01.820 --> 00:03.100\ncustomer service\n"
    turns = located(beside(tmp_path, "a.vtt", *call.T, text=captions), customer="first")
    assert [(turn.role, turn.channel, turn.text) for turn in turns[:2]] == [
        ("customer", "left", "hello"),
        ("agent", "right", "customer service"),
    ]


@pytest.mark.parametrize("offset", [2.05, np.nan])
def test_bank_call_in_two_files(shared, offset):
    sheet = pd.DataFrame(
        {"customer_file": ["bank-customer.wav"], "agent_file": "bank-agent.wav", "agent_offset": offset}
    )
    turns = located(shared / "calls/two-files", ratings=sheet)
    agent, customer = turns[:2]
    assert (agent.role, agent.file.name, customer.file.name) == ("agent", "bank-agent.wav", "bank-customer.wav")
    assert (agent.start, customer.start) == pytest.approx((1.669, 12.89), abs=0.2)
    assert (agent.file_offset, customer.file_offset) == pytest.approx((offset, offset * 0), nan_ok=True)


def test_table_of_a_pair_puts_each_role_in_its_file(tmp_path):
    save(tmp_path / "a-in.wav", AGENT)
    save(tmp_path / "a-out.wav", CUSTOMER)
    table = pd.DataFrame({"call": "a", "role": ["agent", "customer"]})
    turns = located(tmp_path, turns=table, customer="out")
    assert [(turn.file.name, turn.file_offset) for turn in turns] == [("a-in.wav", 0), ("a-out.wav", 0)]
    with pytest.raises(TurnjudgeError, match="--customer in or --customer out"):
        located(tmp_path, turns=table)
    with pytest.raises(TurnjudgeError, match="2050 puts it outside the call"):
        located(tmp_path, customer="out", ratings=pd.DataFrame({"call": ["a"], "agent_offset": 2050}))
