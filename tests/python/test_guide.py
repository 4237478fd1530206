import pathlib
import re

ROOT = pathlib.Path(__file__).parents[2]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_guide_s_examples_run(capsys):
    names = {}
    for example in examples("docs/guides/python.md"):
        exec(example, names)
    assert "THEN" in capsys.readouterr().out
    assert names["model"].score(names["X_test"], names["y_test"]) > 0.85
