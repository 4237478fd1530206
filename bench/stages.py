"""Compare the LASSO, the tree and the filters with their peers, each on one thread.

    python3 -m venv ~/peers
    ~/peers/bin/pip install scikit-learn scikit-survival pandas
    ~/peers/bin/python bench/stages.py build/foschia TABLE.csv ... [--made OUTCOME:ROWSxCOLUMNS ...]

A table has a `class`, a `target`, or a `time` and an `event`. --made adds one with correlated
features, whose outcome is classes, many, number or survival. Times are the least processor time
of a few tries, with standardisation on both sides. A peer is timed at its default tolerance, and
the fastest one counts. `difference` is what is left against a peer that is run to convergence:

    given        one fit, at a fifth of the penalty that keeps nothing: the largest in a coefficient
    chosen       five inner folds and the last fit; the peers try only 10 to 40 penalties
    tree         eight leaves: the largest in a training row's prediction
    correlation  the features that only one side keeps; the peer is NumPy
    mrmr         likewise
"""

import argparse
import json
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import ElasticNet, ElasticNetCV, LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

ROLES = ["id", "patient", "fold", "site", "class", "target", "time", "event"]


class Problem:
    def __init__(self, name, values, outcome, is_classes=False, events=None):
        self.name, self.x, self.events = name, values, events
        self.y = np.unique(outcome, return_inverse=True)[1] if is_classes else outcome
        self.classes = int(self.y.max()) + 1 if is_classes else None


def read_problem(path):
    frame = pd.read_csv(path)
    features = pd.get_dummies(frame.drop(columns=ROLES, errors="ignore"), drop_first=True)
    features = features.astype(float)
    values = features.fillna(features.mean()).to_numpy()
    if "event" in frame:
        return Problem(path.stem, values, frame["time"].to_numpy(), events=frame["event"] > 0)
    name = "class" if "class" in frame else "target"
    return Problem(path.stem, values, frame[name].to_numpy(), name == "class")


def make_problem(text):
    outcome, shape = text.split(":")
    rows, columns = map(int, shape.split("x"))
    random = np.random.default_rng(0)
    shared = random.normal(size=(rows, max(columns // 10, 5)))
    values = shared[:, np.arange(columns) % shared.shape[1]]
    values += random.uniform(0.1, 1, columns) * random.normal(size=(rows, columns))
    signal = values[:, :5] @ [1, -1, 0.7, -0.5, 0.3]
    noisy = signal + random.logistic(size=rows)
    if outcome == "survival":
        times, ends = random.exponential(np.exp(-signal / 2)), random.exponential(2, rows)
        return Problem(text, values, np.minimum(times, ends), events=times < ends)
    if outcome == "number":
        return Problem(text, values, noisy)
    return Problem(text, values, np.digitize(noisy, [-1, 1] if outcome == "many" else [0]), True)


def run_foschia(options, problem, stage, **params):
    kind, plugin = stage.split(".")
    rows, columns = problem.x.shape
    job = {"kind": kind, "plugin": plugin, "params": params, "rows": rows, "columns": columns}
    job |= {"tries": options.tries, "is_survival": problem.events is not None}
    job |= {"classes": problem.classes} if problem.classes else {}
    events = np.zeros(rows) if problem.events is None else problem.events
    numbers = np.vstack([problem.x.T, problem.y + bool(problem.classes), events]).astype(float)
    with tempfile.NamedTemporaryFile() as file:
        file.write(json.dumps(job).encode() + b"\n" + numbers.tobytes())
        file.flush()
        script = Path(__file__).with_suffix(".lua")
        command = [options.foschia, "run", script, f"job={file.name}"]
        done = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return done["seconds"], done["result"]


def timed(options, call):
    seconds = []
    while len(seconds) < options.tries and sum(seconds) < 1:
        started = time.process_time()
        result = call()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def top_penalty(problem, ratio):
    if problem.events is not None:
        model = CoxnetSurvivalAnalysis(n_alphas=2, l1_ratio=ratio, alpha_min_ratio=0.9)
        return model.fit(scale(problem.x), Surv.from_arrays(problem.events, problem.y)).alphas_[0]
    wanted = np.eye(problem.classes)[problem.y] if problem.classes else problem.y
    return np.abs(scale(problem.x).T @ wanted).max() / len(wanted) / ratio


def solver_for(problem, ratio):
    """saga alone fits several classes or the elastic net. Elsewhere liblinear is far faster."""
    return "liblinear" if problem.classes == 2 and ratio == 1 else "saga"


def peer_given(problem, penalty, ratio, solver, is_exact=False):
    x, tight = scale(problem.x), {"tol": 1e-9, "max_iter": 20000} if is_exact else {}
    if problem.events is not None:
        tight = {"tol": 1e-16, "max_iter": 10**7} if is_exact else {}
        model = CoxnetSurvivalAnalysis(alphas=[penalty], l1_ratio=ratio, **tight)
        return model.fit(x, Surv.from_arrays(problem.events, problem.y)).coef_.T
    if not problem.classes:
        model = ElasticNet(penalty, l1_ratio=ratio, precompute=len(x) > x.shape[1], **tight)
        return model.fit(x, problem.y).coef_[None]
    if is_exact and solver == "liblinear":  # which penalises its intercept, unless that is scaled
        tight |= {"intercept_scaling": 1e4, "max_iter": 300}
    model = LogisticRegression(C=1 / penalty / len(x), l1_ratio=ratio, solver=solver, **tight)
    return model.fit(x, problem.y).coef_


def peer_chosen(problem, top, ratio, solver):
    x = scale(problem.x)
    bottom = top * (0.01 if len(x) < x.shape[1] else 1e-4)
    if problem.classes:
        grid = 1 / np.geomspace(top, bottom, 10) / len(x)
        model = LogisticRegressionCV(
            Cs=grid, l1_ratios=[ratio], solver=solver, scoring="neg_log_loss"
        )
        return model.fit(x, problem.y)
    grid = np.geomspace(top, bottom, 40)
    if problem.events is None:
        return ElasticNetCV(alphas=grid, l1_ratio=ratio).fit(x, problem.y)
    y = Surv.from_arrays(problem.events, problem.y)
    parts = [rows for rows, _ in KFold().split(x)] + [np.arange(len(x))]
    model = CoxnetSurvivalAnalysis(alphas=grid, l1_ratio=ratio)
    return [model.fit(x[rows], y[rows]) for rows in parts]


def compare_given(options, problem):
    ratio = options.l1_ratio
    penalty = top_penalty(problem, ratio) / 5
    params = {"penalty": penalty, "l1_ratio": ratio, "class_weights": "equal"}
    seconds, state = run_foschia(options, problem, "learner.lasso", **params)
    solver = solver_for(problem, ratio)
    peer_seconds, _ = timed(options, lambda: peer_given(problem, penalty, ratio, solver))
    if options.times_only:
        return seconds, peer_seconds, np.nan
    exact = peer_given(problem, penalty, ratio, solver, is_exact=True)
    functions = state["coefficients"]
    names = sorted(functions, key=lambda name: (len(name), name))[-len(exact) :]
    ours = np.zeros_like(exact)
    ours[:, [int(one["name"]) - 1 for one in state["features"]]] = [
        functions[name][:-1] for name in names
    ]
    # Copies of a column may share their coefficient in any way, so theirs are added up.
    x, used = scale(problem.x), np.flatnonzero(np.abs(ours).sum(0) + np.abs(exact).sum(0))
    alike = x[:, used].T @ x[:, used] / len(x)
    copies = np.sign(alike) * (np.abs(alike) > 1 - 1e-9)
    return seconds, peer_seconds, np.abs((ours - exact)[:, used] @ copies).max()


def compare_chosen(options, problem):
    ratio = options.l1_ratio
    seconds, _ = run_foschia(options, problem, "learner.lasso", l1_ratio=ratio)
    top, solver = top_penalty(problem, ratio), solver_for(problem, ratio)
    return seconds, timed(options, lambda: peer_chosen(problem, top, ratio, solver))[0], np.nan


def compare_tree(options, problem):
    seconds, state = run_foschia(options, problem, "learner.tree", class_weights="equal")
    kind = DecisionTreeClassifier if problem.classes else DecisionTreeRegressor
    model = kind(max_leaf_nodes=8, min_samples_leaf=5, random_state=0)
    peer_seconds, _ = timed(options, lambda: model.fit(problem.x, problem.y))
    theirs = model.predict_proba(problem.x) if problem.classes else model.predict(problem.x)
    x, ours = problem.x[:, [int(one["name"]) - 1 for one in state["features"]]], []
    for row in x:
        node = state["root"]
        while "left" in node:
            node = node["left" if row[node["input"]] <= node["threshold"] else "right"]
        ours.append(node["values"])
    return seconds, peer_seconds, np.abs(np.reshape(ours, theirs.shape) - theirs).max()


def f_statistics(problem, x):
    return np.nan_to_num((f_classif if problem.classes else f_regression)(x, problem.y)[0])


def peer_correlation(problem):
    x = scale(problem.x)
    alike, dropped, kept = np.abs(x.T @ x) > 0.9 * len(x), x.std(0) == 0, []
    for column in np.argsort(-f_statistics(problem, x), kind="stable"):
        if not dropped[column]:
            kept.append(column)
            dropped |= alike[column]
    return kept


def peer_mrmr(problem):
    x = scale(problem.x)
    relevance, redundancy, kept = f_statistics(problem, x), np.zeros(x.shape[1]), []
    while len(kept) < min(15, x.shape[1]):
        kept.append(np.argmax(relevance / np.maximum(redundancy / max(len(kept), 1), 1e-3)))
        alike = np.abs(x[:, kept[-1]] @ x) / len(x)
        relevance[alike > 1 - 1e-6] = -1
        redundancy += alike
    return kept


def compare_filter(options, problem, name, peer):
    seconds, chosen = run_foschia(options, problem, f"selector.{name}", method="pearson")
    peer_seconds, kept = timed(options, lambda: peer(problem))
    return seconds, peer_seconds, len({int(one) - 1 for one in chosen} ^ set(kept))


JOBS = {
    "given": compare_given,
    "chosen": compare_chosen,
    "tree": compare_tree,
    "correlation": lambda *given: compare_filter(*given, "correlation", peer_correlation),
    "mrmr": lambda *given: compare_filter(*given, "mrmr", peer_mrmr),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("foschia", type=Path)
    parser.add_argument("tables", type=Path, nargs="*")
    parser.add_argument("--made", nargs="+", default=[], metavar="OUTCOME:ROWSxCOLUMNS")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--l1-ratio", type=float, default=1)
    parser.add_argument("--tries", type=int, default=3)
    parser.add_argument("--times-only", action="store_true", help="run no peer to convergence")
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    print("table,rows,features,job,ms,peer_ms,speedup,difference")
    with threadpool_limits(1):
        for problem in [*map(read_problem, options.tables), *map(make_problem, options.made)]:
            for job in options.jobs:
                if problem.events is not None and job not in ("given", "chosen"):
                    continue
                seconds, peer_seconds, difference = JOBS[job](options, problem)
                print(
                    f"{problem.name},{len(problem.x)},{problem.x.shape[1]},{job},"
                    f"{1000 * seconds:.2f},{1000 * peer_seconds:.2f},"
                    f"{peer_seconds / seconds:.1f},{difference:.2g}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
