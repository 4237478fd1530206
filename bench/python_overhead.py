"""What the Python package adds: to an import, to a prediction for one row, and to an extraction.

Usage: PYTHONPATH=build/site python bench/python_overhead.py build/foschia [DATA]
"""

import resource
import statistics
import subprocess
import sys
import time

import foschia
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def median_ms(work, repeats: int, calls: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = processor_seconds()
        for _ in range(calls):
            work()
        times.append((processor_seconds() - started) / calls)
    return 1000 * statistics.median(times)


def import_ms() -> float:
    script = "from time import process_time as now; import numpy; t = now(); import foschia; "
    script += "print(now() - t)"
    runs = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(5))
    return 1000 * statistics.median(map(float, runs))


def main(command: str, data: str = "phantom") -> None:
    print(f"import beyond NumPy: {import_ms():.1f} ms")
    frame, y = load_breast_cancer(return_X_y=True, as_frame=True)
    for kind, X in {"array": frame.to_numpy(), "data frame": frame}.items():
        row = X[:1]
        for model in (foschia.RuleClassifier(), LogisticRegression(solver="liblinear")):
            model.fit(X, y)
            spent = median_ms(lambda: model.predict(row), 9, 100)  # noqa: B023
            print(f"{type(model).__name__}.predict, one row ({kind}): {spent:.3f} ms")
    line = [command, "extract", data, "--threads", "1", "--no-cache"]
    theirs = median_ms(lambda: subprocess.run(line, capture_output=True, check=True), 5)
    ours = median_ms(lambda: foschia.extract(data, threads=1, cache=False), 5)
    print(f"extraction: {ours:.0f} ms, and {theirs:.0f} ms by the command")


if __name__ == "__main__":
    main(*sys.argv[1:])
