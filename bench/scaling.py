"""Measures what docs/guides/long-studies.md promises, through the command.

Usage: scaling.py FOSCHIA again DATA       a finished study, run again
       scaling.py FOSCHIA kills DATA       kill -9 at 20 random moments, each then resumed
       scaling.py FOSCHIA ranks DATA       two ranks against one, a thread each
       scaling.py FOSCHIA dealing DATA     rank 0's cost for each task, and the ranks it can feed
       scaling.py FOSCHIA growth           ten times the rows, and ten times the features
       scaling.py FOSCHIA images FOLDER [COUNT [SIDE]]    (pip install numpy pillow)

`images` makes COUNT (70,000) distinct images, by warping those below FOLDER, and extracts and
audits a tenth of them and then all. Everything is written to a temporary folder, the cache too.
"""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MPIRUN = shlex.split(
    "mpirun --allow-run-as-root --oversubscribe --mca plm isolated --mca oob_tcp_if_include lo "
    "--mca pml ob1 --mca btl self,vader -n"
)
STUDY = ["run", "paes-rcs"]

# Reports the processor time of the main thread, which alone hands out tasks and collects them.
DEALING = """
local fos = require "foschia"
local args = fos.args { data = "", trials = 1 }
fos.compare { data = fos.dataset(args.data), trials = args.trials, quiet = true, models = {
  m = fos.pipeline { fos.extractor.radiomics(), fos.selector.tree { keep = 15 },
    fos.learner.rcs { search = fos.moea.paes { evaluations = 500 } } } } }
io.open("main-thread", "w"):write(io.open "/proc/thread-self/schedstat":read "n" / 1e9):close()
"""


class Cost(NamedTuple):
    wall: float
    processor: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.2f} s ({self.processor:.2f} s of processor), {self.megabytes:.0f} MB"


def start(*words):
    with open("log", "w") as log:
        return subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL, stderr=log)


def measure(*words):
    started = time.perf_counter()
    job = start(*words)
    _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(Path("log").read_text())
    wall = time.perf_counter() - started
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def same_results(first, second):
    if Path(first, "results.csv").read_bytes() != Path(second, "results.csv").read_bytes():
        sys.exit(f"{first} and {second} have different results")


def again(program, data):
    words = [program, *STUDY, f"data={data}", "--out"]
    first = measure(*words, "first")
    print(f"first: {first}")
    for name, out in [("into a new folder", "second"), ("into the same folder", "first")]:
        cost = measure(*words, out)
        same_results("first", out)
        print(f"{name}: {cost}; {cost.wall / first.wall:.1%} of the time")


def assert_whole(folder):
    for path in Path(folder).glob("**/*.*"):
        name = path.relative_to(folder)
        if path.suffix == ".json":
            json.loads(path.read_text())
        elif path.suffix == ".csv" and path.read_bytes() != Path("whole", name).read_bytes():
            sys.exit(f"{name} is not whole")


def kills(program, data):
    words = [program, *STUDY, f"data={data}", "trials=2", "--no-cache", "--out"]
    seconds, moments, killed = measure(*words, "whole").wall, random.Random(1), 0
    while killed < 20:
        job = start(*words, "broken")
        time.sleep(moments.uniform(0, seconds))
        job.kill()
        killed += job.wait() < 0
        assert_whole("broken")
        measure(*words, "broken")
        same_results("whole", "broken")
        shutil.rmtree("broken")
    print(f"{killed} runs were killed; each left whole files, and resumed to the same results")


def ranks(program, data):
    words = [program, *STUDY, f"data={data}", "--no-cache", "--threads", 1, "--out"]
    one, two = (measure(*MPIRUN, count, *words, count) for count in (1, 2))
    same_results("1", "2")
    print(f"one rank: {one}\ntwo ranks: {two}\n{one.wall / two.wall:.2f} times as fast")


def dealing(program, data):
    Path("recipe.lua").write_text(DEALING)
    seconds, fits = [], []
    for trials in (4, 44):
        words = [program, "run", "recipe.lua", f"data={data}", f"trials={trials}", "--out", trials]
        measure(*MPIRUN, 2, *words, "--no-cache", "--threads", 1)
        seconds.append(float(Path("main-thread").read_text()))
        fits.append(len(list(Path(str(trials), "models").iterdir())))
    cost = (seconds[1] - seconds[0]) / (fits[1] - fits[0])
    print(f"{1000 * cost:.2f} ms a task, so fits of one second keep {1 / cost:.0f} threads busy")


def write_table(path, rows, features):
    draws = random.Random(1)
    with open(path, "w") as file:
        print("patient,class", *(f"x{f}" for f in range(features)), sep=",", file=file)
        for row in range(rows):
            label = row // 4 % 3
            values = (f"{draws.gauss(label * (f < 5), 1):.4f}" for f in range(features))
            print(f"p{row // 4},c{label}", *values, sep=",", file=file)


def growth(program):
    costs = []
    for rows, features in [(3000, 100), (30000, 100), (3000, 1000)]:
        write_table("table.csv", rows, features)
        words = [*STUDY, "data=table.csv", "trials=1", "evaluations=5000", "--threads", 1]
        costs.append(measure(program, *words, "--no-cache"))
        ratio = costs[-1].processor / costs[0].processor
        print(f"{rows} rows, {features} features: {costs[-1]}; {ratio:.1f} times the first")


def write_images(sources, count, side):
    import numpy as np
    from PIL import Image, ImageDraw

    paths = sorted(p for p in Path(sources).rglob("*") if p.suffix in (".png", ".jpg"))
    originals = [Image.open(path).convert("L").resize((side, side), Image.BOX) for path in paths]
    mask = Image.new("L", (side, side))
    ImageDraw.Draw(mask).ellipse([0.4 * side] * 2 + [0.6 * side] * 2, fill=255)
    mask.save("mask.png")
    draws, middle, lines = np.random.default_rng(1), np.full(2, side / 2), ["image,mask,class"]
    Path("images").mkdir()
    for number in range(count):
        angle, source = draws.normal(0, 0.15), number % len(paths)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        turn *= draws.uniform(0.85, 1.15, 2)
        shift = middle - turn @ middle + draws.normal(0, side / 32, 2)
        warp = (*turn[0], shift[0], *turn[1], shift[1])
        image = originals[source].transform((side, side), Image.AFFINE, warp, Image.BILINEAR)
        image.save(f"images/{number}.png", compress_level=1)
        lines.append(f"images/{number}.png,mask.png,{paths[source].parent.name}")
    for size in (count // 10, count):
        Path(f"{size}.csv").write_text("\n".join(lines[: size + 1]) + "\n")


def images(program, sources, count=70000, side=256):
    count = int(count)
    # In a process of its own, since a child's peak memory starts from its parent's.
    if os.fork() == 0:
        write_images(sources, count, int(side))
        os._exit(0)
    os.wait()
    for command in ("extract", "audit"):
        costs = []
        for size in (count // 10, count):
            measure(program, "cache", "clear")
            costs.append(measure(program, command, f"{size}.csv"))
            print(f"{command} {size}: {costs[-1]}", flush=True)
        print(f"{costs[1].processor / costs[0].processor:.1f} times the processor time")


def main():
    measures = {f.__name__: f for f in (again, kills, ranks, dealing, growth, images)}
    if len(sys.argv) < 3 or sys.argv[2] not in measures:
        sys.exit(__doc__)
    program, name, *more = sys.argv[1:]
    program, *more = (Path(w).resolve() if Path(w).exists() else w for w in [program, *more])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        measures[name](program, *more)


if __name__ == "__main__":
    main()
