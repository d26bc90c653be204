"""The MCP SDK: its high-level server, and the `Tool` that a low-level server lists."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar
from schemagen.frameworks._objects import mcp_tool_object, server_guards

_TEXTS = (Option.NAME, Option.TITLE, Option.DESCRIPTION)


def _find_server_guards(thing: Any) -> list[str]:
    built_in = "OpenTelemetryMiddleware RequestStateBoundary"
    return server_guards(thing, "mcp", auth=thing.settings.auth, built_in=built_in)


FRAMEWORK = Framework(
    "the MCP SDK",
    packages=("mcp", "mcp_types"),
    common_names=("mcp",),
    serves_mcp=True,
    functions={"Tool.from_function": Registrar((Option.FUNCTION, *_TEXTS)), "Tool": Registrar()},
    methods={"tool": Registrar(_TEXTS), "add_tool": Registrar((Option.FUNCTION, *_TEXTS))},
    remove_methods=("remove_tool",),
    keywords={"inputSchema": Option.SCHEMA, "input_schema": Option.SCHEMA},
    injected_types=("Context", "Resolve"),
    injected_defaults=("Resolve",),
    drops_annotated_text=True,
    objects={"mcp.server.Tool": lambda tool: mcp_tool_object(tool, tool.fn)},
    field_classes="Tool",
    harmless_fields="fn name title description parameters fn_metadata is_async context_kwarg annotations icons meta "
    "resolved_params resolver_plans",
    steps="run",
    # The server is `FastMCP` in mcp 1.
    holders=dict.fromkeys(("mcp.server.MCPServer", "mcp.server.FastMCP"), _find_server_guards),
)
