"""Make docs/report.png: a flagged call of the demo, whose turning point comes early enough to fit.

    python scripts/screenshot_report.py

It needs Playwright and `chromium` on PATH. The page uses the font Inter where that is installed.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 1200


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([sys.executable, "-m", "turnjudge", "demo", folder], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 2000}, device_scale_factor=1.5)
        page.goto(Path(folder, "scores", "report.html").as_uri())
        call = page.evaluate(
            "d3.least(calls.filter((one) => one.bad && one.turningTurn > 2), (one) => one.turningTurn)"
        )
        page.locator("tr", has_text=call["id"]).locator("td.turning a").click()
        page.wait_for_selector(".stage rect.block")
        page.mouse.move(0, 0)
        boxes = [page.locator(part).bounding_box() for part in (".turn[aria-current]", ".facts")]
        bottom = max(box["y"] + box["height"] for box in boxes if box)
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})


if __name__ == "__main__":
    main()
