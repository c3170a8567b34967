"""Finding a call in the page, telling it from others, and getting back to where one was."""

import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import turnjudge
from tests.moods import moody_calls
from tests.report.browsing import expect, listed, until
from tests.report.calls import call_table
from turnjudge.report.page.writer import ReportWriter

pytestmark = pytest.mark.slow
SAID = {
    6: "As I told your colleague on Monday and on Friday: no, don\u2019t close my account! E-mail the café.",
    13: "I know, the account was close to empty (C++ books, $20).",
    17: "Login AB-123 paid $1,250.50 in Łódź, Hauptstraße",
    25: "我要退款",
    27: "log in: 12.50",
}


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    """Three calls that said `SAID`, and one that failed."""
    folder, table = tmp_path_factory.mktemp("search"), call_table(3)
    table.loc[list(SAID), "text"] = list(SAID.values())
    scores = turnjudge.score(table, model)
    calls = pd.concat([scores.calls, pd.DataFrame({"call": ["lost-7"], "status": "failed"})], ignore_index=True)
    with ReportWriter(folder, model) as report:
        report.add(scores.turns)
        report.finish(calls, pd.DataFrame({"call": ["lost-7"], "file": "a.wav", "problem": ["a.wav: is empty"]}))
    return folder


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    return sorted(int(call[-1]) for call in listed(page))


def test_search_needs_all_words_but_not_their_order_case_accents_or_punctuation(visit, folder):
    page = visit(folder)
    wanted = {
        "no dont close": [0],
        "Don't": [0],
        "ACCOUNT, close?": [0, 1],
        '"account close"': [],
        '"close my account"': [0],
        "cafe email": [0],
        "no account": [0],
        "account v2": [1],
        "c++ $20 (": [1],
        "account " * 2000: [0, 1],
        "退款": [2],
        '"退款"': [2],
        "1250 ab123 lodz hauptstrasse": [1],
        "12.50": [2],
        '"log in"': [2],
        '"my acc"': [],
        "call 002": [2],
        "0302": [],  # not the day 2026-03-02
    }
    assert {query: search(page, query) for query in wanted} == wanted


def test_search_shows_the_hit_and_opens_the_call_at_it(visit, folder):
    page = visit(folder, height=400)
    search(page, "close my account")
    expect(page.locator("td.turning")).to_contain_text("Turn 7…")
    expect(page.locator("td.turning mark")).to_have_text("close my account")
    page.locator("td.name a").click()
    expect(page.locator(".turn[aria-current] mark")).to_be_in_viewport()
    expect(page.locator(".turn[aria-current] .said > p")).to_have_text(SAID[6])


def test_each_call_has_its_own_turns_however_the_parts_were_written(visit, model, tmp_path):
    table = call_table(9)
    scores = turnjudge.score(table.assign(text=table["text"] + " " + table["call"]), model)
    with ReportWriter(tmp_path, model) as report:
        for first, last in pairwise([0, 10, 30, 60, 80, 90]):
            report.add(scores.turns[first:last])
        report.finish(scores.calls, scores.problems)
    found = visit(tmp_path).evaluate(
        "Promise.all(calls.map(async (call) => [call.id, (await turnsOf(call)).map(({ text }) => text)]))"
    )
    assert dict(found) == scores.turns.groupby("call")["text"].agg(list).to_dict()


def test_search_finds_failed_calls(visit, folder):
    page = visit(folder)
    for query in ("lost-7", "failed empty"):
        assert search(page, query) == []
        expect(page.locator(".results")).to_have_text("1 matching call could not be scoredlost-7a.wav: is empty")
    expect(visit(folder, "view=call&call=lost-7").locator("main")).to_contain_text("could not be scored. a.wav: is")


def test_search_without_the_folder_says_that_it_missed_the_words(visit, folder, tmp_path, complaints):
    shutil.copy(folder / "report.html", tmp_path)
    page = visit(tmp_path)
    for query, found in [("account", []), ("call-001", [1])]:
        assert search(page, query) == found
        expect(page.locator(".results")).to_contain_text("report-turnjudge must lie beside this page")
        expect(page.locator(".results")).not_to_contain_text("No call matches")
    assert "ERR_FILE_NOT_FOUND" in complaints.pop()


def test_a_calls_reason_and_topic_are_shown_and_found(visit, model, tmp_path):
    table = call_table(6)
    table["topic"] = np.where(table["bot"] == "v1", "parcel, late", table["call"])
    calls = turnjudge.score(table, model, output=tmp_path).calls
    page, reason = visit(tmp_path), calls["reason"][0]
    expect(page.locator("td.turning").first).to_contain_text(reason.removeprefix("The customer said "))
    expect(page.locator("td.own", has_text="parcel, late")).to_have_count(3)
    assert search(page, "late parcel") == [0, 2, 4]
    assert search(page, "the agent's") == []  # every reason has that, and nobody said it
    assert search(page, "after") == sorted(int(call[-1]) for call in calls["call"][calls["reason"].notna()])
    page.locator("td.name a").first.click()
    expect(page.locator(".reason")).to_have_text(reason)


def test_back_goes_through_the_lists_pages_and_calls_leads_to_the_open_calls_page(visit, scored):
    page, ids = visit(scored[1]), scored[0].calls["call"].tolist()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("footer.pager")).to_contain_text("51 to 60")
    page.go_back()
    expect(page.get_by_role("link", name=ids[0])).to_be_focused()
    page.get_by_role("link", name=ids[49]).click()
    expect(page.locator("h1")).to_have_text(ids[49])
    page.keyboard.press("n")
    expect(page.locator("h1")).to_have_text(ids[50])
    page.locator(".back").click()
    expect(page.get_by_role("link", name=ids[50])).to_be_focused()


def test_a_chance_of_satisfaction_is_never_set_bare_beside_a_judgment(visit, model, tmp_path):
    unrated = replace(model, turn_ratings=None, call_ratings=None, scale=None, quality=None)
    worst = turnjudge.score(call_table(3), unrated, output=tmp_path).calls.iloc[0]
    chance = f"{1 - worst['p_dissatisfied']:.0%} chance of satisfaction"
    page = visit(tmp_path)
    expect(page.locator("th.rating")).to_have_text("Chance of satisfaction")
    expect(page.locator("td.rating").first).to_have_text(f"{chance}, judged dissatisfied")
    page.locator("td.name a").first.click()
    expect(page.locator(".judgment")).to_have_text(f"Dissatisfied {chance}")
    expect(page.locator(".turn.bad .badge").first).to_have_text("Dissatisfied")
    expect(page.locator(".turn.bad .about-turn").first).to_contain_text("% chance of satisfaction")
    expect(page.locator(".facts")).to_contain_text("Calls with a chance of satisfaction under")


OVERLAPS = """() => [...document.querySelectorAll("main svg")].flatMap((svg) => {
  const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const touch = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return d3.cross(labels, labels).filter(([a, b]) => a !== b && touch(a[1], b[1])).map(([a, b]) => [a[0], b[0]]);
})"""
CUT = """() => [...document.querySelectorAll("a.id, td.name, .card, html")]
  .filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.className)"""

ASTRAY = """() => [...document.querySelectorAll(".intervals")].filter((table) =>
  d3.deviation(table.querySelectorAll(".plot svg"), (plot) => plot.getBoundingClientRect().left) > 0.5).length"""


def test_the_axes_of_an_evaluation_stay_legible_and_above_their_plots(visit, tmp_path):
    turnjudge.loso_eval(moody_calls(12, speakers=3), report=tmp_path / "report.html", jobs=1)
    page = visit(tmp_path)
    for width in (340, 768, 1001):
        page.set_viewport_size({"width": width, "height": 800})
        until(page, "[...document.querySelectorAll('.chart')].every((one) => one.textContent)")
        assert (page.evaluate(OVERLAPS), page.evaluate(ASTRAY)) == ([], 0), width


@pytest.mark.parametrize("width", [340, 768, 1001])
def test_no_label_overlaps_another_and_no_id_is_cut(visit, model, tmp_path, width):
    ids = [f"2026/03/{number:02}/inbound_support_{'0123456789abcdef' * 3}_call_recording" for number in range(14)]
    turnjudge.score(call_table(len(ids)).assign(call=np.repeat(ids, 10)), model, output=tmp_path)
    for address in ("", "view=compare&by=bot&of=dissatisfied", "view=trouble", f"view=call&call={ids[0]}"):
        page = visit(tmp_path, address, width)
        page.wait_for_selector("main svg text")
        assert (page.evaluate(OVERLAPS), page.evaluate(CUT), page.evaluate(ASTRAY)) == ([], [], 0), address
