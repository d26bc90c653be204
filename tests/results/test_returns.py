"""What tools return, as it is sent."""

import asyncio
import dataclasses
import io
import itertools
import json
import os
import pathlib
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pytest
from mcp import types
from mcp.server.mcpserver import Audio, Image
from pydantic import BaseModel
from support.replies import chat_reply

from schemagen import Media, Result, ToolError, Toolset

PICTURE = Media(b"png", "image/png")
UNDECODABLE = os.fsdecode(b"caf\xe9")


def returning(value, **settings):
    def get_it():
        return value

    return Toolset([get_it], require=(), **settings)


def sent(tools):
    (message,) = asyncio.run(tools.arespond("openai", chat_reply([("c", "get_it", {})])))
    return json.loads(message["content"])


class Lazy(BaseModel):
    items: Iterable[int]


def written(text):
    """A buffer that was not rewound."""
    buffer = io.StringIO()
    buffer.write(text)
    return buffer


@dataclasses.dataclass
class Export:
    content: object


class EndlessFile(io.RawIOBase):
    def read(self, size):
        return b"x" * size


def text_block(text):
    return types.TextContent(type="text", text=text)


@pytest.mark.parametrize(
    ("value", "data"),
    [
        ((number for number in range(2)), [0, 1]),
        ({"rows": [map(str, range(2))]}, {"rows": [["0", "1"]]}),
        (Lazy(items=range(2)), {"items": [0, 1]}),
        (io.BytesIO(b"a\nb"), "a\nb"),
        (io.BytesIO(b"\x89PNG\r\n"), "iVBORw0K"),
        ({"csv": written("a\nb\n")}, {"csv": "a\nb\n"}),
        pytest.param(io.BufferedReader(io.BytesIO(b"a\n" * 50_000)), "a\n" * 50_000, id="long file"),
        (Export(io.BytesIO(b"a\nb")), {"content": "a\nb"}),
        ([io.TextIOWrapper(io.BytesIO(b"a\nb"))], ["a\nb"]),
        (np.arange(4).reshape(2, 2), [[0, 1], [2, 3]]),
        (
            {"mean": np.float32(1.5), "any": np.True_, "gaps": np.array([np.nan])},
            {"mean": 1.5, "any": True, "gaps": [None]},
        ),
        (np.array(["2024-01-31"], dtype="datetime64[ns]"), ["2024-01-31T00:00:00"]),
        ({UNDECODABLE: [pathlib.Path(UNDECODABLE), b"text"]}, {"caf\\udce9": ["caf\\udce9", "text"]}),
        ([text_block("a"), "b"], ["a", "b"]),
        (types.CallToolResult(content=[text_block("a")]), "a"),
        (types.CallToolResult(content=[text_block('{"a": 1}')], structured_content={"a": 1}), {"a": 1}),
    ],
)
def test_data(value, data):
    result = returning(value).call("get_it", {})
    assert result.to_dict() == {"ok": True, "data": data}
    assert result.to_dict() == {"ok": True, "data": data}
    assert result.media == ()


def test_a_data_frame():

    frame = pd.DataFrame({"city": ["a", "b"], "rooms": [1, None], "day": pd.to_datetime(["2024-01-31", None])})
    rows = [{"city": "a", "rooms": 1, "day": "2024-01-31T00:00:00"}, {"city": "b", "rooms": None, "day": None}]
    for value in (frame, frame.set_index("city"), frame.to_dict("records")):
        assert sent(returning(value))["data"] == rows
    assert sent(returning(frame.set_index("city").rooms))["data"] == {"a": 1, "b": None}


@pytest.mark.parametrize(
    ("value", "data", "media"),
    [
        (PICTURE, None, [PICTURE]),
        ([{"a": 1}, PICTURE], [{"a": 1}], [PICTURE]),
        (iter(["a", PICTURE]), ["a"], [PICTURE]),
        ({"chart": PICTURE}, {"chart": {"media_type": "image/png", "name": None}}, [PICTURE]),
        ([Image(data=b"png"), Audio(data=b"wav")], None, [PICTURE, Media(b"wav", "audio/wav")]),
        (
            types.CallToolResult(
                content=[text_block("A note."), Image(data=b"png").to_image_content()], structured_content={"a": 1}
            ),
            {"a": 1},
            [PICTURE, Media(b"A note.", "text/plain")],
        ),
    ],
)
def test_media(value, data, media):
    result = returning(value).call("get_it", {})
    assert result.to_dict() == {"ok": True, "data": data}
    assert list(result.media) == media


def test_wrong_media_are_explained():
    with pytest.raises(TypeError, match="Media takes the file's bytes"):
        Media("chart.png", "image/png")
    with pytest.raises(ValueError, match="Media takes a media type"):
        Media(b"", "png")


def test_an_mcp_result_that_is_an_error():
    result = returning(types.CallToolResult(content=[text_block("No.")], is_error=True)).call("get_it", {})
    assert result == Result(False, error="TOOL_ERROR", hint="No.")


def test_generators_and_their_errors():
    async def get_it():
        yield 1
        yield 2

    def fail_later():
        yield 1
        raise ToolError("GONE", hint="It went.")

    tools = Toolset([get_it], require=())
    assert sent(tools) == {"ok": True, "data": [1, 2]}
    with pytest.raises(TypeError, match="get_it is async"):
        tools.call("get_it", {})
    assert returning({"rows": fail_later()}).call("get_it", {}) == Result(False, error="GONE", hint="It went.")


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize("make", [object, lambda: 10**5000, lambda: nested(220), lambda: nested(5000)])
def test_the_model_is_told_that_a_tool_ran_although_its_result_cannot_be_sent(make):
    assert sent(returning(make()))["hint"] == "get_it ran, but its result cannot be sent. Tell the user; do not retry."


def test_data_and_to_dict_agree():
    result = returning({"secret": 1, "raw": b"\xff"}).call("get_it", {})
    result.data.pop("secret")
    assert result.to_dict() == {"ok": True, "data": {"raw": "_w=="}}
    assert dataclasses.replace(result).to_dict() == result.to_dict()


def test_the_size_of_a_result():
    assert sent(returning(["é", 1], max_result_size=8))["ok"]
    assert sent(returning(["é", 1], max_result_size=7))["error"] == "RESULT_TOO_LARGE"
    assert sent(returning(Media(b"x" * 99, "image/png"), max_result_size=99))["error"] == "RESULT_TOO_LARGE"


def test_only_what_is_sent_has_a_limit_by_default():
    tools = returning("x" * 10_000_001)
    assert tools.call("get_it", {}).ok
    assert asyncio.run(tools.acall("get_it", {})).ok
    assert sent(tools)["hint"] == (
        "The tool ran and may have done its work, but its result is longer than the limit of 10,000,000 characters. "
        "If it only reads, ask for less."
    )


def test_a_result_without_end_is_stopped():
    async def count_on():
        while True:
            yield "x"

    doubled = []
    for _ in range(60):
        doubled = [doubled, doubled]
    nested = ({"rows": itertools.repeat("x")}, Export(itertools.count()), doubled)
    for value in (itertools.count(), count_on(), EndlessFile(), *nested):
        assert sent(returning(value, max_result_size=1000))["error"] == "RESULT_TOO_LARGE"


def test_a_result_that_is_too_long_to_check_is_still_sent_over_mcp(monkeypatch):
    def list_numbers(last: int | str) -> list[int]:
        return [*range(100), last]

    def is_error(last):
        request = {"id": 1, "method": "tools/call", "params": {"name": "list_numbers", "arguments": {"last": last}}}
        return Toolset([list_numbers], require=()).respond("mcp", request)[0]["result"]["isError"]

    assert is_error("no number")
    monkeypatch.setattr("schemagen.json_schema.validation._MAX_EARLY_STEPS", 50)
    assert not is_error(100)
