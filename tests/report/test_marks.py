"""Marks in the page: they stay on their turns, whichever run cut them and whichever tab made them."""

import json

import numpy as np
import pandas as pd
import pytest

import turnjudge
from tests.report.browsing import download_marks, expect
from tests.report.calls import call_table, with_audio, write_tones
from turnjudge.training.corrections import marked_turn

CALL = "view=call&call=call-000"


@pytest.fixture
def folder(model, tmp_path):
    turnjudge.score(call_table(2), model, output=tmp_path)
    return tmp_path


def press(page, turn, name):
    page.locator(".turn").nth(turn - 1).get_by_role("button", name=name).click()


def marked(page):
    """The numbers of the turns that show a mark."""
    rows = page.locator(".turn").evaluate_all("(rows) => rows.map((row) => !!row.querySelector('[aria-pressed=true]'))")
    return (np.flatnonzero(rows) + 1).tolist()


def test_marks_stay_on_their_turns_when_the_call_is_cut_anew(visit, model, tmp_path):
    table = with_audio(call_table(1), tmp_path / "audio")
    turnjudge.score(table, model, output=tmp_path, audio_mb=0)
    page = visit(tmp_path, CALL)
    for turn in (2, 6, 10):
        press(page, turn, "Right")
    table = table.drop(index=[0, 9])  # the greeting and the last turn are missed, and all the others move
    table = table.assign(start=table["start"] - 0.1, end=table["end"] + 0.1, text="heard otherwise")
    turnjudge.score(table, model, output=tmp_path, audio_mb=0)
    assert marked(visit(tmp_path, CALL)) == [1, 5]
    expect(page.locator(".warning")).to_contain_text("No turn here fits 1 of your marks")
    press(page, 1, "Wrong")
    marks = pd.read_csv(download_marks(page, tmp_path / "marks.csv"))
    assert marks[["start", "turn"]].to_numpy().tolist() == [[5.0, 5], [9.0, 10], [0.9, 1]]
    expect(page.locator(".marks tbody tr").nth(1)).to_contain_text("Fits no turn")


def test_a_mark_is_set_aside_while_another_recording_has_its_calls_id(visit, model, tmp_path):
    monday = with_audio(call_table(1), tmp_path / "monday")
    tuesday = monday.assign(file=write_tones(tmp_path / "call-000.wav", range(12)))
    for table in (monday, tuesday):
        turnjudge.score(table, model, output=tmp_path / "scores", audio_mb=0)
        page = visit(tmp_path / "scores", CALL)
        assert marked(page) == []
        press(page, 2, "Right" if table is monday else "Wrong")
    assert pd.read_csv(download_marks(page, tmp_path / "marks.csv"))["label"].tolist() == ["dissatisfied"]
    with page.expect_download() as aside:
        page.get_by_role("button", name="Save the 1 set aside").click()
    assert pd.read_csv(aside.value.path())["label"].tolist() == ["satisfied"]


def test_without_audio_a_mark_follows_its_words_or_is_set_aside(visit, model, tmp_path):
    def score(said):
        table = pd.DataFrame({"call": "call-000", "role": "customer", "text": said, "x_heat": 0.0})
        turnjudge.score(table, model, output=tmp_path)
        return visit(tmp_path, CALL)

    page = score(["Good morning", "I want a refund", "Goodbye"])
    press(page, 2, "Right")
    press(page, 3, "Right")
    assert marked(score(["Hello?", "Is anyone there?", "Good morning", "I want a refund!"])) == [4]
    assert pd.read_csv(download_marks(page, tmp_path / "marks.csv"))["turn"].tolist() == [4]
    expect(page.locator(".marks tbody tr")).to_contain_text(["I want a refund!", "Set aside"])


def test_marks_that_the_first_release_stored_open_whole(visit, folder):
    def mark(call, start, end, turn, label):
        return {"call": call, "start": start, "end": end, "turn": turn, "label": label, "verdict": "right"}

    stored = [
        mark("call-000", 1.0, 1.7, 2, "satisfied"),
        mark("/data/call-000", None, None, 4, "satisfied"),
        mark("call-000", 0.9, 1.8, 2, "dissatisfied"),  # made again, when the first had seemed to vanish
        mark("another", 3.0, 4.0, 2, "satisfied"),
    ]
    page = visit(folder, CALL)
    page.evaluate("(marks) => localStorage.setItem(`turnjudge marks ${location.pathname}`, marks)", json.dumps(stored))
    assert marked(visit(folder, CALL)) == [2, 4]
    marks = pd.read_csv(download_marks(page, folder / "marks.csv"))
    assert marks.fillna(0).to_numpy().tolist() == [
        ["call-000", "satisfied", 0, 0, 4],
        ["call-000", "dissatisfied", 0.9, 1.8, 2],
        ["another", "satisfied", 3.0, 4.0, 2],
    ]
    expect(page.locator(".marks tbody th")).to_contain_text(["Replaced by", "call-000", "call-000", "Not in this"])


def test_two_tabs_show_each_others_marks_and_remove_none_unseen(visit, folder):
    first = visit(folder, CALL)
    with first.context.new_page() as second:
        second.goto(first.url)
        press(second, 2, "Wrong")
        expect(first.locator("[aria-pressed=true]")).to_have_count(1)
        press(first, 4, "Wrong")
        expect(second.locator("[aria-pressed=true]")).to_have_count(2)
        first.get_by_role("link", name="Marks").click()
        press(second, 6, "Wrong")
        expect(first.locator(".marks tbody tr")).to_have_count(3)
    # A tab gets no event for what it stores itself, just as one that was asleep gets none.
    first.evaluate(
        """() => {
          const key = `turnjudge marks ${location.pathname}`, all = JSON.parse(localStorage[key]);
          localStorage[key] = JSON.stringify([...all, { ...all[0], call: "call-001" }]);
        }"""
    )
    first.once("dialog", lambda dialog: dialog.accept())
    first.get_by_role("button", name="Remove all").click()
    expect(first.locator(".marks tbody th")).to_have_text(["call-001"])


def test_the_page_and_train_put_a_mark_on_the_same_turn(visit, folder):
    rng, cases, wanted = np.random.default_rng(0), [], []
    for _ in range(400):
        times = np.sort(rng.integers(0, 12, (6, 2)) / 2)
        times[rng.random((6, 2)) < 0.1] = np.nan
        is_customer, number = rng.random(5) < 0.7, int(rng.integers(1, 7))
        place = marked_turn(*times[0], number, times[1:], is_customer)
        wanted.append(None if place is None else place + 1)
        rows = pd.DataFrame(times, columns=["start", "end"])
        rows = rows.assign(customer=[False, *is_customer], number=range(6), turn=number)
        cases.append(rows.to_json(orient="records"))
    found = visit(folder).evaluate(
        "(all) => all.map((text) => JSON.parse(text)).map(([mark, ...turns]) => markedTurn(mark, turns)?.number)", cases
    )
    assert found == wanted and set(wanted) == {None, 1, 2, 3, 4, 5}
