"""Columns as people fill them in: which are dates, numbers or text, their order, and their groups."""

from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnjudge.evaluation.comparisons.columns import Column
from turnjudge.evaluation.comparisons.groups import grouping, ways_to_group


def column(values, name="own"):
    return Column.of(pd.Series(values, name=name))


@pytest.mark.parametrize(
    "written",
    [
        *(
            "3/15/26",
            "15-03-2026",
            "Mar 15, 2026",
            "15.03.26",
            "15. 3. 2026",
            "2026/3/15",
            "20260315",
            "20260315093026",
            "15-Mar-26",
        ),
        *("2026-03-15T23:59:00.5+02:00", "2026-03-15T10:00:00Z", "3/15/2026 11:05\N{NARROW NO-BREAK SPACE}PM"),
        *("Sun, 15 Mar 2026 10:00:00 GMT", "Sun Mar 15 10:00:00 UTC 2026", "March 15th, 2026", "15. März 2026"),
        *("domingo, 15 de marzo de 2026", "2026年3月15日", "2026년 3월 15일", "15/03/2026 09h30", "So 15.03.2026"),
        pd.Timestamp("2026-03-15 10:00"),
        date(2026, 3, 15),
    ],
    ids=ascii,
)
def test_ways_to_write_a_day(written):
    found = column([written, None])
    assert (found.kind, found.values, found.codes.tolist(), found.doubt) == ("date", ["2026-03-15"], [0, -1], "")


@given(
    st.dates(date(2001, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d-%m-%y", "%y/%m/%d", "%d.%m.%y", "%b %d, %Y", "%A %d %B %Y %H:%M"]),
)
def test_two_weeks_of_days_show_their_order(first, form):
    days = [first + timedelta(number) for number in range(14)]
    assert column([day.strftime(form) for day in days]).values == list(map(str, days))


@pytest.mark.parametrize(
    ("values", "kind", "shown"),
    [
        ([10.5, 3.0, None], "number", ["3", "10.5"]),
        (["10,5", "3", "N/A", "1.234,5"], "number", ["3", "10.5", "1234.5"]),
        (["12.50", "3.5", "7.25", "8.1", "20.75", "-"], "number", ["3.5", "7.25", "8.1", "12.50", "20.75"]),
        (["1.10", "1.9", "1.1", "N/A"], "text", ["1.1", "1.9", "1.10"]),
        (["1.2.10", "1.2.9", "1.10.12"], "text", ["1.2.9", "1.2.10", "1.10.12"]),
        (["2.0", "2.1"] * 10 + ["2.1.1"], "text", ["2.0", "2.1", "2.1.1"]),
        (["2.0.0", "2.0.0.1", "2.0.0-rc1", "2.0.0-beta.2"], "text", ["2.0.0-beta.2", "2.0.0-rc1", "2.0.0", "2.0.0.1"]),
        (["12,50 €", "$3", "1.234.567,5"], "number", ["3", "12.5", "1234567.5"]),
        (["v10", "V2", "v9"], "text", ["V2", "v9", "v10"]),
        (["sales", "Sales ", "SALES", "Sales", "500aB", "500Ab"], "text", ["500aB", "500Ab", "Sales"]),
        (["12", "007"], "text", ["007", "12"]),
        (["12345678901234567", "12345678901234568"], "text", ["12345678901234567", "12345678901234568"]),
        (["NA", "EMEA", "none", "#N/A"], "text", ["EMEA", "NA", "none"]),
        (["Mark 3 2026", "2026-03"], "text", ["2026-03", "Mark 3 2026"]),
        (["03/04/2026", "25/04/2026", "n/a"], "date", ["2026-04-03", "2026-04-25"]),
        (["03/04/2026", "04/25/2026", "2026-01-02"], "date", ["2026-01-02", "2026-03-04", "2026-04-25"]),
    ],
)
def test_kinds_and_orders(values, kind, shown):
    found = column(values)
    assert (found.kind, found.values, found.doubt) == (kind, shown, "")


def test_a_header_shows_that_numbers_are_versions():
    for header in ("Bot Version", "Softwareversion"):
        assert (column(["1.11", "1.9"], header).values, column(["1.11", "1.9"], header).doubt) == (["1.9", "1.11"], "")
    assert column(["0.5", "0.7"], "conversion").kind == "number"
    assert column(["15.03.2026"], "release date").kind == "date"


@pytest.mark.parametrize(
    ("values", "kind", "doubt"),
    [
        (["03/04/2026", "05/04/2026"], "text", "03/04/2026 can be read in two ways"),
        (["25/04/2026", "04/25/2026"], "text", "holds both 25/04/2026 and 04/25/2026"),
        (["1.200", "999"], "text", "1.200 can be read in two ways"),
        (["1.9", "1.12"], "text", "1.12 may be a later version than 1.9"),
        (["1,234", "5"], "text", "1,234 can be read in two ways"),
        (["2026-03-01", "2026-03-02", "2026-02-30"], "date", "count as empty: 2026-02-30"),
        (["1", "2", "3", "4", "many", "few"], "text", "2 values are no numbers: many, few"),
    ],
)
def test_what_cannot_be_read_is_named(values, kind, doubt):
    assert column(values).kind == kind and doubt in column(values).doubt


@given(st.lists(st.one_of(st.none(), st.text("0123456789-./,: aeMrT٣²", max_size=12)), min_size=1, max_size=6))
def test_any_cells_make_a_column_whose_groups_hold_its_calls(cells):
    found = column(pd.array(cells, "str"))
    assert sorted(set(found.codes) - {-1}) == list(range(len(found.values)))
    for way in ways_to_group(found) if found.values else ():
        groups = grouping(found, way)
        assert set(groups.groups_of(found.codes)) - {-1} == set(range(len(groups.names)))


def test_weeks_start_on_monday_and_ranges_on_round_numbers():
    days = column(["2026-03-01", "2026-03-02", "2026-03-08", "2026-04-01"])
    assert [ways_to_group(column(pd.date_range("2026", periods=n)))[0] for n in (14, 15, 150)] == [
        "day",
        "week",
        "month",
    ]
    assert vars(grouping(days, "week")) == {
        "names": ["Week of 2026-02-23", "Week of 2026-03-02", "Week of 2026-03-30"],
        "firsts": [0, 1, 3],
    }
    assert grouping(column([-0.05, 0.3, 0.6]), "range").names == [
        "-0.1 to under 0",
        "0.3 to under 0.4",
        "0.6 to under 0.7",
    ]
