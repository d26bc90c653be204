"""Return types that carry a result, such as an image or a framework's own result class, and are not its shape."""

from typing import Any

from schemagen.annotations.members import members_of
from schemagen.annotations.names import Namespace, class_names

_MCP_CARRIERS = frozenset(
    "Image Audio File ToolResult CallToolResult InputRequiredResult ContentBlock "
    "TextContent ImageContent AudioContent EmbeddedResource ResourceLink".split()
)
# By top-level package, so that none of them is imported.
_CARRIERS = {
    "schemagen": frozenset({"Media"}),
    "mcp": _MCP_CARRIERS,
    "mcp_types": _MCP_CARRIERS,
    "fastmcp": _MCP_CARRIERS,
    "pydantic_ai": frozenset({"ToolReturn", "BinaryContent", "FileUrl", "ImageUrl", "AudioUrl", "DocumentUrl"}),
    "langgraph": frozenset({"Command"}),
    "langchain_core": frozenset({"ToolMessage"}),
    "agents": frozenset({"ToolOutputText", "ToolOutputImage", "ToolOutputFileContent"}),
    "google": frozenset({"Part"}),
    "strands": frozenset({"ToolResult"}),
    "pandas": frozenset({"DataFrame", "Series"}),
    "polars": frozenset({"DataFrame", "Series"}),
    "numpy": frozenset({"ndarray", "NDArray"}),
}


def mentions_carrier(annotation: Any, namespace: Namespace) -> bool:
    """Whether a return type has a carrier in it, so that what is sent would not fit the type's own schema.

    In a field of the user's class, a framework's object is sent as data like any other, and only `Media` is taken out.
    """
    for member in members_of(annotation, namespace):
        if member.is_metadata or not isinstance(member.value, type):
            continue
        package = _package_of_carrier(member.value)
        if package == "schemagen" or (package and not member.field):
            return True
    return False


def _package_of_carrier(cls: type) -> str | None:
    for dotted_name in class_names(cls):
        package = dotted_name.partition(".")[0]
        if dotted_name.rpartition(".")[2] in _CARRIERS.get(package, ()):
            return package
    return None
