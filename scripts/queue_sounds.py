"""What a phone system plays, for staging calls: announcements, music, synthetic singing and tones.

    python -m scripts.queue_sounds OUT --piper FOLDER [--share /usr/share]

writes the sets of sounds that had no part in choosing any setting, a folder each, for `scripts.evaluate_queues`. It
needs Debian's asterisk-prompt-es-co, asterisk-prompt-fr-armelle, asterisk-prompt-it-menardi-wav, drascula-music and
hyperrogue-music; the program `piper`; and Piper's voices en_US-john-medium and en_GB-cori-high somewhere in FOLDER.
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
import soxr
from parselmouth.praat import call as praat

from scripts.evaluate_turns import RATE

_SCALE = (0, 2, 4, 5, 7, 9, 12)  # semitones
_PIPER_RATE = 22050
_WELCOME = "You have reached the booking office. Calls are kept for three months. Have your reference to hand."
_WAIT = "We are sorry for the delay. Many of your questions are answered on our web site, at any hour."


def at_level(samples: np.ndarray, decibels: float) -> np.ndarray:
    return samples * 10 ** (decibels / 20) / np.sqrt(np.mean(samples**2))


def excerpt(file: Path, start: float = 0.0, seconds: float = 600.0) -> np.ndarray:
    """Mono, at `RATE`."""
    samples, rate = soundfile.read(file, frames=soundfile.info(file).frames, always_2d=True)
    return soxr.resample(samples[round(start * rate) :][: round(seconds * rate)].mean(axis=1), rate, RATE)


def piper(text: str, voice: Path) -> np.ndarray:
    spoken = subprocess.run(
        ["piper", "-m", voice, "--output-raw"], input=text.encode(), check=True, capture_output=True
    )
    return soxr.resample(np.frombuffer(spoken.stdout, np.int16) / 2**15, _PIPER_RATE, RATE)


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


def held_out(share: Path, voices: Path) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each set's welcome, its announcement during the wait, and a minute of its music."""
    rng, prompts = np.random.default_rng(0), share / "asterisk/sounds"
    files = [share / f"scummvm/drascula/audio/track{number}.ogg" for number in (5, 6, 7, 8)]
    files += [share / f"hyperrogue/music/hr3-{name}.ogg" for name in ("crossroads", "icyland", "mirror")]
    music = [np.resize(excerpt(file, 5, 60), 60 * RATE) for file in files]
    people = {"spanish": "es/{}.gsm", "french": "fr/{}.gsm", "italian": "it_IT_f_Menardi/{}.wav"}
    said = {
        name: [excerpt(prompts / file.format(prompt)) for prompt in ("vm-intro", "queue-youarenext")]
        for name, file in people.items()
    }
    for name, voice in (("john", "en_US-john-medium"), ("cori", "en_GB-cori-high")):
        said[name] = [piper(text, next(voices.rglob(f"{voice}.onnx"))) for text in (_WELCOME, _WAIT)]
    woman = sung(excerpt(prompts / people["italian"].format("demo-instruct"), 0, 30), 220, rng)
    man = sung(np.resize(np.concatenate(said["john"]), 30 * RATE), 130, rng)
    return {
        **{name: (*own, tune) for (name, own), tune in zip(said.items(), music, strict=False)},
        "song-woman": (*said["spanish"], over(woman, music[5], 6)),
        "song-man": (*said["french"], over(man, music[6], 3)),
        "song-unaccompanied": (*said["cori"], woman),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--piper", type=Path, required=True)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"), help="where the packages lie")
    args = parser.parse_args()
    for name, sounds in held_out(args.share, args.piper).items():
        (args.out / name).mkdir(parents=True, exist_ok=True)
        for part, samples in zip(("welcome", "wait", "music"), sounds, strict=True):
            soundfile.write(args.out / name / f"{part}.flac", at_level(samples, -26).clip(-1, 1), RATE)


if __name__ == "__main__":
    main()
