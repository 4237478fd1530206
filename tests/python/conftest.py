"""Reports in TAP, and gives each test a working folder and a cache of its own."""

import itertools

import pytest

numbers = itertools.count(1)


def report_line(report, reason=""):
    verdict = "not ok" if report.failed else "ok"
    print(f"{verdict} {next(numbers)} - {report.nodeid.replace('#', '')}{reason}", flush=True)
    if report.failed:
        print("\n".join(f"# {line}" for line in report.longreprtext.splitlines()), flush=True)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        report_line(report, f" # SKIP {report.longrepr[-1]}" if report.skipped else "")


def pytest_collectreport(report):
    if not report.passed:
        pytest_runtest_logreport(report)


def pytest_sessionfinish():
    print(f"1..{next(numbers) - 1}")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
