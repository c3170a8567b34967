"""Comparing groups in a browser: the page's figures are those of `compare`, on columns as people fill them in."""

from datetime import date, timedelta
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import turnjudge
from tests.report.calls import call_table
from tests.surveys import WORSE, surveyed
from turnjudge.cli.printing import figure, percent
from turnjudge.report.page.writer import ReportWriter

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect
SHEETS = sorted((Path(__file__).parents[1] / "sheets").glob("*.csv"))
ROWS = """([by, way, at, of, baseline]) => selectedCalls().then((selected) => {
  const outcome = outcomes.find(({ key }) => key === of);
  const all = groupsOf(observed(selected, outcome), columns.find(({ name }) => name === by), way, at);
  return sideBySide(all, all, all.find(({ name }) => name === baseline), outcome).map((row) => ({
    group: row.name, calls: row.calls.length, model: row.model, mean: row.value, low: row.low, high: row.high,
    basis: row.basis, difference: row.difference.value, difference_low: row.difference.low,
    difference_high: row.difference.high, verdict: row.verdict, verdict_basis: row.verdictBasis,
  }));
})"""


@pytest.fixture(scope="module")
def page_of(model, scored, tmp_path_factory):
    """Writes a report whose calls have these figures and columns, each with one and the same turn."""

    def write(figures, model=model):
        ids, folder = [f"c{number}" for number in range(len(figures))], tmp_path_factory.mktemp("page")
        own = scored[0].calls.drop(columns=["bot", "day", "comment", "survey_judgment", "held_out_prediction"])
        calls = own.loc[[0] * len(ids)].reset_index(drop=True).assign(call=ids, **figures.reset_index(drop=True))
        with ReportWriter(folder, model, audio_mb=0) as report:
            report.add(scored[0].turns.loc[[1] * len(ids)].assign(call=ids).reset_index(drop=True))
            report.finish(calls, pd.DataFrame(columns=["call", "file", "problem"]))
        return folder, calls

    return write


@pytest.fixture(scope="module")
def mixed(page_of):
    """Groups with many ratings, few and none; callers who ring twice; and calls that lack one figure or another."""
    rng = np.random.default_rng(0)
    sizes = {"1.8": (300, 0.3), "1.10": (200, 0.02), "1.11": (60, 0), "1.12": (3, 1)}
    parts = [surveyed(rng, *size, bias=-0.4 * (bot == "1.10"), bot=bot) for bot, size in sizes.items()]
    calls = pd.concat([*parts, surveyed(rng, 300, 0.3, shares=WORSE, bot="1.9")], ignore_index=True)

    def some(share):
        return rng.random(len(calls)) < share

    calls = calls.assign(
        speaker=pd.Series(rng.integers(400, size=len(calls))).astype("str").mask(some(0.2)),
        day=(np.datetime64("2026-03-01") + rng.integers(40, size=len(calls))).astype(str),
        amount=rng.gamma(2, 30, len(calls)).round(2),
        hold_time=rng.exponential(20, len(calls)) * some(0.3),
        held_out_prediction=(calls["predicted_call_rating"] + rng.normal(0, 0.1, len(calls))).mask(some(0.1)),
        p_dissatisfied=0.5,
    )
    calls.loc[some(0.03), ["predicted_call_rating", "p_dissatisfied", "held_out_prediction", "judgment"]] = np.nan
    calls.loc[:1, ["call_rating", "survey_judgment"]] = 99, None
    return page_of(calls)


@pytest.mark.parametrize("where", [{}, {"day": "2026-03-10.."}])
def test_the_pages_arithmetic_is_that_of_compare(visit, mixed, where):
    page = visit(mixed[0], "from:day=2026-03-10" if where else "")
    questions = [
        *({"by": "bot", "of": of} for of in ("rating", "dissatisfied", "predicted", "survey", "hold_time")),
        {"by": "bot", "baseline": "1.9"},
        {"by": "bot", "baseline": "1.10"},
        {"by": "day", "per": "week"},
        {"by": "day", "split": "2026-03-20"},
        {"by": "amount", "per": "range"},
    ]
    for asked in questions:
        ours = turnjudge.compare(mixed[1], where=where, **asked)
        way = "split" if "split" in asked else asked.get("per", "value")
        theirs = pd.DataFrame(
            page.evaluate(ROWS, [asked["by"], way, asked.get("split"), ours.outcome.key, ours.baseline])
        )
        wanted = ours.groups[theirs.columns]
        pd.testing.assert_frame_equal(theirs.astype(wanted.dtypes), wanted, rtol=2e-5, atol=2e-5, obj=str(asked))
    for level, freedom in [(0.95, 4), (0.95, 17.5), (0.999, 4), (0.99875, 300), (0.95, 1e9)]:
        found = page.evaluate("([level, freedom]) => criticalT(level, freedom)", [level, freedom])
        assert found == pytest.approx(stats.t.ppf((1 + level) / 2, freedom), rel=1e-4)


def test_the_page_says_what_the_survey_backs_and_what_is_opinion(visit, mixed):
    page = visit(mixed[0], "view=compare&by=bot&against=1.8")
    expect(page.locator(".answer")).to_have_text(
        "“1.9” does worse than “1.8”. “1.10” does worse than “1.8”, in the model's opinion alone."
    )
    ours = turnjudge.compare(mixed[1], by="bot", baseline="1.8")
    lost = ours.notes[0].partition(": ")[2].partition(" in ")[0]
    expect(page.locator("footer.note")).to_contain_text(f"neither a prediction nor a rating are left out: {lost} in")
    expect(page.locator("footer.note")).to_contain_text("2 ratings lie outside")
    for place, row in enumerate(ours.groups.itertuples()):
        shown = page.locator("tbody tr").nth(place).inner_text().replace("\N{MINUS SIGN}", "-")
        figures = [ours.outcome.shown(row.mean), f"{row.rated} rated", row.verdict.capitalize()]
        assert all(own in shown for own in figures) and ("opinion alone" in shown) == (row.basis == "model")


def test_a_comparison_of_two_by_outcome_and_period(visit, scored):
    page, row = visit(scored[1], "view=compare&by=bot"), turnjudge.compare(scored[1], by="bot").groups.iloc[1]
    expect(page.locator(".answer")).to_contain_text("“v2” does better than “v1”.")
    expect(page.locator(".answer")).to_contain_text(f"{row['difference_low']:+.2f} to {row['difference_high']:+.2f}")
    page.get_by_label("Compare", exact=True).select_option("dissatisfied")
    expect(page.locator(".answer")).to_contain_text("“v2” does better than “v1”. The difference in share")
    page.get_by_label("by", exact=True).select_option("day")
    expect(page.locator("tbody th").first).to_have_text("Week of 2026-02-23")
    page.get_by_label("per", exact=True).select_option("split")
    page.get_by_label("Split at").fill("2026-03-20")
    page.keyboard.press("Enter")
    expect(page.locator("tbody th")).to_have_text(["Before 2026-03-20", "From 2026-03-20"])


@pytest.mark.slow
def test_forty_random_groups_of_real_ratings_seldom_get_a_verdict(visit, page_of, shared):
    ratings = pd.read_csv(shared / "corpora/uss-sgd.csv.gz").groupby("call")["call_rating"].first()
    tries = {f"try {seed}": np.random.default_rng(seed).permutation(len(ratings)) % 40 for seed in range(20)}
    calls = pd.DataFrame({"call_rating": ratings.to_numpy(float), **tries})
    assert sum((calls.groupby(name)["call_rating"].nunique() == 1).any() for name in tries) >= 1  # all alike
    page, answers = visit(page_of(calls)[0], "view=compare&of=survey&way=value"), []
    for name in tries:
        page.evaluate("(by) => (location.hash = addressWith({ by }))", name)
        expect(page.locator("thead th").first).to_have_text(name.capitalize())
        assert page.locator("tbody tr").count() == 40
        answers.append(page.locator(".answer").inner_text())
    assert answers.count("No group clearly differs from the other calls.") >= 18


@pytest.mark.slow
@pytest.mark.parametrize("sheet", SHEETS, ids=lambda path: path.stem)
def test_a_sheet_that_libreoffice_saved(visit, model, tmp_path, sheet):
    scores = turnjudge.score(call_table(24).drop(columns="day"), model, ratings=sheet, output=tmp_path)
    days = [str(date(2026, 1, 5) + timedelta(15 * number)) for number in range(24) if number != 7]
    page = visit(tmp_path, "view=compare&by=long day&way=month")
    expect(page.locator("tbody th")).to_have_text([f"2026-{month:02}" for month in range(1, 13)])
    kinds = page.evaluate("Object.fromEntries(columns.map(({ name, values }) => [name, values]))")
    assert [kinds[name] for name in ("day", "long day", "short month", "began")] == [days] * 4
    page.get_by_label("by", exact=True).select_option("firmware")
    expect(page.locator("tbody th")).to_have_text(["1.9", "1.10"])
    page = visit(tmp_path, urlencode({"from:amount": 200, "to:amount": 1200, "to:day": "2026-06-30"}))
    wanted = [f"call-{number:03}" for number in (4, 5, 6, 8, 9, 10, 11)]
    expect(page.locator(".calls td.name")).to_have_text([call for call in scores.calls["call"] if call in wanted])


def test_a_transferred_call_keeps_the_queue_column(visit, model, tmp_path):
    table = call_table(12).assign(queue=np.repeat(["billing", "sales"], 60))
    table.loc[5:9, "queue"] = "sales"
    assert "`queue` changes within 1 calls" in " ".join(turnjudge.score(table, model, output=tmp_path).notes)
    page = visit(tmp_path, "view=compare&by=queue")
    expect(page.locator("tbody th")).to_have_text(["billing", "sales"])
    expect(page.locator("tbody tr").first).to_contain_text("6 rated")


def test_the_page_counts_and_rounds_as_the_table_and_the_terminal(visit, page_of):
    figures = {
        "predicted_call_rating": [2.2496, 2.25, 3.349, 3.46],
        "dissatisfied_share": [0.625, 0.12496, 0.125, 0.0],
        "judgment": ["dissatisfied"] * 3 + ["satisfied"],
    }
    page = visit(page_of(pd.DataFrame(figures))[0])
    expect(page.locator("h1")).to_contain_text("3 of 4 calls")
    expect(page.locator(".about")).to_contain_text("predicted rating under 3.46 are judged dissatisfied")
    for row, rating, share in zip(page.locator(".calls tbody tr").all(), *list(figures.values())[:2], strict=True):
        assert figure(rating, 1) in row.inner_text() and percent(share) in row.inner_text()
