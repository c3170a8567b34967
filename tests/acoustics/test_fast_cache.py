"""The cache of compiled kernels, tried on a small package in processes of its own."""

import os
import subprocess
import sys

import pytest

from turnjudge.compiled import INTERPRETED_STEPS, optional_kernel

CALLER = """
from sample.callee import amount
from turnjudge.compiled import kernel

@kernel
def add(number):
    return number + amount()
"""
CALLEE = """
from turnjudge.compiled import inner_kernel

@inner_kernel
def amount():
    return {}
"""
MAIN = "from sample.caller import add; print(add(1), 'compiled' if add.dispatcher.stats.cache_misses else 'loaded')"

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="locks and the temporary cache are for POSIX")


@pytest.fixture
def start(tmp_path):
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/caller.py").write_text(CALLER)
    (tmp_path / "sample/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "temporary").mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    home = str(tmp_path / "home")
    environment |= {"HOME": home, "XDG_CACHE_HOME": home, "TMPDIR": str(tmp_path / "temporary")}
    command = [sys.executable, "-B", "-c", MAIN]
    return lambda: subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True)


def printed(process):
    return process.communicate()[0].strip()


@posix_only
def test_workers_compile_once_and_again_when_a_callee_changes(start, tmp_path):
    assert sorted(map(printed, [start(), start()])) == ["2 compiled", "2 loaded"]
    (tmp_path / "sample/callee.py").write_text(CALLEE.format(10))
    assert printed(start()) == "11 compiled"


@posix_only
def test_a_read_only_installation_without_a_home_is_cached_in_a_private_folder(start, tmp_path):
    # A file in a folder's place stops the root user too, which permissions would not.
    (tmp_path / "sample/__pycache__").touch()
    (tmp_path / "home").touch()
    assert [printed(start()), printed(start())] == ["2 compiled", "2 loaded"]
    (folder,) = (tmp_path / "temporary").iterdir()
    folder.chmod(0o777)
    assert printed(start()) == "2 compiled"


def test_an_optional_kernel_is_compiled_once_it_has_had_much_work(monkeypatch):
    monkeypatch.setattr("turnjudge.compiled._steps_left", INTERPRETED_STEPS)

    @optional_kernel(steps=lambda steps: steps)
    def is_compiled(steps):
        return (steps + 1) * 2**62 * 4 == 0  # only machine integers wrap around

    half = INTERPRETED_STEPS // 2
    assert [is_compiled(half), is_compiled(half), is_compiled(1), is_compiled(0)] == [False, False, True, True]
