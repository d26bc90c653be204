"""The MCP SDK: its high-level server, and the `Tool` that a low-level server lists."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._objects import is_instance, mcp_tool_object


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "mcp.server", "Tool"):
        return None
    return mcp_tool_object(thing, thing.fn)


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
)
