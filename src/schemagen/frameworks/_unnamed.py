"""What stands in for a framework where source does not show which one it is."""

from schemagen.frameworks._base import Framework, Option, Registrar

CUSTOM = Framework("your decorator", packages=())
"""A decorator that the config names."""

UNKNOWN_SERVER = Framework(
    "your server",
    packages=(),
    serves_mcp=True,
    methods={"tool": Registrar(), "add_tool": Registrar(), "tool_plain": Registrar()},
    remove_methods=("remove_tool",),
    keywords={"exclude_args": Option.HIDDEN},
)
"""An object that has a server's methods, and whose class is not known."""

BY_HAND = Framework(
    "your own code",
    packages=(),
    keywords=dict.fromkeys(("inputSchema", "input_schema", "parameters", "parameters_json_schema"), Option.SCHEMA),
)
"""A name, a description and a JSON Schema, written as a dict, as the keywords of a call or in a class."""
