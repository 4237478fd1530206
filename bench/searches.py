"""SPEA2 and MOEA/D against pymoo's, on standard problems of 30 variables, on one thread.

    OPENBLAS_NUM_THREADS=1 python bench/searches.py [SEEDS]

Both sides get 25,000 evaluations, a population of 100, a front of at most 100 points, and the same
SBX and polynomial mutation. Each side breeds and evaluates in its own language, and that is timed
too. pymoo computes both hypervolumes, below 1.1 in each objective. Prints medians over the seeds;
times are processor times. Needs pymoo.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.spea2 import SPEA2
from pymoo.decomposition.tchebicheff import Tchebicheff
from pymoo.indicators.hv import HV
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "bench" / "searches"
EVALUATIONS, SIZE, GENES = 25000, 100, 30
DIVISIONS = {2: 99, 3: 12}  # the finest lattices of at most SIZE weights


def ours(search, name, seed):
    params = {"evaluations": EVALUATIONS, "population": SIZE, "archive": SIZE}
    command = [PROGRAM, json.dumps({"plugin": search, "params": params}), name, str(seed)]
    seconds, *front = subprocess.check_output(command, text=True).splitlines()
    return float(seconds), np.loadtxt(front, ndmin=2)


def theirs(search, name, seed):
    problem = get_problem(name, n_var=GENES)
    operators = {"crossover": SBX(prob=1, eta=20), "mutation": PM(1, 20, prob_var=1 / GENES)}
    if search == "spea2":
        algorithm = SPEA2(SIZE, **operators)
    else:
        divisions = DIVISIONS[problem.n_obj]
        weights = get_reference_directions("uniform", problem.n_obj, n_partitions=divisions)
        algorithm = MOEAD(weights, decomposition=Tchebicheff(), **operators)
    began = time.process_time()
    front = minimize(problem, algorithm, ("n_eval", EVALUATIONS), seed=seed).F
    return time.process_time() - began, front


def medians(side, search, name, seeds):
    runs = [side(search, name, seed) for seed in range(1, seeds + 1)]
    volume = HV(ref_point=np.full(runs[0][1].shape[1], 1.1))
    return np.median([(seconds, volume(front)) for seconds, front in runs], axis=0)


def main():
    seeds = int(sys.argv[1]) if sys.argv[1:] else 3
    for search in ["spea2", "moead"]:
        for name in ["zdt1", "zdt3", "dtlz2"]:
            seconds, volume = medians(ours, search, name, seeds)
            peer_seconds, peer_volume = medians(theirs, search, name, seeds)
            print(
                f"{search} {name:5} hypervolume {volume:.4f} against {peer_volume:.4f}, ratio "
                f"{volume / peer_volume:.3f}; {1e3 * seconds:.1f} ms against {peer_seconds:.2f} s, "
                f"{peer_seconds / seconds:.0f} times as fast",
                flush=True,
            )


if __name__ == "__main__":
    main()
