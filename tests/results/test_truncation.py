"""With `overflow="truncate"`, the model gets the start of a long result."""

import asyncio
import itertools
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.replies import chat_reply

from schemagen import Media, Result, Toolset

ROWS = [{"id": number} for number in range(1000)]
TURN = chat_reply([("c", "get_it", {})])


def truncating(value, limit):
    def get_it():
        return value

    return Toolset([get_it], require=(), max_result_size=limit, overflow="truncate")


def sent(tools):
    (message,) = asyncio.run(tools.arespond("openai", TURN))
    return message["content"]


@pytest.mark.parametrize(
    ("value", "data", "hint"),
    [
        (ROWS, ROWS[:7], "the first 7 of 1000 rows"),
        (iter(ROWS), ROWS[:7], "the first 7 of 1000 rows"),
        (pd.DataFrame(ROWS), ROWS[:7], "the first 7 of 1000 rows"),
        ('é"' * 500, 'é"' * 23, "the first 46 of 1000 characters"),
        ({"rows": ROWS, "next": 7}, {"rows": ROWS[:4], "next": 7}, "the first 4 of 1000 rows in rows"),
        (["x" * 1000], ["x" * 60], "the first 60 of 1000 characters in [0]"),
        (dict.fromkeys(range(1000), 0), dict.fromkeys("012345678", 0), "the first 9 of 1000 keys"),
    ],
)
def test_what_the_model_gets(value, data, hint):
    text = sent(truncating(value, 150))
    assert json.loads(text) == {"ok": True, "data": data, "hint": f"Truncated to {hint}."}
    assert len(text) <= 150


def test_every_way_to_run_a_tool():
    tools = truncating(ROWS, 150)
    (call,) = calls = tools.calls("openai", TURN)
    results = [tools.call("get_it", {}), asyncio.run(tools.acall("get_it", {})), call.run(), asyncio.run(call.arun())]
    assert results == [Result(True, ROWS[:7], hint="Truncated to the first 7 of 1000 rows.")] * 4
    for result in (results[0], Result(True, ROWS)):
        assert tools.reply("openai", calls, [result]) == tools.respond("openai", TURN)


def test_a_generator_without_end(monkeypatch):
    async def count_on():
        while True:
            yield "x"

    monkeypatch.setattr("schemagen.calls.returns._MAX_COUNTED_CHARACTERS", 399)
    for value in (itertools.repeat("x"), count_on()):
        assert json.loads(sent(truncating(value, 100)))["hint"] == "Truncated to the first 4 of at least 100 rows."


def test_files_that_do_not_fit_are_counted():
    small, large = Media(b"x" * 30, "image/png"), Media(b"x" * 3000, "image/png")
    result = truncating(["Charts", small, large], 200).call("get_it", {})
    assert result.to_dict() == {"ok": True, "data": ["Charts"], "hint": "Truncated to the first 1 of 2 files."}
    assert result.media == (small,)


def test_a_result_that_fits_or_cannot_be_cut():
    assert truncating(ROWS[:2], 150).call("get_it", {}) == Result(True, ROWS[:2])
    assert truncating(ROWS, 20).call("get_it", {}).error == "RESULT_TOO_LARGE"
    with pytest.raises(ValueError, match='overflow takes "error" or "truncate", not \'cut\''):
        Toolset([], overflow="cut")


def is_start_of(start, whole):
    if isinstance(whole, dict):
        return list(start) == list(whole)[: len(start)] and all(is_start_of(start[key], whole[key]) for key in start)
    if isinstance(whole, list):
        return len(start) <= len(whole) and all(map(is_start_of, start, whole))
    return whole.startswith(start) if isinstance(whole, str) else start == whole


_texts = st.builds(lambda text, times: text * times, st.text('a"é\n', max_size=3), st.integers(0, 200))
_values = st.recursive(
    st.none() | st.integers() | _texts,
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text('k"', max_size=9), inner, max_size=8),
    max_leaves=25,
)


@given(value=_values, limit=st.integers(200, 1500))
def test_any_data_is_cut_to_a_start_of_itself_within_the_limit(value, limit):
    outcome = truncating(value, limit).call("get_it", {}).to_dict()
    assert is_start_of(outcome["data"], value)
    assert ("hint" in outcome) == (outcome["data"] != value)
    assert len(json.dumps(outcome if "hint" in outcome else value, ensure_ascii=False)) <= limit
