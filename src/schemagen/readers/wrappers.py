"""Find the function under whatever wraps it: partials, decorators, and other frameworks' tool objects."""

import functools
import inspect
from typing import Any, NamedTuple

from schemagen.decorator import OPTIONS_ATTRIBUTE
from schemagen.frameworks import FRAMEWORK_PACKAGES

_FUNCTION_ATTRIBUTES = ("fn", "func", "coroutine", "function", "__wrapped__", "forward")
_MAX_LAYERS = 100


class Unwrapped(NamedTuple):
    callee: Any
    """What a call must go through."""
    function: Any
    """The innermost function, which has the source and the module's names."""
    options: dict[str, Any]
    """The marker's, over what a framework's wrapper was given."""
    marker_options: dict[str, Any]
    """Empty for a function that is not marked."""
    partials: tuple["functools.partial[Any]", ...]
    arguments_model: Any
    """The model that the author gave a framework in place of the signature."""


def is_framework_object(thing: Any) -> bool:
    return any(cls.__module__.partition(".")[0] in FRAMEWORK_PACKAGES for cls in type(thing).__mro__)


def unwrap(thing: Any) -> Unwrapped:
    callee = current = thing
    options: dict[str, Any] = {}
    given_by_wrapper: dict[str, Any] = {}
    partials = []
    model = None
    for _ in range(_MAX_LAYERS):
        own = _own_attributes(current)
        options = options or own.get(OPTIONS_ATTRIBUTE, {})
        if inspect.isfunction(current) and "__wrapped__" not in own:
            break
        if isinstance(current, functools.partial):
            partials.append(current)
            current = current.func
        elif inspect.ismethod(current) or isinstance(current, staticmethod | classmethod):
            current = current.__func__
        elif not inspect.isfunction(current) and (inner := _framework_function(current)):
            given_by_wrapper = _wrapper_options(current, inner)
            model = getattr(current, "args_schema", None)
            callee = current = inner
        elif "__wrapped__" in own:
            current = own["__wrapped__"]
        elif not isinstance(current, type) and inspect.isfunction(
            call := inspect.getattr_static(type(current), "__call__", None)
        ):
            current = call
        else:
            break
    merged = given_by_wrapper | {key: value for key, value in options.items() if value is not None}
    is_authored = isinstance(model, type) and model.__module__.partition(".")[0] not in (
        *FRAMEWORK_PACKAGES,
        "pydantic",
    )
    return Unwrapped(callee, current, merged, options, tuple(partials), model if is_authored else None)


def _own_attributes(thing: Any) -> dict[str, Any]:
    """Without `getattr`, which a lazy proxy in a user's module could answer by connecting to something."""
    try:
        attributes = object.__getattribute__(thing, "__dict__")
    except AttributeError:
        return {}
    return attributes if isinstance(attributes, dict) else {}


def _framework_function(wrapper: Any) -> Any:
    if not is_framework_object(wrapper):
        return None
    candidates = (getattr(wrapper, attribute, None) for attribute in _FUNCTION_ATTRIBUTES)
    inner: Any = next((candidate for candidate in candidates if callable(candidate)), None)
    # smolagents gives its copy of the function a signature with a `self` that it does not take.
    return inner.__wrapped__ if "__signature__" in _own_attributes(inner) and hasattr(inner, "__wrapped__") else inner


def _wrapper_options(wrapper: Any, function: Any) -> dict[str, Any]:
    name = getattr(wrapper, "name", None) or getattr(wrapper, "tool_name", None)
    description = getattr(wrapper, "description", None)
    options = {"name": name} if isinstance(name, str) else {}
    if isinstance(description, str) and description.strip():
        # Most wrappers hold a cut-down copy of the docstring; only other text was given on purpose.
        opening = description.removeprefix("<summary>").partition("</summary>")[0].strip().partition("\n")[0]
        if opening not in (getattr(function, "__doc__", None) or ""):
            options["description"] = description
    return options
