"""Times reading and writing tables against polars, pyarrow and pandas, on one thread.

Every time is the median of several rounds. Each table that Foschia has read and written again must
hold the same cells, as Python's csv module and float() read them.

Usage: python bench/tables.py build/foschia [CELLS ...]
"""

import csv
import os
import subprocess
import sys
import tempfile
import timeit
from itertools import islice
from pathlib import Path
from statistics import median
from time import process_time

os.environ["POLARS_MAX_THREADS"] = "1"

import numpy
import pandas
import polars
import pyarrow.csv

CHECKED_ROWS = 2000
KINDS = ("short", "long", "short, wide", "long, wide", "text", "exponents", "large")
WORDS = numpy.array(["left", "right", "both, or neither", 'said "no"', "Zürich", "two\nlines"])
ONE_THREAD = pyarrow.csv.ReadOptions(use_threads=False)
WITH_LINES = pyarrow.csv.ParseOptions(newlines_in_values=True)


def make_table(kind, cells):
    random = numpy.random.default_rng(1)
    width = 1000 if "wide" in kind else 10
    values = random.normal(size=(cells // width, width))
    values *= {"exponents": 1e-7, "large": 1e9}.get(kind, 1)
    table = polars.from_numpy(values.round(4) if "short" in kind or kind == "text" else values)
    table = table.rename(lambda name: name.replace("column_", "f"))
    if "text" in kind:
        words = {f"f{at}": random.choice(WORDS, len(table)) for at in range(1, 4)}
        table = table.with_columns(**{name: polars.Series(own) for name, own in words.items()})
        table = table.with_columns(id=polars.Series([f"case-{row}" for row in range(len(table))]))
    return table.with_columns(polars.Series("class", random.choice(["yes", "no"], len(table))))


def cells_of(path):
    def value(cell):
        return float(cell) if cell[0] in "-0123456789" else cell

    with path.open(newline="", encoding="utf-8") as file:
        return [list(map(value, row)) for row in islice(csv.reader(file), CHECKED_ROWS)]


def compare(command, kind, cells, folder):
    rounds = 31 if cells <= 100_000 else 11 if cells <= 1_000_000 else 5

    def seconds(work):
        return median(timeit.repeat(work, timer=process_time, repeat=rounds, number=1))

    table, path, copy = make_table(kind, cells), Path(folder, "table.csv"), Path(folder, "copy.csv")
    table.write_csv(path)
    recipe = Path(__file__).with_suffix(".lua")
    words = [command, "run", recipe, f"data={path}", f"copy={copy}", f"rounds={rounds}"]
    parsing, opening, writing = map(float, subprocess.check_output(words).split())
    assert cells_of(copy) == cells_of(path)
    options = WITH_LINES if "text" in kind else None
    readers = [
        seconds(lambda: polars.read_csv(path)),
        seconds(lambda: pyarrow.csv.read_csv(path, ONE_THREAD, options)),
        seconds(lambda: pandas.read_csv(path)),
    ]
    arrow = table.to_arrow()
    writer = min(
        seconds(lambda: table.write_csv(copy)), seconds(lambda: pyarrow.csv.write_csv(arrow, copy))
    )
    ratios = [peer / parsing for peer in readers] + [min(readers) / opening, writer / writing]
    print(f"{kind:12} {cells:9} {1000 * parsing:7.1f}", *(f"{ratio:7.2f}" for ratio in ratios))


def main(command, *sizes):
    print(*(f"{peer.__name__} {peer.__version__}" for peer in (polars, pyarrow, pandas)))
    print("Ratios of parsing to each peer; of opening for a study and of writing, to the fastest.")
    print("table            cells      ms  polars pyarrow  pandas opening writing")
    with tempfile.TemporaryDirectory() as folder:
        for cells in map(int, sizes or (100_000, 1_000_000, 10_000_000)):
            for kind in KINDS:
                compare(command, kind, cells, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
