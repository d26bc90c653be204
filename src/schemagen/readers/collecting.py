"""The tools that a module, an instance or a framework's toolkit holds."""

from types import ModuleType
from typing import Any

from schemagen.decorator import OPTIONS_ATTRIBUTE
from schemagen.readers.live_source import SourceLine, origin_of
from schemagen.readers.wrappers import Unwrapped, framework_of_object, unwrap

_HeldTool = tuple[Any, Unwrapped]


def marked_tools(container: Any) -> list[Any]:
    """The marked functions of a module, or the marked methods of an instance, in source order.

    An instance that has none offers the tools that it holds for a framework, as a toolkit or a plugin does.
    """
    if isinstance(container, ModuleType):
        return _in_source_order(_marked_functions(container))
    members = _members(container)
    marked = [name for name, unwrapped in members.items() if unwrapped.marker_options]
    if not marked and not isinstance(container, type):
        framework = framework_of_object(container)
        if framework and (held := framework.open_toolkit(container)):
            return held
        marked = [name for name, unwrapped in members.items() if unwrapped.tool_object]
    return _in_source_order([(getattr(container, name), members[name]) for name in marked])


def _marked_functions(module: ModuleType) -> list[_HeldTool]:
    # A package also offers what it re-exports, from wherever that is.
    is_package = hasattr(module, "__path__")
    held = [(value, unwrap(value)) for value in list(vars(module).values()) if _may_be_tool(value)]
    marked = [(value, found) for value, found in held if found.marker_options]
    return [(value, found) for value, found in marked if is_package or _belongs_to(found, module)]


def _members(container: Any) -> dict[str, Unwrapped]:
    """What the class of an instance, or a class itself, defines or inherits."""
    owner = container if isinstance(container, type) else type(container)
    values: dict[str, Any] = {}
    for cls in reversed(owner.__mro__):
        values |= vars(cls)
    return {name: unwrap(value) for name, value in values.items() if _may_be_tool(value)}


def _in_source_order(members: list[_HeldTool]) -> list[Any]:
    """Each tool once, although it may have several names. Files keep the order in which they first appear."""
    distinct: dict[tuple[Any, ...], tuple[Any, SourceLine]] = {}
    for value, found in members:
        distinct.setdefault((found.function, *found.partials), (value, origin_of(found)))
    files = list(dict.fromkeys(place.file for _, place in distinct.values()))
    ordered = sorted(distinct.values(), key=lambda placed: (files.index(placed[1].file), placed[1].line))
    return [value for value, _ in ordered]


def _may_be_tool(value: Any) -> bool:
    return not issubclass(type(value), type | ModuleType)


def _belongs_to(unwrapped: Unwrapped, module: ModuleType) -> bool:
    if unwrapped.partials:  # A partial has no module, and one that was marked itself is meant as a tool.
        return OPTIONS_ATTRIBUTE in vars(unwrapped.partials[0])
    return getattr(unwrapped.function, "__module__", None) == module.__name__
