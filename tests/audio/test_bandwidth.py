"""Telephone audio counts as narrow at whatever rate it was saved, and wideband speech never does."""

from contextlib import closing

import pytest
import soundfile
import soxr

from tests.audio.synthetic import buzz, save
from turnjudge.audio.bandwidth import WIDE_RATE, is_narrow
from turnjudge.audio.recording import Recording


def narrow(path):
    with closing(Recording(path, WIDE_RATE)) as recording:
        return is_narrow(recording, recording.tracks[0])


def test_known_spectra(tmp_path):
    assert narrow(save(tmp_path / "low.wav", buzz([(0.2, 0.8)], 1, 450, 16000), rate=16000))
    assert not narrow(save(tmp_path / "high.wav", buzz([(0.2, 0.8)], 1, 900, 16000), rate=16000))


@pytest.mark.parametrize("corpus", ["emodb", "ravdess"])
def test_wideband_corpora_are_wide(shared, corpus):
    files = sorted((shared / "corpora" / corpus).rglob("*.flac"))[::4]
    assert files and not [file for file in files if narrow(file)]


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [("a.wav", 16000, None), ("a.wav", 44100, None), ("a.wav", 16000, "ULAW"), ("a.mp3", 44100, None)],
)
def test_telephone_audio_is_narrow_at_any_rate(shared, tmp_path, name, rate, subtype):
    call, _ = soundfile.read(shared / "calls/spokenwoz/SNG0072.flac", frames=80000)
    for channel in call.T:
        assert narrow(save(tmp_path / name, soxr.resample(channel, 8000, rate), rate=rate, subtype=subtype))
