"""Have LibreOffice save one made-up rating sheet as CSV in several locales, into tests/sheets/.

    python scripts/make_locale_sheets.py

It needs `soffice` on PATH. The dates and numbers are in each locale's own default formats.
"""

import subprocess
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from openpyxl import Workbook

SHEETS = Path(__file__).parents[1] / "tests/sheets"
SEPARATORS = {"en-US": ",", "de-DE": ";", "fr-FR": ";", "nl-NL": ";"}
# Excel's names for the system's short date, long date, and date with a time.
FORMATS = {"B": "mm-dd-yy", "C": "[$-F800]dddd, mmmm dd, yyyy", "D": "d mmm yy", "E": "m/d/yy h:mm", "F": "#,##0.00"}
SETTING = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item></oor:items>"""


def workbook() -> Workbook:
    book = Workbook()
    book.active.append(["call", "day", "long day", "short month", "began", "amount", "firmware"])
    for number in range(24):
        began = datetime(2026, 1, 5, 9, 30) + timedelta(days=15 * number, minutes=29 * number)
        days = ["N/A"] * 4 if number == 7 else [began.date(), began.date(), began.date(), began]
        amount = "N/A" if number == 3 else 95.5 * number + 0.25
        book.active.append([f"call-{number:03}", *days, amount, ["1.9", "1.10"][number % 2]])
    for column, number_format in FORMATS.items():
        for cell in book.active[column][1:]:
            cell.number_format = number_format
    return book


def main() -> None:
    for locale, separator in SEPARATORS.items():
        with tempfile.TemporaryDirectory() as scratch:
            profile, source = Path(scratch, "profile"), Path(scratch, f"{locale}.xlsx")
            (profile / "user").mkdir(parents=True)
            (profile / "user/registrymodifications.xcu").write_text(SETTING.format(locale))
            workbook().save(source)
            target = f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76"  # with double quotes, in UTF-8
            options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", target]
            subprocess.run(["soffice", *options, "--outdir", SHEETS, source], check=True)


if __name__ == "__main__":
    main()
