"""Labels and speakers as researchers hold them: in folders, file names and sheets."""

import logging
import shlex

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import turnjudge
from tests.audio.synthetic import buzz, save
from tests.moods import moody_calls
from turnjudge import TurnjudgeError
from turnjudge.cli.commands import app
from turnjudge.corpus.labels import learnable
from turnjudge.corpus.paths import path_columns
from turnjudge.corpus.plan import plan_calls
from turnjudge.formats.options import ReadOptions
from turnjudge.jobs.inputs import open_table

CLASSES = {"dissatisfied": "angry", "satisfied": "neutral"}


def clips(folder, *names):
    for name in names:
        save(folder / f"{name}.wav", buzz([(0.1, 0.4)], 0.5))
    return folder


def planned(folder, turns=None, ratings=None, customer=None, **options):
    plan = plan_calls(folder, turns=turns, ratings=ratings, customer=customer, options=ReadOptions.of(**options))
    rows = plan.ratings if plan.turns is None else plan.turns.set_index("call")
    return {name: rows[name].fillna("").tolist() for name in rows}


def with_own_labels(**names):
    table = moody_calls(60, 1, speakers=3, strength=3).query("role == 'customer'").drop(columns="call_rating")
    return table.assign(label=table["label"].map(names))


@pytest.mark.parametrize(
    ("pattern", "path", "values"),
    [
        ("{label}/{speaker}_*", "angry/ann_b_01", {"sheet_label": "angry", "speaker": "ann"}),
        ("{label}\\{speaker}_*.WAV", "angry/007_1", {"sheet_label": "angry", "speaker": "007"}),
        ("*-{speaker}", "sad/03-01-04-12", {"speaker": "12"}),
        ("{speaker:2}???{label:1}*", "wav/03a01Wa", {"speaker": "03", "sheet_label": "W"}),
        ("**/{label}/*", "train/ann/sad/1", {"sheet_label": "sad"}),
        ("{speaker}/{speaker}_{take}", "a_b/a_b_3", {"speaker": "a_b", "take": "3"}),
        ("Actor (x)+{speaker}/{csat}-*", "actor (x)+1/4-a", {"speaker": "1", "call_rating": 4.0}),
    ],
)
def test_patterns(pattern, path, values):
    assert path_columns([path], pattern).iloc[0].to_dict() == values


@given(st.lists(st.text("abz019é.-()[]+$", min_size=1, max_size=6), min_size=3, max_size=3))
def test_a_path_gives_back_the_values_that_it_was_made_of(values):
    assert path_columns(["{}/{}_{}_x_1".format(*values)], "{a}/{b}_{c}_*").iloc[0].tolist() == values


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [
        ("{label}/*", "fits none of angry/ann/1"),
        ("*/*/*", "names no column"),
        ("{label/*", "brace"),
        ("{speaker}{label}", "speaker:2"),
        ("{call}", "cannot give `call`"),
    ],
)
def test_patterns_that_cannot_work(pattern, complaint):
    with pytest.raises(TurnjudgeError, match=complaint):
        path_columns(["angry/ann/1"], pattern)


def test_paths_label_utterances_and_misfits_are_counted(tmp_path, caplog):
    clips(tmp_path, "angry/a_1", "bored/b_1", "neutral/b_1", "stray")
    found = planned(tmp_path, from_path="{label}/{speaker}_*", dissatisfied="ANGRY", satisfied="neutral,calm")
    assert found["label"] == ["dissatisfied", "", "satisfied"] and found["speaker"] == ["a", "b", "b"]
    for said in ("1 recordings do not fit", "1 with other labels are left out: bored (1)", "has no label calm"):
        assert said in caplog.text
    assert planned(tmp_path / "angry/a_1.wav", from_path="{label}/{speaker}_*")["own_label"] == ["angry"]


def test_folders_named_as_the_classes_need_no_pattern(tmp_path):
    clips(tmp_path, "a/Satisfied/1", "a/dissatisfied/1", "a/neutral/1")
    assert (
        planned(tmp_path)["label"] == planned(tmp_path, customer="only")["label"] == ["satisfied", "dissatisfied", ""]
    )
    assert planned(tmp_path, satisfied="neutral")["label"] == ["", "dissatisfied", "satisfied"]


@pytest.mark.parametrize("option", ["turns", "ratings"])
@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["DSAT", "Satisfied"], {}),
        ([1.0, 0.0], {"dissatisfied": 1, "satisfied": 0}),
        (["-1", "1"], {"dissatisfied": "-1", "satisfied": ["1.0"]}),
        ([True, False], {"dissatisfied": "true", "satisfied": "false"}),
        (["angry", "satisfied"], {"dissatisfied": "angry"}),
    ],
)
def test_a_sheet_with_a_row_a_file(tmp_path, option, labels, options, caplog):
    sheet = pd.DataFrame({"Filename": ["a.wav", "b.wav"], "Mood": labels, "Speaker": ["01", "02"]})
    sheet.to_csv(path := clips(tmp_path, "x/a", "y/b") / "sheet.csv", index=False)
    found = planned(tmp_path, **{option: path}, columns={"label": "Mood"}, **options)
    assert found["label"] == ["dissatisfied", "satisfied"] and found["speaker"] == ["01", "02"]
    assert "sheet_label" not in found and "gives no ratings" not in caplog.text


def test_paths_label_the_turns_of_a_table_that_has_a_file_for_each(tmp_path):
    clips(tmp_path, "angry/a_1", "neutral/bot_1", "neutral/a_2")
    turns = pd.DataFrame({"file": ["a_1", "bot_1", "a_2"], "call": "c", "role": ["customer", "agent", "customer"]})
    found = planned(tmp_path, turns, from_path="{label}/{speaker}_*", **CLASSES)
    assert found["label"] == ["dissatisfied", "", "satisfied"] and found["speaker"] == ["a", "", "a"]


def test_a_whole_calls_label_is_its_rating_and_no_label_of_its_turns(tmp_path):
    found = planned(clips(tmp_path, "dissatisfied/1", "satisfied/2"), customer="left")
    assert found == {"sheet_label": ["dissatisfied", "satisfied"]}
    turns = moody_calls(3, 2).drop(columns=["label", "call_rating"])
    options = {"ratings": pd.DataFrame({"call": turns["call"].unique(), "label": ["angry", "neutral", "x"]}), **CLASSES}
    table = learnable(open_table(turns, options), ReadOptions.of(**options), "t", ["train"])
    assert "label" not in table and table.groupby("call")["call_rating"].first().fillna(0).tolist() == [1, 5, 0]


def test_a_sheets_tags_do_not_displace_ratings_or_labels():
    turns = moody_calls(4, 1)
    tags = {"ratings": pd.DataFrame({"call": turns["call"].unique(), "Label": "billing"})}
    assert open_table(turns, tags)["label"].equals(turns["label"])
    table = learnable(open_table(turns.drop(columns="label"), tags), ReadOptions(), "t", ["train"])
    assert table["call_rating"].equals(turns["call_rating"])


@pytest.mark.parametrize("command", ["loso-eval", "rank", "train"])
@pytest.mark.parametrize("in_folders", [False, True])
def test_the_message_lists_the_labels_and_a_command_that_works(tmp_path, monkeypatch, command, in_folders):
    monkeypatch.chdir(tmp_path)
    table = with_own_labels(dissatisfied="very angry", satisfied="neutral")
    if in_folders and command != "train":
        table = table.assign(call=table["label"] + "/" + table["call"]).drop(columns="label")
    table.to_csv("my table.csv", index=False)
    message = str(CliRunner().invoke(app, [command, "my table.csv"]).exception)
    assert "neutral (" in message and "very angry (" in message
    assert CliRunner().invoke(app, shlex.split(message.splitlines()[-1])[1:], catch_exceptions=False).exit_code == 0


def test_mapped_labels_give_what_ours_give():
    ours, own = with_own_labels(dissatisfied="dissatisfied", satisfied="satisfied"), with_own_labels(**CLASSES)
    pd.testing.assert_frame_equal(turnjudge.rank(own, **CLASSES), turnjudge.rank(ours))
    model = turnjudge.train(own, jobs=1, **CLASSES)
    assert turnjudge.score(own, model, **CLASSES).turns["label"].tolist() == ours["label"].tolist()


def test_labels_can_be_mapped_again_after_extraction(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    clips(tmp_path / "audio", "satisfied/a_1", "neutral/a_1", "dissatisfied/b_1")
    turnjudge.extract(tmp_path / "audio", from_path="{label}/{speaker}_*", output=tmp_path / "t.csv", jobs=1)
    table = open_table(tmp_path / "t.csv", {"satisfied": "satisfied,neutral"})
    assert table["label"].tolist() == ["dissatisfied", "satisfied", "satisfied"]
    with pytest.raises(TurnjudgeError, match=r"dissatisfied \(1\), neutral \(1\), satisfied \(1\)"):
        turnjudge.rank(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"dissatisfied": "angry"}, "--dissatisfied angry --satisfied neutral"),
        ({"dissatisfied": "anger", "satisfied": "neutral"}, "--dissatisfied angry --satisfied neutral"),
        ({"dissatisfied": "angry,neutral"}, "one class only"),
        ({"dissatisfied": "s0", "satisfied": "s1"}, "--column label=speaker"),
        ({"dissatisfied": "1", "satisfied": "1.0"}, "both name 1"),
        ({"columns": {"label": "emotoin"}}, "has no column 'emotoin'"),
    ],
)
def test_options_that_cannot_work(options, complaint):
    with pytest.raises(TurnjudgeError, match=complaint):
        turnjudge.rank(with_own_labels(**CLASSES), **options)


def test_a_header_need_be_in_only_one_of_the_tables(tmp_path, caplog):
    clips(tmp_path, "a")
    tables = pd.DataFrame({"Clip": ["a.wav"]}), pd.DataFrame({"call": ["a"], "Q3": [2]})
    plan_calls(tmp_path, turns=tables[0], ratings=tables[1], options=ReadOptions({"file": "Clip", "call_rating": "Q3"}))
    assert "has no column" not in caplog.text
    with pytest.raises(TurnjudgeError, match="call_rating=Q4"):
        planned(tmp_path, *tables, columns={"file": "Clip", "call_rating": "Q4"})


def test_one_speaker_under_two_spellings_is_held_out_as_one(caplog):
    table = with_own_labels(dissatisfied="dissatisfied", satisfied="satisfied")
    table["speaker"] = ["P03", "p3", "10", "1", "01", "p03"] * 10
    assert turnjudge.loso_eval(table, jobs=1).per_group["count"].to_dict() == {"P03": 30, "10": 10, "1": 20}
    assert "p3 as P03" in caplog.text


def test_a_sheets_labels_replace_the_tables_whatever_the_options_name(caplog):
    table = with_own_labels(**CLASSES)
    sheet = pd.DataFrame({"call": table["call"], "label": (table["label"] == "angry") * 1})
    for options in ({}, CLASSES):
        with pytest.raises(TurnjudgeError, match=r"0 \(\d+\), 1 \("):
            turnjudge.rank(table, ratings=sheet, **options)
    assert "label 60 turns, and replace 60 other labels" in caplog.text


def test_a_code_with_a_leading_zero_is_another_label():
    options = ReadOptions.of(dissatisfied="1,05", satisfied="0,01")
    assert [options.class_of(label) for label in ("1.0", "01", "5")] == ["dissatisfied", "satisfied", None]
