"""Find the function under whatever wraps it: partials, decorators, and other frameworks' tool objects."""

from __future__ import annotations

import functools
import inspect
import sys
from dataclasses import dataclass, field
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

from schemagen.decorator import LOCALS_ATTRIBUTE, OPTIONS_ATTRIBUTE
from schemagen.readers.declaration import options_in_annotations

if TYPE_CHECKING:
    from schemagen.frameworks import Framework, ToolObject

MAX_LAYERS = 100
_NO_FRAMEWORK = sys.stdlib_module_names | {"schemagen"}
_PLAIN_ATTRIBUTES = frozenset({OPTIONS_ATTRIBUTE, LOCALS_ATTRIBUTE, "__wrapped__"})


@dataclass
class Unwrapped:
    """What the layers around a function say of it."""

    callee: Any
    """What a call must go through."""
    function: Any
    """The innermost function, which has the source and the module's names."""
    marker_options: dict[str, Any] = field(default_factory=dict)
    """Empty for a function that is not marked."""
    partials: list[functools.partial[Any]] = field(default_factory=list)
    wrappers: int = 0
    """How many layers say, by `__wrapped__`, that a decorator made them."""
    framework: Framework | None = None
    """The framework whose object, or whose mark, is among the layers."""
    framework_layer: Any = None
    """That object or the marked function, or else the wrapper around that object, which no call goes through."""
    tool_object: ToolObject | None = None
    """What that object says. None if its class is not known to be a tool."""

    @property
    def options(self) -> dict[str, Any]:
        """The marker's options, under what the author told a framework."""
        options = {name: value for name, value in self.marker_options.items() if value is not None}
        given = self.tool_object
        if given is None or self.framework is None:
            return options
        options |= options_in_annotations(given.annotations)
        name = self.framework.sent_name(given.name or "")
        if name and name != getattr(given.function, "__name__", None):
            options["name"] = name
        if given.description:
            options["description"] = given.description
        return options


def unwrap(thing: Any) -> Unwrapped:
    """Take the layers off a function, noting what each says."""
    found = Unwrapped(callee=thing, function=thing)
    for _ in range(MAX_LAYERS):
        layer = found.function
        found.marker_options = found.marker_options or _own_attributes(layer).get(OPTIONS_ATTRIBUTE, {})
        if found.framework is None and _read_framework_layer(found):
            continue
        inner = _inside(layer)
        if inner is None:
            break
        if isinstance(layer, functools.partial):
            found.partials.append(layer)
        found.wrappers += "__wrapped__" in _own_attributes(layer)
        found.function = inner
    return found


def framework_of_class(kind: Any) -> Framework | None:
    """The framework that a class, or one of its bases, comes from."""
    modules = [str(cls.__module__) for cls in type.mro(kind)]
    foreign = [module for module in modules if module.partition(".")[0] not in _NO_FRAMEWORK]
    if not foreign:
        return None
    from schemagen.frameworks import framework_at

    return next(filter(None, map(framework_at, foreign)), None)


def _read_framework_layer(found: Unwrapped) -> bool:
    """Take in the current layer if a framework made or marked it. False if none did."""
    layer = found.function
    is_function = type(layer) in (FunctionType, MethodType)
    framework = _framework_that_marked(layer) if is_function else framework_of_class(type(layer))
    if framework is None:
        return False
    tool_object = framework.read_object(layer)
    if tool_object is None and type(layer).__module__.partition(".")[0] in framework.common_names:
        return False  # The package may well be the project's own.
    found.framework, found.tool_object = framework, tool_object
    found.framework_layer = layer if is_function else found.callee
    if tool_object is not None and not is_function:
        found.callee = found.function = tool_object.function
    return True


def _framework_that_marked(function: Any) -> Framework | None:
    attributes = getattr(function, "__dict__", {})
    if _PLAIN_ATTRIBUTES.issuperset(attributes):
        return None
    from schemagen.frameworks import all_frameworks

    return next((framework for framework in all_frameworks() if attributes.keys() & framework.marks), None)


def _inside(layer: Any) -> Any:
    """What one of Python's own wrappers holds. None for anything else."""
    if isinstance(layer, functools.partial):
        return layer.func
    if inspect.ismethod(layer) or isinstance(layer, staticmethod | classmethod):
        return layer.__func__
    attributes = _own_attributes(layer)
    if "__wrapped__" in attributes:
        return attributes["__wrapped__"]
    if inspect.isfunction(layer) or isinstance(layer, type):
        return None
    call = inspect.getattr_static(type(layer), "__call__", None)
    return call if inspect.isfunction(call) else None


def _own_attributes(thing: Any) -> dict[str, Any]:
    """An object's `__dict__`, without `getattr`, which a lazy proxy could answer by connecting to something."""
    try:
        attributes = object.__getattribute__(thing, "__dict__")
    except AttributeError:
        return {}
    return attributes if isinstance(attributes, dict) else {}
