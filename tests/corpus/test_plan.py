"""Which calls a folder holds, and what the tables say of them."""

import logging
import unicodedata

import pandas as pd
import pytest

from tests.audio.synthetic import buzz, encode, save
from turnjudge.corpus.plan import plan_calls
from turnjudge.errors import TurnjudgeError

SOUND = buzz([(0.1, 0.4)], 0.5)


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def table(**columns):
    return pd.DataFrame(columns)


def test_ids_and_other_files(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    touch(tmp_path, "jan/a.WAV", "feb/a.m4a", "b.wav", "b.mp3", "e\u0301 1.gsm", "._b.wav", "notes.pdf", ".git/x.wav")
    plan = plan_calls(tmp_path, customer="LEFT")
    assert [call.id for call in plan.calls] == ["b.mp3", "b.wav", "feb/a", "jan/a", "é 1"]
    assert {call.customer for call in plan.calls} == {"left"}
    assert "2 other files are passed over: notes.pdf, 1 hidden" in caplog.text


def test_linked_folders_are_entered_once(tmp_path):
    touch(tmp_path, "elsewhere/a.wav", "audio/b.wav")
    (tmp_path / "audio/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "audio/loop").symlink_to(tmp_path / "audio")
    assert [call.id for call in plan_calls(tmp_path / "audio", customer="left").calls] == ["b", "more/a"]


@pytest.mark.parametrize(("place", "message"), [("nothing", "no such file or folder"), (".", "holds no recordings")])
def test_nothing_to_read(tmp_path, place, message):
    with pytest.raises(TurnjudgeError, match=message):
        plan_calls(tmp_path / place)


def test_short_mono_files_are_utterances(tmp_path):
    save(tmp_path / "a.wav", SOUND)
    save(tmp_path / "b.wav", SOUND, SOUND)
    touch(tmp_path, "broken.wav")
    assert [len(call.turns) for call in plan_calls(tmp_path).calls] == [1, 1, 1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda folder: save(folder / "b.wav", SOUND, SOUND * 0), "is stereo"),
        (lambda folder: save(folder / "b.wav", buzz([], 21)), "longer than 20 s"),
        (lambda folder: encode(folder / "b.mp3", buzz([], 21), write_xing="0"), "longer than 20 s"),
        (lambda folder: touch(folder, "b-in.wav", "b-out.wav"), "two sides of one call"),
    ],
)
def test_the_customer_is_never_guessed(tmp_path, make, message):
    save(tmp_path / "a.wav", SOUND)
    make(tmp_path)
    with pytest.raises(TurnjudgeError, match=f"{message}.*--customer"):
        plan_calls(tmp_path)


def test_the_sheet_overrides_the_option(tmp_path):
    touch(tmp_path, "a.wav", "b.wav")
    plan = plan_calls(tmp_path, customer="left", ratings=table(call=["b.wav"], customer=["Right"]))
    assert [call.customer for call in plan.calls] == ["left", "right"]


def test_a_column_of_customers_names_picks_no_side(tmp_path):
    touch(tmp_path, "a.wav")
    plan = plan_calls(tmp_path, customer="left", ratings=table(call=["a"], Customer=["Ann Lee"]))
    assert (plan.calls[0].customer, plan.ratings["sheet_customer"].tolist()) == ("left", ["Ann Lee"])


def test_pairs(tmp_path):
    touch(tmp_path, "a-in.wav", "a-out.wav", "a.wav", "lone-in.wav", "x.wav", "y.wav")
    (tmp_path / "r.csv").write_text("call,Customer File,Agent File,agent_offset\nb,y.wav,x.wav,2.05\n")
    a, b, lone = plan_calls(tmp_path, customer="out", ratings=tmp_path / "r.csv").calls
    assert ([file.name for file in a.files], a.customer) == (["a-in.wav", "a-out.wav"], "right")
    assert ([file.name for file in b.files], b.customer, b.agent_offset) == (["y.wav", "x.wav"], "left", 2.05)
    assert lone.id == "lone-in"


def test_transcripts_are_among_a_calls_files(tmp_path):
    touch(tmp_path, "a.wav", "a.srt", "a.wav.json", "a.pdf", "ab.srt", "sub/a.srt")
    for audio in (tmp_path, tmp_path / "a.wav"):
        assert [file.name for file in plan_calls(audio).calls[0].files] == ["a.wav", "a.wav.json", "a.srt"]


def test_one_rttm_for_all_recordings(tmp_path):
    touch(tmp_path, "a.wav", "b.wav", "c.wav")
    (tmp_path / "all.rttm").write_text("".join(f"SPEAKER {name} 1 0 1 <NA> <NA> s <NA>\n" for name in "abbz"))
    calls = plan_calls(tmp_path, turns=tmp_path / "all.rttm", customer="first").calls
    assert [(call.id, len(call.cues), call.files[-1].name) for call in calls] == [
        ("a", 1, "all.rttm"),
        ("b", 2, "all.rttm"),
    ]


def test_the_folders_turn_table_with_files_spelt_otherwise(tmp_path):
    decomposed = unicodedata.normalize("NFD", "sub/é.wav")
    touch(tmp_path, decomposed, "B.WAV", "jan/c.wav")
    (tmp_path / "Turns.CSV").write_text("file,start\nsub\\é.wav,1\nb,2\nsub\\é.wav,3\nfeb/c.wav,4\n", encoding="utf-8")
    plan = plan_calls(tmp_path)
    assert [(call.id, [turn.start for turn in call.turns]) for call in plan.calls] == [
        ("sub/é", [1, 3]),
        ("B", [2]),
        ("feb/c", [4]),
    ]
    assert [call.file for call in plan.calls] == [tmp_path / name for name in (decomposed, "B.WAV", "feb/c.wav")]


def test_one_recording_takes_only_its_own_rows(tmp_path):
    touch(tmp_path, "a.wav", "b.wav")
    for turns in (table(call=["a", "b"]), table(file=[tmp_path / "a.wav", tmp_path / "b.wav"])):
        assert [call.id for call in plan_calls(tmp_path / "b.wav", turns=turns).calls] == ["b"]


@pytest.mark.parametrize(
    ("columns", "customer"),
    [
        ({"channel": ["left", "right"]}, "right"),
        ({"speaker": ["Bob", "Ann"]}, "ann"),
        ({"speaker": ["spk_1", "spk_0"]}, "second"),
    ],
)
def test_roles_follow_the_option_where_the_table_has_none(tmp_path, columns, customer):
    touch(tmp_path, "a.wav")
    plan = plan_calls(tmp_path, turns=table(start=[0, 1], **columns), customer=customer)
    assert [turn.role for turn in plan.calls[0].turns] == ["agent", "customer"]
    assert "spk_0" not in plan.turns.to_numpy()


def test_a_table_of_words_becomes_turns(tmp_path):
    touch(tmp_path, "a.wav")
    words = table(role=["agent", "user", "user", "user"], start=[0, 1, 1.5, 5], end=[0.9, 1.4, 2, 6], word=[*"abcd"])
    turns = plan_calls(tmp_path, turns=words).turns
    assert turns[["start", "end", "text"]].to_numpy().tolist() == [[0, 0.9, "a"], [1, 2, "b c"], [5, 6, "d"]]


@pytest.mark.parametrize(
    ("turns", "customer", "message"),
    [
        (table(start=[0]), None, "Add a `file` or `call` column"),
        (table(call=["a"]), None, "could be feb/a, jan/a"),
        (table(call=["z"]), None, "names the calls z"),
        (table(file=["jan/a.wav", None], start=[0, 1]), None, "row 1: has no `file`"),
        (table(call="jan/a", speaker=["spk_0", "spk_1"]), None, "does not show who the customer is"),
        (table(call="jan/a", speaker=["Ann", "Bob"]), "left", "does not show who the customer is"),
        (table(call="jan/a", speaker=["Ann", "Bob"]), "Eve", "Its speakers are Ann, Bob"),
    ],
)
def test_unclear_turn_table(tmp_path, turns, customer, message):
    touch(tmp_path, "jan/a.wav", "feb/a.wav")
    with pytest.raises(TurnjudgeError, match=message):
        plan_calls(tmp_path, turns=turns, customer=customer)


@pytest.mark.parametrize("name", ["a.transcript.vtt", "redacted-a.wav.json", "a.en-US.srt", "A_transcript.txt"])
def test_transcripts_as_services_name_them(tmp_path, name):
    touch(tmp_path, "a.wav", "a.b.wav", name)
    assert [[file.name for file in call.transcripts] for call in plan_calls(tmp_path, customer="left").calls] == [
        [name],
        [],
    ]


def test_a_redacted_transcript_hides_the_others(tmp_path):
    touch(tmp_path, "a.wav", "a.json", "redacted-a.json")
    assert [file.name for file in plan_calls(tmp_path).calls[0].transcripts] == ["redacted-a.json"]


def test_amazon_connects_legs_keep_their_own_analyses_and_the_agents_is_rated(tmp_path):
    legs = [f"CallRecordings/{leg}2024/id-1_20240105T10:15_UTC" for leg in ("", "ivr/")]
    legs.insert(0, "Analysis/Redacted/id-2_call_recording_redacted_2024-01-05T10:15:00Z")
    analyses = [f"Analysis/{leg}id-1_analysis_2024-01-05T10:15:00Z.json" for leg in ("", "ivr/")]
    analyses.insert(0, "Analysis/Redacted/id-2_analysis_redacted_2024-01-05T10:15:00Z.json")
    touch(tmp_path, *(f"{leg}.wav" for leg in legs), *analyses)
    plan = plan_calls(tmp_path, ratings=table(call=["id-1", "id-2"], CSAT=[2, 3]))
    assert [call.transcripts for call in plan.calls] == [(tmp_path / name,) for name in analyses]
    assert plan.ratings["call_rating"].to_dict() == {legs[1]: 2, legs[0]: 3}


def test_asterisks_wide_and_raw_files(tmp_path):
    touch(tmp_path, "a-in.wav16", "a-out.wav16", "b.raw", "b.wav", "c.raw")
    assert [(call.id, len(call.files)) for call in plan_calls(tmp_path, customer="in").calls] == [
        ("a", 2),
        ("b", 1),
        ("c", 1),
    ]


@pytest.mark.parametrize(
    ("names", "rated"),
    [
        (["feb/0412", "jan/0413"], {"0413": 2}),
        (["feb/0412", "0413"], {"0413": 2}),
        (["feb/0412.wav", "jan/0412.wav"], {"0412": 2}),
        (["feb/0412.wav", "jan/0413.wav"], {"0413": 2}),
        (["mar/0412.wav", "0413"], {"0413": 2}),
        (["/old/server/0412.wav", "/old/server/0413"], {"0412": 1, "0413": 2}),
    ],
)
def test_a_rating_from_another_folder_rates_nothing(tmp_path, names, rated):
    touch(tmp_path, "jan/0412.wav", "jan/0413.wav", "mar/other.wav")
    plan = plan_calls(tmp_path / "jan", customer="left", ratings=table(call=names, CSAT=[1, 2]))
    assert plan.ratings["call_rating"].to_dict() == rated
