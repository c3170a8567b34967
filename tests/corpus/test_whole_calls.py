"""Calls with a queue, a hold and a transfer, from the recording to `calls.csv`."""

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from scripts.evaluate_queues import COVERAGE, PRECISION, SLACK, measure
from scripts.queue_sounds import tone
from tests.audio.synthetic import RATE, save
from tests.corpus.test_locate import located
from turnjudge.errors import TurnjudgeError
from turnjudge.turns.course import Course
from turnjudge.turns.spans import covered

CUT = 46.0  # seconds into the call, in a pause


class Call:
    """A welcome, music, a real call in which the agent speaks first, and a hold in its middle."""

    def __init__(self, shared, *, transfer=False):
        folder = shared / "calls"
        self.sounds = {name: soundfile.read(folder / f"queue/{name}.flac")[0] for name in ("welcome", "wait", "music")}
        real, other = (soundfile.read(folder / f"spokenwoz/{name}.flac")[0] for name in ("SNG0480", "MUL1423"))
        words = pd.read_csv(folder / "spokenwoz-words.csv").query("call == 'SNG0480' and 5.5 <= start and end < 85")
        early, late = real[round(5.5 * RATE) : round(CUT * RATE)], real[round(CUT * RATE) : 85 * RATE]
        if transfer:
            voice = other[:, 1]
            voice = voice[np.convolve(abs(voice), np.ones(800) / 800, "same") > 0.003]
            speaks = np.zeros(len(late), bool)
            for word in words.query(f"role == 'agent' and start >= {CUT}").itertuples():
                speaks[round((word.start - CUT) * RATE) : round((word.end - CUT) * RATE)] = True
            late[:, 1] = 0
            late[speaks, 1] = voice[: speaks.sum()]
        music, pause = self.sounds["music"][: 12 * RATE], np.zeros(RATE)
        queue = np.r_[self.sounds["welcome"], pause, pause, music, tone((440, 480), (2, 1))]
        hold = np.r_[pause, music, self.sounds["wait"], pause]
        self.answered, self.held, self.resumed = np.cumsum([len(queue), len(early), len(hold)]) / RATE
        self.sides = np.vstack([np.outer(queue, (0, 1)), early, np.outer(hold, (0, 1)), late]).T.copy()
        self.sides += np.random.default_rng(0).normal(0, 2e-4, self.sides.shape)
        shift = np.where(words["start"] < CUT, self.answered - 5.5, self.resumed - CUT)
        self.words = words.assign(start=words["start"] + shift, end=words["end"] + shift)
        self.remark = real[round(3.5 * RATE) : round(5.0 * RATE), 0]

    def says(self, time):
        self.sides[0, round(time * RATE) :][: len(self.remark)] += self.remark

    def check(self, turns, transfers=0):
        course = Course.of(turns)
        assert course.queue_end == pytest.approx(self.answered, abs=2)
        assert course.holds == [pytest.approx((self.held, self.resumed), abs=SLACK)]
        assert len(course.transfers) == transfers
        assert not [turn for turn in turns if turn.role == "agent" and turn.end < self.answered]
        return [turn for turn in turns if turn.role == "customer"]


def test_a_caller_who_answers_a_menu_and_swears_on_hold_is_still_the_customer(shared, tmp_path):
    call = Call(shared)
    for time in (7.4, call.held + 5, call.held + 9):
        call.says(time)
    own = call.check(located(save(tmp_path / "call.wav", *call.sides), customer="second"))
    assert {turn.channel for turn in own} == {"left"}
    assert own[0].start < 9 and any(call.held + 4 < turn.start < call.held + 7 for turn in own)
    with pytest.raises(TurnjudgeError, match="it is the left that speaks while the call is queued"):
        located(tmp_path, customer="first")


def test_on_both_channels_only_the_callers_own_remark_is_theirs(shared, tmp_path):
    call = Call(shared)
    for start, end in ((0, call.answered), (call.held, call.resumed)):
        call.sides[:, round(start * RATE) : round(end * RATE)] = (
            0.4 * call.sides[1, round(start * RATE) : round(end * RATE)]
        )
    call.says(call.held + 5)
    own = call.check(located(save(tmp_path / "call.wav", *call.sides), customer="left"))
    assert own[0].start > call.answered
    (remark,) = [turn for turn in own if call.held < turn.start < call.resumed - 1]
    assert call.held + 4.5 < remark.start < remark.end < call.held + 7


def test_in_a_mono_transfer_the_customer_is_the_voice_that_stays(shared, tmp_path):
    call = Call(shared, transfer=True)
    own = call.check(located(save(tmp_path / "call.wav", call.sides.sum(axis=0)), customer="second"), transfers=1)
    middles = call.words.assign(time=(call.words["start"] + call.words["end"]) / 2)
    taken = middles[[any(turn.start < time < turn.end for turn in own) for time in middles["time"]]]
    assert (taken["role"] == "customer").mean() > 0.9 and taken["time"].max() > call.resumed
    with pytest.raises(TurnjudgeError, match="does not stay after a hold"):
        located(tmp_path, customer="first")


def test_two_files_and_a_table_give_the_same_course(shared, tmp_path):
    call = Call(shared, transfer=True)
    for name, side in zip(("in", "out"), call.sides, strict=True):
        save(tmp_path / f"pair/call-{name}.wav", side)
    call.check(located(tmp_path / "pair", customer="in"), transfers=1)
    table = call.words[["role", "start", "end"]].assign(word="so")
    call.check(located(save(tmp_path / "one/call.wav", *call.sides), turns=table, customer="left"), transfers=1)


@pytest.mark.parametrize("is_mono", [False, True])
def test_a_transcripts_announcer_is_neither_first_nor_second(shared, tmp_path, is_mono):
    call = Call(shared)
    rows = [(0.2, 7, "spk_0"), (call.held + 13, call.resumed - 1, "spk_0")]
    rows += zip(
        call.words["start"],
        call.words["end"],
        call.words["role"].map({"agent": "spk_1", "customer": "spk_2"}),
        strict=True,
    )
    lines = (f"SPEAKER call 1 {start:.2f} {end - start:.2f} <NA> <NA> {who} <NA> <NA>\n" for start, end, who in rows)
    (tmp_path / "call.rttm").write_text("".join(lines))
    path = save(tmp_path / "call.wav", *([call.sides.sum(axis=0)] if is_mono else call.sides))
    own = call.check(located(path, customer="second"))
    assert own[0].start == pytest.approx(call.words.query("role == 'customer'")["start"].min(), abs=0.02)


def test_a_mix_beside_a_silent_channel_is_mono(shared, tmp_path):
    mix = soundfile.read(shared / "calls/spokenwoz/SNG0480.flac", 50 * RATE)[0].sum(axis=1)
    as_mono = located(save(tmp_path / "mono/call.wav", mix), customer="first")
    turns = located(path := save(tmp_path / "call.wav", 0 * mix, mix), customer="first")
    assert [(turn.role, turn.start, turn.channel) for turn in turns] == [
        (one.role, one.start, "right") for one in as_mono
    ]
    for side in ("left", "right"):
        with pytest.raises(TurnjudgeError, match="speech on the right channel alone"):
            located(path, customer=side)


def test_abandoned_calls_have_no_customer_and_the_course_survives_a_file(shared, tmp_path):
    call = Call(shared)
    queue = call.sides[:, : round(call.answered * RATE)]
    save(tmp_path / "in/agent-side.wav", *queue)
    save(tmp_path / "in/both-sides.wav", queue[1], queue[1])
    save(tmp_path / "in/whole.wav", *call.sides)
    turnjudge.extract(tmp_path / "in", customer="left", output=tmp_path / "turns.csv", features="extended", jobs=1)
    scores = turnjudge.score(tmp_path / "turns.csv", "starter")
    calls = scores.calls.set_index("call").sort_index()
    assert calls["status"].tolist() == ["no customer", "no customer", "ok"] and scores.problems.empty
    np.testing.assert_allclose(calls["queue_time"], call.answered, atol=2)
    np.testing.assert_allclose(calls["hold_time"], [0, 0, call.resumed - call.held], atol=SLACK)
    assert calls.loc["whole", "silence"] < 15


@pytest.mark.slow
def test_staged_queues_meet_the_targets(shared):
    calls = measure(shared, shared / "calls/queue", seed=7, once=False)
    assert calls["scored"][calls["layout"] == "stereo"].all() and calls["scored"].sum() >= len(calls) - 1
    scored = calls[calls["scored"]]
    assert (scored["precision"] >= PRECISION).all() and (scored["coverage"] >= COVERAGE).all()
    assert (scored[["queue", "hold"]].abs() <= SLACK).all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize("is_mono", [False, True])
def test_a_radio_in_the_room_swallows_no_speech_beside_a_queue(shared, tmp_path, is_mono):
    call = Call(shared)
    call.sides[0] += 0.12 * np.resize(call.sounds["music"][25 * RATE : 44 * RATE], call.sides.shape[1])
    path = save(tmp_path / "call.wav", *([call.sides.sum(axis=0)] if is_mono else call.sides))
    own = [turn for turn in located(path, customer="second") if turn.role == "customer"]
    spoken = call.words.query("role == 'customer'")[["start", "end"]].to_numpy().tolist()
    assert covered(spoken, [(turn.start, turn.end) for turn in own]).mean() > COVERAGE


@pytest.mark.slow
@pytest.mark.parametrize("is_mono", [False, True])
def test_an_agent_who_comes_back_for_a_moment_stays_the_agent(shared, tmp_path, is_mono):
    call = Call(shared)
    real = soundfile.read(shared / "calls/spokenwoz/SNG0480.flac")[0]
    back = np.hstack(
        [np.outer((0, 1), real[round(52.4 * RATE) : round(57.7 * RATE), 1]), np.outer((1, 0), call.remark)]
    )
    early, late = np.split(call.sides, [round((call.held + 7) * RATE)], axis=1)
    sides = np.hstack([early, back, late])
    path = save(tmp_path / "call.wav", *([sides.sum(axis=0)] if is_mono else sides))
    turns = located(path, customer="second")
    roles = {turn.role for turn in turns if call.held + 7 < turn.end and turn.start < call.held + 11}
    assert "customer" not in roles
    assert is_mono or (roles == {"agent"} and len(Course.of(turns).holds) == 2)  # a mono reply is too short to place


def test_two_announcers_are_not_an_agent_and_a_customer(shared, tmp_path):
    call = Call(shared)
    other = soundfile.read(shared / "calls/spokenwoz/MUL1423.flac")[0][:, 1]
    other = other[np.convolve(abs(other), np.ones(800) / 800, "same") > 0.003]
    pause = np.zeros(RATE)
    said = call.sounds["welcome"], other[: 7 * RATE], call.sounds["wait"], other[7 * RATE : 14 * RATE]
    queue = np.concatenate([*(np.r_[own, pause] for own in said), call.sounds["music"][: 15 * RATE]])
    with pytest.raises(TurnjudgeError, match="converse or are announcements"):
        located(save(tmp_path / "mono/call.wav", queue), customer="second")
    assert [turn.status for turn in located(save(tmp_path / "call.wav", 0 * queue, queue), customer="left")] == [
        "no customer"
    ]
