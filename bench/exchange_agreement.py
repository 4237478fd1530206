"""Check exchange files against fuzzylite, in both directions.

    python3 bench/exchange_agreement.py build/foschia export TABLE.csv ...
    python3 bench/exchange_agreement.py build/foschia import SYSTEM.fll ...

`export` fits each table, on its column `target` if it has one, and has fuzzylite run the exported
files on the table's rows. With pyfuzzylite installed, that runs the FLL too. `import` has both
programs run each system on a grid of its inputs.
"""

import csv
import io
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

try:
    import fuzzylite
except ImportError:
    fuzzylite = None

MOST_ROWS = 1000


def run(*words):
    words = [str(word) for word in words]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def peer_rows(system, *options):
    text = run("fuzzylite", "-i", system, "-of", "fld", "-decimals", 12, *options)
    return [line.split() for line in text.splitlines()]


def predict(foschia, model, rows, folder):
    with open(folder / "rows.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    text = run(foschia, "predict", model, folder / "rows.csv", "answer=always")
    return list(csv.DictReader(io.StringIO(text)))


def inputs_and_classes(fll):
    """The names that the file's identifiers stand for, and the inputs' ranges."""
    texts = dict(re.findall(r'foschia: (\w+) stands for "(.*)"', fll))
    found = re.findall(r"InputVariable: (\w+)\n.*\n  range: (\S+) (\S+)", fll)
    ranges = {unquote(texts.get(name, name)): (float(a), float(b)) for name, a, b in found}
    terms = re.findall(r"term: (\w+)", fll.split("OutputVariable")[1])
    return ranges, [unquote(texts.get(term, term)) for term in terms]


def python_answers(fll, rows):
    engine, answers = fuzzylite.FllImporter().from_string(fll), []
    for row in rows:
        for variable, value in zip(engine.input_variables, row, strict=True):
            variable.value = value
        engine.process()
        answers.append(engine.output_variables[0].value.item())
    return answers


def check_export(foschia, path, sets, folder):
    with open(path, newline="") as file:
        table = list(csv.DictReader(file))
    is_number, model = "target" in table[0], folder / "model"
    options = [f"sets={sets}", "folds=none", *(["target=target"] if is_number else [])]
    run(foschia, "fit", path, *options, "--threads", 1, "--out", model)
    fll = run(foschia, "export", model, "format=fll")
    ranges, classes = inputs_and_classes(fll)
    rows = [[float(case[name]) for name in ranges] for case in table[:MOST_ROWS]]
    if is_number:  # beyond its range a slope goes on, as `export` says
        ends = list(ranges.values())
        rows = [row for row in rows if all(a <= row[i] <= b for i, (a, b) in enumerate(ends))]
    (folder / "rows.fld").write_text("".join(" ".join(map(repr, row)) + "\n" for row in rows))
    own = predict(foschia, model, [list(ranges), *rows], folder)
    answers = {"pyfuzzylite": python_answers(fll, rows)} if fuzzylite else {}
    for form in "fll", "fis", "fcl":
        system = folder / f"system.{form}"
        system.write_text(run(foschia, "export", model, f"format={form}"))
        answers[form] = [float(row[-1]) for row in peer_rows(system, "-d", folder / "rows.fld")[1:]]
    for peer, values in answers.items():
        pairs = zip(own, values, strict=True)
        pairs = [(a["predicted"], b) for a, b in pairs if "no rule" not in a["reason"].lower()]
        if is_number:
            spread = statistics.pstdev(float(case["target"]) for case in table)
            worst = max(abs(float(a) - b) for a, b in pairs) / spread
            result = f"differ by {worst:.1e} standard deviations at most"
        else:
            wrong = sum(not b > 0.5 or a != classes[round(b) - 1] for a, b in pairs)
            result = f"differ in {wrong} classes"
        print(f"{Path(path).stem} {sets} {peer}: {len(pairs)} rows {result}")


def check_import(foschia, path, folder):
    try:
        ranges, _ = inputs_and_classes(run(foschia, "export", path, "format=fll"))
    except subprocess.CalledProcessError as refusal:
        print(refusal.stderr.strip())
        return
    names, *rows = peer_rows(path, "-values", 200, "-scope", "AllVariables")
    name_of = {re.sub(r"[^\w.]", "", name): name for name in ranges}  # as fuzzylite spells them
    header = [name_of.get(name, name) for name in names]
    own = predict(foschia, path, [row[:-1] for row in [header, *rows]], folder)
    pairs = [(a, float(b[-1])) for a, b in zip(own, rows, strict=True) if not a["reason"]]
    values = [value for _, value in pairs]
    worst = max(abs(float(a["predicted"]) - b) for a, b in pairs) / (max(values) - min(values))
    print(f"{path}: {len(pairs)} rows differ by {worst:.1e} of the answers' range at most")


def main():
    foschia, direction, *paths = sys.argv[1:]
    for path in paths:
        for sets in ("triangle", "gaussian") if direction == "export" else (None,):
            with tempfile.TemporaryDirectory() as folder:
                if sets:
                    check_export(foschia, path, sets, Path(folder))
                else:
                    check_import(foschia, path, Path(folder))


if __name__ == "__main__":
    main()
