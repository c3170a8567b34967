"""Mono mixes of real and staged calls whose two sides are known, for measuring and testing speaker separation."""

import runpy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

from scripts.evaluate_turns import RATE, as_track, real_calls
from turnjudge.turns.finding import Span, find_speech, find_turns

EMODB_MEN = ("s03", "s10", "s11", "s12", "s15")
# Corpus, first speaker and last speaker. The speakers of `ravdess` had no part in choosing the settings.
VOICES = {
    "tuning": ("ravdess", "a01", "a12"),
    "ravdess": ("ravdess", "a13", "a24"),
    "emodb": ("emodb", "s00", "s99"),
}


@dataclass
class Mix:
    """A mono call at `RATE` and when each party speaks in it. With one voice, `agent` is empty."""

    group: str
    samples: np.ndarray
    customer: list[Span]
    agent: list[Span]


def mix_down(group: str, sides: np.ndarray) -> Mix:
    """Add the customer's (first) and the agent's channel. The reference is the speech found on the separate sides."""
    customer, agent = find_speech([as_track(side) for side in sides.T])
    return Mix(group, sides.mean(axis=1), customer, agent)


@cache
def read(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path)
    return soxr.resample(samples, rate, RATE)


def is_man(speaker: str) -> bool:
    return speaker in EMODB_MEN if speaker.startswith("s") else int(speaker[1:]) % 2 == 1


def stage_loosely(folder: Path, customer: pd.DataFrame, agent: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """A call that does not alternate: turns of one to three utterances, overlaps, and either party opening."""
    decks = [list(side.sample(frac=1, random_state=rng).itertuples()) for side in (customer, agent)]
    pieces, clock, side, unhappy = [], 1.0, int(rng.integers(2)), rng.random() < 0.45
    for _ in range(rng.integers(10, 21)):
        if side == 0 and rng.random() < 0.3:
            unhappy = rng.random() < 0.45
        mood = "dissatisfied" if side == 0 and unhappy else "satisfied"
        for number in range(rng.choice([1, 2, 3], p=[0.55, 0.3, 0.15])):
            clip = next(row for row in decks[side] if row.label == mood)
            decks[side].remove(clip)
            decks[side].append(clip)  # heard again only after all the others
            speech = read(folder / clip.file)[round(clip.start * RATE) : round(clip.end * RATE)]
            start = clock + (rng.uniform(0.05, 0.8) if number else rng.uniform(-0.3, 1.3))
            clock = start + len(speech) / RATE
            pieces.append((side, start, speech))
        side = 1 - side
    return lay_out(pieces, rng)


def lay_out(pieces: list[tuple[int, float, np.ndarray]], rng: np.random.Generator) -> np.ndarray:
    """Two channels from (side, start, samples), with the gains and line noise of stage_calls.py."""
    sides = np.zeros((max(round(start * RATE) + len(speech) for _, start, speech in pieces) + RATE, 2))
    for side, start, speech in pieces:
        sides[round(start * RATE) :][: len(speech), side] += speech
    sides *= 10 ** (rng.uniform(-12, -2, 2) / 20) / abs(sides).max(axis=0)
    return sides + rng.normal(0, 3e-4, sides.shape)


def staged(shared: Path, voices: str, style: str, calls: int, rng: np.random.Generator) -> Iterator[Mix]:
    """Calls of acted speech.

    `strict` ones come from stage_calls.py and `loose` ones from `stage_loosely`. Two styles must be refused: `alone` is
    each side of a strict call by itself, and `monologue` is a loose call in which one actor plays both parts.
    """
    corpus, lowest, highest = VOICES[voices]
    folder = shared / "corpora" / corpus
    stage = runpy.run_path(str(shared / "tools" / "stage_calls.py"))["stage"]
    table = pd.read_csv(folder / "turns.csv")
    table = table[table.speaker.between(lowest, highest)]
    speakers = sorted(table.speaker.unique())
    for number in range(calls):
        who = speakers[number % len(speakers)]
        other = rng.choice([speaker for speaker in speakers if speaker != who])
        customer, agent = table[table.speaker == who], table[table.speaker == other]
        group = "same sex" if is_man(who) == is_man(other) else "mixed sex"
        if style == "loose":
            yield mix_down(group, stage_loosely(folder, customer, agent[agent.emotion.isin(["neutral", "calm"])], rng))
            continue
        if style == "monologue":
            yield Mix("one voice", stage_loosely(folder, customer, customer, rng).mean(axis=1), [], [])
            continue
        sides, _ = stage(folder, customer, agent[agent.emotion == "neutral"], 0.45, rng)
        if style == "strict":
            yield mix_down(group, sides)
        else:
            yield Mix("customer's side", sides[:, 0], [], [])
            yield Mix("agent's side", sides[:, 1], [], [])


def real(shared: Path, style: str) -> Iterator[Mix]:
    """Real calls: `whole`, every `minute` of them from each 15th second on, or each side `alone`."""
    for name, sides in real_calls(shared):
        if style == "whole":
            yield mix_down(name, sides)
        elif style == "minute":
            for start in range(0, len(sides) - 60 * RATE, 15 * RATE):
                yield mix_down(name, sides[start : start + 60 * RATE])
        else:
            yield from (Mix("either side", side, [], []) for side in sides.T)
    if style == "whole":
        rttm = pd.read_csv(shared / "calls" / "mixed" / "sample.rttm", sep=" ", header=None)
        first, second = (list(zip(rows[3], rows[3] + rows[4], strict=True)) for _, rows in rttm.groupby(7))
        yield Mix("sample", read(shared / "calls" / "mixed" / "sample.wav"), second, first)


def real_voices(shared: Path) -> list[tuple[str, list[np.ndarray]]]:
    """Each side of each real call: the call's name and the samples of the side's turns."""
    voices = []
    for name, sides in real_calls(shared):
        for side, turns in zip(sides.T, find_turns([as_track(side) for side in sides.T]), strict=True):
            voices.append((name, [side[round(start * RATE) : round(end * RATE)] for start, end in turns]))
    return voices


def announced(shared: Path) -> Iterator[Mix]:
    """Each real call after five seconds of a third voice, which is neither party's."""
    for (name, sides), (other_name, turns) in product(real_calls(shared), real_voices(shared)):
        if name != other_name:
            notice = np.concatenate(turns)[: 5 * RATE]
            notice = np.pad(notice * abs(sides).max() / abs(notice).max() / 2, RATE // 2)
            mix = mix_down("third voice", np.pad(sides, ((len(notice), 0), (0, 0))))
            mix.samples[: len(notice)] += notice / 2
            yield mix


def crossed(shared: Path, rng: np.random.Generator) -> Iterator[Mix]:
    """Every two real voices from different calls, taking turns: more pairs than the few real calls hold."""
    for (name, turns), (other_name, other_turns) in combinations(real_voices(shared), 2):
        if name != other_name:
            pieces, clock = [], 1.0
            for exchange in zip(turns, other_turns, strict=False):
                for side, speech in enumerate(exchange):
                    start = clock + rng.uniform(-0.2, 1.3)
                    clock = start + len(speech) / RATE
                    pieces.append((side, start, speech))
            yield mix_down("two calls", lay_out(pieces, rng))


def mixes(shared: Path, name: str, calls: int, rng: np.random.Generator) -> Iterator[Mix]:
    voices, style = name.split("-")
    if voices != "real":
        return staged(shared, voices, style, calls, rng)
    if style == "crossed":
        return crossed(shared, rng)
    return announced(shared) if style == "announced" else real(shared, style)
