import json
import pickle
import warnings

import foschia
import numpy as np
import pandas as pd
import pytest
import sklearn
from foschia import RuleClassifier, RuleRegressor
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

QUICK = foschia.moea.anneal(evaluations=600)


def quick(kind=RuleClassifier, **params):
    return kind(search=QUICK, **params)


@pytest.mark.parametrize("kind", [RuleClassifier, RuleRegressor])
def test_scikit_learn_finds_no_fault(kind):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        checks = estimator_checks.check_estimator(quick(kind), on_fail=None)
        estimator_checks.check_dataframe_column_names_consistency(kind.__name__, quick(kind))
    assert len(checks) > 40
    assert [
        (one["check_name"], one["exception"]) for one in checks if one["status"] == "failed"
    ] == []


@pytest.mark.parametrize(
    ("kind", "outcome", "word"),
    [(RuleClassifier, "grade", "class"), (RuleRegressor, "ki67", "target")],
)
def test_python_lua_and_the_command_make_one_model(kind, outcome, word, cohort, command, tmp_path):
    table = cohort.drop(columns={"grade", "ki67"} - {outcome}).head(60)
    table.to_csv("cohort.csv", index=False)
    X = table.drop(columns=[outcome, "patient"])
    fitted = kind(sets="interval", rules=3, random_state=7).fit(X, table[outcome], table["patient"])
    fitted.save("python.json")
    arguments = [f"{word}={outcome}", "sets=interval", "rules=3", "folds=none"]
    command("fit", "cohort.csv", *arguments, "--seed", "7", "--out", "command")
    stage = json.loads((tmp_path / "python.json").read_text())["stages"][-1]
    (tmp_path / "recipe.lua").write_text(f"""
        local fos = require "foschia"
        local learner = fos.learner.{stage["plugin"]}
        local sets = fos.set.interval {{ over = learner().params.sets }}
        local result = fos.fit {{ data = fos.dataset("cohort.csv", {{ {word} = "{outcome}" }}),
          model = fos.pipeline {{ learner {{ sets = sets, rules = 3 }} }},
          split = fos.split.none(), seed = 7, out = false }}
        fos.save {{ model = result.model, path = "lua.json" }}""")
    command("run", "recipe.lua")
    for other in ("command/model", "lua"):
        for suffix in (".json", ".seen"):
            made = (tmp_path / f"{other}{suffix}").read_bytes()
            assert made == (tmp_path / f"python{suffix}").read_bytes()

    (tmp_path / "out.csv").write_text(
        command("predict", "python.json", "cohort.csv", "answer=always")
    )
    printed = pd.read_csv("out.csv", float_precision="round_trip")["predicted"]
    assert fitted.predict(X).tolist() == printed.tolist()
    assert kind.load("command").predict(table).tolist() == printed.tolist()


@pytest.mark.parametrize(
    "labels", [[10, 9, -1], [2.0, 1.0, 3.0], ["NA", "unknown", "=a|b"], [True, False, False]]
)
def test_labels_come_back_as_they_were_given(labels):
    X, codes = load_iris(return_X_y=True)
    y = np.array(labels)[codes]
    fitted = quick(coverage=0.9).fit(X, y)
    predicted, probabilities = fitted.predict(X), fitted.predict_proba(X)
    assert predicted.dtype == y.dtype
    assert np.mean(predicted == y) > 0.85
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert (fitted.classes_[probabilities.argmax(axis=1)] == predicted).all()
    sets = fitted.predict_set(X)
    assert np.mean([label in own for label, own in zip(y, sets, strict=True)]) > 0.85
    assert np.mean([len(own) for own in sets]) < 1.6
    fitted.save("model.json")
    assert RuleClassifier.load("model.json").predict(X).tolist() == predicted.tolist()


def test_every_type_of_column_gives_the_same_model(cohort):
    X, y = cohort[["age", "volume", "lobe", "enhances"]], cohort["grade"]
    expected = quick().fit(X, y)
    others = [X.convert_dtypes(), X.astype({"lobe": "category"}), X.astype(object)]
    polars = pytest.importorskip("polars")
    others.append(polars.DataFrame({name: X[name].replace(np.nan, None).tolist() for name in X}))
    for other in others:
        fitted = quick().fit(other, y.astype("category"))
        assert fitted.model_._text == expected.model_._text
        assert (fitted.predict_proba(other) == expected.predict_proba(X)).all()
    assert list(expected.feature_names_in_) == list(X)
    assert any("lobe is" in rule for rule in expected.rules_)


def test_a_categorical_type_keeps_numbers_from_being_ordered():
    codes = np.arange(90) % 3
    X = pd.DataFrame({"code": pd.Categorical(codes), "noise": np.sin(np.arange(90))})
    fitted = quick(keep_columns=["code"]).fit(X, codes == 1)
    assert json.loads(fitted.model_._text)["categorical"] == ["code"]
    assert fitted.score(X, codes == 1) == 1


def test_a_declined_row_gets_a_class_and_a_reason(cohort):
    X = cohort[["age", "volume", "lobe"]]
    fitted = quick(coverage=0.9).fit(X, cohort["grade"])
    new = X.dropna().head(2).assign(volume=[X["volume"].median(), 1e9])
    assert set(fitted.predict(new)) <= set(fitted.classes_)
    assert fitted.declined(new).tolist() == [False, True]
    assert fitted.answers(new)["predicted"].iloc[1] == "(unfamiliar)"
    assert "volume" in fitted.answers(new)["reason"].iloc[1]
    assert fitted.predict_set(new)[1] == ["high", "low"]
    assert "Rule R" in fitted.explain(new)[0]


def test_the_front_holds_the_chosen_model():
    X, y = load_iris(return_X_y=True)
    fitted = quick().fit(X, y)
    front = fitted.front_
    assert len(front) > 1
    (chosen,) = front[front["chosen"]].itertuples()
    assert chosen.train_accuracy == pytest.approx(fitted.score(X, y))
    assert chosen.text.strip() == str(fitted.rules_)


def test_intervals_cover_new_rows(cohort):
    X, y = cohort[["age", "volume"]], cohort["ki67"]
    fitted = quick(RuleRegressor, coverage=0.8).fit(X[:100], y[:100])
    low, high = fitted.predict_interval(X[100:]).T
    assert 0.6 < np.mean((low <= y[100:]) & (y[100:] <= high)) < 1
    with pytest.raises(foschia.ModelError, match="coverage"):
        quick(RuleRegressor).fit(X, y).predict_interval(X)


def test_groups_reach_the_fit_through_scikit_learn(cohort):
    X, y, groups = cohort[["age", "volume"]], cohort["grade"], cohort["patient"]
    search = GridSearchCV(
        make_pipeline(StandardScaler(), quick()),
        {"ruleclassifier__rules": [2, 4]},
        cv=GroupKFold(2),
    )
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(
            search, X, y, cv=GroupKFold(2), params={"groups": groups}, return_estimator=True
        )
    assert found["test_score"].mean() > 0.6
    assert found["estimator"][0].best_estimator_[-1].model_._seen["patients"]


def test_a_pickle_predicts_alike_and_names_nobody(cohort):
    X, y = cohort[["age", "volume"]], cohort["grade"]
    fitted = quick().fit(X, y, cohort["patient"])
    content = pickle.dumps(fitted)
    assert b"Rossi" not in content
    assert fitted.model_._seen["salt"].encode() not in content
    assert (pickle.loads(content).predict_proba(X) == fitted.predict_proba(X)).all()
    assert repr(clone(fitted)) == repr(fitted)


def test_what_a_masked_array_hides_is_missing(cohort):
    X, y = cohort[["volume"]].round().to_numpy(), cohort["grade"].to_numpy()
    hidden, fitted = np.arange(len(X))[:, None] % 2 == 0, quick().fit(X, y)
    expected = fitted.predict_proba(np.where(hidden, np.nan, X))
    for kind in (np.int32, np.float32, object):
        assert (fitted.predict_proba(np.ma.array(X.astype(kind), mask=hidden)) == expected).all()
    with pytest.raises(foschia.DataError, match="y contains NaN"):
        quick().fit(X, np.ma.array(y == "high", mask=hidden))


def test_durations_are_days_and_bins_are_categories(cohort):
    days, y = cohort[["volume"]].round(), cohort["grade"]
    expected = str(quick().fit(days, y).rules_)
    durations = days.assign(volume=pd.to_timedelta(days["volume"], "D"))
    for X in (durations, durations.astype(object), durations.to_numpy()):
        assert str(quick().fit(X, y).rules_).replace("x0", "volume") == expected
    binned = days.assign(volume=pd.cut(days["volume"], [0, 20, 100]))
    fitted = quick().fit(binned, y)
    assert "(0, 20]" in str(fitted.rules_) or "(20, 100]" in str(fitted.rules_)
    assert fitted.score(binned, y) > 0.7


def test_answers_and_sets_hold_the_labels_of_y(cohort):
    X, y = cohort[["volume"]], np.where(cohort["grade"] == "high", 10, 2)
    fitted = quick(coverage=0.9).fit(X, y)
    answers = fitted.answers(X, answer="always")
    assert (answers["predicted"] == fitted.predict(X)).all()
    assert list(answers["set"]) == fitted.predict_set(X)
    assert np.mean([label in own for label, own in zip(y, answers["set"], strict=True)]) > 0.85
    with pytest.raises(foschia.ModelError, match=r"RuleClassifier\(coverage=0.9\)"):
        quick().fit(X, y).predict_set(X)


def test_bad_input_raises(cohort):
    X, y = cohort[["age", "volume"]], cohort["grade"]
    fitted = quick().fit(X, y)
    for bad, words in [
        (X[["volume", "age"]], "same order"),
        (X.assign(age=np.inf), "infinity, in the column 'age'"),
        (X.assign(age="old", volume="large"), "column"),
        (X.head(0), "shape"),
    ]:
        with pytest.raises(ValueError, match=words):
            fitted.predict(bad)
    with pytest.raises(foschia.DataError, match=r'groups=X.pop\("Patient ID"\)'):
        fitted.fit(X.assign(**{"Patient ID": cohort["patient"]}), y)
    with pytest.raises(NotFittedError):
        fitted.predict(X)
    with pytest.raises(foschia.DataError, match="also the class"):
        fitted.fit(cohort[["age", "grade"]], y)
    with pytest.raises(foschia.DataError, match=r'keep_columns=\["copy"\]'):
        quick(RuleRegressor).fit(X.assign(copy=2 * cohort["ki67"]), cohort["ki67"])
    with pytest.raises(foschia.ParameterError, match="interval"):
        RuleClassifier(sets="intervall").fit(X, y)
    with pytest.raises(foschia.ParameterError, match="random_state"):
        quick(options={"seed": 2}).fit(X, y)
    with pytest.raises(foschia.DataError, match="column 2 has no name"):
        quick().fit(X.rename(columns={"volume": ""}), y)
    with pytest.warns(foschia.FoschiaWarning, match="'slice' is no feature"):
        quick().fit(X.assign(slice=1), y)


def test_a_notebook_shows_the_rules_as_text(cohort):
    X = cohort[["volume"]].rename(columns={"volume": "<script>"})
    shown = quick().fit(X, cohort["grade"])._repr_mimebundle_()["text/html"]
    assert "&lt;script&gt; is" in shown
