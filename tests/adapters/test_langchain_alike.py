"""A tool of LangChain behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import asyncio
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.tools import InjectedState, ToolRuntime
from langchain_core import tools as lc
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableConfig
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from support import lenient
from support.drivers import (
    alike,
    langchain,
    lost_fields,
)


class Query(BaseModel):
    model_config = ConfigDict(str_max_length=20)
    sql: str
    limit: int = 5

    @field_validator("sql")
    @classmethod
    def only_select(cls, sql):
        if not sql.startswith("SELECT"):
            raise ValueError("only SELECT")
        return f"{sql};"

    @model_validator(mode="after")
    def bounded(self):
        if self.limit > 100:
            raise ValueError("too many")
        return self


class Veto(BaseCallbackHandler):
    raise_error = True

    def on_tool_start(self, _tool, _text, *, inputs, **_details):
        raise PermissionError(inputs)


def querier(log, **options):
    def query(sql: str, limit: int = 5):
        """Query."""
        log.append(sql)
        if "lost" in sql:
            raise lc.ToolException("No such table.")
        return (f"{limit} rows", "artifact") if "response_format" in options else {"rows": limit}

    options = {"handle_validation_error": "Refused."} | options
    return lc.StructuredTool.from_function(query, args_schema=Query, **options)


def langchain_run(arguments, is_awaited):
    def observe(tool):
        call = {"type": "tool_call", "id": "1", "name": tool.name, "args": arguments}
        message = asyncio.run(tool.ainvoke(call)) if is_awaited else tool.invoke(call)
        return message.content, message.status, message.artifact

    return observe


@pytest.mark.parametrize("is_awaited", [False, True])
@pytest.mark.parametrize(
    ("options", "arguments", "outcome", "log"),
    [
        ({}, {"sql": "SELECT 1"}, ('{"rows": 5}', "success", None), ["SELECT 1;"]),
        ({}, {"sql": "DROP TABLE t"}, ("Refused.", "error", None), []),
        ({}, {"sql": "SELECT 1", "limit": 101}, ("Refused.", "error", None), []),
        ({}, {"sql": "SELECT " + "1" * 20}, ("Refused.", "error", None), []),
        ({}, {"sql": 1}, ("Refused.", "error", None), []),
        ({"callbacks": [Veto()]}, {"sql": "SELECT 1"}, "PermissionError", []),
        ({"handle_tool_error": repr}, {"sql": "SELECT lost"}, ("ToolException('No such table.')", "error", None), None),
        ({"response_format": "content_and_artifact"}, {"sql": "SELECT 1"}, ("5 rows", "success", "artifact"), None),
    ],
)
def test_langchain(options, arguments, outcome, log, is_awaited):
    seen = alike(langchain, langchain_run(arguments, is_awaited), make=lambda log: querier(log, **options))
    assert seen == (outcome, [f"{arguments['sql']};"] if log is None else log)


class Shell(lc.BaseTool):
    name: str = "shell"
    description: str = "Run a command."
    log: object

    def run(self, tool_input, *options, **keywords):
        if "rm" in str(tool_input):
            raise PermissionError
        return super().run(tool_input, *options, **keywords)

    def _run(self, command: str, run_manager=None):
        self.log.append(("sync", run_manager is not None))
        return command

    async def _arun(self, command: str):
        self.log.append("async")
        return command


@pytest.mark.parametrize(
    ("observe", "seen"),
    [
        (lambda tool: tool.invoke({"command": "rm"}), ("PermissionError", [])),
        (lambda tool: tool.invoke({"command": "ls"}), ("ls", [("sync", True)])),
        (lambda tool: tool.invoke("ls"), ("ls", [("sync", True)])),
        (lambda tool: tool.ainvoke({"command": "ls"}), ("ls", ["async"])),
    ],
)
def test_a_langchain_class(observe, seen):
    assert alike(langchain, observe, make=lambda log: Shell(log=log)) == seen


def test_langchain_takes_an_argument_from_the_program():
    def whoami(user: Annotated[str, lc.InjectedToolArg], loud: bool = False):
        """Say who asks."""
        return user

    seen = alike(langchain, lambda tool: tool.invoke({"user": "ada"}), make=lambda _: lc.tool(whoami))
    assert seen == ("ada", [])


def test_a_langchain_tool_of_one_input():
    def shout(text: str):
        return text.upper()

    assert alike(langchain, lambda tool: tool.invoke("hi"), make=lambda _: lc.Tool("shout", shout, "Shout."))[0] == "HI"


def test_no_field_is_lost():
    tool = querier([], metadata={"team": "ops"})
    read = {"name", "description", "args_schema", "func", "metadata"}
    assert lost_fields(langchain, tool, type(tool).model_fields.keys() - read) == []
    (adapted,) = langchain.adapt(lenient(tool))
    assert (adapted.args_schema, adapted.func, adapted.metadata) == (Query, tool.func, {"team": "ops"})


@pytest.mark.parametrize("settings", [{}, {"timeout": 30}])
def test_a_graph_fills_what_the_tool_asks_for(settings):
    def count(
        unit: str,
        state: Annotated[dict, InjectedState],
        call_id: Annotated[str, lc.InjectedToolCallId],
        runtime: ToolRuntime,
        config: RunnableConfig,
    ):
        """Count the messages."""
        return f"{len(state['messages'])} {unit} {call_id} {runtime.tool_call_id} {config['configurable']['shop']}"

    def observe(tool):
        agent = create_agent(langchain.scripted("count", {"unit": "m", "state": {"messages": []}}), tools=[tool])
        return langchain.reply_in(agent.invoke(langchain.REQUEST, {"configurable": {"shop": "north"}})).text

    assert alike(langchain, observe, make=lambda _: lc.tool(count), **settings)[0] == "2 m call_1 call_1 north"


class Route(BaseModel):
    origin: str = Field(alias="from")


@pytest.mark.parametrize(
    ("schema", "arguments"),
    [(Route, {"from": "Oslo"}), ({"type": "object", "properties": {"origin": {"type": "string"}}}, {"origin": "Oslo"})],
)
def test_an_alias_or_a_json_schema(schema, arguments):
    def make(_log):
        return lc.StructuredTool.from_function(lambda **given: given, name="go", description="Go.", args_schema=schema)

    if not make([]).invoke(arguments):
        pytest.skip("this release of LangChain drops a field that has an alias")
    assert alike(langchain, lambda tool: tool.invoke(arguments), make=make)[0] == {"origin": "Oslo"}
