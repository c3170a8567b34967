"""The report of scored calls, as an analyst uses it in Chromium."""

import shutil
from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import turnjudge
from tests.report.browsing import download_marks, expect, listed, play
from tests.report.calls import ANGRY_WORD, TURN_SECONDS, call_table, heard_pitch, pitch_of, write_tones
from turnjudge.formats.tables.formulas import guard
from turnjudge.report.page.writer import ReportWriter
from turnjudge.training.corrections import with_corrections
from turnjudge.training.dataset import CORRECTION


def test_the_overview_counts_calls_and_names_the_models_quality(visit, scored, model, table):
    page = visit(scored[1])
    unhappy = (table.groupby("call")["call_rating"].first() <= 3).sum()
    bad = (scored[0].calls["p_dissatisfied"] > model.call_threshold).sum()
    assert abs(bad - unhappy) <= 10
    expect(page.locator("h1")).to_contain_text(f"{bad} of 60 calls")
    expect(page.locator(".about")).to_contain_text(model.quality.summary)
    expect(page.locator("#holds")).to_have_text("This folder holds audio and words")
    expect(page.locator(".chart rect").first).to_be_attached()


def test_calls_are_listed_worst_first_and_can_be_paged_and_sorted(visit, scored):
    page, ids = visit(scored[1]), scored[0].calls["call"].tolist()
    assert listed(page) == ids[:50]
    assert page.locator(".small-curve").count() == 50
    page.get_by_role("button", name="Next").click()
    assert listed(page) == ids[50:]
    page.get_by_role("button", name="Call", exact=True).click()
    assert listed(page) == sorted(ids)[:50]
    page.keyboard.press("Enter")
    assert listed(page) == sorted(ids, reverse=True)[:50]


def test_filters_and_search_combine_and_outlast_a_visit_to_a_call(visit, scored, table):
    page = visit(scored[1])
    page.get_by_label("Bot", exact=True).select_option("v1")
    wanted = table[table["bot"] == "v1"]
    assert set(listed(page)) == set(wanted["call"])
    page.get_by_label("Add a filter").select_option(label="Day")
    page.get_by_label("Day from").fill("2026-03-09")
    page.get_by_role("searchbox").fill(ANGRY_WORD.upper())
    wanted = set(wanted["call"][(wanted["day"] >= "2026-03-09") & wanted["text"].str.contains(ANGRY_WORD)])
    assert set(listed(page)) == wanted != set()
    page.locator(".calls td.curve").first.click()
    expect(page.locator("mark").first).to_have_text(ANGRY_WORD)
    page.go_back()
    assert set(listed(page)) == wanted
    page.get_by_role("searchbox").fill("no such words")
    expect(page.locator(".empty")).to_contain_text("No call matches")
    page.get_by_role("button", name="Clear").click()
    assert len(listed(page)) == 50


def test_from_the_list_to_a_turn_to_a_mark_to_a_new_model(visit, scored, table, tmp_path):
    (scores, folder), page = scored, visit(scored[1])
    worst = scores.calls.iloc[0]
    number, start = int(worst["turning_turn"]), worst["turning_point"]
    page.locator("td.turning a").first.click()
    turn = page.locator(".turn[aria-current]")
    expect(page.locator("h1")).to_have_text(worst["call"])
    expect(turn).to_contain_text("Turning point")
    expect(turn.locator(".evidence")).to_contain_text(
        scores.turns[scores.turns["call"] == worst["call"]]["evidence"].iloc[number - 1]
    )

    source, first, last = play(page, turn.get_by_text(ANGRY_WORD).first.click)
    assert first == pytest.approx(start, abs=0.4)
    assert start + TURN_SECONDS <= last < start + 2.5
    assert heard_pitch(folder / source, start) == pytest.approx(pitch_of(number), abs=10)

    turn.get_by_role("button", name="Right").click()
    page.locator(".turn.good").first.get_by_role("button", name="Wrong").click()
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Wrong", "Right"])
    marks = download_marks(page, tmp_path / "corrections.csv")
    assert pd.read_csv(marks).to_numpy().tolist() == [
        [worst["call"], "dissatisfied", start, pytest.approx(start + TURN_SECONDS), number],
        [worst["call"], "dissatisfied", 1.0, 1.7, 2],
    ]
    rated_only = table.drop(columns=["label", "text", "act"])
    taught, untaught = (turnjudge.train(rated_only, corrections=given, jobs=1) for given in (marks, None))
    before, after = (turnjudge.score(rated_only, one).turns["p_dissatisfied"].dropna() for one in (untaught, taught))
    assert not np.allclose(before, after)

    page.get_by_role("button", name="Remove the mark").first.click()
    expect(page.locator("#mark-count")).to_have_text("1")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove all").click()
    expect(page.locator(".empty")).to_contain_text("No marks yet")


def test_the_keyboard_alone_opens_plays_marks_and_moves_on(visit, scored):
    page, ids = visit(scored[1]), scored[0].calls["call"].tolist()
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == ids[0]:
            break
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(ids[0])
    page.keyboard.type("jjjk")
    assert play(page, lambda: page.keyboard.press("Space"))[1] == pytest.approx(1.0, abs=0.4)
    page.keyboard.press("w")
    expect(page.locator(".turn").nth(1).locator("[aria-pressed=true]")).to_have_text("Wrong")
    page.keyboard.press("w")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    page.keyboard.press("p")
    expect(page.locator(".turn").nth(2)).to_have_attribute("aria-current", "true")  # the list follows the sound
    page.keyboard.press("n")
    expect(page.locator("h1")).to_have_text(ids[1])
    assert page.evaluate("player.paused")


def test_the_planted_act_precedes_trouble_and_its_example_opens(visit, scored, table):
    page = visit(scored[1], "view=trouble")
    expect(page.locator(".answer")).to_contain_text("falls most after the agent's “sorry”")
    expect(page.locator("tbody tr").first).to_contain_text(f"in {(table['act'] == 'sorry').sum()} calls")
    page.locator(".examples a").first.click()
    expect(page.locator(".turn:has(+ [aria-current]) .tag")).to_have_text("sorry")


def test_no_view_is_wider_than_a_phone(visit, scored):
    for address in ("", "view=compare", "view=trouble", "view=marks", "view=call&call=call-000"):
        assert visit(scored[1], address, width=340).evaluate("document.documentElement.scrollWidth") <= 340, address


def test_markup_and_formulas_stay_text(visit, model, tmp_path):
    markup = '</script><img src="x"><b id="planted">&amp; <!-- {{ 7 * 7 }}'
    ids = [markup, '=SUM(1,"2")', "@a;b", "-12", "'+x", "__proto__", "żółć & #1?=%"]
    table = call_table(len(ids))
    table = table.assign(call=np.repeat(ids, 10), text=markup, act=markup, bot=markup).rename(columns={"bot": markup})
    turnjudge.score(table, model, output=tmp_path)
    page = visit(tmp_path)
    assert set(listed(page)) == set(ids)
    for address in ["view=compare", "view=trouble", *(urlencode({"view": "call", "call": call}) for call in ids)]:
        page.evaluate("(address) => (location.hash = address, new Promise((done) => (onhashchange = done)))", address)
        page.wait_for_selector("main[aria-busy=false]")
        assert markup in page.locator("main").inner_text()
        assert page.locator("img, #planted").count() == 0
        page.keyboard.type("jjr")
    marks = download_marks(page, tmp_path / "marks.csv")
    assert pd.read_csv(marks, dtype=str)["call"].tolist() == guard(pd.Series(ids)).tolist()
    assert with_corrections(table, marks).dropna(subset=CORRECTION)["call"].tolist() == ids


def test_a_table_without_times_audio_or_ratings(visit, model, tmp_path):
    table = call_table(3)[["call", "role", "text", "act", "x_heat"]]
    lone = table.iloc[[1, 0]].assign(call=["one turn", "agent alone"])
    unrated = replace(model, turn_ratings=None, call_ratings=None, scale=None, quality=None)
    turnjudge.score(pd.concat([table, lone]), unrated, output=tmp_path)
    page = visit(tmp_path)
    expect(page.locator("#holds")).to_have_text("This folder holds words, no audio")
    expect(page.locator(".halves")).to_contain_text("Calls by chance of satisfaction")
    expect(page.locator(".calls tbody tr").last).to_contain_text("No customer")
    page.locator(".calls td.name a").first.click()
    for place in range(5):
        expect(page.locator(".of-call .pager")).to_contain_text(f"{place + 1} of 5")
        expect(page.locator(".stage rect.block").first).to_be_attached()
        expect(page.locator(".stage")).to_contain_text("There is no audio for this call")
        page.keyboard.type("jjprn")
    marks = pd.read_csv(download_marks(page, tmp_path / "marks.csv"))
    assert with_corrections(pd.concat([table, lone], ignore_index=True), marks)[CORRECTION].count() == 4
    expect(visit(tmp_path, "view=compare").locator(".empty")).to_contain_text("no columns to compare by")


def test_a_call_in_two_files_plays_each_side_from_its_own(visit, model, tmp_path):
    table = call_table(1)
    is_agent = table["role"] == "agent"
    files = [write_tones(tmp_path / f"{side}.wav", [0, 2, 4, 6, 8], first_turn=side) for side in (1, 11)]
    table = table.assign(file=np.where(is_agent, *files), file_offset=np.where(is_agent, 0.0, 1.0))
    table[["start", "end"]] = table[["start", "end"]].sub(table["file_offset"], axis=0)
    turnjudge.score(table, model, output=tmp_path / "scores")
    page = visit(tmp_path / "scores", "view=call&call=call-000")
    expect(page.get_by_label("Play turn 4 at")).to_have_text("0:03")
    source, first, _ = play(page, page.locator(".stage rect.block").nth(3).click)
    assert first == pytest.approx(2.0, abs=0.4)
    assert heard_pitch(tmp_path / "scores" / source, 2.0) == pytest.approx(pitch_of(12), abs=10)


def test_failed_calls_and_a_model_at_chance_are_shown(visit, model, scored, tmp_path):
    scores = scored[0]
    poor = replace(model, quality=replace(model.quality, beats_chance=False))
    calls = pd.concat([scores.calls, pd.DataFrame({"call": ["lost"], "status": "failed"})], ignore_index=True)
    with ReportWriter(tmp_path, poor, audio_mb=0) as report:
        report.add(scores.turns)
        report.finish(calls, pd.DataFrame({"call": ["lost"], "file": "lost.wav", "problem": ["lost.wav: is empty"]}))
    page = visit(tmp_path)
    expect(page.locator(".warning")).to_contain_text("no better than chance")
    expect(page.locator(".figures")).to_contain_text("Scored60Failed1")
    page.get_by_text("1 call could not be scored").click()
    expect(page.get_by_text("lost.wav: is empty")).to_be_visible()
    expect(visit(tmp_path, "view=call&call=call-000").locator(".stage")).to_contain_text("Raise --audio-mb")


def test_a_page_without_its_folder_lists_calls_and_says_what_is_missing(visit, scored, tmp_path, complaints):
    shutil.copy(scored[1] / "report.html", tmp_path)
    page = visit(tmp_path)
    page.locator(".calls td.name a").first.click()
    expect(page.locator("main")).to_contain_text("report-turnjudge must lie beside this page")
    assert "ERR_FILE_NOT_FOUND" in complaints.pop()
