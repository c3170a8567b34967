"""Decoding with FFmpeg's libraries what libsndfile cannot: MP3, M4A, WebM, AMR and unfinished WAV files."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from turnjudge.audio.stream import BLOCK_FRAMES, Stream, truncated
from turnjudge.errors import TurnjudgeError
from turnjudge.schema.location import File

# FFmpeg tells formats by their content, and some of them are playlists that open other files and addresses.
_AUDIO_ONLY = {
    "format_whitelist": "wav,w64,mp3,aac,mov,matroska,ogg,flac,amr,amrnb,amrwb,asf,nistsphere,g722",
    "protocol_whitelist": "none",
}
_SLACK = 0.25  # seconds by which codecs' padding and rounded timestamps may move a length
_SMALLEST_GAP = 0.01  # seconds


@contextmanager
def decode_with_ffmpeg(path: File, file: BinaryIO) -> Iterator[Stream]:
    file.seek(0)
    states_length = _mp3_states_length(file)
    try:
        with av.open(file, "r", container_options=_AUDIO_ONLY) as container:
            if len(container.streams.audio) != 1:
                raise TurnjudgeError(
                    f"{path}: has {len(container.streams.audio)} audio tracks. Export one, in mono or stereo."
                )
            seconds = _stated_seconds(container, states_length)
            frames = _frames(path, container)
            if (first := next(frames, None)) is None:
                raise TurnjudgeError(f"{path}: holds no audio. Export it again.")
            blocks = _blocks(path, _on_the_clock(container, first, frames), first.rate, seconds)
            yield Stream(first.rate, first.layout.nb_channels, seconds, blocks)
    except av.FFmpegError as error:
        raise TurnjudgeError(
            f"{path}: cannot be read as audio ({error.strerror}). It may be truncated. Export it again."
        ) from None


def has_gaps(file: BinaryIO) -> bool:
    """Whether the packets are together shorter than the time that they span."""
    try:
        with av.open(file, "r", container_options=_AUDIO_ONLY) as container:
            stream = container.streams.audio[0]
            missing = (stream.duration or 0) - sum(packet.duration or 0 for packet in container.demux(stream))
            return missing * (stream.time_base or 0) > _SLACK
    except (av.FFmpegError, IndexError):
        return False
    finally:
        file.seek(0)


def _mp3_states_length(file: BinaryIO) -> bool:
    """Whether the first frame, after any ID3 tag, counts the frames. If not, the length is a guess."""
    head = file.read(10)
    file.seek(sum(byte << shift for byte, shift in zip(head[6:], (21, 14, 7, 0), strict=False)) * (head[:3] == b"ID3"))
    frame = file.read(256)
    file.seek(0)
    return any(mark in frame for mark in (b"Xing", b"Info", b"VBRI"))


def _stated_seconds(container: InputContainer, mp3_states_length: bool) -> float:
    stream, kind = container.streams.audio[0], container.format.name.split(",")[0]
    if kind in ("mov", "nistsphere", "flac") or (kind == "mp3" and mp3_states_length):
        return float(stream.duration * stream.time_base) if stream.duration and stream.time_base else math.nan
    if kind == "matroska" and container.duration and len(container.streams) == 1:
        return (container.duration - max(container.start_time or 0, 0)) / av.time_base
    return math.nan


def _frames(path: File, container: InputContainer) -> Iterator[av.AudioFrame]:
    stream, lost, reached = container.streams.audio[0], 0.0, 0.0
    if stream.codec_context is None:
        raise TurnjudgeError(f"{path}: is in a coding that cannot be decoded. Export it as WAV with PCM samples.")
    for packet in container.demux(stream):
        try:
            for frame in packet.decode():
                reached += frame.samples / frame.rate
                yield frame
        except av.FFmpegError:
            if (lost := lost + float((packet.duration or 0) * packet.time_base)) > _SLACK:
                raise truncated(path, reached) from None


def _on_the_clock(
    container: InputContainer, first: av.AudioFrame, rest: Iterator[av.AudioFrame]
) -> Iterator[np.ndarray]:
    """The samples, with silence wherever a browser's recorder sent none, so that later times stay true."""
    planar, count = av.AudioResampler("fltp", first.layout, first.rate), 0
    is_timed = container.format.name.startswith(("matroska", "ogg"))
    for frame in chain([first], rest):
        missing = round(((frame.time or 0) - (first.time or 0)) * first.rate) - count if is_timed else 0
        while missing > _SMALLEST_GAP * first.rate:
            silence = np.zeros((first.layout.nb_channels, min(missing, BLOCK_FRAMES)), np.float32)
            missing, count = missing - silence.shape[1], count + silence.shape[1]
            yield silence
        if (frame.rate, frame.layout.name) != (first.rate, first.layout.name):
            raise av.InvalidDataError(0, "its rate or channels change part-way")
        for converted in [frame] if frame.format.name == "fltp" else planar.resample(frame):
            count += converted.samples
            yield converted.to_ndarray()


def _blocks(path: File, pieces: Iterator[np.ndarray], rate: int, seconds: float) -> Iterator[np.ndarray]:
    held: list[np.ndarray] = []
    count = given = 0
    for piece in pieces:
        held.append(piece)
        count += piece.shape[1]
        if count - given >= BLOCK_FRAMES:
            yield np.ascontiguousarray(np.hstack(held).T)
            held, given = [], count
    if held:
        yield np.ascontiguousarray(np.hstack(held).T)
    if count / rate < seconds - _SLACK:
        raise truncated(path, count / rate)
