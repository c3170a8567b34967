import inspect
import json
import subprocess
import sys

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import turnjudge
from tests.moods import moody_calls
from turnjudge.cli.commands import app


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    turnjudge.write_table(moody_calls(20, 4, speakers=3), "features/turns.csv")
    return tmp_path


def test_bare_commands_use_the_default_places(folder):
    figures, text = json.loads(run("loso-eval", "--json").stdout), run("loso-eval", "--predictions", "p.csv").stdout
    assert f"{figures['models']['combined']['uaf']:.3f}" in text and "Confusion matrix" in text and "s2" in text
    assert len(pd.read_csv("p.csv")) == figures["turns"] == 80
    assert run("rank", "--top", 1).stdout.split()[-5:-2] == ["1", "x_up", "dissatisfied"]
    assert "On held-out speakers" in run("train").stdout
    assert "Scored 20 calls" in run("score", "features/turns.csv").stdout
    assert {"turns.csv", "calls.csv", "problems.csv", "report.html"} <= {p.name for p in (folder / "scores").iterdir()}


def test_ids_are_printed_as_text(folder):
    turnjudge.write_table(moody_calls(6, 4, speakers=2).replace({"s0": "[red]\x1b[2J"}), "features/turns.csv")
    assert "[red] [2J" in run("loso-eval").stdout


def test_an_unreadable_recording_gives_status_1_and_the_rest_is_done(folder):
    turnjudge.write_example(folder)
    for path in sorted(folder.glob("calls/*"))[8:]:
        path.unlink()
    (folder / "calls/broken.wav").write_text("no sound")
    reading = ["calls", "--customer", "left", "--ratings", "ratings.csv", "--jobs", 1]
    assert run("train", *reading).exit_code == run("score", *reading).exit_code == 1
    assert pd.read_csv("scores/problems.csv")["call"].tolist() == ["broken"]
    assert pd.read_csv("scores/calls.csv")["status"].tolist() == ["ok"] * 8 + ["failed"]


def test_bad_input_gives_status_2_and_no_traceback(folder):
    done = subprocess.run([sys.executable, "-m", "turnjudge", "score", "."], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: model.json: no such model") and "Traceback" not in done.stderr


def test_the_demo_shows_its_commands_and_finds_the_bots_stumbles(folder):
    result = run("demo", "my demo")
    assert result.exit_code == 0 and "$ turnjudge train 'my demo/calls' --customer left" in result.stdout
    turns = pd.read_csv("my demo/scores/turns.csv")
    stumbled = turns["act"].shift().isin(["hold", "wrong guess", "not understood"])[turns["role"] == "customer"]
    flagged = (turns["judgment"] == "dissatisfied").groupby(stumbled).mean()
    assert flagged[True] > 0.9 and flagged[False] < 0.35
    assert sum(path.stat().st_size for path in folder.glob("my demo/calls/*")) < 2_900_000


def test_the_demo_never_replaces_a_users_model(folder):
    (folder / "model.json").write_text("mine")
    with pytest.raises(turnjudge.TurnjudgeError, match=r"already holds model\.json"):
        run("demo", ".")
    assert (folder / "model.json").read_text() == "mine" and not (folder / "calls").exists()


@pytest.mark.parametrize("name", ["train", "score", "extract", "loso-eval", "rank", "hmm-eval"])
def test_each_option_is_a_keyword_of_the_public_function(name):
    keywords = inspect.signature(getattr(turnjudge, name.replace("-", "_"))).parameters
    options = {option.name for option in typer.main.get_command(app).commands[name].params} - {"as_json", "top"}
    assert options == set(keywords) - {"store", "return_rows", "on_problem"}
    with pytest.raises(TypeError, match="custmer"):
        getattr(turnjudge, name.replace("-", "_"))("table.csv", custmer="left")
