"""Tables as people save them give the same turns and ratings as clean ones, or a message that names the cause."""

import datetime
import gzip
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.fuzzing import accepted_share, mangled
from turnjudge.corpus.ratings import load_ratings, match_ratings
from turnjudge.errors import TurnjudgeError
from turnjudge.formats.options import ReadOptions
from turnjudge.formats.tables.load import load_turns

CLEAN = """call,start,end,role,text,rating
007,0.5,2.25,customer,"Café, ça va",4
123456789012345678,61.5,1063.75,agent,ok,
"""
SEMICOLONS = (
    "call;start;end;role;text;rating\n007;0,5;2,25;customer;Café, ça va;4\n123456789012345678;61,5;1.063,75;agent;ok;\n"
)
VARIANTS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "title rows": "Survey export, March\nFile:,x.csv\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n  \n"),
    "total": CLEAN + "Total,62,1066,,,4\n",
    "old line ends": CLEAN.replace("\n", "\r"),
    "trailing separator": CLEAN.replace("\n", ",\r\n"),
    "short row": CLEAN.replace("ok,", "ok"),
    "spaces": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "headers": CLEAN.replace("call,start,end,role,text", "Call ID,Start (s),endTime,ROLE ,Transcript"),
    "keywords": CLEAN.replace("customer", "Caller").replace("agent", "BOT"),
    "clock": CLEAN.replace("0.5", "0:00.5").replace("61.5", "00:01:01.500").replace("1063.75", "17:43.75"),
    "thousands": CLEAN.replace("1063.75", '"1,063.75"'),
    "no rating": CLEAN.replace("ok,", "ok,N/A"),
    "worded rating": CLEAN.replace(",4\n", ",4 - Satisfied\n"),
    "kept zeros": CLEAN.replace("007", '="007"'),
    "decomposed": CLEAN.replace("é", "e\u0301"),
}


def saved(folder, text, name="t.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def assert_clean(turns):
    assert turns.astype(object).where(turns.notna(), None).to_dict("list") == {
        "call": ["007", "123456789012345678"],
        "start": [0.5, 61.5],
        "end": [2.25, 1063.75],
        "role": ["customer", "agent"],
        "text": ["Café, ça va", "ok"],
        "rating": [4, None],
    }


@pytest.mark.parametrize("variant", VARIANTS)
def test_spreadsheet_variants(tmp_path, variant):
    assert_clean(load_turns(saved(tmp_path, VARIANTS[variant])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert_clean(load_turns(saved(tmp_path, SEMICOLONS, "T.CSV", encoding)))


def test_compressed(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert_clean(load_turns(tmp_path / "t.csv.gz"))


def test_workbook_with_a_cover_sheet_a_title_and_time_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet()
    for row in (
        ["March"],
        [],
        ["Call", "Start", "End", "Role", "Text", "Rating"],
        ["007", 0.5, datetime.timedelta(seconds=2.25), "customer", "Café, ça va", 4],
        ["123456789012345678", datetime.time(0, 1, 1, 500000), 1063.75, "agent", "ok", "#N/A"],
    ):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert_clean(load_turns(tmp_path / "t.xlsx"))


def test_numbers_as_ids_keep_their_digits(tmp_path):
    ids = pd.DataFrame({"call": [123456789012345678, 7], "speaker": pd.array([123456789012345679, None], "Int64")})
    ids.to_parquet(tmp_path / "t.parquet")
    ids.to_json(tmp_path / "t.jsonl", lines=True, orient="records")
    for table in (ids, tmp_path / "t.parquet", tmp_path / "t.jsonl"):
        assert load_turns(table).iloc[0].tolist() == ["123456789012345678", "123456789012345679"]
    assert load_turns(pd.DataFrame({"speaker": [12.0, np.nan], "start": 0}))["speaker"][0] == "12"


def test_milliseconds_and_durations(tmp_path):
    turns = load_turns(saved(tmp_path, "start_ms,Duration (ms)\n1669,2670\n"))
    assert turns[["start", "end"]].to_numpy().tolist() == [[1.669, 4.339]]


def test_audformat(shared, tmp_path):
    turns = load_turns(shared / "formats/audformat/segmented.csv")
    assert turns.iloc[0][["start", "end", "own_label"]].tolist() == [3.797899315, 5.338630397, "label3"]
    assert turns["file"].iloc[0] == str(shared / "formats/audformat/audio/001.wav")


def test_audformat_index_in_memory_and_in_parquet(tmp_path):
    segments = {"file": ["a.wav"], "start": pd.to_timedelta([1.5], "s"), "end": pd.to_timedelta([None]), "rating": 3}
    table = pd.DataFrame(segments).set_index(["file", "start", "end"])
    table.to_parquet(tmp_path / "t.parquet")
    for source in (table, tmp_path / "t.parquet"):
        assert load_turns(source)[["start", "end"]].fillna(-1).to_numpy().tolist() == [[1.5, -1]]


def test_a_given_frame_is_left_alone():
    frame = pd.DataFrame({"Call ID": [" a "], "start": ["1,5"]})
    before = frame.copy()
    assert load_turns(frame)["start"][0] == 1.5
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("numbers", ["0\n1", "1\n2", "A\nB", "L\nRight"])
def test_channel_names(tmp_path, numbers):
    assert load_turns(saved(tmp_path, f"channel\n{numbers}\n"))["channel"].tolist() == ["left", "right"]


def test_table_written_by_r(tmp_path):
    turns = load_turns(
        saved(tmp_path, '"","file","label","speaker","x_a"\n"1",NA,NA,NA,NA\n"2","a","satisfied","b",1\n')
    )
    assert turns[["file", "label", "speaker", "x_a"]].count().tolist() == [1, 1, 1, 1]


def test_plain_tsv_may_hold_quotes(tmp_path):
    turns = load_turns(saved(tmp_path, 'call\ttext\na\t"No" I said\nb\t"\n', "t.tsv"))
    assert turns["text"].tolist() == ['"No" I said', '"']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rows"),
        ("call,start\n", "has no rows"),
        ("call,start\na,1\n\nb,soon\n", "row 4: `start` 'soon' is not a time"),
        ("call,start\na,1:75\n", "'1:75' is not a time"),
        ("call,start\na,-1\n", "is negative"),
        ("start,end\n2,1\n", "lies before `start`"),
        ("call,x_a\na,1e999\n", "not a finite number"),
        ("call,start\n,1\n", "row 2: `call` is empty"),
        ("call,role\na,manager\n", "'manager' is not known"),
        ("call,label\na,satisfied\nb,meh\n", "'meh' is not known"),
        ('call,start\na,"1,234"\n', "decimal mark or a thousands mark"),
        ("call;start;end\na;0,5;1.234\n", "decimal mark or a thousands mark"),
        ("call,start\na,1,5\n", "row 2: has 3 cells"),
        ('call,text\na,"open\nb,fine\n', "row 2: has a stray quote"),
        ("call,start\n1.23457E+17,1\n", "spreadsheet has rounded"),
        ("call,start,start\na,1,2\n", "2 columns that could be `start`"),
    ],
)
def test_bad_table_names_the_place(tmp_path, text, message):
    with pytest.raises(TurnjudgeError, match=f"t.csv.*{message}".replace("+", r"\+")):
        load_turns(saved(tmp_path, text))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.jsonl", "t.arff", "t.csv.gz"])
def test_file_of_another_format(tmp_path, name):
    with pytest.raises(TurnjudgeError, match=name):
        load_turns(saved(tmp_path, CLEAN, name))


@pytest.mark.parametrize("limit", ["LARGEST_TABLE_BYTES", "MOST_TABLE_CELLS", "MOST_TABLE_COLUMNS", "MOST_TABLE_ROWS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"turnjudge.formats.tables.size.{limit}", 1)
    with pytest.raises(TurnjudgeError, match="the limit of"):
        load_turns(saved(tmp_path, CLEAN))


def test_survey_export(tmp_path, caplog):
    text = (
        "Filename,CSAT (1-5),Channel,Duration,Team\na.wav,4/5,phone,3:10,x\nb.wav,,phone,,y\n,3,,,\nc,1,,,\nc,2,,,z\n"
    )
    ratings = match_ratings(load_ratings(saved(tmp_path, text)), dict.fromkeys("abc")).reset_index()
    assert list(ratings) == ["call", "call_rating", "sheet_channel", "sheet_duration", "Team"]
    assert ratings["call_rating"].fillna(0).tolist() == [4, 0, 1.5]
    assert "rated twice and get their mean rating: c" in caplog.text
    assert "1 rows have no call id, and are passed over: 4" in caplog.text


def test_qualtrics_header_rows(tmp_path):
    text = 'Ref,Q3\nYour reference,How did we do?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n007,5\n'
    ratings = load_ratings(saved(tmp_path, text), ReadOptions({"call": "ref", "call_rating": "Q3"}))
    assert ratings.to_dict("list") == {"call": ["007"], "call_rating": [5]}


def test_mapping_goes_before_a_header_of_our_own_name(tmp_path):
    ratings = load_ratings(saved(tmp_path, "call,call_rating,Q3\na,1,5\n"), ReadOptions({"call_rating": "Q3"}))
    assert ratings["call_rating"].tolist() == [5]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("Ref,CSAT\na,1\n", None, "has no `call` column"),
        ("call,customer\na,left\na,right\n", None, "differ in `customer`: a"),
        ("call,CSAT\na,Sehr zufrieden\n", None, "order is not known: Sehr zufrieden"),
        ("call,Q3\na,1\n", {"ratting": "Q3"}, "`ratting` is not a column's name"),
    ],
)
def test_bad_ratings(tmp_path, text, columns, message):
    with pytest.raises(TurnjudgeError, match=message):
        match_ratings(load_ratings(saved(tmp_path, text), ReadOptions.of(columns)), {"a": None})


SEEDS = [
    ("t.csv", CLEAN),
    ("t.csv", SEMICOLONS),
    ("t.csv", "file,channel,speaker,label,x_a,start,duration\na.wav,0,Agent,sat,1e3,0:01,2\nb.wav,1,Ann,,-1,,\n"),
    ("t.jsonl", '{"call": 7, "start": 1.5, "act": ["a", "b"]}\n{"call": "b", "text": "\\u00e9", "x_a": null}\n'),
    ("t.arff", "@relation r\n@attribute call string\n@attribute 'x_a' numeric\n@data\n'a\\'b',1\n%\nc,?\n"),
]
PIECES = [*"\"',;\t\n\r\0\\:.-{}[]?1é٣", "", "call", "x_", "inf", "\\ud800", "9" * 400]


@pytest.mark.parametrize(("name", "text"), SEEDS, ids=range(len(SEEDS)))
def test_mangled_table_loads_or_gives_a_message(tmp_path, name, text):
    def attempt(load, rng):
        assert load(saved(tmp_path, mangled(text, PIECES, rng), name)).columns.is_unique

    assert len(load_turns(saved(tmp_path, text, name))) == 2
    for load in (load_turns, load_ratings):
        assert 0 < accepted_share(partial(attempt, load), 100) < 1


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("gbk", "服务态度很差"), ("cp1253", "κακή εξυπηρέτηση"), ("cp1254", "çok kötü bir iş yaptınız")],  # noqa: RUF001
)
def test_code_pages_are_detected_and_named(tmp_path, caplog, encoding, text):
    assert load_turns(saved(tmp_path, f"call,text\na,{text}\n", encoding=encoding))["text"].tolist() == [text]
    assert "t.csv: is read as" in caplog.text


def test_a_given_encoding_holds_for_all_but_unicode(tmp_path, caplog):
    for encoding in ("cp1257", "utf-8"):
        path = saved(tmp_path, "call,text\na,ačiū\n", encoding=encoding)
        assert load_turns(path, ReadOptions.of(encoding="cp1257"))["text"].tolist() == ["ačiū"] and not caplog.text
    with pytest.raises(TurnjudgeError, match="--encoding klingon"):
        ReadOptions.of(encoding="klingon")


@pytest.mark.parametrize(
    ("unit", "message"),
    [(b"a", "line longer"), (b"a\n", "more rows"), (b"a" * 9999 + b"\n", "holds more")],
    ids=range(3),
)
def test_the_limits_hold_for_what_a_table_unpacks_to(tmp_path, monkeypatch, unit, message):
    monkeypatch.setattr("turnjudge.formats.tables.size.LARGEST_TABLE_BYTES", 2**26)
    monkeypatch.setattr("turnjudge.formats.tables.read.read_delimited", None)  # it must never be reached
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(unit * (2**20 // len(unit))) * 70)
    with pytest.raises(TurnjudgeError, match=message):
        load_turns(tmp_path / "t.csv.gz")
