"""Times every subcommand and plugin at three sizes, and the main kernels against the machine.

    pip install numpy scipy SimpleITK pandas scikit-learn; apt-get install time
    python bench/sweep.py build [PATTERN] [--keep FOLDER] [--axis UNIT] [--larger] [--peers]

Prints Markdown: processor time on one thread without the cache, peak memory, and the growth from
the usual size to ten times that. A run of under 0.2 s is the best of three. PATTERN picks
rows by a regular expression. Exits with 1 if a command or plugin has no row.
--larger goes on to 300,000 rows, and --peers times the fastest peer in sweep_peers.py instead of
the growth.
"""

import argparse
import contextlib
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from sweep_inputs import case, folder, images, planes, points, table

MOST_GROWTH = 12
RECIPE = Path(__file__).resolve().with_suffix(".lua")
ELSEWHERE = {"layer": "vgg16.py", "learner.network": "vgg16.py", "executor": "scaling.py ranks"}
ELSEWHERE |= {"segmenter.network": "unet.py", "reader.xlsx": "workbooks.py"}
ENDINGS = {"png": ".png", "jpeg": ".jpg", "tiff": ".tif", "nifti": ".nii.gz", "nrrd": ".nrrd"}
ENDINGS |= {"dicom": ".dcm", "mat": ".mat", "metaimage": ".mha"}

# Of the learners that do not predict classes alone
OUTCOMES = {name: ["number"] for name in ("tsk", "mamdani", "mean")} | {"hazards": ["survival"]}
OUTCOMES |= {"lasso": ["classes", "number", "survival"], "forest": ["classes", "survival"]}


class Axis(NamedTuple):
    unit: str
    sizes: tuple[int, ...]  # small, usual, and ten times that
    make: Callable  # the input of a size


ROWS = Axis("rows", (300, 3000, 30000), table)
MANY_ROWS = Axis("rows", (3000, 30000, 300000), partial(table, features=10, form="short"))
FEATURES = Axis("features", (10, 100, 1000), partial(table, 600))
IMAGES = Axis("images", (30, 100, 1000), images)
SERIES = Axis("images", (12, 20, 200), images)
POINTS = Axis("points", (6000, 60000, 600000), points)
ONCE = Axis("", (1,), str)


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


class Row(NamedTuple):
    name: str
    through: str
    axis: Axis
    run: Callable[..., Cost]  # on an input


def measure(*words, source=os.devnull):
    """GNU time gives the memory, since a child of ours would count this process' as its own."""
    timed = ["time", "--format=%M", "--output=peak", *map(str, words)]
    with open(source) as given, open("output", "w") as output, open("log", "w") as log:
        job = subprocess.Popen(timed, stdin=given, stdout=output, stderr=log)
        _, job.returncode, usage = os.wait4(job.pid, 0)
    if job.returncode:
        sys.exit(f"{' '.join(timed[3:])}\n{Path('log').read_text()}")
    megabytes = int(Path("peak").read_text()) * 1024 / 1e6
    return Cost(usage.ru_utime + usage.ru_stime, megabytes, Path("output").read_text())


def foschia(*words, out=None):
    if out:
        shutil.rmtree(out, ignore_errors=True)
    return measure("foschia", *words, "--threads=1", "--no-cache", *(["--out", out] if out else []))


def fit(data, *words):
    return foschia("fit", data, *words, out=f"{data}.fit")


def fitted(data):
    if not Path(f"{data}.fit").exists():
        fit(data)
    return f"{data}.fit"


def apply(command, usual, *words, out=None):
    return lambda data: foschia(command, fitted(usual()), data, *words, out=out)


def recipe(name, *words):
    return lambda data: foschia("run", name, f"data={data}", "trials=1", *words, out="out")


def new_plugin(_):
    shutil.rmtree("bell", ignore_errors=True)
    return measure("foschia", "new", "set", "bell")


def command_rows():
    usual_table, usual_images = partial(table, 3000), partial(images, 100)
    others = ROWS._replace(make=partial(table, cohort=1))
    brief = "evaluations=2000"
    for name, axis, run in (
        ("extract", IMAGES, partial(foschia, "extract")),
        ("audit", IMAGES, partial(foschia, "audit", out="out")),
        ("segment", SERIES, partial(foschia, "segment", out="out")),
        ("fit", ROWS, fit),
        ("fit", FEATURES, fit),
        ("fit", IMAGES, fit),
        ("predict", others, apply("predict", usual_table)),
        ("predict coverage=0.9", others, apply("predict", usual_table, "coverage=0.9")),
        ("predict", IMAGES, apply("predict", usual_images)),
        (
            "evaluate coverage=0.9",
            others,
            apply("evaluate", usual_table, "coverage=0.9", out="out"),
        ),
        ("explain", others, apply("explain", usual_table)),
        ("explain", IMAGES, apply("explain", usual_images, out="out")),
        ("export", FEATURES, lambda data: foschia("export", fitted(data))),
        ("report", ROWS, lambda data: foschia("report", fitted(data), out="out")),
        ("run paes-rcs " + brief, ROWS, recipe("paes-rcs", brief)),
        ("run astrocytoma", SERIES, recipe("astrocytoma", "channel=1", "folds=2")),
        (
            "predict IMAGE MASK",
            ONCE,
            lambda _: foschia("predict", fitted(images(100)), *case(0)[:2]),
        ),
        ("maps IMAGE MASK", ONCE, lambda _: foschia("maps", *case(0)[:2], out="out")),
        ("index", IMAGES._replace(make=folder), partial(foschia, "index")),
        ("help", ONCE, lambda _: measure("foschia", "help")),
        ("plugins", ONCE, lambda _: measure("foschia", "plugins")),
        ("cache", ONCE, lambda _: measure("foschia", "cache")),
        ("new", ONCE, new_plugin),
        ("check set.triangle", ONCE, lambda _: measure("foschia", "check", "set.triangle")),
    ):
        yield Row(name, "command", axis, run)


def estimator_row():
    program = """if True:
        import sys, time, foschia, pandas
        frame = pandas.read_csv(sys.argv[1])
        model = foschia.RuleClassifier(n_jobs=1, random_state=1)
        x, started = frame.filter(regex="^x"), time.process_time()
        model.fit(x, frame["class"]).predict(x)
        print(time.process_time() - started)"""
    command = "env", "OMP_NUM_THREADS=1", sys.executable, "-c", program
    return Row("RuleClassifier", "Python", ROWS, lambda data: own_time(measure(*command, data)))


def own_time(cost, read=lambda output: float(output.split()[0])):
    """The time that a program gives for its work alone, in place of its process'."""
    return cost._replace(seconds=read(cost.output))


def through_lua(plugin, data, outcome="classes"):
    words = f"plugin={plugin}", f"data={data}", f"outcome={outcome}"
    return own_time(foschia("run", RECIPE, *words))


def read_image(path):
    cost = measure("reading", "image", path)
    # matio's child outlives a read, so only the whole process counts it. That reads twice.
    return cost._replace(seconds=cost.seconds / 2) if path.endswith(".mat") else own_time(cost)


def cluster(name, path):
    return own_time(measure("clustering", json.dumps(name), 3, source=path))


@cache
def evaluations(rows, inference):
    return measure("evaluation", rows, inference, 2)


def evaluate_rules(inference, shape, kind, rows):
    cost = evaluations(rows, inference)
    lines = csv.reader(cost.output.splitlines())
    return cost._replace(seconds=1e-6 * next(float(x[3]) for x in lines if x[1:3] == [shape, kind]))


def extract_in_memory(index):
    def read(output):
        found = json.loads(output)
        return found["slices"] * found["in_memory"] / 1e3

    return own_time(measure("extraction", index), read)


def lua_axes(kind, name):
    if kind == "reader":
        form = {"csv": "short", "keel": "keel"}.get(name)
        short = MANY_ROWS._replace(make=partial(table, features=10, form=form))
        return {"csv": [short, ROWS], "keel": [short]}.get(name, [])
    if kind in ("learner", "selector", "transformer", "candidates"):
        return [ROWS, FEATURES]
    of_images = {"extractor": IMAGES, "filter": IMAGES, "perturbation": IMAGES, "segmenter": SERIES}
    return [(of_images | {"cohort": IMAGES._replace(make=str)}).get(kind, ROWS)]


def plugin_rows(plugin):
    kind, name = plugin.split(".")
    outcomes = OUTCOMES.get(name, ["classes"]) if kind == "learner" else ["classes"]
    for outcome, axis in product(outcomes, lua_axes(kind, name)):
        run = partial(through_lua, plugin, outcome=outcome)
        if outcome == "classes":
            yield Row(plugin, "Lua", axis, run)
        else:
            own = axis._replace(make=partial(axis.make, outcome=outcome))
            yield Row(f"{plugin} {outcome}", "Lua", own, run)
    counted = ROWS._replace(make=int)
    if kind == "reader" and name in ENDINGS:
        stack = Axis("slices' pixels", (4, 16, 160), partial(planes, ending=ENDINGS[name]))
        yield Row(plugin, "C", stack, read_image)
    elif kind == "clusterer":
        yield Row(plugin, "C", POINTS, partial(cluster, name))
    elif kind == "inference":
        yield Row(plugin, "C", counted, partial(evaluate_rules, name, "triangle", "type1"))
    elif kind == "set" and name != "lua":
        is_over = name in ("interval", "general", "nonsingleton", "blurred")
        pair = ("triangle", name) if is_over else (name, "type1")
        yield Row(plugin, "C", counted, partial(evaluate_rules, "max_matching", *pair))
    elif plugin == "extractor.radiomics":
        yield Row(plugin, "C", IMAGES, extract_in_memory)


def best(run, given):
    started = time.perf_counter()
    first = run(given)
    is_quick = time.perf_counter() - started < 0.2
    return min([first] + [run(given) for _ in range(2 * is_quick)])


def figure(value):
    return f"{float(f'{value:.3g}'):,g}"


def print_row(row):
    costs = [best(row.run, row.axis.make(size)) for size in row.axis.sizes]
    cells = [figure(1e3 * cost.seconds) for cost in costs]
    sizes, growth = "", ""
    if row.axis is ONCE:
        cells = ["", *cells, ""]
    else:
        sizes = f"{row.axis.sizes[0]:,}; {row.axis.sizes[1]:,} {row.axis.unit}"
        ratio = costs[2].seconds / max(costs[1].seconds, 1e-7)
        growth = f"**{ratio:.1f}**" if ratio > MOST_GROWTH else f"{ratio:.1f}"
    cells = [f"`{row.name}`", row.through, sizes, *cells, growth, f"{costs[-1].megabytes:.0f}"]
    print("|", " | ".join(cells), "|", flush=True)


def print_peers(rows):
    from sweep_peers import OUTRUN, PEERS, fastest  # only this needs them

    print("| What | Size | ms | Fastest peer | Its ms | Ratio |\n|---|---|--:|---|--:|--:|")
    for row in (row for row in rows if row.name in PEERS and row.through == "Lua"):
        OUTRUN.clear()
        for size in row.axis.sizes:
            given = row.axis.make(size)
            own, (seconds, peer) = best(row.run, given).seconds, fastest(row.name, given)
            cells = [f"{size:,} {row.axis.unit}", figure(1e3 * own), peer, figure(1e3 * seconds)]
            print(f"| `{row.name}` |", " | ".join(cells), f"| {seconds / own:.1f} |", flush=True)


def enlarged(row):
    """Tables of 3,000 to 300,000 rows, with ten features."""
    if row.axis.sizes != ROWS.sizes or row.axis.make is int:
        return row
    make = partial(row.axis.make, features=10, form="short")
    return row._replace(axis=MANY_ROWS._replace(make=make))


def print_limits():
    volume, text = planes(160, ".nii.gz"), MANY_ROWS.make(300000)
    limits = json.loads(measure("limits", volume).output)
    pixels = 160 * 256 * 256
    # A row of evaluation.c: about 63 conditions of 6 operations, 42 products, and 4 for each rule.
    operations = 3000 * (63 * 6 + 42 + 21 * 4)
    rules = evaluate_rules("max_matching", "triangle", "type1", 3000)
    # For each point and cluster, 9: a squared distance, its reciprocal, a share, and two sums.
    means = cluster("cmeans", points(60000))
    sweeps = int(means.output.split()[1])
    kernels = (
        ("Reading .nii.gz", 2 * pixels, best(read_image, volume), "inflate"),
        ("Opening a table", Path(text).stat().st_size, through_lua("reader.csv", text), "fresh"),
        ("Radiomics of slices", 2 * 100 * 256 * 256, extract_in_memory(images(100)), "memory"),
        ("Evaluating rules", operations, rules, "vector"),
        ("A sweep of c-means", 60000 * 3 * 9 * sweeps, means, "vector"),
    )
    words = {
        "inflate": "GB/s from libdeflate, on that file",
        "fresh": "GB/s copied into fresh memory",
        "memory": "GB/s read from memory",
        "vector": "billion unfused vector operations a second",
    }
    print("\n| Kernel | Its rate | The limit | Share |\n|---|---|---|---|")
    for name, amount, cost, limit in kernels:
        rate, most = amount / cost.seconds / 1e9, limits[limit] / 1e9
        print(f"| {name} | {figure(rate)} | {figure(most)} {words[limit]} | {rate / most:.0%} |")


def sweep(given):
    listed = measure("foschia", "plugins").output.splitlines()
    plugins = [".".join(line.split()[:2]) for line in listed]
    reference = measure("foschia", "help", "--format=markdown").output
    commands = re.findall(r"^### foschia (\w+)", reference, re.M)
    here = [name for name in plugins if not {name, name.split(".")[0]} & ELSEWHERE.keys()]
    rows = [*command_rows(), estimator_row()]
    rows += [row for plugin in here for row in plugin_rows(plugin)]
    chosen = [
        enlarged(row) if given.larger else row
        for row in rows
        if re.search(given.pattern, row.name) and given.axis in (None, row.axis.unit)
    ]
    if given.peers:
        print_peers(chosen)
        return
    print("| What | Through | Small; usual | Small, ms | Usual | Ten times | Growth | Peak MB |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    for row in chosen:
        print_row(row)
    if re.search(given.pattern, "limits"):
        print_limits()
    print("\nTimed elsewhere:", "; ".join(f"{name}, by {by}" for name, by in ELSEWHERE.items()))
    forgotten = {*commands, *here} - {row.name.split()[0] for row in rows}
    if forgotten or not plugins or not commands:
        sys.exit(f"No row times {', '.join(sorted(forgotten)) or 'anything that was listed'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--keep", help="a folder that keeps the inputs, for a profiler or a rerun")
    parser.add_argument("--axis", help="only the rows whose sizes count these, such as features")
    parser.add_argument("--larger", action="store_true")
    parser.add_argument("--peers", action="store_true")
    given = parser.parse_args()
    build = given.build.resolve()
    os.environ["PATH"] = f"{build}:{build / 'bench'}:{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = str(build / "site")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        os.makedirs(given.keep or scratch, exist_ok=True)
        with contextlib.chdir(given.keep or scratch):
            sweep(given)


if __name__ == "__main__":
    main()
