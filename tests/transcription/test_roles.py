"""Words refuse a call whose customer is plainly the agent, and hardly any other."""

import pandas as pd
import pytest

import turnjudge
from turnjudge.transcription.roles import is_swapped

AGENT = [
    "Thank you for calling, how can I help you?",
    "May I have your account number, please?",
    "Let me check that for you.",
    "I have refunded the charge. Is there anything else I can help with?",
]
CUSTOMER = ["Hi, I was charged twice.", "It's 4821.", "Okay.", "No, that's all. Thanks."]


def test_only_the_wrong_way_round_is_refused():
    assert is_swapped(AGENT, CUSTOMER) and is_swapped(AGENT, [])
    assert not is_swapped(CUSTOMER, AGENT) and not is_swapped(CUSTOMER, []) and not is_swapped([], AGENT)


def test_a_caller_who_mocks_the_bot_is_not_refused():
    assert not is_swapped([*CUSTOMER, *["How can I help you, how can I help you. Stop asking!"] * 5], AGENT[1:3])
    quoting = ["Every time I call you say how can I help you, may I have your name, thank you for calling."]
    assert not is_swapped([*quoting, "Can I have your name? I will be making a complaint."], ["Oh dear.", "Okay."])


def test_a_short_call_is_refused_if_it_is_plain():
    said = ["Thanks for calling. How can I help you? May I have your card number?", "Okay.", "Take your time."]
    assert is_swapped(said, ["4929 1735"])


@pytest.mark.parametrize("corpus, caught", [("frames", 0.4), ("uss-sgd", 0.8), ("maia-portuguese", 0)])
def test_on_real_dialogues(shared, corpus, caught):
    rows = pd.read_csv(shared / f"corpora/{corpus}.csv.gz", nrows=4000).dropna(subset="text")
    sides = rows.groupby(["call", "role"])["text"].agg(list).unstack().dropna()
    assert sum(map(is_swapped, sides["customer"], sides["agent"])) <= 0.01 * len(sides)
    assert sum(map(is_swapped, sides["agent"], sides["customer"])) >= caught * len(sides)


def test_a_transcript_refuses_the_call_until_the_customer_is_trusted(tmp_path):
    example = turnjudge.write_example(tmp_path / "example")
    call, log = example / "calls/call-01.opus", pd.read_csv(example / "bot-log.csv").query("call == 'call-01'")
    texts = {"agent": iter(AGENT * 2), "customer": iter(CUSTOMER * 2)}
    lines = (f"{row.start}\t{row.end}\t{next(texts[row.role])}\n" for row in log.itertuples())
    call.with_suffix(".txt").write_text("".join(lines))
    asked = {"store": tmp_path, "jobs": 1, "band": "telephone"}
    assert len(turnjudge.extract(call, customer="left", **asked))
    with pytest.raises(turnjudge.TurnjudgeError, match=r"\(right\) talks like the agent.*Use --customer left"):
        turnjudge.extract(call, customer="right", **asked)
    assert len(turnjudge.extract(call, customer="right", trust_customer=True, **asked))
