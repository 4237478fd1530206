"""Check that a fixed rule base means the same in Foschia as in Ex-Fuzzy.

    python3 -m venv ~/peers
    ~/peers/bin/pip install ex-fuzzy
    ~/peers/bin/python bench/exfuzzy_agreement.py build/foschia TABLE.csv ...

A table has numeric features, a `class` column and perhaps a `fold` column. Each feature gets three
trapezoids at its quantiles, and 20 rules are drawn at random. Both programs weigh them on the even
rows and classify all rows, for type-1 and interval type-2 sets and each of the three weight modes.
Prints CSV with the largest differences, and fails if one is above 1e-6 or a prediction differs.

Where two classes score within 1e-6 of each other, either may win: Foschia computes in single
precision. Such rows are counted as ties, and must go to one of those classes.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from ex_fuzzy import eval_rules, fuzzy_sets, rules

TOLERANCE = 1e-6
TERMS = ["low", "medium", "high"]
WEIGHT_MODES = ["dominance", "none", "tuned"]  # in the order of Ex-Fuzzy's ds_mode
RULE_COUNT = 20
EVERYWHERE = ["-inf", 0, 0, "inf"]

# Fits each learner of a job on the even rows, and prints its rules and its scores for all rows.
RECIPE = """
local fos = require "foschia"
local native = require "foschia.native"
local args = fos.args { job = "", table = "" }
local job = native.json_decode(assert(io.open(args.job)):read "a")
local sheet = native.read_sheet(args.table)
local all = native.new_table(sheet:rows(), sheet:names())
all:read_numbers(sheet, require("foschia.base.lists").range(#sheet:names()))
local rows, even = {}, {}
for row = 1, all:rows() do
  rows[row], even[(row + 1) // 2] = row, (row - 1) // 2 * 2 + 1
end
all:label(job.classes, job.labels, rows)
local results = {}
for index, params in ipairs(job.learners) do
  local model = native.fit(fos.learner.written(params), all:take(even), 1)[1]
  local scores, listed = model:apply(all), {}
  for row = 1, all:rows() do
    listed[row] = { scores:row(row) }
  end
  results[index] = { rules = model:save(job.classes).rules, scores = listed }
end
print(native.json_encode(results))
"""


@dataclass
class Rule:
    terms: list  # of each feature: a term's index, or -1
    consequent: int
    weight: float


class Study:
    def __init__(self, command, path, interval):
        table = pd.read_csv(path).dropna()
        self.features = table.drop(columns=["class", "fold"], errors="ignore").astype(float)
        self.labels, classes = pd.factorize(table["class"].astype(str), sort=True)
        self.classes = list(classes)
        self.command, self.interval = command, interval
        self.values = self.features.to_numpy()
        self.terms = {name: self.partition(self.features[name]) for name in self.features}
        self.rules = self.draw_rules(np.random.default_rng(1))

    @staticmethod
    def partition(column):
        """Three pairs of a lower and an upper trapezoid."""
        knots = np.quantile(np.unique(column), np.linspace(0, 1, 6))
        padded = np.concatenate([knots[:1], knots, knots[-1:]])
        uppers = [padded[2 * term : 2 * term + 4].tolist() for term in range(len(TERMS))]
        return [([(a + b) / 2, b, c, (c + d) / 2], [a, b, c, d]) for a, b, c, d in uppers]

    def draw_rules(self, random):
        """Distinct rules that each cover a training row of their class, ordered by class."""
        drawn = {}
        while len(drawn) < RULE_COUNT:
            consequent = len(drawn) % len(self.classes)
            row = 2 * random.choice(np.flatnonzero(self.labels[::2] == consequent))
            terms = [-1] * len(self.terms)
            for feature in random.choice(len(terms), random.integers(1, 4), replace=False):
                tops = [sum(upper[1:3]) / 2 for _, upper in list(self.terms.values())[feature]]
                terms[feature] = int(np.argmin(np.abs(tops - self.values[row, feature])))
            drawn.setdefault(tuple(terms), Rule(terms, consequent, random.uniform(0.1, 1)))
        return sorted(drawn.values(), key=lambda rule: rule.consequent)

    def their_variable(self, name):
        domain = [self.features[name].min(), self.features[name].max()]
        sets = [
            fuzzy_sets.IVFS(term, lower, upper, domain)
            if self.interval
            else fuzzy_sets.FS(term, upper, domain)
            for term, (lower, upper) in zip(TERMS, self.terms[name], strict=True)
        ]
        return fuzzy_sets.fuzzyVariable(name, sets)

    def their_model(self, mode):
        variables = [self.their_variable(name) for name in self.terms]
        by_class = [[] for _ in self.classes]
        for rule in self.rules:
            by_class[rule.consequent].append(rules.RuleSimple(rule.terms))
            if WEIGHT_MODES[mode] == "tuned":
                by_class[rule.consequent][-1].weight = rule.weight
        kind = rules.RuleBaseT2 if self.interval else rules.RuleBaseT1
        model = rules.MasterRuleBase(
            [kind(variables, own) for own in by_class], ds_mode=mode, allow_unknown=True
        )
        eval_rules.evalRuleBase(model, self.values[::2], self.labels[::2]).add_rule_weights()
        return model

    def our_term(self, lower, upper):
        return {"lower": lower, "upper": upper} if self.interval else upper

    def our_learner(self, variables, written, weights):
        interval = {"plugin": "interval", "params": {"over": "trapezoid"}}
        return {
            "variables": variables,
            "rules": written,
            "sets": interval if self.interval else "trapezoid",
            "inference": {"plugin": "dominance", "params": {"weights": weights}},
        }

    def our_model(self, mode):
        variables = {
            name: {term: self.our_term(*pair) for term, pair in zip(TERMS, pairs, strict=True)}
            for name, pairs in self.terms.items()
        }
        written = []
        for rule in self.rules:
            named = zip(self.terms, rule.terms, strict=True)
            when = {name: TERMS[term] for name, term in named if term >= 0}
            written.append({"when": when, "class": self.classes[rule.consequent]})
            if WEIGHT_MODES[mode] == "tuned":
                written[-1]["weight"] = rule.weight
        return self.run([self.our_learner(variables, written, WEIGHT_MODES[mode])])[0]

    def our_memberships(self, name, pairs):
        """Each term's mean of its bounds, as its score over that of a term that always holds."""
        written = [
            {"when": {name: term}, "class": consequent}
            for term, consequent in zip(["measured", "always"], self.classes, strict=False)
        ]
        always = self.our_term(EVERYWHERE, EVERYWHERE)
        variables = [{name: {"measured": self.our_term(*pair), "always": always}} for pair in pairs]
        results = self.run([self.our_learner(own, written, "none") for own in variables])
        scores = np.array([result["scores"] for result in results])
        return scores[:, :, 1] / scores[:, :, 2]

    def run(self, learners):
        job = {"classes": self.classes, "labels": (self.labels + 1).tolist(), "learners": learners}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "recipe.lua").write_text(RECIPE)
            Path(folder, "job.json").write_text(json.dumps(job))
            self.features.to_csv(Path(folder, "table.csv"), index=False)
            command = [self.command, "run", "recipe.lua", "job=job.json", "table=table.csv"]
            return json.loads(subprocess.check_output(command, cwd=folder))

    def membership_error(self):
        worst = 0
        for name, pairs in self.terms.items():
            sets = self.their_variable(name).get_linguistic_variables()
            theirs = np.array([term.membership(self.features[name].to_numpy()) for term in sets])
            ours = self.our_memberships(name, pairs)
            if self.interval:
                upper = self.our_memberships(name, [(upper, upper) for _, upper in pairs])
                ours = np.stack([2 * ours - upper, upper], axis=-1)
            worst = max(worst, np.abs(ours - theirs).max())
        return worst

    def compare(self, mode):
        theirs, ours = self.their_model(mode), self.our_model(mode)
        dominance = [
            rule["weight"] if mode == 0 else rule["support"] * rule["confidence"][drawn.consequent]
            for rule, drawn in zip(ours["rules"], self.rules, strict=True)
        ]
        their_dominance = [np.mean(rule.score) for rule in theirs.get_rules()]

        votes = theirs.compute_association_degrees(self.values)
        consequents = np.array([rule.consequent for rule in self.rules])
        their_scores = np.stack(
            [votes[:, consequents == index].max(axis=1) for index in range(len(self.classes))], 1
        )
        totals = their_scores.sum(axis=1, keepdims=True)
        shares = their_scores / np.where(totals > 0, totals, 1)
        listed = np.array(ours["scores"])
        predicted = listed[:, 0].astype(int) - 1  # -1 if uncovered, as in Ex-Fuzzy
        differs = predicted != theirs.winning_rule_predict(self.values)
        behind = their_scores.max(axis=1) - their_scores[np.arange(len(shares)), predicted]
        tied = differs & (predicted >= 0) & (totals[:, 0] > 0) & (behind <= TOLERANCE)
        return {
            "dominance": np.abs(np.subtract(dominance, their_dominance)).max(),
            "class_scores": np.abs(listed[:, 1:] * totals - their_scores).max(),
            "rows": len(predicted),
            "uncovered": int((predicted < 0).sum()),
            "ties": int(tied.sum()),
            "different": int((differs & ~tied).sum()),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("foschia", type=Path)
    parser.add_argument("tables", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(f"Ex-Fuzzy {version('ex-fuzzy')}", file=sys.stderr)

    found = []
    for path, interval in itertools.product(arguments.tables, [False, True]):
        study = Study(arguments.foschia.absolute(), path, interval)
        about = {"table": path.stem, "sets": "interval" if interval else "type1"}
        about["memberships"] = study.membership_error()
        for mode, weights in enumerate(WEIGHT_MODES):
            found.append({**about, "weights": weights, **study.compare(mode)})
    found = pd.DataFrame(found)
    found.to_csv(sys.stdout, index=False, float_format="%.1e")
    errors = found[["memberships", "dominance", "class_scores"]].to_numpy()
    return 0 if (errors <= TOLERANCE).all() and not found["different"].any() else 1


if __name__ == "__main__":
    sys.exit(main())
