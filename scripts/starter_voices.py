"""EmoDB's utterances staged as telephone calls, each with its own shift of voice, room and line."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from scipy import signal

import turnjudge

RATE = 8000
CALLS_A_SPEAKER = 80
MOST_TURNS = 10
ANGRY_SHARE = 0.25
MOOD_REDRAW = 0.4  # the chance at each turn


class Line:
    """One call's voice, room, microphone, line and noise."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.speed, self.noise = rng, rng.uniform(0.85, 1.3), 10 ** (-rng.uniform(15, 55) / 20)
        self.noise_colour, self.coding = (
            rng.uniform(0, 0.95),
            rng.choice(["ULAW", "ALAW", "PCM_16", "PCM_U8", "GSM610"]),
        )
        self.suppression = (rng.random() < 0.4) * 10 ** (-rng.uniform(10, 30) / 20)
        decay = np.linspace(0, 1, round(rng.uniform(0.1, 0.5) * RATE))
        room = rng.normal(size=len(decay)) * 10 ** (-3 * decay)
        room *= (rng.random() < 0.4) * rng.uniform(0.1, 0.7) / np.linalg.norm(room)
        room[0] = 1
        gains = rng.normal(0, 4, 9) + np.linspace(-1, 1, 9) * rng.uniform(-6, 9)  # dB
        microphone = signal.firwin2(65, np.linspace(0, 1, 9) ** 1.5, 10 ** (gains / 20))
        self.response = signal.fftconvolve(room, microphone)
        if rng.random() < 0.7:
            edges = [rng.uniform(100, 400), rng.uniform(3000, 3900)]
            band = signal.butter(rng.integers(2, 7), edges, "bandpass", fs=RATE, output="sos")
            self.response = signal.sosfilt(band, self.response)

    def record(self, samples: np.ndarray, rate: int, file: Path) -> None:
        samples = soxr.resample(samples, rate * self.speed, RATE)
        if self.rng.random() < 0.5:  # callers' turns are often a word or two
            length = min(round(self.rng.uniform(0.4, 1.6) * RATE), len(samples))
            samples = samples[self.rng.integers(len(samples) - length + 1) :][:length]
        samples = signal.fftconvolve(samples, self.response)[: len(samples)]
        noise = signal.lfilter([1], [1, -self.noise_colour], self.rng.normal(size=len(samples)))
        samples += noise / noise.std() * samples.std() * self.noise
        if self.suppression:  # handsets and softphones mute the weak parts of the spectrum
            spectra = signal.stft(samples, nperseg=256)[2]
            power = np.abs(spectra) ** 2
            samples = signal.istft(spectra * power / (power + self.suppression**2 * power.mean()))[1]
        soundfile.write(file, samples / np.abs(samples).max() / 2, RATE, self.coding)


def staged_table(corpus: Path) -> pd.DataFrame:
    rng, rows = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        for speaker, clips in pd.read_csv(corpus / "turns.csv").groupby("speaker"):
            for number in range(CALLS_A_SPEAKER):
                call, line, angry = f"{speaker}-{number}", Line(rng), rng.random() < ANGRY_SHARE
                for _ in range(rng.integers(MOST_TURNS) + 1):
                    angry = rng.random() < ANGRY_SHARE if rng.random() < MOOD_REDRAW else angry
                    clip = clips[(clips["emotion"] == "anger") == angry].sample(random_state=rng).iloc[0]
                    samples, rate = soundfile.read(corpus / clip["file"])
                    file = Path(folder, f"{len(rows)}.wav")
                    line.record(samples[round(clip["start"] * rate) : round(clip["end"] * rate)], rate, file)
                    rows.append({"call": call, "role": "agent"})
                    label = "dissatisfied" if angry else "satisfied"
                    rows.append(
                        {"call": call, "role": "customer", "file": str(file), "speaker": speaker, "label": label}
                    )
        table = turnjudge.extract(folder, turns=pd.DataFrame(rows), band="telephone", features="neural")
    return table.drop(columns=["file", "start", "end"])  # staged timing has nothing to teach
