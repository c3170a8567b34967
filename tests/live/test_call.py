"""`LiveCall` against `score --causal`, and with chunks, sides and words as bots really give them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import turnjudge
from tests.live.calls import EXAMPLE, RATE, chunks, example, fed, final, starter
from turnjudge import LiveCall, TurnjudgeError
from turnjudge.live.dialogue import HISTORY

ANGRY, CONTENT = "This is ridiculous, you are useless and I am furious.", "Thank you, that is perfect."
reference = cache(lambda: fed(example(16)))


def spans(events):
    return [(event.start, event.end) for event in final(events)]


def test_turns_and_probabilities_are_those_of_causal_scoring():
    scored = turnjudge.score(EXAMPLE / "calls/call-01.opus", starter(), customer="left", causal=True, jobs=1).turns
    scored, live = scored[scored["role"] == "customer"], final(fed(example()))
    np.testing.assert_allclose(spans(live), scored[["start", "end"]], atol=0.05)
    np.testing.assert_allclose([event.p_dissatisfied for event in live], scored["p_dissatisfied"], atol=0.03)
    assert [event.judgment for event in live] == scored["judgment"].tolist()


@pytest.mark.parametrize("size", [7, 4001, 10**6])
def test_the_size_of_the_chunks_changes_nothing(size):
    assert fed(example(16), size) == reference() and len(reference()) >= 3


def test_nor_does_their_form_or_a_buffer_that_is_used_again():
    call, buffer, events = LiveCall(starter()), np.empty(160, np.float32), []
    for chunk in chunks(example(16)):
        buffer[:] = chunk[:, 0] / 32768
        events += call.feed(buffer, memoryview(chunk[:, 1].tobytes()))
    assert events + call.close() == reference()


@pytest.mark.parametrize(("burst", "size"), [(160, 160), (4000, 160), (24000, 24000)])
def test_the_sides_may_take_turns(burst, size):
    call = LiveCall(starter())
    events = call.feed(*example(16)[:160].T)
    for both in chunks(example(16)[160:], burst):
        for side, samples in zip(("customer", "agent"), both.T, strict=True):
            events += [event for chunk in chunks(samples, size) for event in call.feed(**{side: chunk})]
    assert events + call.close() == reference()


def test_the_agent_may_be_given_only_while_it_sounds():
    call, events = LiveCall(starter()), []
    for chunk in chunks(example(16)):
        events += call.feed(chunk[:, 0], chunk[:, 1] if abs(chunk[:, 1]).max() > 100 else None)
    assert call.seconds == 16 and spans(events + call.close()) == spans(reference())


def test_a_side_that_is_left_out_is_silent_and_not_waited_for():
    call, arrivals = LiveCall(starter()), []
    for chunk in chunks(example(16)):
        arrivals += [(call.seconds, event) for event in call.feed(chunk[:, 0]) if event.kind == "turn"]
    np.testing.assert_allclose(spans(event for _, event in arrivals), spans(reference()), atol=0.05)
    assert all(seconds - event.end < 0.7 for seconds, event in arrivals)


def test_another_rate_gives_the_same_turns_in_any_chunks():
    samples = soxr.resample(example(11) / 32768, RATE, 44100)
    events = fed(samples, 441, 44100)
    np.testing.assert_allclose(spans(events), spans(reference())[:2], atol=0.05)
    assert events == fed(samples, 30001, 44100)


def test_a_turn_that_goes_on_replaces_its_first_judgment():
    turn, line = example()[round(8.3 * RATE) : round(10.1 * RATE)], example()[: round(0.7 * RATE)]
    first, second = fed(np.vstack([line, turn, line, turn, line]))
    assert (first.turn, first.start) == (second.turn, second.start) and second.end > first.end + 2


def test_a_turn_that_the_end_cuts_short_is_judged():
    assert spans(fed(example(4.9)))[-1] == (spans(reference())[0][0], 4.9)


def test_the_bots_echo_is_not_the_customer():
    samples = example(16) / 32768
    samples[1600:, 0] += 0.2 * samples[:-1600, 1]
    np.testing.assert_allclose(spans(fed(samples)), spans(reference()), atol=0.3)


@pytest.mark.parametrize("gains", [(1, 0), (1, 1), (0, 1)])
def test_nor_is_the_queue(shared, gains):
    welcome, music = (soundfile.read(shared / f"calls/queue/{name}.flac")[0] for name in ("welcome", "music"))
    queue = np.r_[welcome * gains[1], music][: 25 * RATE]
    events = fed(np.vstack([np.outer(queue, gains), example(16) / 32768]))
    np.testing.assert_allclose(spans(events), np.add(spans(reference()), 25), atol=0.3)


def test_words_alone_are_judged_as_a_log_is_and_long_calls_stay_alike():
    log = pd.read_csv(EXAMPLE / "bot-log.csv")[["role", "text"]].head(2 * HISTORY + 24).assign(call="one")
    scored = turnjudge.score(log, starter(), causal=True).turns.query("role == 'customer'")
    call = LiveCall(starter())
    live = final(event for role, text, _ in log.itertuples(index=False) for event in call.say(role, text))
    assert len(live) > HISTORY and (live[0].start, live[0].end) == (None, None)
    np.testing.assert_allclose([event.p_dissatisfied or np.nan for event in live], scored["p_dissatisfied"], atol=1e-4)


@pytest.mark.parametrize("delay", [-2.2, -0.5, 0.2, 1.0, 2.5])
def test_words_find_their_speech_whenever_they_come(delay):
    call, (early, due) = LiveCall(starter()), (6 * RATE, round((10 + delay) * RATE))
    events = call.feed(*example(16)[:early].T) + call.say("customer", CONTENT) + call.say("agent", "Your number?")
    events += call.feed(*example(16)[early:due].T) + call.say("customer", ANGRY) + call.feed(*example(16)[due:].T)
    turns = final(events + call.close())
    assert spans(turns) == spans(reference())
    rises = [own.p_dissatisfied > 3 * bare.p_dissatisfied for own, bare in zip(turns, reference(), strict=False)]
    assert rises[:2] == [False, True]


def test_an_alert_comes_once_in_each_run_of_trouble():
    call = LiveCall(starter())
    texts = [ANGRY, ANGRY, CONTENT, ANGRY, ANGRY, CONTENT, CONTENT, CONTENT, ANGRY, ANGRY, ANGRY]
    events = [event for text in texts for event in call.say("customer", text)] + call.close()
    assert [event.judgment == "dissatisfied" for event in final(events)] == [text == ANGRY for text in texts]
    assert [event.turn for event in events if event.kind == "alert"] == [2, 10]


def test_an_alert_waits_until_its_turn_is_over():
    call = LiveCall(starter(), alert_threshold=0)
    call.feed(*example(15.3).T)
    assert [event.kind for event in call.say("customer", ANGRY)] == ["turn"]
    assert [(event.kind, event.turn) for event in call.say("agent", "I am sorry.")] == [("alert", 3)]


def test_and_for_the_speech_of_words_that_come_early():
    call, due = LiveCall(starter(), alert_threshold=0), round(12.6 * RATE)
    call.feed(*example(10.6).T)
    call.say("customer", CONTENT), call.say("agent", "Did you say, close my account?")
    events = call.feed(*example(17)[round(10.6 * RATE) : due].T) + call.say("customer", ANGRY)
    events += call.feed(*example(17)[due:].T)
    assert [(event.start, event.end) for event in events if event.kind == "alert"] == spans(reference())[2:]


def test_long_numbers_are_masked_before_the_model_reads_them():
    call = LiveCall(starter())
    evidence = call.say("customer", "I already told you it is 4111 1111 1111 1111!")[0].evidence
    assert "[number]" in evidence and "111" not in evidence


def test_bad_input_is_refused_and_the_call_goes_on():
    call = LiveCall(starter())
    events = call.feed(*example(16)[:30000].T)
    for wrong in (np.full(9, np.nan), np.full(9, 9000.0), np.zeros((9, 2)), [1, 2], b"odd", "words"):
        with pytest.raises(TurnjudgeError, match="agent: "):
            call.feed(np.zeros(9), wrong)
    for words in (("bot", "Hello"), ("agent", 3), ("agent", "a" * 5000)):
        with pytest.raises(TurnjudgeError):
            call.say(*words)
    assert events + call.feed(*example(16)[30000:].T) + call.close() == reference()
    assert call.close() == []
    with pytest.raises(TurnjudgeError, match="closed"):
        call.feed(np.zeros(9))


def test_a_wide_model_does_not_judge_telephone_audio_at_a_higher_rate(caplog):
    events = fed(soxr.resample(example(7) / 32768, RATE, 16000), rate=16000, model=replace(starter(), band="wide"))
    assert [event.judgment for event in events] == [None] and "--band telephone" in caplog.text


def test_what_would_be_misjudged_is_refused():
    with pytest.raises(TurnjudgeError, match="rate is 8"):
        LiveCall(starter(), rate=8)
    with pytest.raises(TurnjudgeError, match="--band telephone"):
        LiveCall(replace(starter(), band="wide"), rate=8000)
    call = LiveCall(starter())
    with pytest.raises(TurnjudgeError, match="agent's audio is over 10 s ahead"):
        for _ in range(9):
            call.feed(np.zeros(RATE), np.zeros(3 * RATE))
