"""What is written reads back exactly, here and in other programs."""

import csv
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.io import arff

from turnjudge.errors import TurnjudgeError
from turnjudge.formats.tables.load import load_turns
from turnjudge.formats.tables.write import write_table

NAMES = ["t.csv", "t.tsv", "t.csv.gz", "t.jsonl", "t.arff", "t.parquet"]
TEXTS = st.text("ab =+-@'\"\\,;\t\n\r?%{é日", min_size=1, max_size=6).map(str.strip).filter(bool)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=8)
@given(rows=st.lists(st.tuples(TEXTS, st.floats(allow_infinity=False)), min_size=1, max_size=8))
@example(rows=[('="007"', 0.1 + 0.2), ("'=1", 5e-324), ("?", 1.234), ("N/A", 1e22), ("Total", np.nan)])
def test_round_trip(tmp_path_factory, name, rows):
    texts, numbers = zip(*rows, strict=True)
    table = pd.DataFrame({"call": texts, "role": "agent", "text": texts, "x_a": numbers})
    write_table(table, path := tmp_path_factory.getbasetemp() / name)
    pd.testing.assert_frame_equal(load_turns(path).reset_index(drop=True), table, check_exact=True)


@pytest.fixture(scope="module")
def features():
    values = np.random.default_rng(0).normal(size=(1600, 24))
    values[::2] = np.nan
    turns = pd.DataFrame({"call": "007", "role": ["agent", "customer"] * 800, "text": [None] * 1599 + ['=é,\n"']})
    return pd.concat([turns.astype("str"), pd.DataFrame(values).add_prefix("x_")], axis=1)


@pytest.mark.parametrize("name", NAMES)
def test_large_table_in_parts(tmp_path, features, name):
    write_table([features[:0], features[:700], features[700:]], tmp_path / name)
    pd.testing.assert_frame_equal(load_turns(tmp_path / name).reset_index(drop=True), features, check_exact=True)


def test_large_table_saved_again_by_a_spreadsheet(tmp_path, features, monkeypatch):
    features.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    monkeypatch.delattr(
        "turnjudge.formats.tables.delimited.from_rows"
    )  # its numbers must not go by way of Python strings
    pd.testing.assert_frame_equal(load_turns(tmp_path / "t.csv").reset_index(drop=True), features, check_exact=True)


def test_bad_cell_in_a_large_table_is_named(tmp_path, features):
    features.assign(x_3=[*range(1599), "many"]).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(TurnjudgeError, match="row 1601: `x_3` 'many'"):
        load_turns(tmp_path / "t.csv")


def test_no_cell_is_a_formula(tmp_path):
    write_table(pd.DataFrame({"=a": ["=1+1", "@x", "-2", "x;=1"], "n": -1.5}), tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert [row[0] for row in csv.reader(lines)] == ["'=a", "'=1+1", "'@x", "-2", "x;=1"]
    assert lines[-1] == '"x;=1",-1.5'


def test_arff_as_scipy_reads_it(tmp_path):
    write_table(pd.DataFrame({"x_a": [0.1, np.nan], "label": ["dissatisfied", None]}), tmp_path / "t.arff")
    data, meta = arff.loadarff(tmp_path / "t.arff")
    assert meta["label"] == ("nominal", ("satisfied", "dissatisfied"))
    assert data[0].tolist() == (0.1, b"dissatisfied") and np.isnan(data["x_a"][1])


def test_files_are_relative_to_the_table_and_keep_their_unicode_form(tmp_path):
    name = unicodedata.normalize("NFD", "é.wav")
    write_table(pd.DataFrame({"file": [str(tmp_path / "audio" / name)]}), tmp_path / "out/t.csv")
    assert (tmp_path / "out/t.csv").read_text(encoding="utf-8") == f"file\n../audio/{name}\n"
    assert load_turns(tmp_path / "out/t.csv")["file"].tolist() == [str(tmp_path / "audio" / name)]


def test_failure_leaves_the_old_table(tmp_path):
    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(ValueError, match="columns that the first lacks"):
        write_table([pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})], tmp_path / "t.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_workbooks_are_not_written(tmp_path):
    with pytest.raises(TurnjudgeError, match=r"Use \.csv"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
