"""Asking for help must be instant."""

import re
import subprocess
import sys

import pytest

NUMERIC = {"librosa", "numba", "numpy", "pandas", "parselmouth", "pyarrow", "scipy", "sklearn", "soundfile"}


@pytest.mark.parametrize("arguments", ["--help", "--version", "extract --help"])
def test_help_imports_no_numeric_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "turnjudge", *arguments.split()]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +(\w+)", listing))
    assert "typer" in imported
    assert not imported & NUMERIC
