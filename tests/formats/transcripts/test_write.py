"""Annotations open in Praat and Audacity, read back as turns, and stay in their folder."""

import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call

from turnjudge.formats.transcripts.read import read_transcript
from turnjudge.report.annotations import Annotations

TEXT = 'Say "né" item [2]'
TURNS = pd.DataFrame(
    {
        "call": "jan/a.1",
        "file": [None, "/audio/a.wav", "/audio/a.wav"],
        "start": [0.0, 1.0, None],
        "end": [1.5, 2.0, None],
        "role": ["agent", "customer", "customer"],
        "text": [None, TEXT.replace(" ", "\n\t"), "untimed"],
        "judgment": [None, "dissatisfied", None],
        "p_dissatisfied": [None, 0.812, None],
    }
)


def write_annotations(scored, folder, kind):
    Annotations(folder, kind).add(scored)


def test_audacity(tmp_path):
    write_annotations(TURNS, tmp_path, "audacity")
    assert (tmp_path / "jan/a.1.txt").read_text(encoding="utf-8").splitlines() == [
        "0.000000\t1.500000\tagent:",
        f"1.000000\t2.000000\tcustomer (dissatisfied, 0.81): {TEXT}",
    ]


def test_praat_opens_the_textgrid_despite_overlapping_turns(tmp_path):
    overlapping = pd.concat([TURNS, TURNS.assign(start=1.2, end=[1.4, 3, 3])[:2]])
    write_annotations(overlapping, tmp_path, "textgrid")
    grid = parselmouth.read(str(tmp_path / "jan/a.1.TextGrid"))
    assert [call(grid, "Get label of interval", tier, 2) for tier in (1, 2)] == [TEXT, "dissatisfied, 0.81"]
    assert call(grid, "Get start time of interval", 1, 3) == 2


@pytest.mark.parametrize("kind", ["textgrid", "audacity"])
def test_annotations_read_back_as_turns(tmp_path, kind):
    write_annotations(TURNS, tmp_path, kind)
    cues = read_transcript(next(tmp_path.glob("jan/*")))
    assert [cue[:4] for cue in cues] == [(0, 1.5, "", "agent"), (1, 2, TEXT, "customer")]


def test_a_call_in_two_files_gets_one_for_each(tmp_path):
    write_annotations(TURNS[:2].assign(call="a", file=["/x/a-out.wav", "/x/a-in.wav"]), tmp_path, "textgrid")
    assert sorted(path.name for path in tmp_path.glob("a/*")) == ["a-in.TextGrid", "a-out.TextGrid"]


def test_ids_neither_escape_nor_coincide(tmp_path):
    ids = ["../up", str(tmp_path / "abs"), "..", "a:b", "a?b", "a_b", "..\\up", "nul", "x" * 300, "a//b", "a/b", "\0"]
    write_annotations(pd.DataFrame({"call": ids, "start": 0, "end": 1}), tmp_path / "out", "audacity")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len(list(tmp_path.rglob("*.txt"))) == len(ids)
