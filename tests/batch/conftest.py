"""A small archive of the packaged synthetic calls, a model for it, and its scores from an undisturbed run."""

import shutil

import pytest
import soundfile

import turnjudge
from tests.batch.runs import tables
from turnjudge.batch import run


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """With the recordings as telephone WAV files, which decode much faster."""
    folder = turnjudge.write_example(tmp_path_factory.mktemp("example"))
    for path in sorted(folder.glob("calls/*")):
        soundfile.write(path.with_suffix(".wav"), *soundfile.read(path), "ULAW")
        path.unlink()
    return folder


@pytest.fixture(scope="session")
def model(example):
    path = example / "models/model.json"
    turnjudge.train(example / "calls", customer="left", ratings=example / "ratings.csv", jobs=1, output=path)
    return path


@pytest.fixture(scope="session")
def undisturbed(example, model):
    """Outputs at the same depth as this one have the same relative paths in their tables."""
    turnjudge.score(example / "calls", model, customer="left", jobs=1, output=example / "undisturbed")
    return tables(example / "undisturbed")


@pytest.fixture
def few(example, tmp_path):
    """Three calls that a test may change."""
    (tmp_path / "calls").mkdir()
    for name in ("call-01.wav", "call-02.wav", "call-03.wav"):
        shutil.copy(example / "calls" / name, tmp_path / "calls")
    return tmp_path / "calls"


@pytest.fixture
def measured(monkeypatch, model):
    """Gives the (call, band) of everything that went to a worker since it was last asked."""
    sent, measure_calls = [], run.measure_calls

    def watched(calls, settings, pool):
        for results in measure_calls(calls, settings, pool):
            sent.extend((call.id, settings.band) for _, call, _ in results)
            yield results

    def since(bands=False):
        found, sent[:] = sorted(sent), []
        return found if bands else [call for call, _ in found]

    monkeypatch.setattr(run, "measure_calls", watched)
    return since
