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


def heard_pitch(path, start):
    samples, rate = soundfile.read(path)
    piece = samples[round(start * rate) :][: rate // 2]
    return 2 * np.abs(np.fft.rfft(piece, rate // 2)).argmax()
