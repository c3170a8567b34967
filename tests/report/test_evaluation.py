"""The page of `loso-eval --report`."""

import numpy as np
import pytest

import turnjudge
from tests.report.calls import call_table


def noisy_table():
    table, rng = call_table(30).drop(columns=["text", "act"]), np.random.default_rng(0)
    speakers = "<b>" + (table.index // 20).astype(str)
    return table.assign(speaker=speakers, x_noise=rng.normal(size=len(table)), x_hum=rng.normal(size=len(table)))


def test_the_page_shows_the_evaluations_figures(visit, tmp_path):
    table = noisy_table()
    evaluation = turnjudge.loso_eval(table, folds=3, report=tmp_path / "e.html", jobs=1)
    assert [path.name for path in tmp_path.iterdir()] == ["e.html"]
    page = visit(tmp_path / "e.html")
    rows = page.locator("#models tbody tr").all_inner_texts()
    for row, (name, figures) in zip(rows, evaluation.models.iterrows(), strict=True):
        assert row.startswith(name)
        assert "{:.3f} to {:.3f}".format(*figures["uaf_interval"]) in row
    assert list(map(int, page.locator("#confusion b").all_inner_texts())) == list(evaluation.confusion.to_numpy().flat)
    page.wait_for_selector("#calibration circle")
    assert page.locator("#calibration circle").count() == len(evaluation.calibration)
    page.get_by_role("button", name="Show all 15").click()
    assert set(page.locator("#groups tbody th").all_inner_texts()) == set(evaluation.per_group.index)
    best = page.locator("#features tbody tr").first.locator("th, td").all_inner_texts()
    assert best == ["1x_heat", f"{turnjudge.rank(table)['weight'][0]:+.2f}", "", "1", "100%"]
    assert visit(tmp_path / "e.html", width=340).evaluate("document.documentElement.scrollWidth") <= 340


def test_call_ratings_alone_and_no_features(visit, tmp_path):
    table = call_table(24).drop(columns=["label", "x_heat"])
    evaluation = turnjudge.loso_eval(table, folds=2, report=tmp_path / "e.html", jobs=1)
    page = visit(tmp_path / "e.html")
    assert f"off by {evaluation.call_ratings['mae']:.2f} on average, and a constant" in page.inner_text("main")
    assert page.locator("#features").count() == 0


def test_a_name_that_is_no_page_is_refused_before_any_work(tmp_path):
    (other := tmp_path / "model.json").write_text("{}")
    with pytest.raises(turnjudge.TurnjudgeError, match=r"ends in \.html"):
        turnjudge.loso_eval(tmp_path / "absent.csv", report=other)
    assert other.read_text() == "{}"


def test_the_page_shows_paired_differences_and_another_table(visit, tmp_path):
    table = noisy_table()
    evaluation = turnjudge.loso_eval(table, versus=table.drop(columns="x_heat"), folds=3, report=tmp_path / "e.html")
    page = visit(tmp_path / "e.html")
    low, high = evaluation.versus.models.loc["combined", "interval"]
    assert f"{low:+.3f} to {high:+.3f}" in page.locator("#versus tbody tr").last.inner_text()
    assert "Against paper" in page.text_content("#models thead")
    turnjudge.loso_eval(table[:160], test=table[160:], report=tmp_path / "t.html")
    assert "beats chance on another table" in visit(tmp_path / "t.html").inner_text("h1")
