"""A tool of FastMCP behaves alike, bare and adapted, but for the text, the schemas and our guards."""

import asyncio
import contextlib

import fastmcp as fast
import pytest
from fastmcp.contrib.mcp_mixin import MCPMixin, mcp_tool
from fastmcp.dependencies import Depends
from fastmcp.exceptions import ToolError
from fastmcp.tools import FunctionTool as FastMCPTool
from mcp import types
from support import lenient
from support.deploying import deployer
from support.drivers import (
    alike,
    fastmcp,
    lost_fields,
)


def fastmcp_run(arguments):
    async def observe(tool):
        server = fast.FastMCP("shop")
        server.add_tool(tool)
        async with fast.Client(server) as client:
            listed = await client.list_tools()
            result = await client.call_tool_mcp(listed[0].name if listed else "deploy", arguments)
        sent = result.model_dump(by_alias=True, exclude_none=True)
        return "refused" if sent["isError"] else (sent["content"], sent.get("structuredContent"))

    return observe


IS_3 = fast.__version__.startswith("3.")
DEV = [{"type": "text", "text": '{"env":"dev"}'}], {"env": "dev"}


@pytest.mark.parametrize(
    ("options", "arguments", "outcome", "log"),
    [
        ({}, {"env": "DEV"}, DEV, ["validated DEV", "ran dev"]),
        ({}, {"env": "mars"}, "refused", ["validated mars"] * (1 if IS_3 else 2)),  # It now tries again as JSON.
        ({}, {"env": "down"}, "refused", ["validated down", "ran down"]),
        ({"auth": lambda _: False}, {}, "refused", []),
        (
            {"output_schema": {"type": "object", "required": ["id"]}},
            {},
            "refused" if IS_3 else "RuntimeError",
            ["ran prod"],
        ),
    ],
)
@pytest.mark.parametrize(
    "register", [FastMCPTool.from_function, lambda function, **given: fast.tools.tool(**given)(function)]
)
def test_fastmcp(register, options, arguments, outcome, log):
    seen = alike(fastmcp, fastmcp_run(arguments), make=lambda log: register(deployer(log), **options))
    assert seen == (outcome, log)


def test_a_fastmcp_dependency_sees_the_tools_own_exception():
    def make(log):
        @contextlib.contextmanager
        def transaction():
            try:
                yield
            except ConnectionError:
                log.append("rollback")
                raise

        def save(db=Depends(transaction)):  # noqa: B008
            raise ConnectionError

        return FastMCPTool.from_function(save)

    assert alike(fastmcp, fastmcp_run({}), make=make) == ("refused", ["rollback"])


def test_fastmcp_keeps_a_blocks_audience_and_a_tools_error():
    def note(fail: bool):
        if fail:
            raise ToolError("No.")
        return [types.TextContent(type="text", text="Hi.", annotations=types.Annotations(audience=["user"]))]

    seen = alike(fastmcp, fastmcp_run({"fail": False}), make=lambda _: FastMCPTool.from_function(note))
    assert seen[0] == ([{"type": "text", "text": "Hi.", "annotations": {"audience": ["user"]}}], None)
    assert alike(fastmcp, fastmcp_run({"fail": True}), make=lambda _: FastMCPTool.from_function(note))[0] == "refused"


@pytest.mark.skipif(IS_3, reason="FastMCP 3.2 has no such option")
@pytest.mark.parametrize("run_in_thread", [True, False])
def test_fastmcp_runs_a_tool_in_the_thread_that_it_asks_for(run_in_thread):
    def make(log):
        def where():
            log.append(asyncio._get_running_loop() is None)

        return FastMCPTool.from_function(where, run_in_thread=run_in_thread)

    assert alike(fastmcp, fastmcp_run({}), make=make)[1] == [run_in_thread]


def test_no_field_is_lost():
    tool = FastMCPTool.from_function(deployer([]), title="Ship", annotations={"title": "Ship"})
    read = {"name", "description", "parameters", "fn", "title", "annotations"}
    assert lost_fields(fastmcp, tool, type(tool).model_fields.keys() - read) == []
    (adapted,) = fastmcp.adapt(lenient(tool))
    assert (adapted.title, adapted.annotations) == (tool.title, tool.annotations)


@pytest.mark.parametrize(
    ("options", "is_served"), [({}, True), ({"auth": lambda _: False}, False), ({"enabled": False}, False)]
)
def test_a_mixins_method_keeps_its_options(options, is_served):
    class Shop(MCPMixin):
        @mcp_tool(**options)
        def deploy(self, env: str, context: fast.Context) -> dict[str, str]:
            return {"env": env if context.fastmcp.name == "shop" else ""}

    (adapted,) = fastmcp.adapt(lenient(Shop().deploy))
    assert asyncio.run(fastmcp_run({"env": "dev"})(adapted)) == (DEV if is_served else "refused")
