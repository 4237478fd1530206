"""Compare the forest and logistic regression with scikit-learn's, each on one thread.

    python3 -m venv ~/peers
    ~/peers/bin/pip install scikit-learn
    ~/peers/bin/python bench/baselines.py build/foschia TABLE.csv ... [--made ROWSxCOLUMNS ...]

A table has numeric features, a `class` column and a `fold` column. --made adds a synthetic one
with three classes and correlated features. Both sides cross-validate on the same folds, with the
same number of trees and the same penalty. scikit-learn keeps its other defaults, so its regression
stops at a tolerance 100 times looser than ours.

Times are the median over fits. Ours are wall time from run.json. The peer's are processor time, so
a busy machine can only count against us.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

RECIPE = """
local fos = require "foschia"
fos.compare {{
  data = fos.dataset {table},
  trials = {trials},
  models = {{ baseline = fos.pipeline {{ fos.learner.{learner} }} }},
}}
"""
ROLES = {"id", "patient", "fold", "site", "class"}


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_table(path):
    rows = read_rows(path)
    names = [name for name in rows[0] if name.lower() not in ROLES]
    values = np.array([[float(row[name] or "nan") for name in names] for row in rows])
    labels = np.unique([row["class"] for row in rows], return_inverse=True)[1]
    return values, labels, np.array([row["fold"] for row in rows])


def make_table(shape, folder):
    rows, columns = map(int, shape.split("x"))
    values, labels = make_classification(
        rows, columns, n_informative=8, n_redundant=columns // 4, n_classes=3, random_state=0
    )
    path = folder / f"made-{shape}.csv"
    header = ",".join(["fold", "class", *(f"x{c}" for c in range(columns))])
    cells = np.column_stack([np.arange(rows) % 3, labels, values])
    np.savetxt(path, cells, fmt="%.7g", delimiter=",", header=header, comments="")
    return path


def run_foschia(options, learner, table, folder):
    call = f"forest {{ trees = {options.trees} }}" if learner == "forest" else "logistic()"
    recipe, out = folder / "recipe.lua", Path(tempfile.mkdtemp(dir=folder)) / "run"
    quoted = json.dumps(str(table.resolve()), ensure_ascii=False)
    recipe.write_text(RECIPE.format(table=quoted, trials=options.trials, learner=call))
    command = [options.foschia, "run", recipe, "--threads", "1", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    fits = json.loads((out / "run.json").read_text())["fits"]
    accuracies = [float(row["test_accuracy"]) for row in read_rows(out / "results.csv")]
    return statistics.median(fit["seconds"] for fit in fits), statistics.mean(accuracies)


def peer_model(options, learner, values, seed):
    if learner == "forest":
        return RandomForestClassifier(options.trees, random_state=seed)
    imputer = [SimpleImputer()] if np.isnan(values).any() else []
    return make_pipeline(*imputer, StandardScaler(), LogisticRegression())


def run_peer(options, learner, values, labels, folds):
    seconds, accuracies = [], []
    for fold in np.unique(folds):
        training = values[folds != fold], labels[folds != fold]
        for seed in range(options.trials):
            model = peer_model(options, learner, values, seed)
            started = time.process_time()
            model.fit(*training)
            seconds.append(time.process_time() - started)
            accuracies.append(model.score(values[folds == fold], labels[folds == fold]))
    return statistics.median(seconds), statistics.mean(accuracies)


def compare(options, table, folder):
    values, labels, folds = read_table(table)
    for learner in options.learners:
        seconds, accuracy = run_foschia(options, learner, table, folder)
        peer_seconds, peer_accuracy = run_peer(options, learner, values, labels, folds)
        print(
            f"{table.stem},{len(values)},{values.shape[1]},{learner},{1000 * seconds:.2f},"
            f"{1000 * peer_seconds:.2f},{peer_seconds / seconds:.1f},"
            f"{accuracy:.4f},{peer_accuracy:.4f}",
            flush=True,
        )


def main():
    learners = ["forest", "logistic"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("foschia", type=Path)
    parser.add_argument("tables", type=Path, nargs="*")
    parser.add_argument("--made", nargs="+", default=[], metavar="ROWSxCOLUMNS")
    parser.add_argument("--learners", nargs="+", choices=learners, default=learners)
    parser.add_argument("--trees", type=int, default=200)
    parser.add_argument("--trials", type=int, default=1)
    options = parser.parse_args()

    warnings.simplefilter("ignore", ConvergenceWarning)
    print("table,rows,features,learner,ms,peer_ms,speedup,accuracy,peer_accuracy")
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        for table in options.tables + [make_table(shape, folder) for shape in options.made]:
            compare(options, table, folder)


if __name__ == "__main__":
    main()
