"""Nobody but the customer is measured, and turns lie where they were spoken. Doubt is a refusal."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.audio.synthetic import buzz, save
from turnjudge import TurnjudgeError
from turnjudge.acoustics.measure import Settings
from turnjudge.batch.task import measure_call
from turnjudge.corpus.plan import plan_calls
from turnjudge.corpus.roles import Doubt, Voice, customers_among
from turnjudge.jobs.inputs import open_table
from turnjudge.schema.parties import role_of

SPANS = [(0.5, 1.5), (3.0, 4.0), (5.5, 6.5), (8.0, 9.0), (10.5, 11.5), (13.0, 14.0)]
OWN = SPANS[1::2]
AGENT, CUSTOMER = buzz(SPANS[::2], 15, 120), buzz(OWN, 15)
LOG = pd.DataFrame(SPANS, columns=["start", "end"]).assign(role=["agent", "customer"] * 3)


def result(folder, **options):
    (call,) = plan_calls(folder, **options).calls
    return measure_call(call, Settings())


def measured(folder, **options):
    """The times of the turns that got features."""
    found = result(folder, **options)
    assert not found.problems
    return [(turn.start, turn.end) for turn, row in zip(found.turns, found.features, strict=True) if row[0] > 0]


def refusal(folder, **options):
    try:
        found = result(folder, **options)
    except TurnjudgeError as error:
        return str(error)
    assert not found.turns
    return found.problems[0]


def stm(folder, speakers, *channels, extra=""):
    lines = [f"a 1 {who} {start} {end} word{start}\n" for who, (start, end) in zip(speakers, SPANS, strict=True)]
    (folder / "a.stm").write_text("".join(lines) + extra)
    return save(folder / "a.wav", *channels).parent


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("agent", ["AI", "ai", "Acme Bot", "Acme AI", "Agent Smith", "Sam (Agent)", "Customer Service", "VoiceBot"]),
        ("customer", ["USER", "cUsToMeR", "Caller 2", "Pat Lee (Customer)", "Customer A", "End User"]),
        ("", ["Ai Tanaka", "Abbott", "Robot Smithson", "Customer Care", "human", "Talbot"]),
    ],
)
def test_names_that_state_a_role(role, names):
    assert [role_of(name) for name in names] == [role] * len(names)


@pytest.mark.parametrize(
    ("voices", "who", "customers"),
    [
        ("Agent Pat", "", "Pat"),
        ("Agent Customer Sam", "", "Customer"),
        ("Agent Pat Sam", "", None),
        ("Agent Pat Sam", "second", None),
        ("Agent Pat Sam", "pat", "Pat"),
        ("Agent Sam", "Pat", None),
        ("Sam Customer", "first", None),
        ("Pat Sam", "", None),
        ("Pat Sam", "only", None),
        ("spk_0 spk_1", "only", "spk_0 spk_1"),
        ("spk_0 spk_1 spk_2", "first", None),
        ("spk_0:left spk_1:right spk_2:left", "first", "spk_0 spk_2"),
        ("spk_0:left spk_1:right spk_2:left", "spk_2", "spk_0 spk_2"),
        ("Pat:left Sam:right Kim:left", "left", None),
        ("IVR:left Pat:left Sam:right", "left", "Pat"),
        ("Agent:left Pat:left", "right", None),
        ("Agent:right Customer:left spk_3:left", "", "Customer spk_3"),
        ("Agent:right Caller:left Pat:left", "left", None),
        ("Agent:right Customer:left Customer2:right", "", None),
        ("Caller Callee", "", None),
        ("Jan_Bot Sam", "Jan Bot", "Jan_Bot"),
        ("Jan_Bot Sam", "first", None),
    ],
)
def test_who_the_customer_is(voices, who, customers):
    voices = [Voice(*voice.split(":")) for voice in voices.split()]
    if customers:
        assert [voice.name for voice in customers_among(voices, who)] == customers.split()
    else:
        with pytest.raises(Doubt, match="--customer"):
            customers_among(voices, who)


@pytest.mark.parametrize("bot", ["AI", "Acme Bot", "Sam"])
def test_a_log_with_speakers(tmp_path, bot):
    log = LOG.drop(columns="role").assign(speaker=[bot, "User"] * 3)
    assert measured(save(tmp_path / "a.wav", AGENT + CUSTOMER), turns=log) == OWN
    assert open_table(log.assign(call="a"))["role"].tolist() == LOG["role"].tolist()


def test_a_call_in_doubt_fails_alone(tmp_path):
    log = pd.concat([LOG.assign(call=call) for call in "ab"]).drop(columns="role")
    log["speaker"] = ["Agent", "Pat"] * 5 + ["Sam", "Pat"]
    for call in "ab":
        save(tmp_path / f"{call}.wav", AGENT + CUSTOMER)
    table = turnjudge.extract(tmp_path, turns=log, jobs=1)
    assert set(table["call"]) == {"a"} and "Agent, Pat, Sam" in table.attrs["problems"][0]["problem"]
    with pytest.raises(TurnjudgeError, match="call b does not show who the customer is"):
        open_table(log)


@pytest.mark.parametrize(
    "names", [["Agent", "Customer"], ["Agent 1", "Caller 1"], ["spk_0", "spk_1"], [None, "Anonymous"]]
)
def test_role_words_are_no_caller(names):
    table = open_table(pd.concat([LOG.assign(call=call, speaker=names * 3) for call in "abc"]))
    assert "speaker" not in table


def test_the_channels_outrank_a_diariser(tmp_path):
    for speakers in ("ABACAC", "ABAAAB", "ABBBAB"):
        assert measured(stm(tmp_path, speakers, AGENT, CUSTOMER), customer="right") == OWN
    assert "Its speakers are A, B, C" in refusal(stm(tmp_path, "ABACAC", AGENT + CUSTOMER), customer="second")


def test_the_agents_echo_in_a_transcript(tmp_path):
    echoes = "a 1 Customer 5.5 6.5 word5.5\na 1 Customer 10.6 11.4 misheard\n"
    folder = stm(tmp_path, ["Agent", "Customer"] * 3, AGENT, CUSTOMER + 0.1 * AGENT, extra=echoes)
    assert measured(folder) == OWN and "2 cues are echoes" in result(folder).notes[0][1]


@pytest.mark.parametrize("gain", [1, 0.5, -0.7, 0.05])
def test_one_mix_in_both_channels_is_mono(tmp_path, gain):
    mix = AGENT + CUSTOMER
    assert "the same sound in both" in refusal(
        save(tmp_path / "a.wav", mix, gain * mix, subtype="ULAW"), customer="left"
    )
    twice = "".join(f"a 1 Agent {start} {end} again\n" for start, end in OWN)
    assert "the same times" in refusal(stm(tmp_path, ["Agent", "Customer"] * 3, mix, gain * mix, extra=twice))


def textgrid(folder, tiers):
    def tier(name, spans):
        return f'"IntervalTier" "{name}" 0 15 {len(spans)}\n' + "".join(f'{a} {b} "{name}"\n' for a, b in spans)

    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n0 15 <exists> {len(tiers)}\n'
    (folder / "a.TextGrid").write_text(head + "".join(tier(*one) for one in tiers.items()))
    return save(folder / "a.wav", AGENT + CUSTOMER).parent


@pytest.mark.parametrize(
    ("tiers", "who", "text"),
    [
        ({"topic": [(0, 15)], "Sam": SPANS[::2], "Pat": OWN}, "second", "Pat"),
        ({"Agent": SPANS[::2], "Pat": OWN, "tone": OWN}, None, "Pat"),
        (
            {"Sam - words": SPANS[::2], "user - phones": OWN, "user - words": OWN, "user - notes": OWN},
            None,
            "user - words",
        ),
        ({"ORT-MAU": OWN, "KAN-MAU": OWN, "MAU": OWN}, "only", "ORT-MAU"),
    ],
)
def test_a_textgrids_further_tiers_are_no_speakers(tmp_path, tiers, who, text):
    assert measured(textgrid(tmp_path, tiers), customer=who) == OWN
    assert {turn.text for turn in result(tmp_path, customer=who).turns if turn.role == "customer"} == {text}


def test_a_customer_that_the_logs_times_contradict(tmp_path):
    stereo = save(tmp_path / "stereo/a.wav", AGENT, CUSTOMER + 0.1 * AGENT)
    assert measured(stereo, turns=LOG, customer="right") == OWN
    for log in (LOG, LOG[1::2], LOG.drop(columns="role")):
        assert "left channel is silent and the other speaks" in refusal(stereo, turns=log, customer="left")
    assert "seems to be the agent's side" in refusal(save(tmp_path / "a.wav", AGENT), turns=LOG, customer="only")
    pair = save(tmp_path / "pair/a-in.wav", AGENT).parent
    save(pair / "a-out.wav", CUSTOMER)
    assert measured(pair, turns=LOG, customer="out") == OWN
    assert "seems to be the agent's side" in refusal(pair, turns=LOG, customer="in")


def test_a_sheets_customer_names_pick_a_speaker_or_give_way_to_the_option(tmp_path):
    sheet = pd.DataFrame({"call": ["a"], "Customer": "Pat"})
    assert measured(stm(tmp_path, ["Sam", "Pat"] * 3, AGENT + CUSTOMER), ratings=sheet) == OWN
    assert measured(stm(tmp_path, "ABABAB", AGENT, CUSTOMER), ratings=sheet, customer="right") == OWN


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    """One of the demo's calls, and its log."""
    folder = turnjudge.write_example(tmp_path_factory.mktemp("example"))
    return folder / "calls/call-01.opus", pd.read_csv(folder / "bot-log.csv").query("call == 'call-01'")


@pytest.mark.parametrize("missing", [["start", "end"], ["end"]])
def test_a_log_without_times_gets_those_of_the_speech(spoken, missing):
    call, log = spoken
    table = turnjudge.extract(call, turns=log.drop(columns=missing), customer="left", jobs=1)
    np.testing.assert_allclose(table[["start", "end"]], log[["start", "end"]], atol=0.35)
    assert table["text"].tolist() == log["text"].tolist()


def test_a_log_without_times_that_does_not_fit_is_refused(spoken):
    call, log = spoken[0], spoken[1].drop(columns=["start", "end"])
    assert "order does not fit the speech" in refusal(call, turns=log[2:], customer="left")
    assert "order does not fit the speech" in refusal(call, turns=log, customer="right")
    assert "say who the customer is" in refusal(call, turns=log)


def test_one_row_without_times_costs_only_itself(tmp_path):
    log = LOG.assign(start=LOG["start"].mask(LOG.index == 3))
    assert measured(save(tmp_path / "a.wav", AGENT + CUSTOMER), turns=log) == [OWN[0], OWN[2]]


def test_rows_out_of_order_are_put_in_order(spoken):
    call, log = spoken
    tables = [turnjudge.extract(call, turns=rows, jobs=1) for rows in (log, log.sample(frac=1, random_state=0))]
    pd.testing.assert_frame_equal(*tables)


def test_every_row_cue_and_file_is_in_the_output_or_in_a_message(tmp_path, caplog):
    caplog.set_level("INFO")
    segments = [
        {"start": start, "end": end, "text": f"cue{number}", "speaker": ["Agent", "Customer"][number % 2]}
        for number, (start, end) in enumerate(SPANS)
    ]
    del segments[2]["speaker"], segments[4]["end"]
    files = {
        "a.json": json.dumps({"segments": segments}),
        "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nsecond transcript\n",
        "b.json": '{"sid": "metadata"}',
        "b.docx": "",
        "elsewhere/a.vtt": "WEBVTT\n",
        "notes.pdf": "",
        "c.raw": "bytes",
    }
    for name, text in files.items():
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "in" / name).write_text(text)
    for name in "ab":
        save(tmp_path / f"in/{name}.wav", AGENT + CUSTOMER)
    sheet = pd.DataFrame({"call": ["a", None, "zebra", "a"], "CSAT": [1, 2, 3, 2]})
    table = turnjudge.extract(tmp_path / "in", ratings=sheet, customer="Customer", jobs=1)
    assert table["text"].tolist() == ["cue0", "cue1", "cue3", "cue5"] and set(table["call_rating"]) == {1.5}
    assert "1 cues name no speaker" in caplog.text and "1 of its cues have faulty times" in caplog.text
    assert [problem["call"] for problem in table.attrs["problems"]] == ["b", "c"]
    assert all(name in caplog.text for name in files)
    assert all(said in caplog.text for said in ("1 rows have no call id", "match no call: zebra", "rated twice"))

    caplog.clear()
    log = pd.concat([LOG, LOG[:2], LOG[:1].assign(role=None)]).assign(call="a")
    table = turnjudge.extract(tmp_path / "in/a.wav", turns=pd.concat([log, LOG.assign(call="b")]), jobs=1)
    counts = ("2 rows repeat an earlier one", "1 rows have no `role`", "6 rows are of other recordings")
    assert len(table) == 6 and all(said in caplog.text for said in counts) and "a.json, a.srt" in caplog.text


@pytest.mark.parametrize(("delay", "noise"), [(0, 0.003), (24, 0)])
def test_a_mix_in_both_channels_with_their_own_noise_or_a_small_delay(spoken, tmp_path, delay, noise):
    mix = soundfile.read(spoken[0], dtype="float32")[0].mean(axis=1)
    hiss = np.random.default_rng(0).normal(0, noise, len(mix))
    assert "the same sound in both" in refusal(
        save(tmp_path / "a.wav", mix, 0.4 * np.roll(mix, delay) + hiss), customer="left"
    )


def test_a_short_word_in_a_high_voice(tmp_path, monkeypatch):
    """The detector of this test, like the real one with some voices, hears speech only when it is played lower."""
    monkeypatch.setattr(
        "turnjudge.turns.finding.first_speech", lambda _, track, start, end, slowed=1: start if slowed > 1 else None
    )
    assert measured(save(tmp_path / "a.wav", buzz([(1, 1.25)], 3)), customer="only") == [
        pytest.approx((1, 1.25), abs=0.1)
    ]


def test_the_same_in_a_real_call(shared):
    turn = result(shared / "cases/high-voice/calls", customer="left").turns[0]
    assert turn.role == "customer" and (turn.start, turn.end) == pytest.approx((0.51, 0.96), abs=0.1)


def vtt(folder, cues, *channels):
    blocks = (f"00:{start:06.3f} --> 00:{end:06.3f}\n{text}\n\n" for start, end, text in cues)
    (folder / "a.vtt").write_text("WEBVTT\n\n" + "".join(blocks))
    return save(folder / "a.wav", *channels)


CAPTIONS = [(*span, f"{who}: yes") for span, who in zip(SPANS, ["Sam", "Pat"] * 3, strict=True)]


def test_cues_that_are_no_speech_or_nobodys(tmp_path):
    cues = [
        (0, 0.4, "Pat: [Music]"),
        *CAPTIONS[:3],
        (*SPANS[3], "Unknown: no"),
        *CAPTIONS[4:],
        (14.1, 15, "Pat: (pause)"),
    ]
    assert measured(vtt(tmp_path, cues, AGENT, CUSTOMER), customer="second") == OWN


def test_a_caption_with_both_parties_is_divided_by_the_channels(tmp_path):
    cues = [(agent[0], own[1], "Sam: Well?\nPat: No.") for agent, own in zip(SPANS[::2], OWN, strict=True)]
    np.testing.assert_allclose(measured(vtt(tmp_path, cues, AGENT, CUSTOMER), customer="right"), OWN, atol=0.1)


def test_a_transcript_that_breaks_off_is_reported(tmp_path):
    assert not result(vtt(tmp_path, CAPTIONS, AGENT + CUSTOMER), customer="Pat").notes
    assert (
        "has no turns for 4 s of the 6 s"
        in result(vtt(tmp_path, CAPTIONS[:2], AGENT + CUSTOMER), customer="Pat").notes[0][1]
    )


def test_words_that_span_both_parties_go_to_neither(spoken, tmp_path):
    samples = soundfile.read(spoken[0], dtype="float32")[0]
    found = result(vtt(tmp_path, [(0.7, 5.4, "both"), (8.4, 10, "one")], *samples.T), customer="left")
    assert [turn.text for turn in found.turns if turn.text] == ["one"] and "span both" in found.notes[0][1]


def test_two_files_with_one_mix_or_with_echo_and_unequal_lengths(spoken, tmp_path):
    customer, agent = soundfile.read(spoken[0], dtype="float32")[0].T
    save(tmp_path / "a-in.wav", customer + 0.15 * np.roll(agent, 800))
    save(tmp_path / "a-out.wav", agent[4000:])
    own = spoken[1].query("role == 'customer'")[["start", "end"]]
    np.testing.assert_allclose(measured(tmp_path, customer="in"), own, atol=0.35)
    for side in ("in", "out"):
        save(tmp_path / f"a-{side}.wav", customer + agent)
    assert "hold the same sound" in refusal(tmp_path, customer="in")


def test_a_log_in_minutes_is_refused(tmp_path):
    log = LOG.assign(start=LOG["start"] / 60, end=LOG["end"] / 60)
    assert "in seconds" in refusal(save(tmp_path / "a.wav", AGENT + CUSTOMER), turns=log)


def test_a_human_and_an_ai_and_rows_delivered_twice():
    log = pd.concat([LOG, LOG]).assign(call="a", role=["ai", "human"] * 6, event=range(12))
    assert open_table(log)["role"].tolist() == LOG["role"].tolist()
