"""Check fixed interval type-2 systems against PyIT2FLS, and time type reduction against two peers.

    python3 -m venv ~/peers
    ~/peers/bin/pip install pyit2fls typereduction ferrifuzz
    ~/peers/bin/python bench/type2.py build/bench/type2

A system has three terms a feature, and a rule for each combination of them. It is run with each
set, reducer and form of consequent. Prints CSV with the largest differences, and fails if one is
above 1e-5. Then prints the times, all on one thread.

PyIT2FLS has no non-singleton inputs, so those are checked by a search over its own membership
functions. Where it divides 0 by 0, since no lower bound fires, the row is counted and left out.
Its right end for Wu-Mendel takes the lesser of the two inner means, where the bound is the greater.
So that end is checked against its left end for the negated consequents, and the difference from
its own right end is shown as `as_shipped`.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import time
from importlib.metadata import version

os.environ["RAYON_NUM_THREADS"] = "1"  # ferrifuzz reads it when it loads

import ferrifuzz
import numpy as np
import pyit2fls
import typereduction

TOLERANCE = 1e-5
CORES = [-1.0, 0.0, 1.0]
HALF = np.sqrt(2 * np.log(2))  # from a Gaussian's mean to its half height, in deviations
LOWER_WEIGHT = 0.3
REDUCERS = {
    "karnik_mendel": ({}, pyit2fls.EIASC_algorithm, []),
    "nie_tan": ({}, pyit2fls.NT_algorithm, []),
    "begian_melek_mendel": (
        {"lower_weight": LOWER_WEIGHT},
        pyit2fls.BMM_algorithm,
        [LOWER_WEIGHT, 1 - LOWER_WEIGHT],
    ),
    "wu_mendel": ({}, pyit2fls.WM_algorithm, []),
}
FORMS = ["order 0", "order 1", "centroids"]


# Each shape gives our parameters and points, then their lower and upper function with arguments.
def uncertain_width(core, height):
    low, high = 0.6, 0.9
    points = [core + side * HALF * deviation for deviation in (low, high) for side in (-1, 0, 1)]
    lower = (pyit2fls.gauss_uncert_std_lmf, [core, low, high, height])
    upper = (pyit2fls.gauss_uncert_std_umf, [core, low, high, 1])
    return {"over": "gaussian"}, points, lower, upper


def uncertain_mean(core, height):
    m1, m2, deviation = core - 0.2, core + 0.2, 0.7
    half = HALF * deviation
    points = [m2 - half, m2, m1, m1 + half, m1 - half, m1, m2, m2 + half]
    lower = (pyit2fls.gauss_uncert_mean_lmf, [m1, m2, deviation, height])
    upper = (pyit2fls.gauss_uncert_mean_umf, [m1, m2, deviation, 1])
    return {"over": "gaussian", "uncertain": "mean"}, points, lower, upper


def ramps(name, function, inner, outer):
    def shape(core, height):
        lower, upper = ([core + point for point in points] for points in (inner, outer))
        return {"over": name}, lower + upper, (function, [*lower, height]), (function, [*upper, 1])

    return shape


SHAPES = {
    "uncertain width": uncertain_width,
    "uncertain mean": uncertain_mean,
    "triangle": ramps("triangle", pyit2fls.tri_mf, [-0.7, 0, 0.45], [-1.3, 0, 1.4]),
    "trapezoid": ramps(
        "trapezoid", pyit2fls.trapezoid_mf, [-0.7, -0.1, 0.1, 0.6], [-1.2, -0.3, 0.2, 1.3]
    ),
}


def greatest_product(function, arguments, values, width):
    """Over ever finer grids about each value's best place."""
    places, rows = values, np.arange(len(values))
    for reach in (3, 3e-2, 3e-4, 3e-6):
        grid = places[:, None] + np.linspace(-reach, reach, 201)
        heights = function(grid.ravel(), arguments).reshape(grid.shape)
        products = heights * np.exp(-0.5 * ((grid - values[:, None]) / width) ** 2)
        places = grid[rows, products.argmax(axis=1)]
    return products.max(axis=1)


class System:
    def __init__(self, driver, shape, height, width, features, rows):
        self.driver, self.height, self.width = driver, height, width
        self.random = np.random.default_rng(1)
        self.values = self.random.uniform(-1.5, 1.5, (features, rows))
        self.terms = [(f, SHAPES[shape](core, height)) for f in range(features) for core in CORES]
        self.rules = list(itertools.product(*np.arange(len(self.terms)).reshape(features, -1)))
        self.memberships = np.array(
            [[self.measure(*bound, self.values[f]) for bound in term[2:]] for f, term in self.terms]
        )
        self.firings = self.memberships[np.array(self.rules)].prod(axis=1)

    def measure(self, function, arguments, values):
        if self.width:
            return greatest_product(function, arguments, values, self.width)
        return function(values, arguments)

    def consequents(self, form):
        """The left and the right end of each rule's: one number, or one for each row."""
        left = self.random.uniform(-2, 2, (len(self.rules), 1))
        if form == "order 1":
            left = left + self.random.uniform(-1, 1, (len(left), len(self.values))) @ self.values
        return left, left + self.random.uniform(0, 1, left.shape) if form == "centroids" else left

    def ours(self, reducer, left, right, rounds=1):
        params = {**self.terms[0][1][0], "lower_height": self.height}
        job = {
            "set": {"plugin": "interval", "params": params},
            "reducer": {"plugin": reducer, "params": REDUCERS[reducer][0]},
            "width": self.width,
            "values": self.values.tolist(),
            "terms": [[feature, term[1]] for feature, term in self.terms],
            "rules": [
                [list(map(int, terms)), own.tolist(), None if right is left else end.tolist()]
                for terms, own, end in zip(self.rules, left, right, strict=True)
            ],
            "rounds": rounds,
        }
        found = json.loads(subprocess.check_output(self.driver, input=json.dumps(job).encode()))
        return {name: np.array(value) for name, value in found.items()}

    def intervals(self, left, right):
        """For each row, the table that PyIT2FLS's reducers take."""
        columns = np.broadcast_arrays(left, right, self.firings[:, 0], self.firings[:, 1])
        return np.ascontiguousarray(np.transpose(columns))

    def theirs(self, reducer, left, right):
        _, algorithm, params = REDUCERS[reducer]
        return np.array([algorithm(row, params) for row in self.intervals(left, right)], float)

    def differences(self, reducer, form):
        left, right = self.consequents(form)
        ours, theirs = self.ours(reducer, left, right), self.theirs(reducer, left, right)
        memberships = ours["memberships"].reshape(self.memberships.shape)
        found = {"memberships": np.abs(memberships - self.memberships).max(), "intervals": 0}
        if reducer == "wu_mendel":
            found["as_shipped"] = np.nanmax(np.abs(ours["right"] - theirs[:, 1]))
            theirs[:, 1] = -self.theirs(reducer, -right, -left)[:, 0]
        if theirs.ndim == 2:
            found["intervals"] = np.nanmax(np.abs(np.c_[ours["left"], ours["right"]] - theirs))
            theirs = theirs.mean(axis=1)
        found["outputs"] = np.nanmax(np.abs(ours["output"] - theirs))
        return found, int(np.isnan(theirs).sum())


def check_agreement(driver):
    names, worst = ["memberships", "outputs", "intervals", "as_shipped"], 0
    print("set,reducer", *names, "rows,left_out", sep=",")
    for shape in SHAPES:
        # No membership here is below 2^-24, where Foschia cuts a Gaussian's tail to 0.
        systems = [System(driver, shape, *size, 2, 160) for size in [(1, 0), (0.7, 0), (0.8, 0.4)]]
        for reducer in REDUCERS:
            runs = [system.differences(reducer, form) for system in systems for form in FORMS]
            errors = [max(found.get(name, 0) for found, _ in runs) for name in names]
            counts = [160 * len(runs), sum(left_out for _, left_out in runs)]
            print(shape, reducer, *(f"{error:.1e}" for error in errors), *counts, sep=",")
            worst = max(worst, *errors[:3])
    return worst <= TOLERANCE


def best_time(work):
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def time_reducers(system):
    """Against the quickest of their algorithms for each reducer, with and without their C."""
    print("\nreducer,consequents,foschia_ns_a_row,pyit2fls_ns,ratio,typereduction_ns,ratio")
    for (reducer, (_, _, params)), form in itertools.product(REDUCERS.items(), FORMS):
        left, right = system.consequents(form)
        ours = system.ours(reducer, left, right, 200)["reduction"] / system.values.shape[1]
        rows, cells = system.intervals(left, right)[:100], []
        names = [REDUCERS[reducer][1].__name__]
        names += ["KM_algorithm", "EKM_algorithm"] if reducer == "karnik_mendel" else []
        for module in (pyit2fls, typereduction):
            algorithms = [getattr(module, name) for name in names if hasattr(module, name)]
            times = [
                best_time(lambda one=one, r=rows, p=params: [one(row.copy(), p) for row in r])
                for one in algorithms
            ]
            theirs = min(times, default=np.nan) / len(rows)
            cells += [f"{1e9 * theirs:.0f}", f"{theirs / ours:.0f}"] if times else ["", ""]
        print(reducer, form, f"{1e9 * ours:.1f}", *cells, sep=",")


def ferrifuzz_twin(system, consequents):
    """ferrifuzz has no reducer of its own to call, so it gets the whole system."""
    twin = ferrifuzz.FuzzySystem(and_method="product", type_reduction="cos")
    inputs = [ferrifuzz.Variable(f"x{f}", -2, 2) for f in range(len(system.values))]
    for index, (feature, (_, _, (_, (core, low, high, _)), _)) in enumerate(system.terms):
        bounds = [ferrifuzz.mf.gaussian(core, deviation) for deviation in (high, low)]
        inputs[feature][f"t{index}"] = ferrifuzz.mf.it2(*bounds)
    output = ferrifuzz.Variable("y", -3, 3)
    for index, value in enumerate(consequents):
        output[f"c{index}"] = ferrifuzz.mf.singleton(value)
    for variable in inputs:
        twin.add_input(variable)
    twin.add_output(output)
    for index, terms in enumerate(system.rules):
        conditions = " AND ".join(f"x{feature} IS t{term}" for feature, term in enumerate(terms))
        twin += f"IF {conditions} THEN y IS c{index}"
    return twin


def time_whole_system(system):
    left, _ = system.consequents("order 0")
    twin, rows = ferrifuzz_twin(system, left[:, 0]), system.values.shape[1]
    columns = {f"x{feature}": values for feature, values in enumerate(system.values)}
    ours = system.ours("karnik_mendel", left, left, 200)
    difference = np.abs(twin.compute_batch(columns)["y"] - ours["output"]).max()
    theirs, whole = best_time(lambda: twin.compute_batch(columns)) / rows, ours["whole"] / rows
    print("\nfoschia_ns_a_row,ferrifuzz_ns,ratio,difference")
    print(f"{1e9 * whole:.1f},{1e9 * theirs:.0f},{theirs / whole:.0f},{difference:.1e}")
    return difference <= TOLERANCE


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("driver")
    driver = parser.parse_args().driver
    for peer in ("pyit2fls", "typereduction", "ferrifuzz"):
        print(peer, version(peer), file=sys.stderr)
    agrees = check_agreement(driver)
    timed = System(driver, "uncertain width", 1, 0, 3, 2048)
    time_reducers(timed)
    return 0 if time_whole_system(timed) and agrees else 1


if __name__ == "__main__":
    sys.exit(main())
