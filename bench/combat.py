"""Checks transformer.combat against neuroCombat, and times both on one thread.

Usage: combat.py FOSCHIA    (pip install neuroCombat pandas)
A gap is in standard deviations of its feature. neuroCombat stops iterating at a relative change
of 1e-4, so this fails if one is above that.
"""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from neuroCombat import neuroCombat

np.int = int  # noqa: NPY001 - neuroCombat's reference site still uses it

VARIANTS = {
    "default": ([], {}),
    "no shrinkage": (["shrink=false"], {"eb": False}),
    "reference": (["reference=s0"], {"ref_batch": "s0"}),
    "covariates": (
        ["covariates=age,plane"],
        {"continuous_cols": ["age"], "categorical_cols": ["plane"]},
    ),
    # Given a reference, no site's estimates depend on a third site, so adapting equals fitting.
    "adapted": (["reference=s0", "unseen=s1"], {"ref_batch": "s0"}),
}


def draw(rows, features, sites):
    random = np.random.default_rng(rows)
    site = random.integers(sites, size=rows)
    shift = random.normal(size=(sites, 1)) + random.normal(size=(sites, features))
    scale = random.lognormal(0, 0.4, size=(sites, features))
    unit = 10.0 ** random.uniform(-3, 6, size=features)
    values = unit * (5 + shift[site] + scale[site] * random.standard_t(5, size=(rows, features)))
    age, plane = random.integers(20, 60, size=rows) + 3 * site, random.integers(3, size=rows)
    values += unit * np.outer(age / 20 + plane, random.normal(size=features))
    names = {"plane": [f"p{number}" for number in plane], "site": [f"s{number}" for number in site]}
    return values, pd.DataFrame({"age": age, **names})


def ours(command, path, words):
    script = Path(__file__).with_suffix(".lua")
    line = [command, "run", script, f"data={path}", *words]
    seconds, table = subprocess.check_output(line, text=True).split("\n", 1)
    return np.loadtxt(io.StringIO(table), delimiter=","), float(seconds)


def theirs(values, sites, options):
    least = float("inf")
    for _ in range(3):
        with contextlib.redirect_stdout(io.StringIO()):
            started = time.process_time()
            result = neuroCombat(values.T.copy(), sites, "site", **options)
            least = min(least, time.process_time() - started)
    return result["data"].T, least


def main(command):
    worst = 0
    print("rows,features,sites,variant,gap,foschia_ms,neurocombat_ms,ratio")
    with tempfile.TemporaryDirectory() as folder:
        for shape in [(60, 20, 3), (1000, 107, 4), (10000, 107, 12)]:
            values, sites = draw(*shape)
            path = Path(folder) / "table.csv"
            for name, (words, options) in VARIANTS.items():
                more = sites if name == "covariates" else sites[["site"]]
                pd.DataFrame(values).add_prefix("f").join(more).to_csv(path, index=False)
                own, own_seconds = ours(command, path, words)
                peer, seconds = theirs(values, sites, options)
                gap = np.max(np.abs(own[:, : shape[1]] - peer) / values.std(axis=0))
                worst = max(worst, gap)
                times = f"{1e3 * own_seconds:.2f},{1e3 * seconds:.2f},{seconds / own_seconds:.1f}"
                print(*shape, name, f"{gap:.1e}", times, sep=",")
    return 0 if worst < 1e-4 else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
