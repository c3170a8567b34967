"""Fixtures for all tests: the public data beside the project, and the property-test settings."""

from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "corpora").is_dir():
        pytest.skip("needs the public corpora in ../shared")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _strict((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _strict((yield), collector.config)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that lacks its program, extra or corpus")


def _strict(report, config):
    if (
        report.skipped
        and config.getoption("--no-skips")
        and (reason := report.longrepr[2]).startswith("Skipped: needs")
    ):
        report.outcome, report.longrepr = "failed", f"--no-skips: {reason}"
    return report
