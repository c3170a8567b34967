"""Ratings find their calls, and only theirs."""

import pandas as pd
import pytest

import turnjudge
from tests.moods import moody_calls
from turnjudge.corpus.order import in_calls
from turnjudge.corpus.ratings import load_ratings, match_ratings, with_ratings
from turnjudge.errors import TurnjudgeError
from turnjudge.formats.options import ReadOptions

CALLS = dict.fromkeys(["007", "1700000000.42", "jan/a", "feb/a", "jan/Zoë", "abc_20240105T10:15_UTC"])


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("007.WAV", "007"),
        ("1700000000.42", "1700000000.42"),
        ("feb\\a.wav", "feb/a"),
        ("D:/export/jan/a.mp3", "jan/a"),
        ("zoe\u0308", "jan/Zoë"),
        ("abc", "abc_20240105T10:15_UTC"),
    ],
)
def test_id_spellings(name, call):
    assert match_ratings(pd.DataFrame({"call": [name]}), CALLS).index.tolist() == [call]


def test_strays_and_doubles_are_reported(caplog):
    names = ["7", "a", "mar/a", "1700000000.43", "007", "007.wav"]
    matched = match_ratings(pd.DataFrame({"call": names, "call_rating": [1, 1, 1, 1, 4, 5]}), CALLS)
    assert matched["call_rating"].to_dict() == {"007": 4.5}
    assert "3 ratings match no call: 7, mar/a, 1700000000.43" in caplog.text
    assert "a (jan/a, feb/a)" in caplog.text and "rated twice" in caplog.text


def test_no_match_shows_both_kinds_of_id():
    with pytest.raises(TurnjudgeError, match="They name x; the calls are 007"):
        match_ratings(pd.DataFrame({"call": ["x"]}), CALLS)


def test_the_sheet_names_only_the_customer():
    turns = in_calls(pd.DataFrame({"call": ["a", "b", "a"], "role": ["agent", "customer", "customer"]}))
    joined = with_ratings(turns, pd.DataFrame({"speaker": ["Ann"], "customer": ["left"]}, ["a"]))
    assert joined.fillna("").to_numpy().tolist() == [
        ["a", "agent", ""],
        ["a", "customer", "Ann"],
        ["b", "customer", ""],
    ]


def rated(names, calls):
    sheet = pd.DataFrame({"call": names, "call_rating": range(1, len(names) + 1)})
    return match_ratings(sheet, dict.fromkeys(calls))["call_rating"].to_dict()


def test_letter_case_may_tell_ids_apart():
    assert rated(["500aB", "CALL-2"], ["500Ab", "call-2"]) == {"call-2": 2}
    assert rated(["500ab", "500Ab"], ["500Ab"]) == {"500Ab": 2}


def test_an_id_that_may_have_lost_its_zeros(caplog):
    calls = ["17.4", "17.40", "18.10"]
    assert rated(["17.4", "18.1"], calls) == {"18.10": 2} and "17.4 (17.4, 17.40)" in caplog.text
    assert rated(["17.4", "18.10"], calls) == {"17.4": 1, "18.10": 2}


def read(cells, header="CSAT", answers=None):
    sheet = pd.DataFrame({"call": list(map(str, range(len(cells)))), header: cells})
    return load_ratings(sheet, ReadOptions.of({"call_rating": header}, answers=answers))


@pytest.mark.parametrize(
    ("cells", "ratings"),
    [
        ("1 - Very satisfied|2 - Satisfied|4 - Dissatisfied", [5, 4, 2]),
        ("1 (Excellent)|2|5 (Terrible)", [5, 4, 1]),
        ("Very satisfied (5)|Poor (2)|3", [5, 2, 3]),
        ("1 - Very dissatisfied|5 - No answer|9 - Don't know|6 - N/A", [1, 0, 0, 0]),
        ("4/5|2 out of 5|3 stars|4,5", [4, 2, 3, 4.5]),
        ("Somewhat dissatisfied|Extremely satisfied|Neither satisfied nor dissatisfied", [2, 5, 3]),
        ("Not at all satisfied|Slightly satisfied|Moderately satisfied|VERY SATISFIED", [1, 2, 3, 5]),
        ("Bad|Good with comment|Offered|Unoffered", [2, 4, 0, 0]),
    ],
)
def test_answers_in_words(cells, ratings):
    assert read(cells.split("|"))["call_rating"].fillna(0).tolist() == ratings


def test_a_header_that_says_which_end_is_best():
    assert read([1, 2, 5], "How was it? (1 = very satisfied, 5 = very dissatisfied)")["call_rating"].tolist() == [
        5,
        4,
        1,
    ]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("4/5|4/10", "mixes scales: 4/5, 4/10"),
        ("1 - Sehr zufrieden|5 - Unzufrieden", "--answers"),
        ("1 - Poor|4 - Good|9 - Call dropped", "not known: 9 - Call dropped"),
        ("1 - Good|2 - Poor|3 - Excellent", "do not follow"),
        ("4-May|3-May", "--answers"),
        ("Yes|No", "--answers"),
        ("Slightly satisfied|Very satisfied", "not known: Slightly"),
        ("Extremely likely|7|3", "other than 1 to 5"),
    ],
)
def test_answers_in_doubt(cells, message):
    with pytest.raises(TurnjudgeError, match=message):
        read(cells.split("|"))


def test_listed_answers(caplog):
    assert read(["gut", "Schlecht", "egal"], answers="Schlecht, Gut")["call_rating"].fillna(0).tolist() == [5, 1, 0]
    assert "count as unrated: egal" in caplog.text
    assert read([1, 2, "5 - mangelhaft"], answers="5,4,3,2,1")["call_rating"].tolist() == [5, 4, 1]
    with pytest.raises(TurnjudgeError, match="holds none of --answers"):
        read(["a", "b"], answers="Bad,Good")


@pytest.mark.parametrize("cells", [["4/10", "2/10"], ["4 - Very satisfied", "2 - Dissatisfied"]])
def test_a_stated_scale_is_not_taken_for_the_usual_one(cells):
    turns = moody_calls(10).drop(columns=["label", "call_rating"])
    with pytest.raises(TurnjudgeError, match="--scale LOW"):
        turnjudge.train(turns, ratings=pd.DataFrame({"call": turns["call"].unique(), "CSAT": cells * 5}))


def test_several_sheets_are_stacked_or_joined(tmp_path):
    sheets = {"jan.csv": "call,CSAT\na,1\n", "more/feb.csv": "call;CSAT\nb;5\n", "crm.csv": "Call ID,queue\nb,x\na,y\n"}
    (tmp_path / "more").mkdir()
    for name, text in sheets.items():
        (tmp_path / name).write_text(text)
    for given in (tmp_path, [tmp_path / name for name in sheets], [tmp_path, tmp_path / "jan.csv"]):
        matched = match_ratings(load_ratings(given), dict.fromkeys("ab")).sort_index()
        assert matched[["call_rating", "queue"]].to_numpy().tolist() == [[1, "y"], [5, "x"]]
    (tmp_path / "nps.csv").write_text("call,NPS\na,3\n")
    with pytest.raises(TurnjudgeError, match="different scales"):
        load_ratings(tmp_path)
    assert load_ratings(tmp_path, ReadOptions({"call_rating": "CSAT"}))["call_rating"].dropna().tolist() == [1, 5]


@pytest.mark.parametrize("second", ["Response,", "How was your call?,call_id"])
def test_a_second_header_row(tmp_path, second):
    (tmp_path / "s.csv").write_text(f"Q1,call_id\n{second}\n2,a\n")
    assert load_ratings(tmp_path / "s.csv", ReadOptions({"call_rating": "Q1"})).to_numpy().tolist() == [[2, "a"]]


@pytest.mark.parametrize(
    ("text", "ratings"),
    [
        ('call,Q\ncall,"Well? (1 = Very satisfied, 5 = Very dissatisfied)"\na,2\n', [4]),
        ('"1 is excellent and 5 is terrible"\ncall,Q\na,2\n', [4]),
        ('"From 1 (excellent) to 5 (poor), how was it?"\ncall,Q\na,2\n', None),
        ('"1 (poor) to 5 (excellent), how was it?"\ncall,Q\na,2\n', [2]),
        ('"Survey 2026 - March"\ncall,Q\na,2\n', [2]),
        ('"1 = sehr gut, 5 = mangelhaft"\ncall,Q\na,2\n', None),
        ("Lower is better\ncall,Q\na,2\n", None),
    ],
)
def test_a_legend_above_the_ratings(tmp_path, text, ratings):
    (tmp_path / "s.csv").write_text(text)
    if ratings:
        assert load_ratings(tmp_path, ReadOptions({"call_rating": "Q"}))["call_rating"].tolist() == ratings
    else:
        with pytest.raises(TurnjudgeError, match="--answers"):
            load_ratings(tmp_path, ReadOptions({"call_rating": "Q"}))


def test_two_exports_of_a_survey_that_counts_downwards():
    sheets = [pd.DataFrame({"call": ["a"], "CSAT (any)": [cell]}) for cell in ("1 - Very satisfied", "2")]
    with pytest.raises(TurnjudgeError, match="--answers 5,4,3,2,1"):
        load_ratings(sheets)
    assert load_ratings(sheets, ReadOptions.of(answers="5,4,3,2,1"))["call_rating"].tolist() == [5, 4]


def test_a_tab_for_each_month(tmp_path, caplog):
    with pd.ExcelWriter(tmp_path / "s.xlsx") as book:
        for tab, rows in {
            "Jan": {"call": ["a"], "CSAT": 1},
            "Notes": {"by": ["x"]},
            "Feb": {"call": ["b"], "CSAT": 2},
        }.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=tab, index=False)
    assert load_ratings(tmp_path)["call_rating"].tolist() == [1, 2] and "are not read: Notes" in caplog.text
