"""Each recipe of docs/recipes.md, built from the start of a real call and run as it is written."""

import json
import re
import shlex
from pathlib import Path

import pytest
import soundfile
from typer.testing import CliRunner

from tests.audio.synthetic import RATE, save
from turnjudge.cli.commands import app
from turnjudge.formats.tables.load import load_turns

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")
RECIPES = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
ANALYSIS = [
    {"ParticipantId": "CUSTOMER", "BeginOffsetMillis": 460, "EndOffsetMillis": 1520, "Content": "hello"},
    {"ParticipantId": "AGENT", "BeginOffsetMillis": 1820, "EndOffsetMillis": 3900, "Content": "hi"},
]


def make(path, customer, agent):
    if path.suffix == ".json":
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"Transcript": ANALYSIS}))
    else:
        sides = {"-in": [customer], "-out": [agent], ".42": [customer + agent], "RE02": [agent, customer]}
        save(path, *next((own for end, own in sides.items() if path.stem.endswith(end)), [customer, agent]))


@pytest.mark.parametrize("system", RECIPES)
def test_recipe(shared, tmp_path, monkeypatch, system):
    monkeypatch.chdir(tmp_path)
    call, _ = soundfile.read(shared / "calls/spokenwoz/SNG0072.flac", frames=4 * RATE)
    for kind, name, body in re.findall(r"```(\w+) ?(.*)\n([^`]*)```", RECIPES[system]):
        if kind == "text":
            for file in body.split():
                make(Path(file), *call.T)
        elif kind == "sh":
            result = CliRunner().invoke(app, [*shlex.split(body)[1:], "--jobs", "1", "--engine", "praat"])
            assert result.exit_code == 0, result.exception
        else:
            Path(name).write_text(body)
    turns = load_turns("features/turns.csv")
    assert turns["call"].nunique() == (2 if system == "Twilio" else 1)
    assert (turns["call_rating"] == 2).all()
    for _, own in turns.groupby("call"):
        assert own["role"].tolist() == ["customer", "agent"]
        assert own["pitch_mean"].iloc[0] == pytest.approx(351, rel=0.1)  # the customer's "hello"
