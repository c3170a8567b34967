"""Made-up calls whose answers are known: trouble follows the act `sorry`, and each turn is a tone of its own."""

import numpy as np
import pandas as pd
import soundfile

RATE = 8000
TURN_SECONDS, STEP = 0.7, 1.0
ANGRY_WORD = "outrageous"


def call_table(count, seed=0):
    """Calls of five exchanges. Bot v1 says sorry in two calls of three, and v2 in one of six."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(count):
        version = number % 2
        trouble = rng.integers(1, 4) if rng.random() < (2 / 3, 1 / 6)[version] else 9
        facts = {
            "call": f"call-{number:03}",
            "call_rating": 1 + (trouble == 3) if trouble < 9 else 4 + (number % 3 == 0),
            "bot": f"v{version + 1}",
            "day": f"2026-03-{1 + number % 28:02}",
            "comment": f"the caller wrote remark number {number}",
        }
        for exchange in range(5):
            angry, start = exchange >= trouble, 2 * exchange * STEP
            act = "sorry" if exchange == trouble else rng.choice(["ask", "inform"])
            said = f"this is {ANGRY_WORD}" if angry else "that sounds lovely"
            agent = {"role": "agent", "start": start, "act": act, "text": f"agentword {exchange}"}
            customer = {"role": "customer", "start": start + STEP, "text": said, "x_heat": rng.normal(3 * angry)}
            rows += [facts | agent, facts | customer | {"label": "dissatisfied" if angry else "satisfied"}]
    table = pd.DataFrame(rows)
    return table.assign(end=table["start"] + TURN_SECONDS)


def pitch_of(turn):
    return 300 + 100 * turn


def write_tones(path, starts, *, rate=RATE, subtype="GSM610", first_turn=1):
    """By default in GSM, which no browser plays."""
    samples, clock = np.zeros(round((max(starts) + STEP) * rate)), np.arange(round(TURN_SECONDS * rate)) / rate
    for turn, start in enumerate(starts, first_turn):
        first = round(start * rate)
        samples[first : first + len(clock)] = 0.3 * np.sin(2 * np.pi * pitch_of(turn) * clock)
    soundfile.write(path, samples, rate, subtype)
    return str(path)


def with_audio(table, folder):
    folder.mkdir(exist_ok=True)
    files = {call: write_tones(folder / f"{call}.wav", list(rows["start"])) for call, rows in table.groupby("call")}
    return table.assign(file=table["call"].map(files))


def long_call(folder):
    """The call `long`: 30 turns of 19 s, so that a slow test is still in the turn that it began in.

    It has a queue of 30 s, the turning point at turn 22, and after turn 4 a hold of 61 s and then another agent.
    """
    number = np.arange(1, 31)
    starts = np.array([long_start(one) for one in number], float)
    is_customer, angry = number % 2 == 0, number > 20
    said = np.where(angry, f"this is {ANGRY_WORD}", "that sounds lovely")
    table = {
        "call": "long",
        "file": write_tones(folder / "long.wav", [*starts, 710], subtype="PCM_16"),
        "role": np.where(is_customer, "customer", "agent"),
        "start": starts,
        "end": starts + 19,
        "text": np.where(is_customer, said, "agentword"),
        "act": np.where(is_customer, None, np.where(number == 21, "sorry", "ask")),
        "x_heat": np.where(is_customer, 3.0 * angry, np.nan),
        "recording_end": 711.0,
        "queue_end": 30.0,
        "hold_start": np.where(number == 4, 109, np.nan),
        "hold_end": np.where(number == 4, 170, np.nan),
        "transfers_so_far": (number > 4).astype(float),
    }
    table["text"] = [
        "my card is 4111 1111 1111 1111" if one == 6 else text for one, text in enumerate(table["text"], 1)
    ]
    return pd.DataFrame(table)


def long_start(turn):
    return 10 + 20 * turn + 60 * (turn > 4)


def heard_pitch(path, start):
    samples, rate = soundfile.read(path)
    piece = samples[round(start * rate) :][: rate // 2]
    return 2 * np.abs(np.fft.rfft(piece, rate // 2)).argmax()
