"""Synthetic audio for tests of reading: buzzes at known times, in any format."""

import av
import numpy as np
import soundfile

RATE = 8000
FFMPEG_CODECS = {".m4a": ("aac", 16000), ".webm": ("libopus", 48000), ".mp3": ("libmp3lame", 8000)}


def buzz(spans, seconds, pitch=200.0, rate=RATE):
    """A harmonic sound during each (start, end), over faint noise."""
    times = np.arange(round(seconds * rate)) / rate
    sound = sum(np.sin(2 * np.pi * pitch * k * times) / k for k in range(1, 8)) * 0.15
    gate = sum(((times >= start) & (times < end) for start, end in spans), np.zeros(len(times)))
    return (sound * gate + np.random.default_rng(int(pitch)).normal(0, 3e-4, len(times))).astype(np.float32)


def save(path, *channels, rate=RATE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.column_stack(channels), rate, **options)
    return path


def encode(path, *channels, rate=RATE, **options):
    """By FFmpeg's encoders, for the formats that libsndfile does not write."""
    codec, coded_rate = FFMPEG_CODECS[path.suffix.lower()]
    layout = "mono" if len(channels) == 1 else "stereo"
    with av.open(str(path), "w", container_options=options) as container:
        stream = container.add_stream(codec, rate=coded_rate, layout=layout)
        stream.codec_context.bit_rate = 32000 * len(channels)
        frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), "fltp", layout)
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path
