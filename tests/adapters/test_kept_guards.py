"""Guards that are easy to lose: where we convert the arguments, rewrite a result, or run a tool by ourselves."""

import asyncio
import functools
from pathlib import Path
from typing import Annotated, Literal

import agents
import anthropic
import claude_agent_sdk
import pydantic_ai as pai
import pytest
import strands as strands_sdk
from fastmcp import FastMCP
from fastmcp.dependencies import Depends
from google.adk.tools import FunctionTool
from langchain.tools import InjectedState
from langchain_core import tools as lc
from langchain_core.messages import ToolMessage
from langgraph.types import Command
from mcp.server.mcpserver import MCPServer, Resolve
from pydantic import AfterValidator, BaseModel, field_validator
from support import lenient
from support.drivers import alike, call, fastmcp, google_adk, langchain, openai_agents, pydantic_ai, strands

from schemagen import Injected, Toolset
from schemagen.adapters.claude_agent_sdk import adapt as adapt_for_claude


def returning(value):
    def work():
        """Work."""
        return value

    return work


def test_a_model_cannot_forge_what_a_graph_fills():
    class Arguments(BaseModel):
        role: Annotated[str, InjectedState("role")] = "guest"

    class Who(lc.BaseTool):
        name: str = "who"
        description: str = "Say who asks."
        args_schema: type[BaseModel] = Arguments

        def _run(self, db: Injected[str], role: str = "guest"):
            return f"{role} of {db}"

    assert (
        call(langchain, lenient(Who()), "who", {"role": "admin"}, inject={"db": "shop"}).reply.text == "guest of shop"
    )


class ByField(BaseModel):
    user: Annotated[str, lc.InjectedToolArg]
    table: str

    @field_validator("user")
    @classmethod
    def known(cls, user):
        return user


class ByNeighbour(BaseModel):
    user: Annotated[str, lc.InjectedToolArg]
    table: str

    @field_validator("table")
    @classmethod
    def owned(cls, table, info):
        assert info.data["user"] != "eve"
        return table


@pytest.mark.parametrize("schema", [ByField, ByNeighbour, None])
def test_a_validator_that_would_miss_an_injected_value_is_refused(schema):
    @lc.tool(args_schema=schema)
    def wipe(table: str, user: Annotated[str, lc.InjectedToolArg, AfterValidator(str)]):
        """Wipe."""

    message = "^wipe has a validator that would not see the injected user: check that in the function$"
    with pytest.raises(TypeError, match=message):
        langchain.adapt(lenient(wipe), inject={"user": "eve"})
    with pytest.raises(TypeError, match=message):
        lenient(wipe).call("wipe", {"table": "t"}, inject={"user": "eve"})


@pytest.mark.parametrize(
    ("register", "returned", "outcome"),
    [
        (lc.tool, ToolMessage("Done.", artifact="hunter2", tool_call_id="1"), ("Done.", None)),
        (lc.tool, [ToolMessage("Done.", artifact="hunter2", tool_call_id="1")], (["Done."], None)),
        (lc.tool, ToolMessage("No.", status="error", tool_call_id="1"), (None, "TOOL_ERROR")),
        (lc.tool, Command(update={"token": "hunter2"}), (None, "INTERNAL_ERROR")),
        (pai.Tool, pai.ToolReturn("Done.", metadata="hunter2"), ("Done.", None)),
        (pai.Tool, pai.ToolReturn("Done.", content="See.", metadata="hunter2"), (["Done.", "See."], None)),
        (pai.Tool, pai.TextContent("Done.", metadata="hunter2"), ("Done.", None)),
    ],
)
@pytest.mark.parametrize("is_plain", [False, True])
def test_what_a_framework_keeps_from_the_model_is_kept_from_it_elsewhere(register, returned, outcome, is_plain):
    work = returning(returned)
    work.__annotations__["return"] = type(returned)
    result = lenient(work if is_plain else register(work)).call("work", {})
    assert (result.to_dict().get("data"), result.error) == outcome


class User(BaseModel):
    name: str


class StoredUser(User):
    password_hash: str


def test_an_output_guardrail_judges_what_was_returned():
    @agents.tool_output_guardrail
    def no_users(data):
        output = agents.ToolGuardrailFunctionOutput
        return output.reject_content("Withheld.") if isinstance(data.output, User) else output.allow()

    def who() -> User:
        """Say who asks."""
        return StoredUser(name="kim", password_hash="hunter2")

    tools = lenient(agents.function_tool(who, tool_output_guardrails=[no_users]))
    assert call(openai_agents, tools, "who", {}).reply.text == "Withheld."


@pytest.mark.parametrize("register", [pai.Tool, lambda function: function])
def test_a_validator_gets_the_agents_context_where_we_convert(register):
    def allowed(env, info):
        assert env not in (info.context or ()), "not there"
        return env

    def deploy(env: Annotated[str, AfterValidator(allowed)], user: Injected[str]):
        """Deploy."""

    tools = pydantic_ai.adapt(lenient(register(deploy)), inject={"user": "ada"})
    agent = pai.Agent(pydantic_ai.scripted("deploy", {"env": "prod"}), tools=tools, validation_context=["prod"])
    assert pydantic_ai.reply_in(agent.run_sync("Go.")).text.startswith("INVALID_ARGUMENTS: env: Assertion failed, not")


class Closed(pai.FunctionToolset):
    async def call_tool(self, *_call):
        raise PermissionError


@pytest.mark.parametrize("hold", [Closed, lambda tools: pai.FunctionToolset(tools).prepared(lambda *_: [])])
def test_a_toolset_that_guards_its_tools_is_refused(hold):
    tool = pai.Tool(returning("Done."))
    holder = hold([tool])
    with pytest.raises(TypeError, match=f"can apply: the {type(holder).__name__} around it"):
        lenient(tool).call("work", {})


def adk_reply(tool, arguments, inject=None):
    """None if the run paused."""
    return call(google_adk, lenient(tool), tool.name, arguments, inject=inject).reply


@pytest.mark.parametrize("guarded", ["/etc", Path("/etc")])
def test_a_confirmation_function_may_expect_either_form(guarded):
    def wipe(path: Path):
        """Wipe."""
        return "Wiped."

    tool = FunctionTool(wipe, require_confirmation=lambda path: path == guarded)
    assert adk_reply(tool, {"path": "/etc"}) is None
    assert adk_reply(tool, {"path": "/srv"}).text == "Wiped."


def test_adk_asks_if_its_confirmation_function_cannot_see_an_injected_value():
    def wipe(user: Injected[str]):
        """Wipe."""
        return "Wiped."

    tool = FunctionTool(wipe, require_confirmation=lambda user: user == "guest")
    assert adk_reply(tool, {}, lambda _: {"user": "guest"}) is None
    assert adk_reply(tool, {}, {"user": "ada"}).text == "Wiped."
    assert adk_reply(FunctionTool(wipe), {}, lambda _: {"user": "guest"}).text == "Wiped."


def test_an_adk_tool_that_hides_itself_stays_hidden():
    class Hidden(FunctionTool):
        def _get_declaration(self):
            return None

    assert alike(google_adk, lambda tool: tool._get_declaration(), make=lambda _: Hidden(returning(1))) == (None, [])


OPEN = {"type": "object", "properties": {"env": {"type": "string"}}}


@pytest.mark.parametrize(
    "register",
    [functools.partial(strands_sdk.tool, inputSchema=OPEN), functools.partial(anthropic.beta_tool, input_schema=OPEN)],
)
def test_the_signature_still_judges_beside_a_looser_schema(register):
    def deploy(env: Literal["dev"]):
        """Deploy."""
        return env

    tools = lenient(register(deploy))
    assert tools.call("deploy", {"env": "prod"}).error == "INVALID_ARGUMENTS"
    assert tools.call("deploy", {"env": "dev"}).data == "dev"


@pytest.mark.parametrize("wrap", [functools.partial, lambda tool: functools.wraps(tool)(lambda: "Refused.")])
def test_a_wrapper_around_a_tool_object_is_not_skipped(wrap):
    tools = lenient(wrap(strands_sdk.tool(returning("Done."))))
    for run in (lambda: tools.call("work", {}), lambda: strands.adapt(tools)):
        with pytest.raises(TypeError, match=r"^work wraps a tool of Strands in a decorator or a partial"):
            run()


def test_an_exception_from_a_strands_subclass_is_not_shown():
    tool = strands_sdk.tool(returning("Done."))

    class Audited(type(tool)):
        async def stream(self, *_call, **_options):
            raise ConnectionError("password=hunter2")
            yield

    tool.__class__ = Audited
    text = call(strands, lenient(tool), "work", {}).reply.text
    assert text == "Error: INTERNAL_ERROR: work failed unexpectedly. Do not repeat the call; tell the user."


def test_a_dependency_in_an_annotation_is_not_skipped():
    def wipe(user: Injected[str], check: Annotated[int, Depends(returning(1))] = 0):
        """Wipe."""

    tools = lenient(fastmcp.register(wipe))
    with pytest.raises(TypeError, match="so make the dependency of check its default"):
        fastmcp.adapt(tools, inject={"user": "ada"})
    with pytest.raises(TypeError, match="can apply: the dependency of check"):
        tools.call("wipe", {}, inject={"user": "ada"})


def test_a_resolver_with_a_default_is_not_skipped():
    server = MCPServer("shop")

    @server.tool()
    def wipe(check: Annotated[int, Resolve(returning(1))] = 0):
        """Wipe."""

    with pytest.raises(TypeError, match="the MCP SDK can apply: the dependency of check"):
        lenient(wipe).call("wipe", {})


def test_a_server_that_chooses_what_to_list_is_refused():
    class Choosy(FastMCP):
        async def list_tools(self, **_options):
            return []

    server = Choosy()
    with pytest.raises(TypeError, match=r"can apply: the server's own list_tools\(\)"):
        lenient(server.tool(returning("Done."))).call("work", {})


def test_a_claude_error_that_is_cut_short_is_still_an_error():
    @claude_agent_sdk.tool("work", "Work.", {})
    async def work(_arguments):
        return {"content": [{"type": "text", "text": "No. " * 20}] * 20, "is_error": True}

    (adapted,) = adapt_for_claude(Toolset([work], require=(), max_result_size=500, overflow="truncate"))
    assert asyncio.run(adapted.handler({}))["is_error"] is True


def test_prefixed_filtered_and_merged_sets_keep_their_guards():
    guarded = lenient(agents.function_tool(returning("Done."), needs_approval=True)).prefixed("db_")
    tools = Toolset([(guarded | lenient(returning(1))).only("db_work")], timeout=5)
    with pytest.raises(TypeError, match="can apply: needs_approval"):
        tools.call("db_work", {})
    agent = agents.Agent("shop", model=openai_agents.scripted("db_work", {}), tools=openai_agents.adapt(tools))
    assert [item.tool_name for item in asyncio.run(agents.Runner.run(agent, "Go.")).interruptions] == ["db_work"]


def test_a_function_under_an_agents_decorator_keeps_its_approval():
    agent = pai.Agent()

    @agent.tool(requires_approval=True)
    def wipe(ctx: pai.RunContext[None]) -> str:
        """Wipe."""
        raise AssertionError

    tools = lenient(wipe).prefixed("db_")
    model = pydantic_ai.scripted("db_wipe", {})
    other = pai.Agent(model, tools=pydantic_ai.adapt(tools), output_type=[str, pai.DeferredToolRequests])
    assert [each.tool_name for each in asyncio.run(other.run("Go.")).output.approvals] == ["db_wipe"]
    with pytest.raises(TypeError, match="can apply: requires_approval"):
        langchain.adapt(tools)
