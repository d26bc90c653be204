"""Helpers for reading a framework's live objects without importing the framework."""

import inspect
from collections.abc import Collection, Iterable
from typing import Any

from schemagen.frameworks._base import ToolObject
from schemagen.results.result import TOOL_ERROR, ToolError


def is_instance(thing: Any, package: str, class_name: str) -> bool:
    """Whether an object's class, or one of its bases, is the class of that name in a package."""
    return any(cls.__name__ == class_name and is_in(cls, [package]) for cls in type(thing).__mro__)


def is_in(cls: type, packages: Collection[str]) -> bool:
    """Whether a class was defined in one of these packages."""
    return any(f"{cls.__module__}.".startswith(f"{package}.") for package in packages)


def own_method(thing: Any, name: str, packages: Collection[str]) -> Any:
    """The method, if an object has it from its author and not from the framework."""
    is_own = any(name in vars(cls) and not is_in(cls, packages) for cls in type(thing).__mro__)
    return getattr(thing, name) if is_own else None


def given_description(description: Any, function: Any) -> str | None:
    """A tool object's description, unless it is only a cut-down copy of the function's docstring."""
    if not isinstance(description, str):
        return None
    docstring_words = (inspect.getdoc(function) or "").split()
    if set(description.split()).issubset(docstring_words):
        return None
    return description


def given_schema(schema: Any, packages: Collection[str]) -> Any:
    """A tool object's schema, unless it is a model that the framework made from the function's signature."""
    if isinstance(schema, type) and is_in(schema, [*packages, "pydantic"]):
        return None
    return schema


def parameters_left_out(function: Any, shown: Collection[str]) -> tuple[str, ...]:
    """The named parameters of a function that are not among those which a framework shows."""
    parameters = inspect.signature(function).parameters
    if not all(name in parameters for name in shown):
        return ()  # Some are shown under an alias.
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return tuple(name for name in parameters if name not in shown and parameters[name].kind not in variadic)


def attributes_of(record: Any) -> dict[str, Any]:
    """The entries of a dict, or the attributes of an object. None has none."""
    if isinstance(record, dict):
        return record
    return dict(getattr(record, "__dict__", {}))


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


async def awaited(returned: Any) -> Any:
    """The result of a function that may be sync or async."""
    if inspect.isawaitable(returned):
        return await returned
    return returned
