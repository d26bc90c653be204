"""What every adapter promises, seen from the model's side of each real framework."""

import asyncio
import contextlib
import importlib
import json
import sys
from typing import Annotated

import pytest
from pydantic import AfterValidator
from support import lenient, load, shop
from support.drivers import USER, call

from schemagen import DefinitionError, Injected, Media, ToolError, Toolset

TOOLS = Toolset([shop.find_orders])
PNG = b"\x89PNG\r\n\x1a\n not really"


def echo(number: int):
    """Say a number."""
    return number


def test_the_whole_definition_arrives(framework):
    transcript = call(framework, TOOLS, "find_orders", {"status": "open"}, inject={"user": USER})
    definition = transcript.definitions["find_orders"]
    assert definition.description == TOOLS["find_orders"].description
    for text in ("Use for:", "Do not use:", "Examples:", "Which of my orders are on their way?"):
        assert text in definition.description
    assert "Paid for, and not yet sent." in definition.schema["properties"]["status"]["description"]
    assert list(definition.schema["properties"]) == ["status"]


def test_a_validator_runs_once(framework):
    seen = []

    def note(number):
        seen.append(number)
        return number + 1

    def count(number: Annotated[int, AfterValidator(note)]):
        """Count."""
        return f"Counted {number}."

    assert "Counted 2." in call(framework, lenient(count), "count", {"number": 1}).reply.text
    assert seen == [1]


def test_a_call_gets_its_declared_types_and_the_injected_value(framework):
    reply = call(framework, TOOLS, "find_orders", {"status": "open"}, inject={"user": USER}).reply
    assert json.loads(reply.text) == {"user": USER, "status": "OPEN"}
    assert not reply.is_error


def test_an_injected_parameter_cannot_be_set(framework):
    shop.CALLS.clear()
    reply = call(framework, TOOLS, "find_orders", {"status": "open", "user": "eve"}, inject={"user": USER}).reply
    assert shop.CALLS == []
    assert reply.is_error is not False
    assert "user" in reply.text


def test_a_bad_enum_value_gets_our_hint(framework):
    shop.CALLS.clear()
    reply = call(framework, TOOLS, "find_orders", {"status": "opne"}, inject={"user": USER}).reply
    assert shop.CALLS == []
    assert reply.is_error is not False
    if framework.TITLE == "Claude Agent SDK":
        assert reply.text == "Input validation error: 'opne' is not one of ['open', 'sent']"
    else:
        refusal = TOOLS.call("find_orders", {"status": "opne"}, inject={"user": USER})
        assert f"INVALID_ARGUMENTS: {refusal.hint}" in reply.text


def test_parameters_may_have_the_names_that_frameworks_reserve(framework):
    names = "ctx config args kwargs self context runtime agent tool_context tool_call_id run_manager callbacks".split()
    source = f"def keep({', '.join(f'{name}: str' for name in names)}):\n    'Keep them.'\n    return locals()"
    arguments = {name: name.upper() for name in names}
    transcript = call(framework, lenient(load(source).keep), "keep", arguments)
    assert list(transcript.definitions["keep"].schema["properties"]) == names
    assert json.loads(transcript.reply.text) == arguments


def test_an_async_tool_takes_models_maps_and_defaults(framework):
    module = load(
        '''
        class Line(BaseModel):
            day: date

        async def order(line: Line, stock: dict[str, int], anything: Any, limit: int = Field(5, ge=1)):
            """Place an order."""
            return {"year": line.day.year, "stock": stock, "anything": anything, "limit": limit}
        '''
    )
    arguments = {"line": {"day": "2026-01-02"}, "stock": {"pen": 2}, "anything": [1]}
    tools = lenient(module.order)
    transcript = call(framework, tools, "order", arguments)
    assert json.loads(transcript.reply.text) == {"year": 2026, "stock": {"pen": 2}, "anything": [1], "limit": 5}
    if framework.TITLE == "OpenAI Agents":
        return  # Its strict forms have a test of their own.
    properties = transcript.definitions["order"].schema["properties"]
    assert properties["stock"]["additionalProperties"] == {"type": "integer"}
    assert properties["anything"].get("type") != "string"


def test_a_list_of_functions_is_held_to_the_usual_standard(framework):
    assert len(framework.adapt([shop.find_orders], inject={"user": USER})) == 1
    with pytest.raises(DefinitionError, match="missing-use-for"):
        framework.adapt([echo])


@pytest.mark.parametrize(
    "value", [["a", "b"], ["a"], [], [{"type": "text", "text": "x"}], {"name": "Zoë"}, 0, None], ids=repr
)
def test_data_goes_back_as_json(framework, value):
    def fetch():
        """Fetch it."""
        return value

    reply = call(framework, lenient(fetch), "fetch", {}).reply
    assert json.loads(reply.text) == value
    assert not reply.is_error


def test_text_goes_back_as_it_is(framework):
    def greet():
        """Greet."""
        return 'Say "hi"\nto Zoë'

    assert call(framework, lenient(greet), "greet", {}).reply.text == 'Say "hi"\nto Zoë'


def test_an_image_goes_back_as_an_image(framework):
    def chart():
        """Draw."""
        return [{"title": "Sales"}, Media(PNG, "image/png")]

    reply = call(framework, lenient(chart), "chart", {}).reply
    assert reply.media == (("image/png", PNG),)
    assert "Sales" in reply.text


@pytest.mark.parametrize("framework", ["fastmcp", "pydantic_ai", "openai_agents", "google_adk"], indirect=True)
def test_the_frameworks_own_images_still_work(framework):
    def one():
        """Draw."""
        return framework.own_image(PNG)

    def two():
        """Draw twice."""
        return [one(), one()]

    assert call(framework, lenient(one), "one", {}).reply.media == (("image/png", PNG),)
    assert call(framework, lenient(two), "two", {}).reply.media == (("image/png", PNG),) * 2


def test_a_tool_without_text_takes_a_recursive_model_and_a_title(framework):
    module = load(
        """
        class Node(BaseModel):
            children: list["Node"]

        def count(title: str, tree: Node):
            return [title, len(tree.children[0].children)]
        """
    )
    transcript = call(
        framework, lenient(module.count), "count", {"title": "t", "tree": {"children": [{"children": []}]}}
    )
    assert list(transcript.definitions["count"].schema["properties"]) == ["title", "tree"]
    assert json.loads(transcript.reply.text) == ["t", 0]


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (ToolError("GONE", hint="Ask for another."), "GONE: Ask for another."),
        (LookupError("No such order."), "NOT_FOUND: No such order."),
        (RuntimeError("password=hunter2"), "INTERNAL_ERROR: "),
    ],
    ids=["ToolError", "listed", "unexpected"],
)
def test_a_failure_comes_back_as_the_frameworks_error(framework, error, text):
    def fail():
        """Fail."""
        raise error

    reply = call(framework, Toolset([fail], require=(), errors={LookupError: "NOT_FOUND"}), "fail", {}).reply
    assert text in reply.text
    assert "hunter2" not in reply.text
    assert reply.is_error is not False


def test_the_sets_timeout_applies(framework):
    async def wait():
        """Wait."""
        await asyncio.sleep(60)

    assert "TIMEOUT: " in call(framework, Toolset([wait], require=(), timeout=0.01), "wait", {}).reply.text


def test_the_sets_size_limit_applies(framework):
    tools = Toolset([echo], require=(), max_result_size=100)
    assert "RESULT_TOO_LARGE: " in call(framework, tools, "echo", {"number": 10**200}).reply.text


def test_a_truncated_result_says_so(framework):
    def rows():
        """List the rows."""
        return list(range(1000))

    tools = Toolset([rows], require=(), max_result_size=100, overflow="truncate")
    text = call(framework, tools, "rows", {}).reply.text
    assert tools.call("rows", {}).hint in text
    assert "999" not in text


def test_a_subclasss_fields_stay_home(framework):
    module = load(
        """
        class User(BaseModel):
            name: str

        class Stored(User):
            password_hash: str

        def who() -> User:
            return Stored(name="kim", password_hash="hunter2")
        """
    )
    assert json.loads(call(framework, lenient(module.who), "who", {}).reply.text) == {"name": "kim"}


def test_the_sets_coerce_applies(framework):
    reply = call(framework, Toolset([echo], require=(), coerce=True), "echo", {"number": "5"}).reply
    if framework.TITLE == "Claude Agent SDK":
        assert reply.text == "Input validation error: '5' is not of type 'integer'"
    else:
        assert reply.text == "5"


def test_inject_may_be_a_function_of_the_context(framework):
    def plain(context):
        return {"user": framework.user_of(context)}

    async def awaited(context):
        return plain(context)

    for inject in (plain, awaited):
        reply = call(framework, TOOLS, "find_orders", {"status": "open"}, inject=inject).reply
        assert json.loads(reply.text)["user"] == USER


def test_a_resource_is_opened_for_a_valid_call_and_closed_after_it(framework):
    events = []

    @contextlib.contextmanager
    def session(_context):
        events.append("opened")
        try:
            yield {"log": events}
        finally:
            events.append("closed")

    def work(number: int, log: Injected[list]):
        """Work."""
        log.append("ran")
        raise ToolError("BUSY", hint="Try later.")

    call(framework, lenient(work), "work", {"number": "banana"}, inject=session)
    assert events == []
    call(framework, lenient(work), "work", {"number": 1}, inject=session)
    assert events == ["opened", "ran", "closed"]


def test_inject_may_refuse_a_call(framework):
    def signed_in(_context):
        raise ToolError("SIGNED_OUT", hint="Ask the user to sign in.")

    reply = call(framework, TOOLS, "find_orders", {"status": "open"}, inject=signed_in).reply
    assert "SIGNED_OUT: Ask the user to sign in." in reply.text


def test_a_failure_of_inject_is_not_shown_to_the_model(framework):
    def connect(_context):
        raise ConnectionError("password=hunter2")

    reply = call(framework, TOOLS, "find_orders", {"status": "open"}, inject=connect).reply
    assert "INTERNAL_ERROR: " in reply.text
    assert "hunter2" not in reply.text


def test_a_missing_injected_value_is_reported_at_once(framework):
    with pytest.raises(TypeError, match=r'find_orders.*"user"'):
        framework.adapt(TOOLS)


@pytest.mark.parametrize("header", ["", "from __future__ import annotations\n"], ids=["evaluated", "postponed"])
@pytest.mark.parametrize(
    "framework", ["fastmcp", "langchain", "pydantic_ai", "openai_agents", "strands", "google_adk"], indirect=True
)
def test_a_parameter_of_the_context_type_gets_the_context(framework, header):
    source = "def who(number: int, request: Context, spare: Context | None = None):\n"
    source += "    'Say who asks.'\n    return [user_of(request), user_of(spare)]"
    module = load(source, imports=f"{header}{framework.CONTEXT}\nfrom {framework.__name__} import user_of\n")
    transcript = call(framework, lenient(module.who), "who", {"number": 1})
    assert list(transcript.definitions["who"].schema["properties"]) == ["number"]
    assert json.loads(transcript.reply.text) == [USER, USER]


def test_a_missing_framework_is_named(framework, monkeypatch):
    adapter = framework.adapt.__module__
    monkeypatch.delitem(sys.modules, adapter)
    for name in list(sys.modules):
        if name.startswith(("fastmcp", "lang", "pydantic_ai", "agents", "strands", "google", "claude_agent_sdk")):
            monkeypatch.setitem(sys.modules, name, None)
    extra = adapter.rpartition(".")[2].replace("_", "-")
    with pytest.raises(ImportError, match=rf"schemagen-tools\[{extra}\]"):
        importlib.import_module(adapter)


@pytest.mark.parametrize("framework", ["fastmcp", "pydantic_ai", "google_adk"], indirect=True)
def test_a_context_type_may_be_imported_only_for_type_checking(framework):
    name = {"FastMCP": "Context", "pydantic-ai": "RunContext[str]", "Google ADK": "ToolContext"}[framework.TITLE]
    source = f"def who(request: '{name}'):\n    'Say who asks.'\n    return user_of(request)"
    module = load(source, imports=f"from {framework.__name__} import user_of\n")
    assert call(framework, lenient(module.who), "who", {}).reply.text == USER


def test_a_framework_that_is_too_old_gets_one_line(framework, monkeypatch):
    adapter = framework.adapt.__module__
    monkeypatch.delitem(sys.modules, adapter)
    monkeypatch.setattr("importlib.metadata.version", lambda _package: "0.1.9")
    with pytest.raises(
        ImportError, match=r'^this needs ([\w-]+) ([\d.]+) or later, not 0\.1\.9: pip install "\1>=\2"$'
    ):
        importlib.import_module(adapter)
