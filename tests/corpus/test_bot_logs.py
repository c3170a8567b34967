"""A bot's logs through the public functions, with and without recordings."""

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.audio.synthetic import RATE, save
from tests.formats.transcripts import bot_logs as made
from tests.formats.transcripts.test_logs import save as save_log
from turnjudge.corpus.logged import aligned
from turnjudge.corpus.plan import plan_calls
from turnjudge.errors import TurnjudgeError
from turnjudge.schema.call import Turn

HELLO = [("customer", "hello", 0.46, 1.52), ("agent", "hi there", 1.82, 3.9)]
ID = "7d2c9e40-1b6f-4a83"


@pytest.fixture(scope="module")
def sides(shared):
    return soundfile.read(shared / "calls/spokenwoz/SNG0072.flac", frames=4 * RATE)[0].T


@pytest.mark.slow
def test_a_folder_without_audio_serves_every_job(tmp_path):
    happy = [*made.CALL[:3], ("customer", "Lovely, thank you so much.", 7.5, 9.5)]
    for number in range(12):
        call = [
            (role, f"{text} {'abcdefghijkl'[number] * 3}", *span)
            for role, text, *span in (happy, made.CALL)[number % 2]
        ]
        save_log(tmp_path / f"logs/file-{number}.json", made.TIMED[number % 4](f"id-{number}", call))
    (tmp_path / "logs/cut.json").write_text('{"call_id": "cut", "transcript_obj')
    names = [f"file-{number}.json" if number < 6 else f"id-{number}" for number in range(12)]
    options = {"ratings": pd.DataFrame({"call": names, "call_rating": [5, 1] * 6}), "jobs": 1}
    table = turnjudge.extract(tmp_path / "logs", output=tmp_path / "turns.csv", **options)
    assert table["call_rating"].count() == len(pd.read_csv(tmp_path / "turns.csv")) == 48
    problems = []
    model = turnjudge.train(tmp_path / "logs", on_problem=problems.append, **options)
    scores = turnjudge.score(tmp_path / "logs", model, output=tmp_path / "scores")
    assert set(scores.calls["call"][:6]) == {f"id-{number}" for number in range(1, 12, 2)}
    for found in (pd.DataFrame(problems), pd.DataFrame(table.attrs["problems"]), scores.problems):
        assert found["call"].tolist() == ["cut"]
    assert len(turnjudge.loso_eval(tmp_path / "logs", folds=2, **options).predictions) == 24


@pytest.mark.slow
def test_logs_beside_recordings_give_their_turns(sides, tmp_path):
    platforms = {
        "a": made.vapi,
        "b": made.retell,
        "c": made.livekit,
        "d": made.pipecat,
        "e": made.rasa,
        "f": made.openai,
    }
    for name, platform in platforms.items():
        save(tmp_path / f"{name}.wav", *sides)
        save_log(tmp_path / f"{name}.json", platform(f"id-{name}", HELLO))
    save(tmp_path / "unlogged.wav", *sides)
    save_log(tmp_path / "unrecorded.json", made.vapi("unrecorded", HELLO))
    ratings = pd.DataFrame({"call": ["id-a", "b"], "call_rating": [1, 5]})
    table = turnjudge.extract(tmp_path, customer="left", ratings=ratings, engine="praat", jobs=1)
    assert table.attrs["problems"] == []
    customer = table[table["role"] == "customer"].set_index("call")
    assert customer["text"].dropna().to_dict() == dict.fromkeys([*platforms, "unrecorded"], "hello")
    assert customer["pitch_mean"].dropna().to_dict() == pytest.approx(
        dict.fromkeys([*platforms, "unlogged"], 351), rel=0.1
    )
    assert customer["call_rating"].dropna().to_dict() == {"a": 1, "b": 5}
    assert customer["act"].dropna().to_dict() == {"e": "intent_0"}


@pytest.mark.parametrize(
    ("log", "recordings"),
    [
        ("calls.json", [f"{ID}-1773568800-x-stereo.wav", f"{ID}-1773568800-y-mono.wav"]),
        ("logs/17.json", [f"audio/{ID}/recording_multichannel.wav", f"audio/{ID}/recording.wav"]),
        ("job/session_report.json", ["job/audio.wav"]),
        ("hook.json", [f"march/{ID}.wav"]),
    ],
)
def test_recordings_are_found_under_the_platforms_names(tmp_path, log, recordings):
    for name in recordings:
        save(tmp_path / name, np.zeros(RATE))
    for turns in (None, save_log(tmp_path / log, made.vapi(ID))):
        (call,) = plan_calls(tmp_path, turns=turns).calls
        assert (call.file, len(call.turns)) == (tmp_path / recordings[0], 4)


def conversation(seed):
    rng, time, turns = np.random.default_rng(seed), 3.0, []
    for number in range(20):
        start = time + rng.uniform(0.3, 2)
        turns.append(Turn("a.wav", start, time := start + rng.uniform(1, 8), ("agent", "customer")[number % 2]))
    return turns


@pytest.mark.parametrize("edge", ["start", "end"])
def test_a_log_on_its_own_clock_is_aligned_though_a_turn_is_missing_from_each(edge):
    for seed in range(10):
        spoken = conversation(seed)
        stamps = [getattr(turn, edge if turn.role == "customer" else "start") - 3.2 for turn in spoken]
        logged = [Turn("a.wav", stamp, role=turn.role) for stamp, turn in zip(stamps, spoken, strict=True)]
        placed = aligned(logged[:-1], [*spoken[1:7], *spoken[8:]])
        assert placed[1:6] + placed[9:] == spoken[1:6] + spoken[9:-1]


def test_another_calls_log_is_not_aligned():
    for seed in range(10):
        logged = [Turn("a.wav", turn.start, role=turn.role) for turn in conversation(seed)]
        with pytest.raises(TurnjudgeError, match="does not fit the speech"):
            aligned(logged, conversation(seed + 10))


def test_a_log_that_does_not_fit_its_recording_is_judged_by_its_words(sides, tmp_path, caplog):
    save(tmp_path / "a.wav", *sides)
    save_log(tmp_path / "a.json", made.openai())
    table = turnjudge.extract(tmp_path, customer="left", engine="praat", jobs=1)
    assert table["text"].tolist() == [turn[1] for turn in made.CALL]
    assert table["pitch_mean"].isna().all()
    assert "does not fit the speech" in caplog.text
