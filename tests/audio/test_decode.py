"""Every audio format gives the same sound at the same time, and a broken file gives a message."""

from contextlib import closing

import av
import numpy as np
import pytest
import soundfile
import soxr

from tests.audio.synthetic import RATE, buzz, encode, save
from tests.fuzzing import accepted_share
from turnjudge.audio.decode import decode
from turnjudge.audio.recording import Recording
from turnjudge.errors import TurnjudgeError
from turnjudge.turns.finding import find_turns

SOUND = buzz([(1.0, 2.0)], 3)
LOSSLESS = {
    "16.wav": {"subtype": "PCM_16"},
    "24.WAV": {"subtype": "PCM_24"},
    "32.wav": {"subtype": "PCM_32"},
    "float.wav": {"subtype": "FLOAT"},
    "double.wav": {"subtype": "DOUBLE"},
    "a.Flac": {},
    "a.sph": {"format": "NIST"},
    "a.sln": {"format": "RAW", "subtype": "PCM_16", "endian": "LITTLE"},
}
LOSSY = {
    **{
        f"{coding}.wav": {"subtype": coding} for coding in ("PCM_U8", "ULAW", "ALAW", "GSM610", "IMA_ADPCM", "MS_ADPCM")
    },
    "a.ogg": {},
    "a.opus": {"format": "OGG", "subtype": "OPUS"},
    "a.ulaw": {"format": "RAW", "subtype": "ULAW"},
    "a.alaw": {"format": "RAW", "subtype": "ALAW"},
    "a.GSM": {"format": "RAW", "subtype": "GSM610"},
    "a.mp3": {},
    "a.m4a": None,
    "a.webm": None,
}
FORMATS = LOSSLESS | LOSSY


def written(folder, name, samples):
    options = FORMATS[name]
    return encode(folder / name, samples) if options is None else save(folder / name, samples, **options)


def samples_of(path):
    with closing(Recording(path, RATE)) as recording:
        return [track.cut(0, track.seconds) for track in recording.tracks]


def loud_span(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.08)
    return loud[0] / RATE, loud[-1] / RATE


@pytest.mark.parametrize("name", LOSSY)
def test_lossy_formats_keep_the_times(tmp_path, name):
    (samples,) = samples_of(written(tmp_path, name, SOUND))
    assert loud_span(samples) == pytest.approx((1, 2), abs=0.04)


@pytest.mark.parametrize("name", LOSSLESS)
def test_lossless_formats_keep_every_sample(tmp_path, name):
    exact = (SOUND * 32768).astype(np.int16)
    floats = (exact / 32768).astype(np.float32)
    path = written(tmp_path, name, floats if name in ("float.wav", "double.wav") else exact)
    assert np.array_equal(samples_of(path)[0], floats)


def test_clean_speech_gives_the_same_turns_in_every_format(shared, tmp_path):
    speech = buzz([], 9)
    for start, name in ((1, "03a01Nc"), (5, "03a02Wb")):
        utterance = soxr.resample(*soundfile.read(shared / f"corpora/emodb/{name}.flac"), RATE)
        speech[start * RATE :][: len(utterance)] += utterance / 2
    found = {}
    for name in FORMATS:
        with closing(Recording(written(tmp_path, name, speech), RATE)) as recording:
            found[name] = np.array(find_turns(recording.tracks)[0])
    assert len(found["16.wav"]) == 2
    for name, turns in found.items():
        assert turns == pytest.approx(found["16.wav"], abs=0.2), name


def test_sample_files_have_their_lengths(shared):
    expected = {"M1F1": (2, 2.94), "addf8": (1, 3.0), "apple": (1, 1.0), "ffmpeg": (2, 0.63), "stereo": (2, 1.0)}
    for path in (shared / "formats/audio").iterdir():
        channels, seconds = expected[path.stem.split("-")[0]]
        with decode(path) as stream:
            assert stream.channels == channels, path
        tracks, sides = samples_of(path), 1 if path.stem == "stereo" else channels  # those hold one mix twice
        assert (len(tracks), len(tracks[0]) / RATE) == (sides, pytest.approx(seconds, abs=0.05)), path


@pytest.mark.parametrize("rate", [6000, 11025, 44100])
def test_any_rate(tmp_path, rate):
    path = save(tmp_path / "a.wav", soxr.resample(SOUND, RATE, rate), rate=rate)
    assert loud_span(samples_of(path)[0]) == pytest.approx((1, 2), abs=0.01)


def test_amr_pauses_keep_their_length(tmp_path):
    speech, no_data = b"\x3c" + bytes(range(31)), b"\x7c"  # frames of 20 ms
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + no_data * 25 + speech * 50 + no_data * 25)
    (samples,) = samples_of(tmp_path / "a.amr")
    assert len(samples) == 2 * RATE
    assert samples[: RATE // 2].std() < 0.1 * samples[RATE // 2 : RATE].std()  # comfort noise, then the speech


def test_a_gap_in_webm_becomes_silence(tmp_path):
    with av.open(encode(tmp_path / "a.webm", SOUND)) as whole, av.open(tmp_path / "gap.webm", "w") as gapped:
        stream = gapped.add_stream_from_template(whole.streams.audio[0])
        for packet in whole.demux():
            if packet.pts is not None and not 0.2 < packet.pts * packet.time_base < 0.8:
                packet.stream = stream
                gapped.mux(packet)
    assert loud_span(samples_of(tmp_path / "gap.webm")[0]) == pytest.approx((1, 2), abs=0.04)


@pytest.mark.parametrize("length", [0, 0xFFFFFFFF, 0x7FFFF000])
def test_unfinished_header_is_read_whole(tmp_path, length):
    path = save(tmp_path / "a.wav", SOUND)
    whole, data = samples_of(path), bytearray(path.read_bytes())
    data[4:8] = data[40:44] = length.to_bytes(4, "little")
    path.write_bytes(data)
    assert np.array_equal(samples_of(path), whole)


@pytest.mark.parametrize("name", ["16.wav", "GSM610.wav", "a.Flac", "a.sph", "a.opus", "a.mp3", "a.m4a", "a.webm"])
def test_truncated_file_is_reported(tmp_path, name):
    path = written(tmp_path, name, buzz([(0, 3)], 3))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(TurnjudgeError, match=f"{name}: .*truncated"):
        samples_of(path)


def test_content_goes_before_extension(tmp_path):
    m4a = encode(tmp_path / "a.m4a", SOUND).rename(tmp_path / "m4a.wav")
    for path in (m4a, save(tmp_path / "wav.mp3", SOUND, format="WAV"), save(tmp_path / "w.gsm", SOUND, format="WAV")):
        assert loud_span(samples_of(path)[0]) == pytest.approx((1, 2), abs=0.04)


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    path = encode(tmp_path / "a.webm", SOUND)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert loud_span(samples_of(path)[0]) == pytest.approx((1, 2), abs=0.04)


def test_a_playlist_does_not_open_other_files(tmp_path):
    save(tmp_path / "other.wav", SOUND)
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(TurnjudgeError, match="cannot be read as audio"):
        samples_of(tmp_path / "list.mp3")


def test_channels_stay_apart_unless_they_are_equal(tmp_path):
    left, right = samples_of(encode(tmp_path / "a.m4a", SOUND, buzz([(2.2, 2.8)], 3, 120)))
    assert (*loud_span(left), *loud_span(right)) == pytest.approx((1, 2, 2.2, 2.8), abs=0.04)
    assert len(samples_of(encode(tmp_path / "b.mp3", SOUND, SOUND))) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("<html>Access denied</html>"), "cannot be read as audio"),
        (lambda path: save(path, SOUND, SOUND, SOUND), "3 channels"),
        (lambda path: save(path, SOUND, rate=1), "sample rate of 1 Hz"),
        (lambda path: save(path, SOUND * np.nan, subtype="FLOAT"), "not numbers"),
    ],
)
def test_unusable_file_is_named(tmp_path, make, message):
    make(tmp_path / "a.wav")
    with pytest.raises(TurnjudgeError, match=f"a.wav: .*{message}"):
        samples_of(tmp_path / "a.wav")


def test_overlong_recording_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("turnjudge.audio.recording.LONGEST_CALL_HOURS", 1 / 3600)
    with pytest.raises(TurnjudgeError, match="longer than the limit"):
        samples_of(save(tmp_path / "a.wav", SOUND))


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    return {name: written(folder, name, SOUND[7000:9000]) for name in FORMATS}


def test_damaged_header_gives_samples_or_a_message(seeds):
    def damaged(name, changes):
        data = bytearray(seeds[name].read_bytes())
        for place, byte in changes:
            data[place] = byte
        path = seeds[name].with_stem("damaged")
        path.write_bytes(data)
        assert np.isfinite(samples_of(path)[0]).all()

    with pytest.raises(TurnjudgeError):
        damaged("16.wav", [(20, 0)])  # a coding that no decoder knows
    share = accepted_share(lambda rng: damaged(rng.choice(list(FORMATS)), rng.integers(0, (200, 256), (3, 2))), 60)
    assert 0.3 < share < 1


def test_gaps_in_ogg_keep_later_speech_in_its_place(tmp_path):
    soundfile.write(tmp_path / "whole.ogg", buzz([(4, 5)], 6), RATE, "OPUS")
    with av.open(tmp_path / "whole.ogg") as whole, av.open(tmp_path / "gaps.ogg", "w") as gaps:
        stream = gaps.add_stream_from_template(whole.streams.audio[0])
        for packet in whole.demux():
            if packet.size and not 1 < packet.pts * packet.time_base < 3.5:
                packet.stream = stream
                gaps.mux(packet)
    assert loud_span(*samples_of(tmp_path / "gaps.ogg")) == pytest.approx((4, 5), abs=0.05)


def test_a_raw_file_is_refused_with_the_cure(tmp_path):
    (tmp_path / "a.raw").write_bytes(bytes(1000))
    with pytest.raises(TurnjudgeError, match="does not state its rate and channels"):
        samples_of(tmp_path / "a.raw")
