"""The tools that a module, an instance or a framework's toolkit holds."""

from types import ModuleType
from typing import Any

from schemagen.decorator import OPTIONS_ATTRIBUTE
from schemagen.frameworks._base import read_by_class
from schemagen.readers.live_source import origin_of
from schemagen.readers.wrappers import Unwrapped, framework_of_class, unwrap


def marked_tools(container: Any) -> list[Any]:
    """The marked functions of a module, or the marked methods of an instance, in source order.

    An instance that has none offers the tools that it holds for a framework, as a toolkit or a plugin does.
    """
    if isinstance(container, ModuleType):
        offered = {name: found for name, found in _unwrapped(vars(container)).items() if _offers(container, found)}
        return _in_source_order([(vars(container)[name], found) for name, found in offered.items()])
    owner = container if isinstance(container, type) else type(container)
    members = _unwrapped({name: value for cls in reversed(owner.__mro__) for name, value in vars(cls).items()})
    marked = [name for name, unwrapped in members.items() if unwrapped.marker_options]
    if not marked and not isinstance(container, type):
        framework = framework_of_class(owner)
        if framework and (held := list(read_by_class(framework.toolkits, container) or ())):
            return held
        marked = [name for name, unwrapped in members.items() if unwrapped.tool_object]
    return _in_source_order([(getattr(container, name), members[name]) for name in marked])


def _unwrapped(members: dict[str, Any]) -> dict[str, Unwrapped]:
    # By type, since asking a lazy proxy for its class could make it connect to something.
    candidates = [(name, value) for name, value in members.items() if not issubclass(type(value), type | ModuleType)]
    return {name: unwrap(value) for name, value in candidates}


def _offers(module: ModuleType, found: Unwrapped) -> bool:
    if not found.marker_options or hasattr(module, "__path__"):  # A package also offers what it re-exports.
        return bool(found.marker_options)
    if found.partials:  # A partial has no module, and one that was marked itself is meant as a tool.
        return OPTIONS_ATTRIBUTE in vars(found.partials[0])
    return getattr(found.function, "__module__", None) == module.__name__


def _in_source_order(members: list[tuple[Any, Unwrapped]]) -> list[Any]:
    """Each tool once, although it may have several names. Files keep the order in which they first appear."""
    distinct: dict[tuple[Any, ...], tuple[Any, str, int]] = {}
    for value, found in members:
        distinct.setdefault((found.function, *found.partials), (value, *origin_of(found)))
    files = list(dict.fromkeys(file for _, file, _ in distinct.values()))
    return [value for value, _, _ in sorted(distinct.values(), key=lambda each: (files.index(each[1]), each[2]))]
