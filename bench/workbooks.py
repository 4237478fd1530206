"""Times one thread reading a workbook and a .csv.gz against pandas, calamine, polars and pyarrow.

Usage: python bench/workbooks.py build/foschia [ROWS COLUMNS]
Needs pandas, polars, pyarrow, python-calamine and XlsxWriter.
"""

import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from statistics import median
from time import process_time

os.environ["POLARS_MAX_THREADS"] = "1"

import numpy
import pandas
import polars
import pyarrow.csv
from python_calamine import CalamineWorkbook

ROUNDS = 11
ONE_THREAD = pyarrow.csv.ReadOptions(use_threads=False)


def main(command, rows="1000", columns="1000"):
    values = numpy.random.default_rng(1).normal(size=(int(rows), int(columns)))
    table = pandas.DataFrame(values).add_prefix("f")
    with tempfile.TemporaryDirectory() as folder:
        book, packed = Path(folder, "table.xlsx"), Path(folder, "table.csv.gz")
        table.to_excel(book, index=False, engine="xlsxwriter")
        table.to_csv(packed, index=False)
        peers = {
            book: {
                "pandas on calamine": lambda: pandas.read_excel(book, engine="calamine"),
                "calamine alone": lambda: CalamineWorkbook.from_path(book).get_sheet_by_index(0),
            },
            packed: {
                "pandas": lambda: pandas.read_csv(packed),
                "polars": lambda: polars.read_csv(packed),
                "pyarrow": lambda: pyarrow.csv.read_csv(packed, ONE_THREAD),
            },
        }
        recipe = Path(__file__).with_name("tables.lua")
        for path, readers in peers.items():
            words = [command, "run", recipe, f"data={path}", f"rounds={ROUNDS}"]
            own = float(subprocess.check_output(words).split()[0])
            for name, read in readers.items():
                peer = median(timeit.repeat(read, timer=process_time, repeat=ROUNDS, number=1))
                print(f"{path.name}: {1000 * own:.0f} ms, {peer / own:.2f} times as fast as {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
