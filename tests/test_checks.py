"""The checks themselves can fail."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SKIPPING = {
    "test_one.py": "import pytest\ndef test_it():\n    pytest.skip('needs a program')\n",
    "test_all.py": "import pytest\npytest.importorskip('absent', reason='needs an extra')\n",
}


@pytest.mark.parametrize("name", SKIPPING)
def test_in_ci_a_test_that_lacks_something_fails(tmp_path, name):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / name).write_text(SKIPPING[name])
    for options, outcome in (([], "1 skipped"), (["--no-skips"], "--no-skips: Skipped: needs")):
        run = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", *options], cwd=tmp_path, capture_output=True, text=True
        )
        assert outcome in run.stdout
    assert run.returncode
