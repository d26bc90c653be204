"""Tools as a server of the official MCP SDK."""

from collections.abc import Mapping
from typing import Any, TextIO

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from schemagen.calls.dispatcher import Dispatcher
from schemagen.providers import checked_definitions, mcp
from schemagen.text import to_json

LOOPBACK = "127.0.0.1"


def build_server(dispatcher: Dispatcher, name: str, inject: Mapping[str, Any] | None) -> Server[Any]:
    tools = [
        types.Tool.model_validate(tool)
        for tool in checked_definitions([tool.reading.spec for tool in dispatcher.tools.values()], "mcp")
    ]
    for runner in filter(None, map(dispatcher.runner, dispatcher.tools)):
        runner.injected_values(inject)  # Fail now, and not at a client's first call.

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await dispatcher.acall(params.name, params.arguments, "mcp", inject)
        if params.name not in dispatcher.tools:
            raise MCPError(mcp.INVALID_PARAMS, str(result.hint), result.to_dict())
        result, structured = mcp.structured_content(dispatcher.tools[params.name].reading.spec, result)
        text = to_json(result.to_dict() if structured is None else structured)
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
        return types.CallToolResult(content=content, structured_content=structured, is_error=not result.ok)

    return Server(name, on_list_tools=list_tools, on_call_tool=call_tool)


def serve_stdio(server: Server[Any], wire: TextIO) -> None:
    """`wire` is the process's real standard output, which tools must not be able to print to."""

    async def serve() -> None:
        async with stdio_server(stdout=anyio.wrap_file(wire)) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def serve_http(server: Server[Any], port: int) -> None:
    """Raises `OSError` if the port cannot be had."""
    import socket

    import uvicorn

    with socket.create_server((LOOPBACK, port)) as listener:
        config = uvicorn.Config(server.streamable_http_app(host=LOOPBACK), log_level="warning")
        uvicorn.Server(config).run([listener])
