"""Asking for help must be instant, and a small job must not wait for libraries that it does not use."""

import re
import subprocess
import sys
from importlib.resources import files

import pytest

NUMERIC = {"librosa", "numba", "numpy", "pandas", "parselmouth", "pyarrow", "scipy", "sklearn", "soundfile"}


def imported_by(*arguments):
    """In the main process."""
    command = [sys.executable, "-X", "importtime", "-m", "turnjudge", *arguments]
    return set(re.findall(r"\| +([\w.]+)", subprocess.run(command, capture_output=True, text=True, check=True).stderr))


@pytest.mark.parametrize("arguments", ["--help", "--version", "extract --help"])
def test_help_imports_no_numeric_library(arguments):
    imported = imported_by(*arguments.split())
    assert "typer" in imported
    assert not imported & NUMERIC


def test_scoring_one_call_imports_neither_numba_nor_what_training_needs(tmp_path):
    call = files("turnjudge") / "example/calls/call-01.opus"
    imported = imported_by("score", call, "--customer", "left", "--model", "starter", "-o", tmp_path)
    assert "turnjudge.hmm.recursions" in imported
    assert not imported & {"joblib", "librosa", "matplotlib", "numba", "parselmouth", "scipy.linalg", "sklearn"}
