"""Check whole written systems for a number against PyIT2FLS, through `fit` and `predict`.

    python3 -m venv ~/peers
    ~/peers/bin/pip install pyit2fls
    ~/peers/bin/python bench/numbers_agreement.py build/foschia

A system has two features of three Gaussian terms, and a rule for each pair of them. It is run as
TSK of order 0 and 1 and as Mamdani, of type 1 and 2, with each reducer. Prints CSV with the largest
differences, and fails if one is above 1e-5.

PyIT2FLS finds a consequent's centroid with the rules' own reducer, so here that step always gets
its exact one. Its right end for Wu-Mendel is wrong, and its left end for the negated consequents
stands in. Its type-1 Mamdani has no centre of sets, so a footprint of zero stands in.
"""

import csv
import io
import itertools
import pathlib
import subprocess
import sys
import tempfile

import numpy as np
import pyit2fls as peer

TOLERANCE = 1e-5
HALF = np.sqrt(2 * np.log(2))  # from a Gaussian's mean to its half height, in deviations
CORES = {"low": -1.0, "medium": 0.0, "high": 1.0}
OUTPUTS = {"small": -1.7, "middling": 0.2, "large": 1.5}  # the range cuts the outer two unevenly
DOMAIN = np.linspace(-2.5, 2.5, 1001)
DEVIATIONS = {1: (0.7, 0.7), 2: (0.55, 0.85)}
RULES = list(itertools.product(CORES, repeat=2))


def wu_mendel(table, params):
    mirrored = np.c_[-table[:, 1], -table[:, 0], table[:, 2:]]
    return peer.WM_algorithm(table, params)[0], -peer.WM_algorithm(mirrored, params)[0]


REDUCERS = {
    "karnik_mendel": (peer.EIASC_algorithm, []),
    "nie_tan": (peer.NT_algorithm, []),
    "begian_melek_mendel": (peer.BMM_algorithm, [0.5, 0.5]),
    "wu_mendel": (wu_mendel, []),
}

RECIPE = """local fos = require "foschia"
local gaussian, terms = fos.set.gaussian(), %(terms)s
fos.fit { data = fos.dataset("cases.csv", { target = "y" }), split = fos.split.none(), quiet = true,
  model = fos.pipeline { fos.learner.written { variables = { a = terms, b = terms }, %(output)s
    sets = %(sets)s, inference = fos.inference.type_reduction { reducer = "%(reducer)s" },
    rules = { %(rules)s } } } }
"""


def lua_terms(cores, kind):
    def term(core):
        lower, upper = (
            f"{{ {core - HALF * width}, {core}, {core + HALF * width} }}"
            for width in DEVIATIONS[kind]
        )
        return lower if kind == 1 else f"{{ lower = {lower}, upper = {upper} }}"

    return "{ " + ", ".join(f"{name} = {term(core)}" for name, core in cores.items()) + " }"


def ours(command, folder, kind, reducer, conclusions):
    def conclusion(own):
        if isinstance(own, str):
            return f'term = "{own}"'
        slopes = f", slopes = {{ a = {own[1]}, b = {own[2]} }}" if own[1] else ""
        return f"value = {own[0]}{slopes}"

    output = f"output = {{ range = {{ -2.5, 2.5 }}, terms = {lua_terms(OUTPUTS, kind)} }},"
    fields = {
        "terms": lua_terms(CORES, kind),
        "output": output if isinstance(conclusions[0], str) else "",
        "sets": "gaussian" if kind == 1 else "fos.set.interval { over = gaussian }",
        "reducer": reducer,
        "rules": ", ".join(
            f'{{ when = {{ a = "{a}", b = "{b}" }}, {conclusion(own)} }}'
            for (a, b), own in zip(RULES, conclusions, strict=True)
        ),
    }
    (folder / "recipe.lua").write_text(RECIPE % fields)
    run = tempfile.mkdtemp(dir=folder) + "/run"
    for words in (
        ["run", "recipe.lua", "--out", run],
        ["predict", run, "cases.csv", "answer=always"],
    ):
        done = subprocess.run([command, *words], cwd=folder, check=True, capture_output=True)
    rows = csv.DictReader(io.StringIO(done.stdout.decode()))
    return np.array([[float(row[name]) for name in ("predicted", "left", "right")] for row in rows])


def type2_set(core, kind):
    lower, upper = DEVIATIONS[kind]
    return peer.IT2FS(
        DOMAIN, peer.gaussian_mf, [core, upper, 1], peer.gaussian_mf, [core, lower, 1]
    )


def type1_tsk(values, conclusions):
    system = peer.T1TSK()
    system.add_output_variable("y")
    terms = {
        name: peer.T1FS(DOMAIN, peer.gaussian_mf, [core, DEVIATIONS[1][0], 1])
        for name, core in CORES.items()
    }
    for (a, b), own in zip(RULES, conclusions, strict=True):
        line = ("y", lambda a, b, own=own: own[0] + own[1] * a + own[2] * b)
        system.add_rule([("a", terms[a]), ("b", terms[b])], [line])
    return np.array([[system.evaluate({"a": a, "b": b}, (a, b))["y"]] * 3 for a, b in values])


def type2_system(values, kind, reducer, conclusions):
    algorithm, params = REDUCERS[reducer]
    found = []

    def reduce(table, _=None):
        if len(table) == len(DOMAIN):
            return peer.EIASC_algorithm(table)
        ends = np.broadcast_to(algorithm(table, params), 2)
        found.append([ends.mean(), *ends])
        return ends

    if isinstance(conclusions[0], str):
        system = peer.IT2Mamdani(peer.product_t_norm, peer.max_s_norm, "CoSet", algorithm=reduce)
        consequents = [type2_set(OUTPUTS[own], kind) for own in conclusions]
    else:
        system = peer.IT2TSK(peer.product_t_norm, peer.max_s_norm)
        system.algorithm = reduce
        consequents = [dict(zip(("const", "a", "b"), own, strict=True)) for own in conclusions]
    system.add_input_variable("a")
    system.add_input_variable("b")
    system.add_output_variable("y")
    for (a, b), own in zip(RULES, consequents, strict=True):
        antecedent = [("a", type2_set(CORES[a], kind)), ("b", type2_set(CORES[b], kind))]
        system.add_rule(antecedent, [("y", own)])
    for a, b in values:
        system.evaluate({"a": a, "b": b})
    return np.array(found)


def main():
    command, random = pathlib.Path(sys.argv[1]).resolve(), np.random.default_rng(1)
    values, lines = random.uniform(-1.6, 1.6, (40, 2)), random.uniform(-2, 2, (len(RULES), 3))
    forms = {
        "order 0": [(float(line[0]), 0, 0) for line in lines],
        "order 1": [tuple(map(float, line)) for line in lines],
        "Mamdani": [str(name) for name in random.choice(list(OUTPUTS), len(RULES))],
    }
    worst = 0
    print("form,type,reducer,output,interval")
    with tempfile.TemporaryDirectory() as name:
        folder, table = pathlib.Path(name), np.c_[values, random.normal(size=len(values))]
        np.savetxt(folder / "cases.csv", table, delimiter=",", header="a,b,y", comments="")
        for (form, conclusions), kind, reducer in itertools.product(
            forms.items(), (1, 2), REDUCERS
        ):
            if kind == 1 and form != "Mamdani":
                theirs = type1_tsk(values, conclusions)
            else:
                theirs = type2_system(values, kind, reducer, conclusions)
            apart = np.abs(ours(command, folder, kind, reducer, conclusions) - theirs)
            print(f"{form},{kind},{reducer},{apart[:, 0].max():.1e},{apart[:, 1:].max():.1e}")
            worst = np.maximum(worst, apart.max())
    return 0 if worst <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
