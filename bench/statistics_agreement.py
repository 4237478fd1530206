"""Recomputes a run folder's metrics with scikit-learn and its tests with SciPy.

Usage: statistics_agreement.py RUN_FOLDER    (pip install pandas scikit-learn scipy)
Prints the largest disagreement of each kind, and fails if one is above 1e-9.
"""

import json
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics

FIT = ["dataset", "model", "fold", "trial", "solution"]


def read(folder, name):
    text = {column: str for column in ("fold", "class", "predicted")}
    return pd.read_csv(folder / f"{name}.csv", dtype=text, float_precision="round_trip")


def score_fit(rows, positive):
    truth, predicted = rows["class"], rows["predicted"]
    classes = [positive] if positive else sorted(set(truth))
    named = sorted((set(truth) | set(predicted)) - {"(uncovered)"})
    areas = [metrics.roc_auc_score(truth == name, rows[f"score_{name}"]) for name in classes]
    scores = {
        "test_accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "macro_f1": metrics.f1_score(truth, predicted, labels=named, average="macro"),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
        "auc": np.mean(areas),
    }
    given = rows.filter(like="score_")
    given = given.where(predicted != "(uncovered)", 1 / given.shape[1])
    weighed = [positive] if positive else [name[len("score_") :] for name in given]
    errors = [metrics.brier_score_loss(truth == name, given[f"score_{name}"]) for name in weighed]
    scores["brier"] = errors[0] if positive else sum(errors) / 2
    if positive:
        cleared = ~predicted.isin([positive, "(uncovered)"])
        scores["sensitivity"] = metrics.recall_score(truth == positive, predicted == positive)
        scores["specificity"] = metrics.recall_score(truth != positive, cleared)
    return scores


def check_metrics(folder, note):
    positive = json.loads((folder / "run.json").read_text()).get("positive")
    results = read(folder, "results").set_index(FIT)
    for key, rows in read(folder, "predictions").groupby(FIT):
        for name, value in score_fit(rows, positive).items():
            note(name, results.loc[key, name], value)


def check_tests(folder, note):
    results, comparison = read(folder, "results"), read(folder, "comparison")
    for position, test in enumerate(read(folder, "tests").itertuples()):
        if test.metric not in results:
            continue
        rows = results[results.solution == test.solution]
        means = rows.pivot_table(index="dataset", columns="model", values=test.metric)
        if test.test == "friedman":
            peer = stats.friedmanchisquare(*means.round(11).to_numpy().T)
        else:
            differences = (means[test.first] - means[test.second]).round(11)
            peer = stats.wilcoxon(differences)
            ours = comparison.merge(read(folder, "tests").iloc[[position]].iloc[:, 1:5]).iloc[0]
            note("interval", ours.low, stats.ttest_1samp(differences, 0).confidence_interval().low)
        note(f"{test.test} statistic", test.statistic, peer.statistic)
        note(f"{test.test} p", test.p, peer.pvalue)


def main():
    warnings.simplefilter("ignore")  # about classes that a fold lacks
    folder, gaps = Path(sys.argv[1]), defaultdict(list)

    def note(name, ours, theirs):
        gaps[name].append(0 if np.isnan(ours) and np.isnan(theirs) else abs(ours - theirs))

    check_metrics(folder, note)
    if (folder / "tests.csv").exists():
        check_tests(folder, note)
    for name, values in gaps.items():
        print(f"{name}: {len(values)} values, largest gap {np.max(values):.1e}")
    sys.exit(not gaps or not all(np.max(values) <= 1e-9 for values in gaps.values()))


if __name__ == "__main__":
    main()
