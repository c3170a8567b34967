"""What a phone system plays, for staging calls: announcements, music, synthetic singing and tones."""

import io
import subprocess
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
import soxr
from parselmouth.praat import call as praat

from scripts.evaluate_turns import RATE

_SCALE = (0, 2, 4, 5, 7, 9, 12)  # semitones


def at_level(samples: np.ndarray, decibels: float) -> np.ndarray:
    return samples * 10 ** (decibels / 20) / np.sqrt(np.mean(samples**2))


def excerpt(file: Path | io.BytesIO, start: float = 0.0, seconds: float = -1.0) -> np.ndarray:
    """Mono, at `RATE`."""
    with soundfile.SoundFile(file) as sound:
        sound.seek(round(start * sound.samplerate))
        samples = sound.read(round(seconds * sound.samplerate), always_2d=True).mean(axis=1)
        return soxr.resample(samples, sound.samplerate, RATE)


def espeak(text: str, voice: str) -> np.ndarray:
    spoken = subprocess.run(["espeak-ng", "--stdout", "-v", voice, text], check=True, capture_output=True)
    return excerpt(io.BytesIO(spoken.stdout))


def sung(speech: np.ndarray, keynote: float, rng: np.random.Generator) -> np.ndarray:
    """Speech drawn out to twice its length, on a tune with vibrato above `keynote` Hz."""
    seconds = len(speech) / RATE
    manipulation = praat(parselmouth.Sound(speech, RATE), "To Manipulation", 0.01, 75, 500)
    tune, pace = praat("Create PitchTier", "tune", 0, seconds), praat("Create DurationTier", "pace", 0, seconds)
    times = np.arange(0, seconds, 0.01)
    notes = rng.choice(_SCALE, len(times))[np.cumsum(rng.random(len(times)) < 0.04)]
    for time, semitones in zip(times, notes + 0.3 * np.sin(2 * np.pi * 11 * times), strict=True):
        praat(tune, "Add point", time, keynote * 2 ** (semitones / 12))
    praat(pace, "Add point", 0, 2.0)
    for tier, kind in ((tune, "pitch"), (pace, "duration")):
        praat([manipulation, tier], f"Replace {kind} tier")
    return praat(manipulation, "Get resynthesis (overlap-add)").values[0]


def over(voice: np.ndarray, music: np.ndarray, decibels: float) -> np.ndarray:
    """The voice that much louder than the music behind it, for as long as the shorter lasts."""
    size = min(len(voice), len(music))
    return at_level(voice[:size], 0) + at_level(music[:size], -decibels)


def tone(hertz: tuple[float, ...], cadence: tuple[float, ...]) -> np.ndarray:
    """`cadence` is the seconds of tone and of silence, in turn."""
    gate = np.repeat(np.arange(len(cadence)) % 2 == 0, np.round(np.array(cadence) * RATE).astype(int))
    return 0.05 * gate * np.sin(2 * np.pi * np.outer(hertz, np.arange(len(gate)) / RATE)).sum(axis=0)
