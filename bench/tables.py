"""Times reading a feature table against pandas, on one thread.

Usage: python bench/tables.py build/foschia TABLE.csv [COPIES]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas

ROUNDS = 7


def pandas_seconds(path):
    started = time.process_time()
    pandas.read_csv(path)
    return time.process_time() - started


def main(command, table, copies="10"):
    header, rows = Path(table).read_text().split("\n", 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_text(header + "\n" + rows * int(copies))
        peer = min(pandas_seconds(path) for _ in range(ROUNDS))
        recipe = Path(__file__).with_suffix(".lua")
        words = [command, "run", recipe, f"data={path}", f"rounds={ROUNDS}"]
        parsing, opening = map(float, subprocess.check_output(words).split())
    print(f"pandas {pandas.__version__}: {1000 * peer:.0f} ms")
    for name, seconds in (("parsing", parsing), ("opening for a study", opening)):
        print(f"{name}: {1000 * seconds:.0f} ms, {peer / seconds:.2f} times pandas' speed")


if __name__ == "__main__":
    main(*sys.argv[1:])
