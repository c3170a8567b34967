"""One call's result: only the customer is measured, and what goes wrong stays with its turn or its call."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.audio.synthetic import buzz, save
from turnjudge.acoustics.measure import Settings
from turnjudge.audio.recording import Recordings
from turnjudge.audio.stream import Stream
from turnjudge.batch.assemble import turn_rows
from turnjudge.batch.task import NARROW, measure_call, measure_turns
from turnjudge.corpus.locate import locate_turns
from turnjudge.corpus.plan import plan_calls
from turnjudge.formats.tables.write import write_table
from turnjudge.schema.call import Call

SETTINGS = Settings(engine="praat")
AGENT, CUSTOMER = buzz([(0, 1.5)], 3, 110), buzz([(1, 2.5)], 3, 240)
TURNS = pd.DataFrame({"role": ["agent", "customer"], "start": [0, 1], "end": [1.5, 2.5], "note": ["a", "b"]})


def measured(audio, settings=SETTINGS, **options):
    plan = plan_calls(audio, **options)
    results = [measure_call(call, settings) for call in plan.calls]
    return turn_rows(results, plan.share(plan.calls), settings), [one for result in results for one in result.problems]


def test_only_the_customers_channel_is_measured(tmp_path):
    rows, problems = measured(save(tmp_path / "a.wav", AGENT, CUSTOMER), turns=TURNS, customer="right")
    assert rows["pitch_mean"].tolist() == pytest.approx([np.nan, 240], abs=1, nan_ok=True)
    assert (rows["note"].tolist(), problems) == (["a", "b"], [])


def test_overlap_is_left_out_of_a_mono_call(tmp_path):
    path = save(tmp_path / "a.wav", 2 * AGENT + CUSTOMER)
    assert measured(path, turns=TURNS)[0]["pitch_min"][1] == pytest.approx(240, abs=5)
    assert measured(path, turns=TURNS, customer="only")[0]["pitch_min"][1] < 130
    assert measured(path, turns=TURNS.assign(end=[1.5, 1.4]))[0]["status"][1] == "overlapped"


def test_a_bots_times_mean_nothing_in_a_file_of_one_utterance(tmp_path):
    path = save(tmp_path / "a.wav", CUSTOMER)
    log = TURNS.assign(call="a", file=[None, path], end=[3, 2.5])
    assert measured(tmp_path, turns=log)[0]["status"][1] == "overlapped"
    assert measured(tmp_path, turns=log.assign(start=[0, None], end=[3, None]))[0]["status"][1] == "ok"


def test_bad_turns_spoil_only_themselves(tmp_path):
    turns = pd.DataFrame({"start": [1, 2000, 3000], "end": [3.2, 2500, 3500]})
    rows, (problem,) = measured(save(tmp_path / "a.wav", CUSTOMER), turns=turns)
    assert rows["status"].tolist() == ["ok", "not measured", "not measured"]
    assert "from 2000 to 2500 s lies outside" in problem and "1 more" in problem


def test_bad_calls_spoil_only_themselves(tmp_path):
    save(tmp_path / "good.wav", CUSTOMER)
    save(tmp_path / "stereo.wav", AGENT, CUSTOMER)
    (tmp_path / "broken.wav").write_text("no audio")
    rows, problems = measured(
        tmp_path, turns=pd.DataFrame({"call": ["broken", "good", "gone", "stereo"], "n": range(4)})
    )
    assert rows[["call", "start", "end", "n"]].to_numpy().tolist() == [["good", 0, 3, 1]]
    for problem, cause in zip(problems, ["cannot be read", "no such file", "nothing says which"], strict=True):
        assert cause in problem


def test_telephone_audio_is_refused_in_the_wide_band(tmp_path):
    (call,) = plan_calls(save(tmp_path / "a.wav", CUSTOMER)).calls
    assert measure_call(call, Settings("wide", engine="praat")).cause == NARROW


def test_every_part_of_a_batch_has_the_same_columns(tmp_path):
    save(tmp_path / "a.wav", CUSTOMER)
    save(tmp_path / "b.wav", CUSTOMER)
    (tmp_path / "b.txt").write_text("1\t2\tHello\n")
    plan = plan_calls(tmp_path)
    a, b, none = (
        turn_rows([measure_call(call, SETTINGS) for call in calls], plan.share(calls), SETTINGS)
        for calls in (plan.calls[:1], plan.calls[1:], [])
    )
    assert list(a) == list(b) == list(none) and b["text"].tolist() == ["Hello"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_name_that_is_not_utf8(tmp_path):
    save(tmp_path / "a.wav", CUSTOMER).rename(tmp_path / os.fsdecode(b"caf\xe9.wav"))
    rows, _ = measured(tmp_path)
    write_table(rows, tmp_path / "t.csv")
    assert rows[["call", "status"]].to_numpy().tolist() == [["caf\\xe9", "ok"]]


def test_a_worker_loads_no_heavy_reader():
    heavy = {"pandas", "pyarrow", "av", "parselmouth", "chardet"}
    code = f"import sys, turnjudge.batch.task; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_both_stages_take_samples_and_streams_do_not_share_a_detector(tmp_path):
    paths = sorted(turnjudge.write_example(tmp_path).glob("calls/*"))[:4]

    def from_memory(path):
        call = Call("live", Path("nowhere"), "left")
        with closing(Recordings(8000)) as recordings:
            recordings.get(call.file, Stream.of(*soundfile.read(path, dtype="float32")))
            return call, locate_turns(call, recordings)

    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(from_memory, paths))
    for path, (call, turns) in zip(paths, found, strict=True):
        with closing(Recordings(8000)) as recordings:
            recordings.get(call.file, Stream.of(*soundfile.read(path, dtype="float32")))
            features = measure_turns(call, turns, Settings(), recordings).features
        np.testing.assert_array_equal(features, measure_call(Call("a", path, "left"), Settings()).features)
