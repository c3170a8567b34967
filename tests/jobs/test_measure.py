"""Samples in memory: `measure` takes them, and the other functions say so."""

import io

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.audio.synthetic import buzz
from turnjudge import TurnjudgeError, measure

SOUND = buzz([(0.1, 0.6)], 0.7)


def test_it_equals_extract_on_real_speech_in_both_bands(shared):
    path = shared / "corpora/emodb/03a01Wa.flac"
    samples, rate = soundfile.read(path, dtype="int16")
    for options in ({}, {"band": "telephone", "features": "extended"}):
        row = turnjudge.extract(path, jobs=1, **options).iloc[0]
        measured = measure(samples, rate, **options)
        np.testing.assert_array_equal(measured, row["pitch_max":].astype(float))
        assert measured.attrs == {"band": row["band"], "status": "ok"}


def test_it_equals_extract_for_every_rate_and_type(tmp_path):
    pcm = (buzz([(0.1, 0.6)], 0.7, rate=44100) * 2**15).astype(np.int16)
    clips = {
        "FLOAT": (SOUND.tolist(), SOUND, 8000),
        "PCM_16": (pcm[None], pcm, 44100),
        "PCM_32": (np.column_stack([pcm, pcm]).astype(np.int32) << 16, pcm, 22050),
        "PCM_U8": (((pcm >> 8) + 128).astype(np.uint8), pcm >> 8 << 8, 16000),
    }
    for subtype, (_, written, rate) in clips.items():
        soundfile.write(tmp_path / f"{subtype}.wav", written, rate, subtype)
    table = turnjudge.extract(tmp_path, jobs=1).set_index("call").loc[:, "pitch_max":]
    for subtype, (samples, _, rate) in clips.items():
        pd.testing.assert_series_equal(
            measure(samples, rate, band="telephone"), table.loc[subtype], check_names=False, check_exact=True
        )
    assert measure(SOUND, 8000)["pitch_mean"] == pytest.approx(200, abs=2)
    assert measure(np.zeros(800), 8000.0).attrs == {"band": "telephone", "status": "silent"}


@pytest.mark.parametrize(
    ("samples", "rate", "complaint"),
    [
        (SOUND.tobytes(), 8000, "frombuffer"),
        ("clip.wav", 8000, "use `extract`"),
        ([], 8000, "must be an array"),
        ([[0.1], [0.1, 0.2]], 8000, "must be an array"),
        (np.arange(8000), 8000, "int64"),
        (SOUND * 2**15, 8000, "divide them by 32768"),
        ((SOUND * 2**15).astype(np.int32), 8000, "as int16"),
        (SOUND * np.nan, 8000, "not numbers"),
        (np.column_stack([SOUND, buzz([(0, 0.3)], 0.7, 330)]), 8000, "two different channels"),
        (SOUND, 8, "rate is 8"),
        (SOUND, "8000", "rate is '8000'"),
        (np.zeros(4000 * 601, np.int16), 4000, "600 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_samples_that_cannot_be_measured(samples, rate, complaint):
    with pytest.raises(TurnjudgeError, match=complaint):
        measure(samples, rate)


@pytest.mark.parametrize("job", ["score", "extract", "train"])
def test_samples_in_place_of_a_path_are_pointed_to_measure(job):
    for samples in (SOUND, SOUND.tobytes(), SOUND.tolist(), (SOUND, 8000), io.BytesIO()):
        for keywords in ({}, {"rate": 8000}):
            with pytest.raises(TurnjudgeError, match=r"measure.*LiveCall"):
                getattr(turnjudge, job)(samples, **keywords)


@pytest.mark.parametrize(
    ("job", "arguments", "keywords", "complaint"),
    [
        ("extract", [None], {}, "audio is None. It must be a path."),
        ("extract", [["a.wav"]], {}, r"audio is \['a.wav'\]. It must be a path.$"),
        ("extract", ["a"], {"output": 3}, "output is 3"),
        ("extract", ["a"], {"customer": 0}, "customer is 0. It must be a string."),
        ("train", ["a"], {"columns": ["call=ID"]}, "a dict of strings"),
        ("train", ["a"], {"columns": {"call": 1}}, "a dict of strings"),
        ("train", ["a"], {"ratings": {"a": 1}}, "a DataFrame or a path or a list of such"),
        ("train", ["a"], {"ratings": iter(["a.csv"])}, "a list of such"),
        ("score", ["a", {}], {}, "a Model or a path"),
        ("loso_eval", [{"x_a": [1]}], {}, "a DataFrame or a path"),
        ("loso_eval", ["a"], {"predictions": True}, "predictions is True"),
        ("load_model", [None], {}, "path is None"),
        ("save_model", ["model.json", "model.json"], {}, "a Model"),
        ("show_model", [3], {}, "model is 3"),
        ("write_table", ["t.csv", pd.DataFrame()], {}, "table is 't.csv'"),
        ("write_example", [1], {}, "folder is 1"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(job, arguments, keywords, complaint):
    with pytest.raises(TurnjudgeError, match=complaint):
        getattr(turnjudge, job)(*arguments, **keywords)
