"""The MCP SDK: its high-level server, and the `Tool` that a low-level server lists."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._guards import ToolFields, server_guards
from schemagen.frameworks._objects import is_instance, mcp_tool_object

_FIELDS = ToolFields(
    "mcp",
    classes="Tool",
    harmless="fn name title description parameters fn_metadata is_async context_kwarg annotations icons meta",
    steps="run",
)


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "mcp.server", "Tool"):
        return None
    return mcp_tool_object(thing, thing.fn)


def _find_server_guards(thing: Any) -> list[str]:
    # The server is `FastMCP` in mcp 1.
    if not (is_instance(thing, "mcp.server", "MCPServer") or is_instance(thing, "mcp.server", "FastMCP")):
        return []
    built_in = "OpenTelemetryMiddleware RequestStateBoundary"
    return server_guards(thing, "mcp", auth=thing.settings.auth, built_in=built_in)


FRAMEWORK = Framework(
    "the MCP SDK",
    packages=("mcp", "mcp_types"),
    common_names=("mcp",),
    serves_mcp=True,
    functions={"Tool.from_function": Registrar(), "Tool": Registrar()},
    methods={"tool": Registrar(), "add_tool": Registrar()},
    remove_methods=("remove_tool",),
    keywords={"inputSchema": Option.SCHEMA, "input_schema": Option.SCHEMA},
    injected_types=("Context", "Resolve"),
    read_object=_read_object,
    find_guards=_FIELDS.guards_on,
    find_server_guards=_find_server_guards,
)
