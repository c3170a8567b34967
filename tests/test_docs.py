"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from turnjudge.cli.commands import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "features/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for program, *words in map(shlex.split, "".join(blocks("tutorial.md", "sh")).splitlines()):
        if program == "cd":
            monkeypatch.chdir(*words)
        else:
            assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0, words
    calls = pd.read_csv("results/calls.csv").merge(pd.read_csv("ratings.csv"))
    assert calls["predicted_call_rating"].corr(calls["call_rating"]) > 0.7
    assert len(pd.read_csv("first-look/calls.csv")) == len(calls) == 40


def test_the_api_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("api.md", "python")), names := {})
    assert 0 < len(names["flagged"]) < len(names["turns"]) / 2 and names["features"].shape[1] == 64
    assert "--customer" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
