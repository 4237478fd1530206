import os
import pathlib
import pickle
import re

import foschia
import numpy as np
import pandas as pd
import pytest

QUICK = foschia.moea.anneal(evaluations=600)


@pytest.fixture
def table(cohort):
    return cohort.drop(columns="ki67").rename(columns={"grade": "class"})


@pytest.fixture
def scans():
    """Bright discs on noise, which are rough in one class."""
    random, (y, x) = np.random.default_rng(2), np.mgrid[:48, :48]
    masks = [np.hypot(x - 24, y - 22) < 7 + number % 5 for number in range(12)]
    images = [
        (random.normal(60, 5, x.shape) + mask * random.normal(120, 3 + 20 * (at % 2), x.shape))
        .clip(0, 255)
        .astype(np.uint8)
        for at, mask in enumerate(masks)
    ]
    return {"image": images, "mask": masks, "class": ["smooth", "rough"] * 6}


def test_a_study_of_a_frame_is_the_command_s(table, command):
    table.to_csv("table.csv", index=False)
    command("fit", "table.csv", "learner=tree", "folds=3", "--seed", "4", "--out", "theirs")
    study = foschia.fit(table, learner="tree", folds=3, seed=4)
    assert sorted(os.listdir()) == ["table.csv", "theirs"]
    theirs = pd.read_csv("theirs/results.csv", float_precision="round_trip")
    assert study.results["test_accuracy"].tolist() == theirs["test_accuracy"].tolist()
    assert study.model._text == pathlib.Path("theirs/model.json").read_bytes()
    shown = study._repr_html_()
    assert shown.startswith("<iframe sandbox") and shown.count("<") == 2

    folder, copy = study.folder, pickle.loads(pickle.dumps(study))
    study.save("kept")
    del study
    assert not folder.exists()
    assert copy.summary == pathlib.Path("kept/summary.txt").read_text()
    with pytest.raises(foschia.ParameterError, match="not empty"):
        copy.save("kept")


def test_a_model_predicts_and_is_never_scored_on_its_own_patients(table):
    table["class"] = table["class"].map({"high": "=high|4", "low": "007x"})
    training, test = table[:120], table[120:]
    study = foschia.fit(training, search=QUICK, folds="none", coverage=0.9, out="run")
    predicted = foschia.predict(study, test)
    assert list(predicted.index) == list(test.index)
    assert {"=high|4", "007x"} <= set(predicted["predicted"])
    assert {name for own in predicted["set"] for name in own} == {"=high|4", "007x"}
    assert len(foschia.predict("run", test, per="patient")) == 20
    scored = foschia.evaluate(study.model, test)
    assert scored.results["test_accuracy"][0] == np.mean(predicted["predicted"] == test["class"])
    with pytest.raises(foschia.FoschiaError, match="Rossi000"):
        foschia.evaluate(study.model, table)
    assert len(foschia.explain(study, test).texts) == 40
    assert "int tumour_" in foschia.export(study.model, name="tumour")


def test_numbers_and_survival_have_their_columns(cohort):
    data = cohort[["volume", "age", "ki67"]]
    study = foschia.fit(data, target="ki67", search=QUICK, folds="none")
    assert foschia.predict(study, data, answer="always")["predicted"].dtype == np.float64
    data = data.assign(months=np.exp(-data["ki67"] / 5), died=np.arange(160) % 4 > 0)
    study = foschia.fit(data, "lasso", time="months", event="died", ignore=["ki67"], folds=2)
    assert study.results["c_index"].mean() > 0.6


def test_models_are_compared_however_they_are_given(table):
    models = {
        "named": "tree",
        "plugin": foschia.learner.forest(trees=5),
        "options": {"sets": foschia.set.gaussian(terms=3), "search": QUICK},
        "estimator": foschia.RuleClassifier(sets="interval", search=QUICK),
        "pipeline": foschia.pipeline(foschia.selector.mrmr(), foschia.learner.logistic()),
    }
    study = foschia.compare(table, models, folds=2)
    assert set(study.results["model"]) == set(models)
    record = (study.folder / "run.json").read_text()
    assert all(word in record for word in ('"trees": 5', '"terms": 3', '"interval"', '"mrmr"'))


def test_images_in_memory_go_through_the_verbs(scans):
    image, mask = scans["image"][0], scans["mask"][0]
    one = foschia.extract(image, mask, spacing=(2, 0.5), normalize=False)
    assert one["original_firstorder_Mean"][0] == pytest.approx(image[mask].mean())
    features = foschia.extract(scans, extractor=foschia.extractor.radiomics(normalize=False))
    assert features["class"].tolist() == scans["class"]
    assert features["original_firstorder_Mean"][0] == one["original_firstorder_Mean"][0]

    (found,) = foschia.maps(
        image, mask, features="firstorder_Maximum", radius=1, normalize=False
    ).values()
    left, top = map(int, found.corner[:2])
    assert found.values[0, 22 - top, 24 - left] == image[21:24, 23:26].max()

    assert foschia.audit(scans).summary
    assert len(foschia.segment(scans).segmentation) == 12


def test_a_learner_keeps_its_own_parameters(table):
    def used(data, learner, **options):
        return foschia.fit(data, learner, folds="none", **options).model._about["learner"]

    layers = foschia.layer.average_pool(), foschia.layer.dense()
    on_table = foschia.network.new(layers[1], input="table")
    on_pictures = foschia.network.new(*layers, size=8)
    for data, learner in [
        (table, foschia.learner.anfis(epochs=3)),
        (table, foschia.learner.network(network=on_table, epochs=3)),
        (
            foschia.cohort.phantom(patients=6),
            foschia.learner.network(network=on_pictures, epochs=2, weights="random", validation=0),
        ),
    ]:
        assert used(data, learner)["params"] == learner["params"]
    assert used(table, foschia.learner.anfis(epochs=3), epochs=2)["params"]["epochs"] == 2


def test_a_study_honours_an_estimator_s_parameters(table):
    search = foschia.moea.anneal(evaluations=300)
    estimator = foschia.RuleClassifier(search=search, coverage=0.8, random_state=5)
    expected = foschia.fit(table, folds="none", search=search, coverage=0.8, seed=5).model
    fitted = foschia.fit(table, estimator, folds="none").model
    assert fitted._about == expected._about
    assert fitted._about["coverage"] == 0.8
    with pytest.raises(foschia.ParameterError, match=r"coverage= to foschia\.compare"):
        foschia.compare(table, {"rules": estimator, "tree": "tree"})
    whole = foschia.pipeline(foschia.learner.tree())
    with pytest.raises(foschia.ParameterError, match="rules= has no effect"):
        foschia.fit(table, foschia.RuleClassifier(learner=whole, rules=3))


@pytest.mark.parametrize("first", [0, 1])
def test_classes_that_are_numbers_take_weights(first):
    data = {"x": np.sin(range(40)), "class": [first, first + 1] * 20}
    weights, expected = {first: 1, first + 1: 3}, {str(first): 1, str(first + 1): 3}
    assert foschia.learner.tree(class_weights=weights)["params"]["class_weights"] == expected
    model = foschia.fit(data, "tree", folds="none", class_weights=weights).model
    assert model._about["learner"]["params"]["class_weights"] == expected


def test_a_recipe_runs_and_prints_nothing(table, capfd):
    pathlib.Path("mine.lua").write_text("""
        local fos = require "foschia"
        local args = fos.args { data = "", depth = 1 }
        print("depth", args.depth)
        fos.compare { data = fos.dataset(args.data), split = fos.split.by_patient { folds = 2 },
          models = { trivial = fos.pipeline { fos.learner.majority() } } }""")
    study = foschia.run("mine.lua", data=table, depth=3)
    assert study.output.startswith("depth\t3\n")
    assert set(study.results["model"]) == {"trivial"}
    assert capfd.readouterr().out == ""
    pathlib.Path("ends.lua").write_text("os.exit(3)")
    with pytest.raises(foschia.FoschiaError, match=r"ends\.lua:1"):
        foschia.run("ends.lua")


def test_faults_have_types_and_advice_in_python_s_spelling(table):
    pathlib.Path("broken.json").write_text("{}")
    pathlib.Path("score.lua").write_text("return function() error 'boom' end")
    failing = foschia.learner.exfuzzy(fitness=foschia.fitness.lua(file="score.lua"))
    renamed = table.rename(columns={"class": "WHO grade"})
    flat = np.ones((4, 4))
    for work, kind, words in [
        (lambda: foschia.fit("absent.csv"), FileNotFoundError, "absent.csv"),
        (lambda: foschia.fit(renamed), foschia.DataError, 'class_="WHO grade"'),
        (lambda: foschia.fit(table.assign(age=np.inf)), foschia.DataError, "age"),
        (lambda: foschia.fit(np.zeros(3)), foschia.DataError, "RuleClassifier"),
        (lambda: foschia.fit(table, table["class"]), foschia.ParameterError, "RuleClassifier"),
        (lambda: foschia.extract(flat, flat, spacing=(1, 0)), foschia.ParameterError, "above 0"),
        (lambda: foschia.extract(np.ma.array(flat, mask=True), flat), foschia.DataError, "filled"),
        (lambda: foschia.extract(np.ones((2, 10**5)), flat), foschia.FoschiaError, "^an image's"),
        (lambda: foschia.learner.forest(3), foschia.ParameterError, "as in name=value"),
        (lambda: foschia.fit(table, fold_s=2), foschia.ParameterError, "folds"),
        (lambda: foschia.fit(table, threads=0), foschia.ParameterError, "threads"),
        (lambda: foschia.set.triangle(terms=0), foschia.ParameterError, "terms"),
        (lambda: foschia.load("broken.json"), foschia.ModelError, r"foschia\.fit\(\)"),
        (lambda: foschia.fit(table, failing, folds="none"), foschia.PluginError, "boom"),
    ]:
        with pytest.raises(kind, match=words) as raised:
            work()
        assert isinstance(raised.value, foschia.FoschiaError)
        assert not re.search(r"`foschia|--\w|fos\.|fit\.lua", str(raised.value))
