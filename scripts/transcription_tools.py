"""What `benchmark_transcription.py` runs in the other environment: the peer, the synthesiser and the error rate.

Each reads its arguments as JSON on standard input, and prints its result as JSON. It imports nothing of turnjudge.
"""

import json
import sys
import time

import numpy as np
import soundfile
import soxr

RATE = 8000
VOICES = ("john", "ljspeech")
PAUSE = 0.7  # seconds between two turns


def peer(model: str, files: list[str]) -> tuple[float, list[str]]:
    """CPU seconds and texts of faster-whisper's batched pipeline, greedy, on each channel of each file."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    pipeline = BatchedInferencePipeline(WhisperModel(model, "cpu", compute_type="int8", cpu_threads=1))

    def text_of(samples: np.ndarray) -> str:
        return " ".join(part.text for part in pipeline.transcribe(samples.copy(), language="en", beam_size=1)[0])

    sides = [side for file in files for side in soxr.resample(*soundfile.read(file, dtype="float32"), 16_000).T]
    text_of(sides[0][:80_000])  # loads the detector
    began = time.process_time()
    texts = list(map(text_of, sides))
    return time.process_time() - began, texts


def error_rate(references: list[str], texts: list[str]) -> float:
    import jiwer
    from whisper_normalizer.english import EnglishTextNormalizer

    normalise = EnglishTextNormalizer()
    return jiwer.wer(list(map(normalise, references)), list(map(normalise, texts)))


def speak(calls: dict[str, list[tuple[str, str]]]) -> list[tuple[float, float]]:
    """Write each path's (role, text) turns as a mu-law call with the customer on the left, and return their times."""
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    voices, times, random = [], [], np.random.default_rng(0)
    for name in VOICES:
        file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
        voices.append(PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file + end) for end in ("", ".json"))))
    for number, (path, turns) in enumerate(calls.items()):
        parts, now = [], 0.0
        for role, text in turns:
            side = int(role != "customer")
            voice = voices[(number + side) % 2]
            speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
            speech = soxr.resample(0.4 * speech, voice.config.sample_rate, RATE)
            parts.append(np.pad(np.outer(speech, np.eye(2)[side]), ((round(PAUSE * RATE), 0), (0, 0))))
            times.append((now + PAUSE, now := now + len(parts[-1]) / RATE))
        call = np.concatenate([*parts, np.zeros((RATE, 2))])
        soundfile.write(path, call + random.normal(0, 0.001, call.shape), RATE, "ULAW")
    return times


if __name__ == "__main__":
    tool = {tool.__name__: tool for tool in (peer, error_rate, speak)}[sys.argv[1]]
    print(json.dumps(tool(*json.load(sys.stdin))))
