"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import turnjudge
from turnjudge.cli.commands import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "features/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def commands(page):
    return [words for line in "".join(blocks(page, "sh")).splitlines() if (words := shlex.split(line, comments=True))]


def run(lines, monkeypatch):
    """What each of turnjudge's commands prints."""
    printed = []
    for program, *words in lines:
        if program == "cd":
            monkeypatch.chdir(*words)
        elif program == "turnjudge":
            result = CliRunner().invoke(app, words, catch_exceptions=False)
            assert result.exit_code == 0, words
            printed.append(result.stdout)
    return printed


@pytest.mark.slow
def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(commands("tutorial.md"), monkeypatch)
    calls = pd.read_csv("results/calls.csv").merge(pd.read_csv("ratings.csv"))
    assert calls["predicted_call_rating"].corr(calls["call_rating"]) > 0.7
    assert len(pd.read_csv("first-look/calls.csv")) == len(calls) == 40


@pytest.mark.slow
def test_the_researchers_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, _, ranking, held_out, hmm, _, other, _, versus, some = run(commands("research.md"), monkeypatch)
    assert "squared weight" in ranking and "concat1" in hmm and "paired 95% interval" in versus
    assert (
        "60 turns, held out by speaker: 6 speakers" in held_out and "80 turns of 8 speakers in features/other" in other
    )
    assert not any("no better than chance" in table for table in (held_out, other, versus, some))
    exec("".join(blocks("research.md", "python")), names := {})
    assert min(names["uaf"]) > 0.6 and names["measured"].size == 64


@pytest.mark.slow
def test_the_readmes_commands_run_in_the_demos_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(turnjudge.write_example(tmp_path))
    assert len(run([words for words in commands("../README.md") if words[0] == "turnjudge"], monkeypatch)) >= 7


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
