import math
import pathlib

import numpy as np
import pytest
from foschia import FoschiaError, _lua


def lua(code, *arguments):
    """Runs a chunk, through a module that only this test's folder has."""
    pathlib.Path("chunks.lua").write_text(
        "return { run = function(code, ...) return assert(load(code))(...) end }"
    )
    return _lua.call("chunks", "run", code, *arguments)


def test_plain_data_comes_back_as_it_went():
    data = {"a": [1, 2.5, True, "é\udcff"], "b": {3: -math.inf, "c": []}, "d": 2**63 - 1}
    assert lua("return ...", data) == data
    assert lua("return ...", [np.int8(3), np.arange(2), pathlib.Path("x")]) == [3, [0, 1], "x"]
    assert lua("return { __bytes = ... }", b"\xff\0") == b"\xff\0"


def test_an_array_is_lent_until_the_call_ends():
    column = np.arange(12.0).reshape(4, 3)[::-1, 1]
    assert lua("kept = ... return { #kept, kept[1], kept[4] }", memoryview(column)) == [4, 10, 1]
    with pytest.raises(FoschiaError, match="closed"):
        lua("return kept[1]")


def test_a_table_comes_back_as_an_array():
    table = lua("""
        local made = require("foschia.native").new_table(2, { "x", "side" })
        made:set_numbers(1, { 0.5, 3 })
        made:set_categories(2, { "left", "right" }, { 2, 1 })
        return made""")
    assert table.names == ["x", "side"]
    assert table.values.tolist() == [[0.5, 1], [3, 0]]
    assert table.categories == [None, ["left", "right"]]


def test_lua_calls_python_and_passes_its_exception_on():
    heard = []
    lua("local hear = ... hear(1, 'a')", lambda *values: heard.append(values))
    assert heard == [(1, "a")]
    with pytest.raises(ZeroDivisionError):
        lua("pcall(...)", lambda: 1 / 0)


def test_what_is_not_plain_raises():
    ring = []
    ring.append(ring)
    for bad, kind in [(ring, ValueError), (object(), TypeError), (2**64, OverflowError)]:
        with pytest.raises(kind):
            lua("return", bad)
    with pytest.raises(ValueError, match="within itself"):
        lua("local ring = {} ring[1] = ring return ring")
    with pytest.raises(TypeError, match="function"):
        lua("return { print }")
