"""The examples of docs/live.md, and `replay`."""

import asyncio

import numpy as np
import pandas as pd
import pytest
import soxr

import turnjudge
from tests.live.calls import EXAMPLE, RATE, chunks, example, final, starter
from tests.test_docs import blocks


def test_the_python_example(monkeypatch):
    monkeypatch.chdir(EXAMPLE)
    exec(blocks("live.md", "python")[0], names := {})
    assert len(final(names["events"])) == 7


def test_a_replay_with_the_bots_log_judges_as_causal_scoring_does():
    file, log = EXAMPLE / "calls/call-02.opus", pd.read_csv(EXAMPLE / "bot-log.csv").query("call == 'call-02'")
    scored = turnjudge.score(file, starter(), customer="left", turns=log, causal=True, jobs=1).turns.dropna(
        subset="judgment"
    )
    live = final(event for _, event in turnjudge.replay(file, starter(), customer="left", turns=log))
    assert [event.judgment for event in live] == scored["judgment"].tolist() and scored["judgment"].nunique() == 2
    np.testing.assert_allclose([event.p_dissatisfied for event in live], scored["p_dissatisfied"], atol=0.1)
    with pytest.raises(turnjudge.TurnjudgeError, match="--customer left or right"):
        list(turnjudge.replay(file, starter()))
    with pytest.raises(turnjudge.TurnjudgeError, match="the right channel is the agent's"):
        list(turnjudge.replay(file, starter(), customer="right", turns=log))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_processor_in_a_pipecat_pipeline():
    pipecat = pytest.importorskip("pipecat.tests.utils", reason="needs the pipecat-test extra")
    exec(blocks("live.md", "python")[1], names := {"turnjudge": turnjudge})
    alerts, frames = [], []

    async def on_alert(event):
        alerts.append(event)

    for number, chunk in enumerate(chunks(soxr.resample(example(17)[:, 0].copy(), RATE, 16000), 320)):
        frames.append(names["InputAudioRawFrame"](chunk.tobytes(), 16000, 1))
        if number in (280, 750):  # Pipecat lets audio overtake words, which a pause prevents
            words = names["TranscriptionFrame"](
                "This is ridiculous, I already told you, get me a person!", "caller", ""
            )
            frames += [pipecat.SleepFrame(1), words, pipecat.SleepFrame(1)]
    judge = names["Judge"](starter(), on_alert)
    passed, _ = asyncio.run(pipecat.run_test(judge, frames_to_send=[*frames, pipecat.SleepFrame(1)], start_timeout=60))
    assert len(passed) == len(frames) - 4
    assert [(alert.turn, round(alert.end)) for alert in alerts] == [(3, 15)] and "the customer said" in alerts[
        0
    ].evidence
