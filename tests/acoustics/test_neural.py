"""The neural features, with the real whisper-tiny."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import lfilter

import turnjudge
from turnjudge import TurnjudgeError
from turnjudge.acoustics import neural
from turnjudge.acoustics.measure import Settings, measure_turn
from turnjudge.acoustics.neural import mel_power
from turnjudge.pretrained import encoders
from turnjudge.pretrained.whisper import Whisper

hub = pytest.importorskip("huggingface_hub", reason="needs the neural extra")
pytest.importorskip("safetensors", reason="needs the neural extra")

TINY = "openai/whisper-tiny"
NO_GAPS = np.empty((0, 2))
RECORDED = [0.182, 1.321, 1.735, 0.515, 0.621, 0.86, 0.481, 0.654, 0.82, 0.617, 0.677, 0.63]  # by transformers 5.27


def voice(seconds=1.0, pitch=120, rate=8000, seed=0):
    """A synthetic vowel that swells and fades, over faint noise."""
    time = np.arange(round(seconds * rate)) / rate
    pulses = np.diff(np.floor(pitch * (time + 0.01 * np.sin(9 * time))), prepend=0) * (1.1 + np.sin(20 * time))
    vowel = lfilter([0.03], [1, -1.9 * np.cos(2 * np.pi * 600 / rate), 0.9025], pulses)
    return (vowel + np.random.default_rng(seed).normal(0, 1e-3, len(time))).astype(np.float32)


def features(samples, gaps=NO_GAPS):
    return neural.neural_features(samples, 8000, np.array(gaps), TINY)


def distance(one, other):
    return np.abs(one - other).mean()


@pytest.fixture
def folder(tmp_path):
    source = encoders.open_encoder(TINY).file
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny/model.safetensors").symlink_to(source)
    shutil.copy(source.with_name("config.json"), tmp_path / "tiny")
    return tmp_path / "tiny"


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("recordings"), []
    for number in range(12):
        soundfile.write(folder / f"{number}.wav", voice(0.6, 110 + 100 * (number % 2) + number, seed=number), 8000)
        rows.append((f"{number}.wav", number // 2, ("satisfied", "dissatisfied")[number % 2]))
    pd.DataFrame(rows, columns=["file", "speaker", "label"]).to_csv(folder / "turns.csv", index=False)
    return folder


def test_states_equal_figures_recorded_from_transformers():
    """From `hidden_states[2]` of its `WhisperModel.encoder`, with its feature extractor and positions cut to 2 s."""
    whisper = Whisper(encoders.open_encoder(TINY))
    last = whisper.states(mel_power(voice(2, rate=16000), whisper.architecture.num_mel_bins))[-1]
    errors = last[::33, ::128] - np.reshape(RECORDED, (4, 3))
    np.testing.assert_allclose(errors - errors.mean(axis=1, keepdims=True), 0, atol=0.06)  # no frame's mean is kept


@pytest.mark.parametrize("gain", [1e-3, 0.25, 4])
def test_gain_and_offset_change_nothing(gain):
    np.testing.assert_allclose(features((voice() + 0.01) * gain), features(voice()), atol=0.02)


def test_another_voice_changes_much():
    assert distance(features(voice(pitch=220)), features(voice())) > 0.05


def test_what_is_excluded_has_no_effect():
    settings, excluded = Settings("telephone", "neural", encoder=TINY), np.array([[0.5, 0.8]])
    quiet, loud, redacted = voice(1.5), voice(1.5), voice(1.5)
    loud[4000:6400], redacted[4000:6400] = 5 * voice(0.3, 300), 0
    first, *others = (
        measure_turn(*case)[0][-768:]
        for case in ((quiet, settings, excluded), (loud, settings, excluded), (redacted, settings))
    )
    assert np.isfinite(first).all()
    np.testing.assert_array_equal(others, [first, first])


def test_digital_silence_around_a_turn_is_left_out():
    settings = Settings("telephone", "neural", encoder=TINY)
    padded, bare = (measure_turn(samples, settings)[0][-768:] for samples in (np.pad(voice(), 4000), voice()))
    np.testing.assert_array_equal(padded, bare)


def test_a_turn_over_30_seconds_is_heard_to_its_end():
    low, high = voice(8), voice(8, 220)
    long = features(np.concatenate([low, low, low, low, high]))
    to_low, to_high = distance(long, features(low)), distance(long, features(high))
    assert 0.1 * to_high < to_low < to_high


@pytest.mark.parametrize(("samples", "is_defined"), [(0, False), (1, False), (199, False), (200, True), (333, True)])
@pytest.mark.parametrize("band", ["telephone", "wide"])
def test_very_short_turns(samples, is_defined, band):
    settings = Settings(band, "neural", encoder=TINY)
    values, _ = measure_turn(voice(samples / 8000, rate=settings.rate), settings)
    assert len(values) == len(settings.names)
    assert np.isfinite(values[-768:]).tolist() == [is_defined] * 768


def test_names_need_no_weights(folder, monkeypatch):
    monkeypatch.delattr(encoders.Encoder, "weight")
    names = Settings("telephone", "neural", encoder=str(folder)).names
    assert names == Settings("telephone", "extended").names + tuple(f"neural_{number}" for number in range(768))


def test_extract_train_and_score(recordings, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    table = turnjudge.extract(recordings, features="neural", encoder="tiny", jobs=1)
    by_name = turnjudge.extract(recordings, features="neural", encoder=TINY, jobs=2)
    assert (set(table["encoder"]), set(by_name["encoder"])) == ({str(folder)}, {TINY})
    pd.testing.assert_frame_equal(table.drop(columns="encoder"), by_name.drop(columns="encoder"), check_exact=True)

    turnjudge.train(table.filter(regex="^(call|speaker|label|band|encoder|neural_.*)$"), output="model.json", jobs=1)
    model = turnjudge.load_model("model.json")
    assert (model.feature_set, model.encoder) == ("neural", str(folder))
    monkeypatch.chdir(recordings)
    scored = turnjudge.score(recordings, model, jobs=1).turns
    assert (scored["judgment"] == scored["label"]).all()
    with pytest.raises(TurnjudgeError, match="was measured with the encoder"):
        turnjudge.score(by_name, model)
    with pytest.raises(TurnjudgeError, match="did not say which encoder"):
        turnjudge.score(recordings, replace(model, encoder=""))


def with_config(**changes):
    def spoil(folder):
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))

    return spoil


def with_weights_in(name):
    def spoil(folder):
        (folder / "model.safetensors").unlink()
        (folder / name).write_bytes(b"not what it should be")

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (with_config(model_type="custom", auto_map={"AutoModel": "code.Model"}), "is no Whisper model"),
        (with_config(d_model=512), "not the float32 or float16 ones"),
        (with_weights_in("pytorch_model.bin"), "cannot be read"),  # a pickle is never opened
        (with_weights_in("model.safetensors"), "cannot be read"),
        (lambda folder: (folder / "config.json").write_text("{"), "is no Whisper model"),
        (shutil.rmtree, "cannot be read"),
    ],
)
def test_an_unusable_folder_stops_the_batch_at_once(spoil, message, folder, recordings):
    spoil(folder)
    with pytest.raises(TurnjudgeError, match=f"^{folder}: .*{message}"):
        turnjudge.extract(recordings, features="neural", encoder=str(folder))


def test_the_hub_is_asked_only_for_what_is_not_on_disk(recordings, monkeypatch):
    def unreachable(name, file):
        raise OSError("no network")

    encoders.open_encoder(TINY)
    monkeypatch.setattr(hub, "hf_hub_download", unreachable)
    assert encoders.open_encoder.__wrapped__(TINY).architecture.d_model == 384
    with pytest.raises(TurnjudgeError, match=r"^some/model: is no folder.*no network"):
        turnjudge.extract(recordings, features="neural", encoder="some/model")


def test_a_missing_extra_is_named(recordings, monkeypatch):
    monkeypatch.setattr("turnjudge.pretrained.hub.find_spec", lambda name: None)
    with pytest.raises(TurnjudgeError, match=r"^The neural features need an extra.*\[neural\]"):
        turnjudge.extract(recordings, features="neural", encoder="some/model")


def test_an_encoder_needs_the_neural_set(recordings):
    with pytest.raises(TurnjudgeError, match="Add --features neural"):
        turnjudge.extract(recordings, encoder=TINY)
