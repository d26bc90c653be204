"""Tools as a server of the official MCP SDK."""

import asyncio
import logging
import os
import socket
from collections.abc import Iterable
from typing import Any, TextIO

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared import exceptions

from schemagen._util.extras import older_version
from schemagen.calls.call import Dispatcher
from schemagen.calls.injection import Inject, Request
from schemagen.calls.threads import run_in_thread
from schemagen.calls.tool import Tool
from schemagen.providers import checked_definitions, mcp
from schemagen.results.result import Result

LOOPBACK = "127.0.0.1"
_SHUTDOWN_SECONDS = 3
_IS_MCP_1 = older_version("mcp", than="2") is not None


def build_server(
    tools: Iterable[Tool], *, name: str, inject: Inject = None, version: str = "", instructions: str | None = None
) -> Server[Any]:
    """Make the SDK's server for these tools. Raises `TypeError` if a fixed `inject` lacks a value."""
    dispatcher = Dispatcher(tools)
    specs = {tool.name: tool._reading.spec for tool in dispatcher.tools.values()}
    listed = [types.Tool.model_validate(definition) for definition in checked_definitions(list(specs.values()), "mcp")]
    for tool in dispatcher.tools.values():
        tool._runner.require_ready(Request(inject=inject), is_awaited=True)

    async def list_tools(*_request: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> Any:
        request = Request(inject=inject, context=context, own_result=_request_for_input, is_served=True)
        result = await dispatcher.acall(params.name, params.arguments, "mcp", request)
        if params.name not in specs:
            raise _protocol_error(code=mcp.INVALID_PARAMS, message=str(result.hint), data=result.to_dict())
        if _request_for_input(result.data):
            return result.data
        spec = specs[params.name]
        result = mcp.held_to_output_schema(spec, result)
        return types.CallToolResult.model_validate(mcp.call_result(spec, result, bare_text=True))

    build = _build_on_mcp_1 if _IS_MCP_1 else _build_on_mcp_2
    return build(name, list_tools, call_tool, version=version, instructions=instructions)


def _request_for_input(returned: Any) -> Result | None:
    return Result(True, returned) if not _IS_MCP_1 and isinstance(returned, types.InputRequiredResult) else None


def _protocol_error(**fields: Any) -> Exception:
    return exceptions.McpError(types.ErrorData(**fields)) if _IS_MCP_1 else exceptions.MCPError(**fields)  # type: ignore[attr-defined]


def _build_on_mcp_2(name: str, list_tools: Any, call_tool: Any, **options: Any) -> Server[Any]:
    from mcp.server.request_state import RequestStateBoundary, RequestStateSecurity

    server = Server(name, on_list_tools=list_tools, on_call_tool=call_tool, **options)
    # As the SDK's `MCPServer` does, so that a client cannot forge the state of a tool that asks for input.
    server.middleware.append(RequestStateBoundary(RequestStateSecurity.ephemeral(), default_audience=name))
    return server


def _build_on_mcp_1(name: str, list_tools: Any, call_tool: Any, **options: Any) -> Any:
    server: Any = Server(name, **options)

    async def handle_call(request: types.CallToolRequest) -> Any:
        return await call_tool(server.request_context, request.params)

    # The `call_tool` decorator would send the text of any exception to the model.
    server.request_handlers |= {types.ListToolsRequest: list_tools, types.CallToolRequest: handle_call}
    return server


class _InterruptibleInput(anyio.AsyncFile[str]):
    """A file whose reads can be cancelled. With anyio's own, Ctrl-C waits for the client's next line."""

    async def readline(self) -> str:
        line: str = await run_in_thread("standard input", self.wrapped.readline)
        return line


def serve_stdio(server: Server[Any], wire: TextIO) -> None:
    """Serve on standard input and on `wire`, the real standard output, which tools must not be able to print to."""
    requests = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)  # So that no tool can read the client's requests.
    os.close(empty)

    async def serve() -> None:
        async with stdio_server(stdin=_InterruptibleInput(requests), stdout=anyio.wrap_file(wire)) as (read, write):
            await server.run(read, write, server.create_initialization_options())

    anyio.run(serve)


def serve_http(server: Server[Any], port: int) -> None:
    """Serve streamable HTTP on the loopback address. Raises `OSError` if the port cannot be had."""
    import uvicorn

    with socket.create_server((LOOPBACK, port)) as listener:
        app = _http_app_on_mcp_1(server) if _IS_MCP_1 else server.streamable_http_app(host=LOOPBACK)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        logging.getLogger("uvicorn.error").addFilter(_is_not_about_a_cancellation)
        uvicorn.Server(config).run([listener])


def _http_app_on_mcp_1(server: Server[Any]) -> Any:
    """What mcp 2 has as `streamable_http_app`, with its guard against DNS rebinding."""
    from mcp.server.fastmcp.server import StreamableHTTPASGIApp  # type: ignore[import-not-found]
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
    from mcp.server.transport_security import TransportSecuritySettings
    from starlette.applications import Starlette
    from starlette.routing import Route

    hosts = [f"{LOOPBACK}:*", "localhost:*"]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts])
    sessions = StreamableHTTPSessionManager(server, security_settings=security)
    return Starlette(routes=[Route("/mcp", StreamableHTTPASGIApp(sessions))], lifespan=lambda _app: sessions.run())


def _is_not_about_a_cancellation(record: logging.LogRecord) -> bool:
    """Keep uvicorn from printing a traceback for each call that it cancels as it shuts down."""
    return not record.exc_info or not isinstance(record.exc_info[1], asyncio.CancelledError)
