"""The MCP SDK: its high-level server, and the `Tool` that a low-level server lists."""

from typing import Any

from schemagen.frameworks._base import Framework, Option, Registrar, ToolObject
from schemagen.frameworks._objects import fields_of, given_description, is_instance


def _read_object(thing: Any) -> ToolObject | None:
    if not is_instance(thing, "mcp.server", "Tool"):
        return None
    annotations = fields_of(thing.annotations)
    return ToolObject(
        thing.fn,
        name=thing.name,
        description=given_description(thing.description, thing.fn),
        annotations=annotations | {"title": thing.title or annotations.get("title")},
    )


FRAMEWORK = Framework(
    "the MCP SDK",
    packages=("mcp", "mcp_types"),
    common_names=("mcp",),
    functions={"Tool.from_function": Registrar(), "Tool": Registrar()},
    methods={"tool": Registrar(), "add_tool": Registrar()},
    keywords={"inputSchema": Option.SCHEMA, "input_schema": Option.SCHEMA},
    injected_types=("Context", "Resolve"),
    read_object=_read_object,
)
