"""Check a study of survival against scikit-survival and lifelines, and print its scores.

    python3 -m venv ~/peers
    ~/peers/bin/pip install scikit-survival lifelines
    ~/peers/bin/python bench/survival.py build/foschia survival/*.csv

Each table has the columns `time`, `event` and `fold`. The peers get the run's held-out risks and
groups, and compute the C-index, the Kaplan-Meier curves, the log-rank test and the hazard ratio
again. Prints CSV with the largest relative difference in each, and fails if one is above 1e-6.
"""

import pathlib
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter
from lifelines.statistics import logrank_test
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

TOLERANCE = 1e-6


def gap(ours, theirs):
    """The largest relative difference."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    return np.max(np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1e-300))


def curve_gap(steps, rows):
    """Over a group's survival, its interval and its numbers at risk."""
    peer = KaplanMeierFitter().fit(rows.time, rows.event)
    theirs = pd.concat(
        [peer.survival_function_, peer.confidence_interval_, peer.event_table.at_risk], axis=1
    )
    return gap(steps[["survival", "low", "high", "at_risk"]], theirs.loc[steps.time])


def gaps(run):
    """Of the C-index, the curves, the log-rank test and the hazard ratio."""
    rows, results, steps, groups = (
        pd.read_csv(run / f"{name}.csv", float_precision="round_trip")
        for name in ("predictions", "results", "kaplan_meier", "risk_groups")
    )
    c_index = [
        concordance_index_censored(own.event > 0, own.time, own.risk, tied_tol=0)[0]
        for _, own in rows.groupby("fold")
    ]
    rows = rows[rows.predicted != "usual"]
    low, high = rows[rows.predicted == "low"], rows[rows.predicted == "high"]
    test = logrank_test(high.time, low.time, high.event, low.event)
    cox = CoxPHSurvivalAnalysis(tol=1e-14).fit(
        (rows[["predicted"]] == "high").to_numpy(float), Surv.from_arrays(rows.event > 0, rows.time)
    )
    compared = groups[groups.group == "high"].iloc[0]
    return [
        gap(results.c_index, c_index),
        max(curve_gap(steps[steps.group == name], own) for name, own in rows.groupby("predicted")),
        gap([compared.chi_squared, compared.p], [test.test_statistic, test.p_value]),
        gap(compared.hazard_ratio, np.exp(cox.coef_[0])),
    ]


def main(command, *tables):
    """Returns whether all agree."""
    print("table,learner,c_index,conditions,c_gap,curve_gap,log_rank_gap,hazard_ratio_gap")
    worst = 0
    for table in tables:
        for learner in ("hazards", "forest"):
            with tempfile.TemporaryDirectory() as folder:
                run = pathlib.Path(folder) / "run"
                options = ["time=time", "event=event", f"learner={learner}", "--out", run]
                subprocess.run([command, "fit", table, *options], check=True, capture_output=True)
                found, results = gaps(run), pd.read_csv(run / "results.csv")
            scores = f"{results.c_index.mean():.3f},{results.conditions.mean():.1f}"
            print(pathlib.Path(table).stem, learner, scores, *(f"{g:.1e}" for g in found), sep=",")
            worst = max(worst, *found)
    return worst <= TOLERANCE


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
