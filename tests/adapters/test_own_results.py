"""The set's limit and the declared type also hold for a framework's own result objects."""

import json

import agents
import pydantic_ai as pai
import pytest
from fastmcp.tools import ToolResult
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.types import Command
from pydantic import BaseModel
from support import lenient
from support.drivers import call, fastmcp, google_adk, langchain, openai_agents, pydantic_ai, strands

from schemagen import Media, Toolset


def message(text, **fields):
    return ToolMessage(text, tool_call_id="call_1", **fields)


TEXTS = [
    (fastmcp, ToolResult),
    (langchain, message),
    (pydantic_ai, pai.ToolReturn),
    (openai_agents, lambda text: agents.ToolOutputText(text=text)),
    (strands, lambda text: {"status": "success", "content": [{"text": text}]}),
]
OTHERS = [
    (langchain, lambda text: Command(update={"messages": [message(text)]})),
    (pydantic_ai, lambda text: pai.ToolReturn("Done.", content=text)),
    (pydantic_ai, lambda text: ["Done.", pydantic_ai.own_image(text.encode())]),
    (openai_agents, lambda text: openai_agents.own_image(text.encode())),
    (google_adk, lambda text: google_adk.own_image(text.encode())),
]


def reply(framework, value, annotation=None, **settings):
    def work():
        """Work."""
        return value

    work.__annotations__ = {"return": annotation} if annotation else {}
    return call(framework, Toolset([work], require=(), **settings), "work", {}).reply


@pytest.mark.parametrize(("framework", "make"), TEXTS + OTHERS)
def test_a_long_one_is_refused_and_a_short_one_is_unchanged(framework, make):
    assert reply(framework, make("x" * 500), max_result_size=300).text == (
        "RESULT_TOO_LARGE: The tool ran and may have done its work, but its result is longer than the limit of 300 "
        "characters. If it only reads, ask for less."
    )
    assert reply(framework, make("x"), max_result_size=300) == reply(framework, make("x"))


@pytest.mark.parametrize(("framework", "make"), TEXTS)
def test_a_long_one_is_cut_and_says_so(framework, make):
    text = reply(framework, make("x" * 500), max_result_size=300, overflow="truncate").text
    assert len(text) <= 300
    assert f"Truncated to the first {text.count('x') - text.count('ext')} of 500 characters" in text


def test_a_command_is_never_replaced_by_its_text():
    command = Command(update={"messages": [message("x" * 500)]})
    assert reply(langchain, command, max_result_size=300, overflow="truncate").text.startswith("RESULT_TOO_LARGE: ")


def test_a_long_error_stays_an_error():
    sent = reply(langchain, message("x" * 5000, status="error"), max_result_size=2000)
    assert (len(sent.text), sent.is_error) == (2000, True)


@pytest.mark.parametrize(
    ("framework", "value"),
    [(langchain, message("Done.", artifact="x" * 500)), (pydantic_ai, pai.ToolReturn("Done.", metadata="x" * 500))],
)
def test_what_the_model_does_not_get_is_not_counted(framework, value):
    assert reply(framework, value, max_result_size=300).text == "Done."


class User(BaseModel):
    name: str


class StoredUser(User):
    password_hash: str = "x"


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (pai.ToolReturn[User], pai.ToolReturn(StoredUser(name="kim"))),
        (list[User | pai.BinaryContent], [StoredUser(name="kim"), pydantic_ai.own_image(b"png")]),
    ],
)
def test_a_subclasss_fields_stay_home_within_and_beside_them(annotation, value):
    assert json.loads(reply(pydantic_ai, value, annotation).text) in ({"name": "kim"}, [{"name": "kim"}])


def test_outside_the_framework_only_what_it_would_show_is_sent():
    def get_page() -> pai.ToolReturn:
        return pai.ToolReturn({"content": "Hi", "title": "A"}, metadata="secret")

    def get_chart():
        return pydantic_ai.own_image(b"png")

    @tool
    def get_blocks() -> ToolMessage:
        """Get."""
        return message([{"type": "text", "text": "Hi"}])

    tools = lenient(get_page, get_chart, get_blocks)
    assert tools.call("get_page", {}).to_dict()["data"] == {"content": "Hi", "title": "A"}
    assert tools.call("get_chart", {}).media == (Media(b"png", "image/png"),)
    assert tools.call("get_blocks", {}).to_dict()["data"] == [{"type": "text", "text": "Hi"}]
