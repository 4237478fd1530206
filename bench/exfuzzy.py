"""Compare Ex-Fuzzy and Foschia on the same folds, each on one thread.

    python3 -m venv ~/peers
    ~/peers/bin/pip install ex-fuzzy
    ~/peers/bin/python bench/exfuzzy.py build/foschia FOLDER

FOLDER holds CSV tables with `fold` and `class` columns.

With --best, each side runs its best small learner at its defaults: `FuzzyRulesClassifier`, and
`foschia fit`. Ex-Fuzzy gets categories as whole numbers, since it takes no text.

Otherwise recipes/dominance-ga.lua meets the same algorithm. Both sides get 10 rules of up to 4
antecedents, 3 interval type-2 terms, a tolerance of 0.001, and the same population and generations.
Ex-Fuzzy's early stopping is off, and an untimed fit warms it up. All else is at its defaults, so
it gives a class to a row that fires no rule, where Foschia counts that row as wrong.

Times are seconds for a fit. Ex-Fuzzy's is processor time. Foschia's is the elapsed time in
run.json, or the processor time of the whole command over its fits if that is less, as on a busy
machine. Either is at least the processor time of the fit.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

import pandas as pd
from ex_fuzzy.classifiers import FuzzyRulesClassifier
from ex_fuzzy.evolutionary_fit import BaseFuzzyRulesClassifier
from ex_fuzzy.fuzzy_sets import FUZZY_SETS
from threadpoolctl import threadpool_limits

RECIPE = Path(__file__).resolve().parent.parent / "recipes" / "dominance-ga.lua"
NOT_FEATURES = ["id", "patient", "fold", "site", "class"]
ROW = "{:16}{:>11}{:>11}{:>9}{:>10}{:>10}{:>10}{:>10}"


class Result(NamedTuple):
    seconds: float
    accuracy: float
    conditions: float


def fit_peer(features, labels, args, generations, seed):
    if args.best:
        return FuzzyRulesClassifier(random_state=seed).fit(features, labels)
    model = BaseFuzzyRulesClassifier(
        nRules=10, nAnts=4, n_linguistic_variables=3, fuzzy_type=FUZZY_SETS.t2, tolerance=0.001
    )
    model.fit(
        features,
        labels,
        n_gen=generations,
        pop_size=args.population,
        patience=None,
        random_state=seed,
    )
    return model


def conditions_of(model):
    rules = (getattr(model, "rule_base_", None) or model.rule_base).get_rules()
    return sum(term >= 0 for rule in rules for term in rule.antecedents)


def run_peer(path, args):
    table = pd.read_csv(path)
    features = table.drop(columns=NOT_FEATURES, errors="ignore")
    for column in features.select_dtypes(exclude="number"):
        features[column], _ = pd.factorize(features[column], sort=True)
    labels, _ = pd.factorize(table["class"], sort=True)
    every = 1 + len(labels) // 200 if args.best else 1
    fit_peer(features[::every], labels[::every], args, generations=2, seed=0)
    seconds, accuracies, conditions = [], [], []
    for fold in sorted(table["fold"].unique()):
        test = (table["fold"] == fold).to_numpy()
        for trial in range(args.trials):
            start = time.process_time()
            model = fit_peer(features[~test], labels[~test], args, args.generations, seed=trial)
            seconds.append(time.process_time() - start)
            accuracies.append(fmean(model.predict(features[test]) == labels[test]))
            conditions.append(conditions_of(model))
    return Result(fmean(seconds), fmean(accuracies), fmean(conditions))


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_foschia(path, args):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "run"
        budget = [f"generations={args.generations}", f"population={args.population}"]
        words = ["fit", path] if args.best else ["run", RECIPE, f"data={path}", *budget]
        command = [args.program.resolve(), *words, f"trials={args.trials}"]
        start = children_seconds()
        done = subprocess.run(
            [*command, "--threads", "1", "--no-cache", "--out", out], capture_output=True, text=True
        )
        whole = children_seconds() - start
        if done.returncode:
            raise SystemExit(done.stderr)
        fits = [fit["seconds"] for fit in json.loads((out / "run.json").read_text())["fits"]]
        chosen = pd.read_csv(out / "results.csv").query("solution == 'chosen'")
    seconds = min(sum(fits), whole) / len(fits)
    return Result(seconds, chosen["test_accuracy"].mean(), chosen["conditions"].mean())


def print_row(name, ours, theirs):
    times = f"{ours.seconds:.4f} s", f"{theirs.seconds:.3f} s"
    ratio = f"{theirs.seconds / ours.seconds:.1f}x"
    accuracies = f"{ours.accuracy:.1%}", f"{theirs.accuracy:.1%}"
    conditions = f"{ours.conditions:.1f}", f"{theirs.conditions:.1f}"
    print(ROW.format(name, *times, ratio, *accuracies, *conditions), flush=True)


def summarise(results):
    seconds, accuracies, conditions = zip(*results, strict=True)
    return Result(geometric_mean(seconds), fmean(accuracies), fmean(conditions))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path, help="the foschia command")
    parser.add_argument("tables", type=Path, nargs="+", help="folders of CSV tables, or tables")
    parser.add_argument("--best", action="store_true", help="each side's best small learner")
    parser.add_argument("--trials", type=int, default=1, help="fits for each fold (default 1)")
    parser.add_argument("--generations", type=int, default=50, help="default 50")
    parser.add_argument("--population", type=int, default=30, help="default 30")
    args = parser.parse_args()
    paths = [p for at in args.tables for p in (sorted(at.glob("*.csv")) if at.is_dir() else [at])]
    if not paths:
        raise SystemExit("there is no CSV file in those folders")

    print(f"Ex-Fuzzy {version('ex-fuzzy')}; the means are geometric for times")
    print(ROW.format("", "seconds", "", "", "accuracy", "", "conditions", ""))
    print(ROW.format("", "Foschia", "Ex-Fuzzy", "ratio", *2 * ("Foschia", "Ex-Fuzzy")))
    ours, theirs = [], []
    with threadpool_limits(1):
        for path in paths:
            ours.append(run_foschia(path, args))
            theirs.append(run_peer(path, args))
            print_row(path.stem, ours[-1], theirs[-1])
    print_row("mean", summarise(ours), summarise(theirs))


if __name__ == "__main__":
    main()
