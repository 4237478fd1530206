"""Reports in TAP, and gives each test a working folder and a cache of its own."""

import itertools
import os
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest

numbers = itertools.count(1)
# A shell's background job starts with SIGINT ignored, and Python then installs no handler.
signal.signal(signal.SIGINT, signal.default_int_handler)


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


@pytest.fixture
def command():
    def run(*words):
        done = subprocess.run([os.environ["FOSCHIA"], *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def cohort():
    """Two rows for each of 80 invented patients, with gaps, categories, a class and a number."""
    random = np.random.default_rng(5)
    volume, lobe = random.gamma(4, 5, 160), random.choice(["frontal", "temporal", "insula"], 160)
    risk = (volume - 20) / 5 + 3 * (lobe == "temporal") - 1 + random.normal(size=160)
    age = random.integers(20, 80, 160).astype(float)
    age[random.choice(160, 12)] = np.nan
    return pd.DataFrame(
        {
            "patient": [f"Rossi{number // 2:03}" for number in range(160)],
            "age": age,
            "volume": volume,
            "lobe": lobe,
            "enhances": random.random(160) < 0.5,
            "grade": np.where(risk > 0, "high", "low"),
            "ki67": 10 + 2 * risk,
        }
    )
