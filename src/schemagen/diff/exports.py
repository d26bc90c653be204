"""Read an export of any provider, recognising its format from its content."""

from typing import Any, NamedTuple

from schemagen.providers import NotADefinitionError, WrittenTool, parse_definitions


class NotAnExportError(Exception):
    """Some data is no export, or cannot be compared with another. The message completes "cannot compare: ..."."""


class Export(NamedTuple):
    """The tools of one file, by name."""

    format: str | None
    """None for an export without tools, which could be any provider's."""
    tools: dict[str, WrittenTool]


def read_export(data: Any) -> Export:
    """Read a file's tools. Raises `NotAnExportError` unless they are for one provider and have distinct names."""
    try:
        written = parse_definitions(data)
    except NotADefinitionError as error:
        raise NotAnExportError(str(error)) from None
    tools: dict[str, WrittenTool] = {}
    for tool in written:
        if tool.name in tools:
            raise NotAnExportError(f'it has two tools named "{tool.name}"')
        tools[tool.name] = tool
    return Export(_format_of(written), tools)


def _format_of(tools: list[WrittenTool]) -> str | None:
    apis = sorted({tool.provider.api for tool in tools})
    if len(apis) > 1:
        raise NotAnExportError(f"it mixes the formats {' and '.join(apis)}")
    for tool in tools:
        if tool.provider.is_strict:  # A strict export may have plain tools too.
            return tool.provider.name
    return next(iter(apis), None)
