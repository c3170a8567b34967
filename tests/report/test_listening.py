"""Hearing a call in the page: what plays, what the keys do meanwhile, and what stays in sight."""

import pandas as pd
import pytest

import turnjudge
from tests.report.browsing import current_turn, expect, starts_at, until
from tests.report.calls import long_call, long_start

pytestmark = pytest.mark.slow
LONG = "view=call&call=long"


def near(seconds):
    return pytest.approx(seconds, abs=0.2)


def is_at(page, turn):
    expect(page.locator(".turn").nth(turn - 1)).to_have_attribute("aria-current", "true")


def let_it_reach(page, turn):
    page.evaluate("(seconds) => (player.currentTime = seconds)", long_start(turn))
    is_at(page, turn)


def test_the_turning_points_label_plays_it_and_its_button_starts_just_before(visit, long_report):
    page = visit(long_report, LONG)
    assert starts_at(page, page.locator(".turning-point text").click) == near(long_start(22))
    is_at(page, 22)
    assert starts_at(page, page.get_by_role("button", name="Hear the").click) == near(long_start(22) - 5)
    until(page, f"player.currentTime > {long_start(22) - 4.9}")
    is_at(page, 22)  # so that W marks the turn that one asked to hear


def test_p_plays_on_past_a_turn_that_was_clicked_and_paused(visit, long_report):
    page = visit(long_report, LONG)
    starts_at(page, page.get_by_label("Play turn 2 at").click)
    until(page, f"player.currentTime > {long_start(2) + 0.2}")
    page.keyboard.press("p")
    assert starts_at(page, lambda: page.keyboard.press("p")) > long_start(2) + 0.1
    let_it_reach(page, 3)


def test_a_turning_point_after_a_long_silence_is_heard_at_once(visit, model, tmp_path):
    table = long_call(tmp_path).filter(regex="^(?!hold)").drop(index=[18, 19, 20])
    assert turnjudge.score(table, model, output=tmp_path / "scores").calls["turning_point"][0] == long_start(22)
    page = visit(tmp_path / "scores", LONG)
    assert starts_at(page, page.get_by_role("button", name="Hear the").click) == near(long_start(22))


def test_a_turn_that_was_reached_by_key_outlasts_a_reload_and_back(visit, long_report):
    page = visit(long_report, LONG)
    expect(page.locator(".turn").first).to_be_visible()
    page.keyboard.type("jjjjk")
    is_at(page, 3)
    page.reload()
    is_at(page, 3)
    page.keyboard.type("jn")
    expect(page.locator("h1")).to_have_text("empty")
    page.go_back()
    is_at(page, 4)


def test_keys_take_the_sound_along_also_after_the_speed_was_set(visit, long_report):
    page = visit(long_report, f"{LONG}&turn=7")
    page.get_by_label("Speed").focus()
    page.get_by_label("Speed").select_option("1.25")
    assert starts_at(page, lambda: page.keyboard.press("p")) == near(long_start(7))
    assert starts_at(page, lambda: page.keyboard.press("j")) == near(long_start(8))
    until(page, f"player.currentTime > {long_start(8) + 0.2}")
    page.keyboard.press("w")
    expect(page.locator(".turn").nth(7).locator("[aria-pressed=true]")).to_have_text("Wrong")
    page.keyboard.press("w")
    let_it_reach(page, 9)  # it still plays on
    assert page.evaluate("player.playbackRate") == 1.25


@pytest.mark.parametrize("size", [(390, 720), (1366, 650), (1280, 800)])
def test_pause_stays_in_sight_and_a_reader_who_scrolls_is_left_alone(visit, long_report, size):
    page = visit(long_report, LONG, *size)
    starts_at(page, page.get_by_role("button", name="Play", exact=True).click)
    let_it_reach(page, 25)
    pause, follow = (page.get_by_role("button", name=name) for name in ("Pause", "Follow"))
    expect(pause).to_be_in_viewport(ratio=1)
    expect(current_turn(page)).to_be_in_viewport(ratio=1)
    topmost = "(one) => (({ x, y }) => document.elementFromPoint(x + 9, y + 9) == one)(one.getBoundingClientRect())"
    assert current_turn(page).evaluate(topmost), "the controls cover the turn"
    page.evaluate("scrollTo(0, 40)")
    let_it_reach(page, 27)
    assert page.evaluate("scrollY") == 40
    follow.click()
    let_it_reach(page, 10)
    expect(current_turn(page)).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": size[1], "height": size[0] // 2 + 200})
    let_it_reach(page, 20)
    expect(current_turn(page)).to_be_in_viewport(ratio=1)
    expect(follow).to_be_hidden()


def test_a_server_without_ranges_still_plays_each_turn_from_its_start(visit, served):
    page = visit(served, LONG)
    for turn in (22, 3):
        assert starts_at(page, page.get_by_label(f"Play turn {turn} at").click) == near(long_start(turn))
        assert page.evaluate("player.currentTime") > long_start(turn) - 0.2


def test_keys_count_while_a_slow_server_is_still_sending_the_audio(visit, served):
    page = visit(served, f"{LONG}&turn=7")
    page.evaluate(
        """() => {
          const [real, delay] = [fetch, new Promise((done) => (window.arrive = done))];
          fetch = (...asked) => delay.then(() => real(...asked));
        }"""
    )
    page.keyboard.type("pjj")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert starts_at(page, lambda: page.evaluate("arrive()")) == near(long_start(9))


def test_the_queue_a_hold_and_a_transfer_are_drawn_where_they_were(visit, long_report):
    page = visit(long_report, LONG)
    expect(page.locator(".phase")).to_have_text(
        ["In the queue for 30.0 s", "On hold for 1 min 1 s", "Transferred to another agent"]
    )
    expect(page.locator(".facts")).to_contain_text("In the queue30.0 sOn hold1 min 1 s")
    expect(page.locator(".facts")).to_contain_text("Transfers1")
    expect(page.locator("rect.hold")).to_have_text("Hold, 1:49 to 2:50")
    boxes = page.locator("rect.queue, rect.hold, path.transfer, rect.block").evaluate_all(
        "(all) => all.map((one) => one.getBBox()).map(({ x, width }) => [x, x + width])"
    )
    queue, hold, *turns, transfer = boxes
    assert [queue[1], *hold, sum(transfer) / 2] == pytest.approx([turns[0][0], turns[3][1], turns[4][0], turns[4][0]])


def test_a_click_in_a_hold_plays_from_there(visit, long_report):
    page = visit(long_report, LONG)
    assert starts_at(page, page.get_by_text("Hold", exact=True).last.click) == pytest.approx(139.5, abs=2)
    is_at(page, 4)


def test_a_turn_that_is_silenced_for_its_number_says_so(visit, long_report):
    expect(visit(long_report, LONG).locator(".turn", has_text="silenced")).to_contain_text(["my card is"])


def test_a_call_without_a_customer_is_no_failure_and_can_be_heard(visit, long_report):
    assert pd.read_csv(long_report / "calls.csv")["status"].tolist() == ["ok", "no customer"]
    page = visit(long_report)
    expect(page.locator(".figures")).to_contain_text("Failed0No customer1")
    page.get_by_text("No customer").last.click()
    expect(page.locator(".judgment")).to_have_text("No customer")
    page.keyboard.press("p")
    until(page, "player.currentTime > 0")
