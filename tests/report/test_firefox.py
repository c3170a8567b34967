"""The page's main paths in Firefox. Playwright drives only its own build of that, so these use Selenium."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from tests.report.calls import ANGRY_WORD, long_start

webdriver = pytest.importorskip("selenium.webdriver", reason="needs Selenium")
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait
pytestmark = pytest.mark.slow


def wait(condition, message=""):
    return WebDriverWait(None, 30, poll_frequency=0.1).until(lambda _: condition(), message)


class Firefox:
    """Every step waits for what it needs."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        self.until("document.querySelector('main[aria-busy=false]')")

    def until(self, expression):
        return wait(lambda: self.driver.execute_script(f"return {expression}"), expression)

    def find(self, selector):
        return self.until(f"document.querySelector({selector!r})")

    def shows(self, selector, text):
        self.until(f"document.querySelector({selector!r})?.textContent.includes({text!r})")

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def plays(self, turn):
        start = long_start(turn)
        self.until(f"!player.paused && player.currentTime > {start + 0.2} && player.currentTime < {start + 19}")


@pytest.fixture(scope="module")
def sound_server():
    """Firefox plays nothing without a sound device, so it gets a silent one of its own."""
    if not shutil.which("pulseaudio"):
        pytest.skip("needs pulseaudio on PATH")
    with tempfile.TemporaryDirectory() as folder:  # pytest's folders may be too deep for a socket
        socket = Path(folder, "socket")
        modules = ["module-null-sink norewinds=1", f"module-native-protocol-unix auth-anonymous=1 socket={socket}"]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        with subprocess.Popen(
            command, env={"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder}
        ) as server:
            try:
                wait(socket.exists)
                yield f"unix:{socket}"
            finally:
                server.terminate()


@pytest.fixture(scope="module")
def browser_window(sound_server, tmp_path_factory):
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("needs firefox and geckodriver on PATH")
    options, downloads = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    service = webdriver.FirefoxService(driver, env=os.environ | {"PULSE_SERVER": sound_server})
    with webdriver.Firefox(options, service) as window:
        window.set_window_size(1366, 700)
        yield Firefox(window, downloads)


@pytest.fixture
def firefox(browser_window, complaints):
    script = browser_window.driver.script
    handler = script.add_javascript_error_handler(lambda error: complaints.append(error.text))
    yield browser_window
    script.remove_javascript_error_handler(handler)


def test_listing_searching_and_comparing(firefox, scored, table):
    firefox.open((scored[1] / "report.html").as_uri())
    firefox.shows("td.name", scored[0].calls["call"][0])
    firefox.find(".chart rect")
    firefox.find("[name=Next]").click()
    firefox.shows("footer.pager", "51 to 60")
    firefox.driver.back()
    firefox.shows("footer.pager", "1 to 50")
    firefox.find("[type=search]").send_keys(f"{ANGRY_WORD.upper()}, this")
    firefox.shows("footer.pager", f"{table['call'][table['text'].str.contains(ANGRY_WORD)].nunique()} calls")
    firefox.until("document.querySelector('td.turning').querySelectorAll('mark').length == 2")
    firefox.find("td.name a").click()
    firefox.shows(".turn[aria-current]", ANGRY_WORD)
    firefox.open(f"{(scored[1] / 'report.html').as_uri()}#view=compare&by=bot")
    firefox.shows(".answer", "“v2” does better than “v1”")
    firefox.find("[data-view=trouble]").click()
    firefox.shows(".answer", "“sorry”")


def test_hearing_marking_and_downloading(firefox, long_report):
    firefox.open(f"{(long_report / 'report.html').as_uri()}#view=call&call=long")
    firefox.find(".turning-point text").click()
    firefox.plays(22)
    firefox.press("jj")
    firefox.plays(24)
    firefox.until("document.querySelector('.play').getBoundingClientRect().top > 0 && scrollY > 1000")
    firefox.press("w")
    firefox.shows("#mark-count", "1")
    firefox.driver.refresh()
    firefox.shows(".turn[aria-current] [aria-pressed=true]", "Wrong")
    firefox.find("[data-view=marks]").click()
    firefox.shows("button.primary", "Download")
    firefox.find("button.primary").click()
    file = firefox.downloads / "corrections.csv"
    wait(lambda: file.exists() and file.stat().st_size)
    assert pd.read_csv(file).to_numpy().tolist() == [["long", "satisfied", long_start(24), long_start(24) + 19, 24]]


def test_a_server_without_ranges(firefox, served):
    firefox.open(f"{served}#view=call&call=long&turn=22")
    firefox.press("p")
    firefox.plays(22)
