"""Make the synthetic calls that `turnjudge demo` uses, with the eSpeak NG speech synthesiser and FFmpeg.

    python scripts/make_example.py

A bot serves callers and sometimes stumbles, version 1 more often than version 2. A caller who is annoyed by it speaks
higher, louder and faster until things go right again, and rates the call lower. Two small corpora of single
utterances, for the researchers' page, are spoken in the same way.
"""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

FOLDER = Path(__file__).resolve().parents[1] / "turnjudge/example"
CALLS, RATED, RATE = 40, 30, 8000
CALLERS = ("en-us+m1", "en-gb+f2", "en-us+m3", "en-us+f3", "en-gb+m2", "en-gb+f4", "en-us+m7", "en-us+f1")
BOT = "en-us+f5"
STUMBLES = {"v1": 0.45, "v2": 0.1}  # the chance at each step
# Each step is the bot's act, its words and the caller's answer.
QUEUES = {
    "billing": [
        ("greet", "Hello. How can I help?", "I have a question about my bill."),
        ("ask account", "What is your account number?", "It is four seven one two."),
        ("ask detail", "Which month is it about?", "The bill for March."),
        ("inform", "March was charged twice. Shall I refund it?", "Yes, refund it to my card."),
    ],
    "delivery": [
        ("greet", "Hello. How can I help?", "My parcel has not arrived."),
        ("ask account", "What is your order number?", "It is eight three five nine."),
        ("ask detail", "When was it due?", "It was due on Tuesday."),
        ("inform", "It is at the depot. Shall I send it tomorrow?", "Yes, in the morning please."),
    ],
}
MISHAPS = [
    ("not understood", "Sorry, I did not catch that.", ["I just told you that.", "I have said it already."]),
    ("wrong guess", "Did you say, close my account?", ["No, that is not what I said.", "No. Do not close anything."]),
    ("hold", "Please hold the line.", ["Hello? Is anyone there?", "How long is this going to take?"]),
]
FAREWELLS = (
    ["Thank you, that is all.", "Great, thanks for the help."],
    ["Finally. Goodbye.", "That took far too long."],
)
ABOUT = """\
These calls are synthetic: the eSpeak NG synthesiser speaks both sides, and the ratings are computed.
They show how turnjudge is used, and say nothing about how well it judges real callers.

calls/          stereo recordings, the customer on the left
ratings.csv     a survey's export: a row a call, with a rating for most
bot-log.csv     the bot's own log: a row a turn, with its act and words
dialogues.csv   the rated calls' acts, with a rating for each of the customer's turns
corpus/         single utterances, in the folders satisfied and dissatisfied
emotions/       those of other voices, in a folder for each emotion
"""
# Each corpus's voices, and for each folder the clips of a voice and how annoyed they sound on average.
CORPORA = {
    "corpus": (CALLERS, {"dissatisfied": (5, 1.5), "satisfied": (5, 0.0)}),
    "emotions": (
        ("en-us+m4", "en-gb+f1", "en-gb+m5", "en-us+f2", "en-gb+m6", "en-us+f4"),
        {"angry": (5, 1.6), "neutral": (5, 0.0), "bored": (1, -0.6)},
    ),
}


def speak(text: str, voice: str, annoyance: float, rng: np.random.Generator) -> np.ndarray:
    pitch, speed = 45 + 24 * annoyance + rng.normal(0, 4), 165 + 25 * annoyance + rng.normal(0, 7)
    markup = f'<prosody range="{50 + 45 * annoyance:.0f}">{text}</prosody>'
    command = ["espeak-ng", "--stdout", "-z", "-m", "-v", voice, "-p", f"{pitch:.0f}", "-s", f"{speed:.0f}", markup]
    samples, rate = soundfile.read(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    samples = soxr.resample(np.trim_zeros(samples), rate, RATE)
    return samples / np.abs(samples).max() * 10 ** ((-13 + 7 * annoyance + rng.normal(0, 1.5)) / 20)


def script(queue: str, version: str, rng: np.random.Generator) -> list[tuple[str, str, str, float]]:
    """The call's exchanges: the bot's act and words, the caller's answer, and how annoyed it sounds from 0 to 1."""
    exchanges, annoyance = [], 0.0
    for number, step in enumerate(QUEUES[queue]):
        exchanges.append((*step, annoyance))
        annoyance *= 0.7
        if number and rng.random() < STUMBLES[version]:
            act, words, answers = MISHAPS[rng.integers(len(MISHAPS))]
            annoyance = min(annoyance + rng.uniform(0.7, 1), 1)
            exchanges.append((act, words, rng.choice(answers), annoyance))
    return [
        *exchanges,
        ("close", "That is done. Anything else?", rng.choice(FAREWELLS[int(annoyance > 0.5)]), annoyance),
    ]


def record(call: str, exchanges: list, voice: str, rng: np.random.Generator) -> list[dict]:
    """Write the call's audio, and return its rows of the log."""
    audio, rows, clock = np.zeros((90 * RATE, 2)), [], 0.0
    for act, prompt, answer, annoyance in exchanges:
        wait = 2.6 if act == "hold" else rng.uniform(-0.5, 0.3) if annoyance > 0.6 else rng.uniform(0.4, 0.8)
        turns = [
            ("agent", act, prompt, BOT, 0, rng.uniform(0.5, 0.8)),
            ("customer", "", answer, voice, annoyance, wait),
        ]
        for role, own_act, text, own_voice, own_annoyance, pause in turns:
            speech, first = speak(text, own_voice, own_annoyance, rng), round((clock + pause) * RATE)
            audio[first : first + len(speech), int(role == "agent")] = speech
            clock = (first + len(speech)) / RATE
            times = {"start": round(first / RATE, 2), "end": round(clock, 2)}
            rows.append({"call": call, **times, "role": role, "act": own_act, "text": text})
        rows[-1]["rating"] = round(5 - 4 * annoyance)
    audio = audio[: round((clock + 0.5) * RATE)]
    audio += rng.normal(0, 3e-4, audio.shape)
    # Each side is a stream of its own: at this bit rate, ordinary stereo would be mixed down.
    save(audio, FOLDER / f"calls/{call}.opus", "-b:a", "17k", "-mapping_family", "255")
    return rows


def save(audio: np.ndarray, path: Path, *options: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    raw = ["-f", "f64le", "-ar", str(RATE), "-ac", str(audio.ndim), "-i", "-"]
    opus = ["-c:a", "libopus", *options, "-frame_duration", "60", "-bitexact"]
    subprocess.run(["ffmpeg", "-v", "error", *raw, *opus, path], input=audio.tobytes(), check=True)


def record_corpora(rng: np.random.Generator) -> None:
    sentences = [answer for steps in QUEUES.values() for *_, answer in steps]
    for corpus, (voices, folders) in CORPORA.items():
        for speaker, voice in enumerate(voices, 1):
            for folder, (clips, annoyance) in folders.items():
                for clip in range(1, clips + 1):
                    speech = speak(rng.choice(sentences), voice, rng.normal(annoyance, 0.15), rng)
                    path = FOLDER / f"{corpus}/{folder}/{corpus[0]}{speaker}_{clip}.opus"
                    save(speech + rng.normal(0, 3e-4, len(speech)), path, "-b:a", "8k")


def main() -> None:
    rng, log, sheet = np.random.default_rng(1), [], []
    shutil.rmtree(FOLDER, ignore_errors=True)
    answered = rng.permutation(CALLS) < RATED
    for number in range(CALLS):
        call, caller = f"call-{number + 1:02}", number % len(CALLERS)
        queue, version = rng.choice(list(QUEUES)), "v1" if number < CALLS / 2 else "v2"
        exchanges = script(queue, version, rng)
        log += record(call, exchanges, CALLERS[caller], rng)
        rating = np.clip(round(5 - 4.5 * np.mean([exchange[3] for exchange in exchanges]) + rng.normal(0, 0.4)), 1, 5)
        sheet.append((call, f"caller-{caller + 1}", rating if answered[number] else "", queue, version))
    columns = ["call", "speaker", "call_rating", "queue", "bot_version"]
    ratings, turns = pd.DataFrame(sheet, columns=columns), pd.DataFrame(log).astype({"rating": "Int64"})
    ratings.to_csv(FOLDER / "ratings.csv", index=False)
    turns.drop(columns="rating").to_csv(FOLDER / "bot-log.csv", index=False)
    dialogues = turns[["call", "role", "act", "rating"]].merge(ratings[["call", "call_rating"]])
    dialogues[dialogues["call_rating"] != ""].to_csv(FOLDER / "dialogues.csv", index=False)
    record_corpora(np.random.default_rng(2))
    (FOLDER / "ABOUT.txt").write_text(ABOUT)


if __name__ == "__main__":
    main()
