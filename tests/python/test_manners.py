"""Foschia is a guest in Python's process."""

import locale
import multiprocessing
import os
import pathlib
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import foschia
import joblib
import numpy as np
import pytest
from foschia import _progress

X = np.random.default_rng(1).normal(size=(200, 4))
Y = X[:, 0] + X[:, 1] ** 2 > 1
TABLE = {"a": X[:, 0], "b": X[:, 1], "class": Y}


def rules_of(seed):
    search = foschia.moea.anneal(evaluations=600)
    return str(foschia.RuleClassifier(search=search, random_state=seed).fit(X, Y).rules_)


def thread_count():
    return len(os.listdir("/proc/self/task"))


def falls_to(threads):
    deadline = time.monotonic() + 20
    while thread_count() > threads and time.monotonic() < deadline:
        time.sleep(0.01)
    return thread_count() <= threads


def test_importing_and_working_change_nothing():
    script = """if True:
        import ctypes, os, sys, numpy

        def state():
            environment = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
            handled = [line for line in open("/proc/self/status") if line.startswith("Sig")][-2:]
            variables = list(iter(iter(environment).__next__, None))
            return variables, handled[0], int(handled[1].split()[1], 16) % 2**31, os.listdir()

        before = state()
        import foschia
        assert not {"pandas", "sklearn", "scipy"} & set(sys.modules)
        foschia.fit({"x": numpy.sin(range(40)), "class": ["a", "b"] * 20}, "tree", folds=2)
        assert state() == before"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    "learner",
    [
        foschia.learner.compact(search=foschia.moea.anneal(evaluations=2 * 10**9)),
        foschia.learner.rcs(search=foschia.moea.nsga2(evaluations=2 * 10**9)),
        foschia.learner.anfis(epochs=10**5, batch=1),
        foschia.learner.network(
            network=foschia.network.new(foschia.layer.dense(), input="table"),
            epochs=10**5,
            batch=1,
            patience=0,
        ),
    ],
)
def test_ctrl_c_stops_a_fit_and_leaves_nothing_running(learner):
    expected, threads = rules_of(1), thread_count()
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        foschia.fit(TABLE, learner, folds="none", out="run")
    timer.join()
    assert falls_to(threads)
    assert not os.path.exists("run/model.json")
    assert rules_of(1) == expected


def test_ctrl_c_stops_a_recipe_that_catches_errors():
    pathlib.Path("loop.lua").write_text("""
        while true do pcall(function() return { {} } end) end""")
    threads = thread_count()
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        foschia.run("loop.lua")
    assert falls_to(threads)


def test_threads_and_processes_give_the_same_models():
    expected = [rules_of(seed) for seed in range(4)]
    assert len(set(expected)) > 1
    jobs = [joblib.delayed(rules_of)(seed) for seed in range(4)]
    assert joblib.Parallel(4, backend="threading")(jobs) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(rules_of, range(4)).get(60) == expected
    estimator = foschia.RuleClassifier(search=foschia.moea.anneal(evaluations=600), random_state=2)
    (fitted,) = joblib.Parallel(2, backend="loky")([joblib.delayed(estimator.fit)(X, Y)])
    assert str(fitted.rules_) == expected[2]


def test_other_threads_run_meanwhile():
    """The recipe waits for a file, which only Python can make."""
    pathlib.Path("waits.lua").write_text("""
        io.open("started", "w"):close()
        local deadline = os.time() + 20
        while not io.open "answer" do assert(os.time() < deadline) end""")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(foschia.run, "waits.lua")
        while not (os.path.exists("started") or running.done()):
            time.sleep(0.001)
        pathlib.Path("answer").touch()
        running.result()


def test_a_call_keeps_its_output_while_another_starts_a_program():
    """Starting one, as each figure does, flushes every stream of the process."""
    pathlib.Path("waits.lua").write_text("""
        print "mine"
        io.open("started", "w"):close()
        local deadline = os.time() + 20
        while not io.open "answer" do assert(os.time() < deadline) end""")
    pathlib.Path("starts.lua").write_text('io.popen("touch answer"):close()')
    with ThreadPoolExecutor() as pool:
        running = pool.submit(foschia.run, "waits.lua")
        while not (os.path.exists("started") or running.done()):
            time.sleep(0.001)
        assert (foschia.run("starts.lua").output, running.result().output) == ("", "mine\n")


def test_a_locale_with_decimal_commas_changes_no_model():
    expected, usual = rules_of(1), locale.setlocale(locale.LC_ALL)
    try:
        locale.setlocale(locale.LC_ALL, "it_IT.UTF-8")
    except locale.Error:
        pytest.skip("there is no Italian locale")
    try:
        assert rules_of(1) == expected
    finally:
        locale.setlocale(locale.LC_ALL, usual)


def test_a_notebook_gets_one_bar_that_is_then_removed(monkeypatch):
    shown = []

    class Notebook:
        def display(self, bundle, **options):
            shown.append(bundle["text/html"])
            return self

        update = display

    monkeypatch.setattr(_progress, "_notebook", Notebook)
    monkeypatch.setattr(_progress, "PATIENCE", 0)
    foschia.fit(TABLE, "tree", folds=2, progress=False)
    assert shown == []
    foschia.fit(TABLE, "tree", folds=2, cache=False)
    assert shown[-2:] == ['<progress value="3" max="3"></progress> Fitting models: 3 of 3', ""]
