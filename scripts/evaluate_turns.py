"""Measure turn finding, and print the figures of docs/turns.md.

    python scripts/evaluate_turns.py [--shared ../shared] [--calls 100] [--seed 1] [--music FOLDER]

It needs ffmpeg and sox to encode the calls, and takes about a minute. The hold music is Asterisk's, from Debian's
package asterisk-moh-opsound-wav; that row is left out if the folder is absent.
"""

import argparse
import runpy
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

from turnjudge.audio.recording import Recording
from turnjudge.audio.track import Track
from turnjudge.turns.finding import as_turns, find_turns
from turnjudge.turns.played.signs import live_speech
from turnjudge.turns.spans import Span
from turnjudge.turns.stereo import stereo_parties

RATE = 8000
NEAR_WORD = 0.3  # seconds
SAME_TIME = 0.2
BANK_AGENT_DELAY = 2.05
# The file's name, and FFmpeg's options for it.
ENCODINGS = {
    "FLAC": ("a.flac", ""),
    "mu-law": ("a.wav", "-c:a pcm_mulaw"),
    "A-law": ("a.wav", "-c:a pcm_alaw"),
    "IMA ADPCM": ("a.wav", "-c:a adpcm_ima_wav"),
    "MS ADPCM": ("a.wav", "-c:a adpcm_ms"),
    "GSM": ("a.gsm", ""),
    "AMR": ("a.amr-nb", ""),
    "MP3": ("a.mp3", "-b:a 32k"),
    "AAC": ("a.m4a", "-b:a 32k"),
    "Opus": ("a.webm", "-b:a 32k"),
    "Vorbis": ("a.ogg", ""),
    "8-bit PCM": ("a.wav", "-c:a pcm_u8"),
    "12 dB quieter": ("a.wav", "-af volume=-12dB"),
    "12 dB louder": ("a.wav", "-af volume=12dB -c:a pcm_f32le"),
}


def as_track(samples: np.ndarray, rate: int = RATE) -> Track:
    """From samples at `RATE`."""
    track = Track(rate)
    track.append((samples if rate == RATE else soxr.resample(samples, RATE, rate)).astype(np.float32))
    return track


def turns_of(*sides: np.ndarray) -> list[list[Span]]:
    return find_turns([as_track(side) for side in sides])


def turns_in(*paths: Path) -> list[list[Span]]:
    with ExitStack() as stack:
        recordings = [stack.enter_context(closing(Recording(path, RATE))) for path in paths]
        tracks = [track for recording in recordings for track in recording.tracks]
        return stereo_parties(tracks, 0).turns if len(tracks) == 2 else as_turns(live_speech(tracks)[0], tracks[0])


def real_calls(shared: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each real call that has its sides apart, as (samples, 2) with the customer first."""
    for path in sorted((shared / "calls/spokenwoz").glob("*.flac")):
        yield path.stem, soundfile.read(path)[0]
    customer, agent = (soundfile.read(shared / f"calls/two-files/bank-{side}.wav")[0] for side in ("customer", "agent"))
    agent = np.pad(agent, (round(BANK_AGENT_DELAY * RATE), 0))
    length = max(len(customer), len(agent))
    yield "bank", np.column_stack([np.pad(side, (0, length - len(side))) for side in (customer, agent)])


def staged_calls(shared: Path, count: int, seed: int) -> Iterator[tuple[np.ndarray, list[Span]]]:
    """Calls of RAVDESS speakers from stage_calls.py, and the customer's true turns."""
    folder, rng = shared / "corpora/ravdess", np.random.default_rng(seed)
    stage = runpy.run_path(str(shared / "tools/stage_calls.py"))["stage"]
    table = pd.read_csv(folder / "turns.csv")
    for _ in range(count):
        customer, agent = (table[table.speaker == who] for who in rng.choice(table.speaker.unique(), 2, replace=False))
        samples, turns = stage(folder, customer, agent[agent.emotion == "neutral"], 0.45, rng)
        yield samples, [turn[:2] for turn in turns]


def during(spans: Iterable[Span], clock: np.ndarray, slack: float = 0.0) -> np.ndarray:
    inside = np.zeros(len(clock), bool)
    for start, end in spans:
        inside |= (clock >= start - slack) & (clock < end + slack)
    return inside


def against_words(shared: Path) -> tuple[float, float]:
    """The share of the customer's words' time that is in a turn, and of the turns' time that is near a word."""
    words, frames = pd.read_csv(shared / "calls/spokenwoz-words.csv").query("role == 'customer'"), []
    for call, rows in words.groupby("call"):
        path, spans = shared / f"calls/spokenwoz/{call}.flac", rows[["start", "end"]].to_numpy()
        clock = np.arange(0, soundfile.info(path).duration, 0.01)
        frames.append([during(turns_in(path)[0], clock), during(spans, clock), during(spans, clock, NEAR_WORD)])
    in_turn, in_word, near_word = np.hstack(frames)
    return in_turn[in_word].mean(), near_word[in_turn].mean()


def matched(wanted: list[Span], found: list[Span]) -> list[bool]:
    """For each wanted turn, whether it and a found one share over half of the time that they span."""
    return [
        any(2 * (min(b, end) - max(a, start)) > max(b, end) - min(a, start) for a, b in found) for start, end in wanted
    ]


def unmoved(before: list[list[Span]], after: list[list[Span]]) -> list[bool]:
    """For each turn of either version, whether the other has it with both ends within SAME_TIME."""
    return [
        any(max(abs(start - a), abs(end - b)) <= SAME_TIME + 1e-9 for a, b in others)
        for own, others in (*zip(before, after, strict=True), *zip(after, before, strict=True))
        for start, end in own
    ]


def encoded(source: Path, name: str, options: str) -> list[Path]:
    """A stereo WAV in another format: one file, or one for each side if the format is mono."""
    target = Path(tempfile.mkdtemp(dir=source.parent), name)
    if target.suffix not in (".gsm", ".amr-nb"):
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options.split(), target], check=True)
        return [target]
    sides = [target.with_name(f"{side}{target.suffix[:4]}") for side in "12"]
    for side in sides:
        subprocess.run(["sox", "-V1", "-D", source, "-t", target.suffix[1:], side, "remix", side.stem], check=True)
    return sides


def across_formats(calls: Iterable[np.ndarray], scratch: Path) -> dict[str, str]:
    kept: dict[str, list[bool]] = {title: [] for title in ENCODINGS}
    for samples in calls:
        soundfile.write(scratch / "source.wav", samples, RATE, "PCM_16")
        before = turns_in(scratch / "source.wav")
        for title, encoding in ENCODINGS.items():
            kept[title] += unmoved(before, turns_in(*encoded(scratch / "source.wav", *encoding)))
    kept["All lossy codecs"] = [turn for title in list(ENCODINGS)[1:-3] for turn in kept[title]]
    return {title: f"{np.mean(turns):.1%}" for title, turns in kept.items()}


def music_taken(folder: Path) -> tuple[float, float]:
    """Seconds of turns in hold music, and seconds of music."""
    pieces = sorted(folder.glob("*.wav"))
    taken = sum(end - start for piece in pieces for start, end in turns_in(piece)[0])
    return taken, sum(soundfile.info(piece).duration for piece in pieces)


def on_staged_calls(calls: list[tuple[np.ndarray, list[Span]]], path: Path) -> Iterator[tuple[str, str]]:
    hits, true, spent = [], [], []
    for samples, truth in calls:
        soundfile.write(path, samples, RATE, "ULAW")
        started = time.process_time()
        found = turns_in(path)[0]
        spent.append(time.process_time() - started)
        hits += matched(truth, found)
        true += matched(found, truth)
    yield "Staged calls: true turns found", f"{np.mean(hits):.1%} of {len(hits):,}"
    yield "Staged calls: found turns that are true", f"{np.mean(true):.1%}"
    seconds = np.mean([len(samples) for samples, _ in calls]) / RATE
    yield f"CPU time for a staged call of {seconds:.0f} s, with decoding", f"{np.mean(spent) * 1000:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--calls", type=int, default=100, help="staged calls; a tenth of them are also encoded")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--music", type=Path, default=Path("/usr/share/asterisk/moh"))
    options = parser.parse_args()
    coverage, precision = against_words(options.shared)
    print(f"| Real calls: the customer's words' time that is in a turn | {coverage:.1%} |")
    print(f"| Real calls: the turns' time that is within {NEAR_WORD} s of a word | {precision:.1%} |")
    if options.music.is_dir():
        print("| Hold music taken for speech | {:.0f} of {:,.0f} s |".format(*music_taken(options.music)))
    staged = list(staged_calls(options.shared, options.calls, options.seed))
    with tempfile.TemporaryDirectory() as scratch:
        for title, figure in on_staged_calls(staged, Path(scratch, "call.wav")):
            print(f"| {title} | {figure} |")
        real = across_formats((samples for _, samples in real_calls(options.shared)), Path(scratch))
        acted = across_formats((samples for samples, _ in staged[::10]), Path(scratch))
    print("\n| Format | Real calls | Staged calls |\n|---|---|---|")
    for title in real:
        print(f"| {title} | {real[title]} | {acted[title]} |")


if __name__ == "__main__":
    main()
