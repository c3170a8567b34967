"""What an analyst does in the page, for the tests that drive it."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect


def listed(page):
    page.wait_for_selector(".results[aria-busy=false]")
    return page.locator(".calls td.name").all_inner_texts()


def play(page, act):
    """Do something that starts a sound, and return the file and the span of it that was heard, once it stops."""
    page.evaluate(
        """() => {
          const timeOf = (name) => new Promise((done) => player.addEventListener(name, () => done(player.currentTime)));
          window.span = Promise.all([timeOf("playing"), timeOf("pause")]);
        }"""
    )
    act()
    first, last = page.evaluate("span")
    return page.get_attribute("#player", "src"), first, last


def download_marks(page, path):
    page.get_by_role("link", name="Marks").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(path)
    return path


def starts_at(page, act):
    """Do something that starts a sound, and return the second of its file that was sought."""
    page.evaluate("window.sought = null; player.onseeking = () => (sought ??= player.currentTime); 0")
    act()
    until(page, "sought != null && !player.paused && !player.seeking")
    return page.evaluate("sought")


def until(page, condition):
    page.wait_for_function(f"() => {condition}")


def current_turn(page):
    return page.locator(".turn[aria-current] .when")
