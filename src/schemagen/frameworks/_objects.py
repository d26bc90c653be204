"""Helpers for reading a framework's live objects without importing the framework."""

import inspect
from collections.abc import Callable, Collection, Iterable
from typing import Any

from schemagen.frameworks._base import ToolObject, is_in
from schemagen.results.result import TOOL_ERROR, ToolError


def own_method(thing: Any, name: str, packages: Collection[str]) -> Any:
    """The method, if an object has it from its author and not from the framework."""
    is_own = any(name in vars(cls) and not is_in(cls, packages) for cls in type(thing).__mro__)
    return getattr(thing, name) if is_own else None


def given_description(description: Any, function: Any) -> str | None:
    """A tool object's description, unless it is only a cut-down copy of the function's docstring."""
    docstring_words = set((inspect.getdoc(function) or "").split())
    return description if isinstance(description, str) and not docstring_words.issuperset(description.split()) else None


def given_schema(schema: Any, packages: Collection[str]) -> Any:
    """A tool object's schema, unless it is a model that the framework made from the function's signature."""
    return None if isinstance(schema, type) and is_in(schema, [*packages, "pydantic"]) else schema


def attributes_of(record: Any) -> dict[str, Any]:
    """The entries of a dict, or the attributes of an object. None has none."""
    return record if isinstance(record, dict) else dict(getattr(record, "__dict__", {}))


def mcp_tool_object(record: Any, function: Any) -> ToolObject:
    """Read the tool object of an MCP server, or the options that its decorator left on a function."""
    options = attributes_of(record)
    annotations = attributes_of(options.get("annotations"))
    return ToolObject(
        function,
        name=options.get("name"),
        description=given_description(options.get("description"), function),
        hidden=tuple(options.get("exclude_args") or ()),
        annotations=annotations | {"title": options.get("title") or annotations.get("title")},
    )


def reported_error(blocks: Iterable[dict[str, Any]]) -> ToolError:
    """The failure that a tool reported in its framework's own form, which has blocks of content."""
    texts = [str(block.get("text", block)) for block in blocks]
    return ToolError(TOOL_ERROR, hint="\n".join(texts) or "The tool reported an error.")


def class_tool_object(thing: Any, packages: Collection[str]) -> ToolObject | None:
    """Read a tool whose author wrote `_run`, `_arun` or both. None if the framework wrote both."""
    run, arun = (own_method(thing, name, packages) for name in ("_run", "_arun"))
    if run is None and arun is None:
        return None
    return ToolObject(run or arun, name=thing.name, cls=type(thing), async_function=arun if run else None)


async def awaited(function: Callable[..., Any], /, *values: Any, **keywords: Any) -> Any:
    """Call a function that may be sync or async."""
    returned = function(*values, **keywords)
    return await returned if inspect.isawaitable(returned) else returned
