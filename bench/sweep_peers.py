"""For sweep.py --peers: other libraries doing the work that sweep.lua times, on the same tables.

    pip install pandas scikit-learn scikit-learn-intelex lightgbm scikit-survival scikit-fuzzy
    pip install ex-fuzzy; pip install --no-deps pyfume simpful fst-pso miniful

A learner is fitted, and applied to its training rows. Each peer keeps its default tolerance.
"""

import contextlib
import io
import time
import warnings
from functools import cache, partial

import ex_fuzzy
import lightgbm
import numpy as np
import pandas as pd
import pyfume
import skfuzzy
import sklearnex.ensemble
import sklearnex.linear_model
from sklearn import ensemble, linear_model, tree
from sklearn.preprocessing import scale
from sksurv.ensemble import ComponentwiseGradientBoostingSurvivalAnalysis
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

TREES = 20  # as in sweep.lua
OUTRUN = set()  # rows and their peers that were far behind on a smaller table


@cache
def read(path):
    frame = pd.read_csv(path)
    x = frame.filter(regex=r"^x\d").to_numpy()
    if "event" in frame:
        return x, Surv.from_arrays(frame["event"] > 0, frame["time"])
    return x, frame["target"].to_numpy() if "target" in frame else pd.factorize(frame["class"])[0]


def learner(model, is_scaled=False, **params):
    def work(path):
        x, y = read(path)
        x = scale(x) if is_scaled else x
        model(**params).fit(x, y).predict(x)

    return work


def cox_lasso(path):
    """The paths on five folds and on all rows, without the scoring that would choose on them."""
    x, y = read(path)
    x, fold = scale(x), np.arange(len(x)) % 5
    for held_out in range(6):
        CoxnetSurvivalAnalysis(n_alphas=40).fit(x[fold != held_out], y[fold != held_out])


def takagi_sugeno(path):
    """pyFUME's steps for its default of two rules: clusters, their terms, and least squares."""
    x, y = read(path)
    with contextlib.redirect_stdout(io.StringIO()):
        _, shares, _ = pyfume.Clusterer(x_train=x, y_train=y, nr_clus=2).cluster(method="fcm")
        terms = pyfume.AntecedentEstimator(x_train=x, partition_matrix=shares).determineMF()
        names = [f"x{column}" for column in range(x.shape[1])]
        firings = pyfume.FireStrengthCalculator(terms, 2, names).calculate_fire_strength(x)
        pyfume.ConsequentEstimator(x, y, firings).suglms()


def cmeans(path):
    """From the file to a file of memberships, as fos.cluster goes."""
    frame = pd.read_csv(path)
    found = skfuzzy.cmeans(frame.filter(regex=r"^x\d").to_numpy().T, 3, 2, 1e-3, 100, seed=1)
    pd.DataFrame(found[1].T).to_csv("memberships.csv")


lgbm = partial(learner, lightgbm.LGBMClassifier, n_jobs=1, verbose=-1)
linear = partial(learner, is_scaled=True)
lasso_for_classes = linear(
    linear_model.LogisticRegressionCV, l1_ratios=[1], solver="saga", tol=1e-3, Cs=5
)
PEERS = {
    "learner.forest": {
        "scikit-learn": learner(ensemble.RandomForestClassifier, n_estimators=TREES),
        "intelex": learner(sklearnex.ensemble.RandomForestClassifier, n_estimators=TREES, n_jobs=1),
    },
    "learner.tree": {
        "scikit-learn": learner(tree.DecisionTreeClassifier, max_leaf_nodes=8, min_samples_leaf=5),
        "LightGBM": lgbm(n_estimators=1, num_leaves=8),
    },
    "learner.logistic": {
        "scikit-learn": linear(linear_model.LogisticRegression),
        "intelex": linear(sklearnex.linear_model.LogisticRegression, n_jobs=1),
    },
    "learner.lasso": {"scikit-learn": lasso_for_classes},
    "learner.lasso number": {"scikit-learn": linear(linear_model.LassoCV)},
    "learner.lasso survival": {"scikit-survival": cox_lasso},
    "learner.hazards survival": {
        "scikit-survival's LASSO": cox_lasso,
        "scikit-survival's boosting": learner(ComponentwiseGradientBoostingSurvivalAnalysis),
    },
    "learner.tsk number": {
        "pyFUME": takagi_sugeno,
        "Ex-Fuzzy": learner(ex_fuzzy.BaseFuzzyRulesRegressor, nRules=8),
    },
    "selector.tree": {
        "intelex": lambda path: sklearnex.ensemble.RandomForestClassifier(
            16, max_depth=4, min_samples_leaf=5, max_features=None, n_jobs=1
        ).fit(*read(path)),
    },
    "clusterer.cmeans": {"scikit-fuzzy": cmeans},
}


def seconds_of(work, path):
    read(path)
    times = []
    while len(times) < 3 and sum(times) < 0.3:
        started = time.process_time()
        work(path)
        times.append(time.process_time() - started)
    return min(times)


def fastest(name, path):
    """Its processor time and its name."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        peers = {peer: work for peer, work in PEERS[name].items() if (name, peer) not in OUTRUN}
        times = sorted((seconds_of(work, path), peer) for peer, work in peers.items())
    OUTRUN.update((name, peer) for seconds, peer in times[1:] if seconds > max(1, 5 * times[0][0]))
    return times[0]
