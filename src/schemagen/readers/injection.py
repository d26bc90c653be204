"""Which parameters the program, or a framework, supplies."""

from collections.abc import Collection
from typing import Annotated, Any, get_args, get_origin

from schemagen.annotations.names import Unknown
from schemagen.annotations.normalise import UNIONS, is_alias
from schemagen.decorator import InjectedMarker
from schemagen.frameworks import FRAMEWORK_PACKAGES, INJECTED_DEFAULTS, INJECTED_TYPES


def is_injected(annotation: Any, default: Any, extra_types: Collection[str]) -> bool:
    """`extra_types` are the user's own, by bare or dotted name."""
    if type(default).__module__ != "builtins" and _is_named(default, INJECTED_DEFAULTS, ()):
        return True
    pending = [annotation]
    for _ in range(100):  # An alias may contain itself.
        if not pending:
            break
        current = pending.pop()
        origin = get_origin(current)
        if origin is Annotated:
            inner, *metadata = get_args(current)
            if any(_is_marker(item, extra_types) for item in metadata):
                return True
            pending.append(inner)
        elif origin in UNIONS:
            pending.extend(get_args(current))
        elif is_alias(origin or current):
            pending.append((origin or current).__value__)
        elif isinstance(origin or current, type) and _is_named(origin or current, INJECTED_TYPES, extra_types):
            return True
    return False


def _is_marker(item: Any, extra_types: Collection[str]) -> bool:
    return item is InjectedMarker or _is_named(item, INJECTED_TYPES | INJECTED_DEFAULTS, extra_types)


def _is_named(thing: Any, framework_names: Collection[str], extra_types: Collection[str]) -> bool:
    """Whether a class, an instance's class or one of their bases has one of these names."""
    for cls in (thing if isinstance(thing, type) else type(thing)).__mro__:
        if cls.__module__ == "builtins":
            continue
        dotted = cls.__name__ if isinstance(cls, Unknown) else f"{cls.__module__}.{cls.__name__}"
        dotted = dotted.partition("[")[0]
        package, name = dotted.partition(".")[0], dotted.rpartition(".")[2]
        # A name that is missing at run time has no package to go by.
        if name in framework_names and (package in FRAMEWORK_PACKAGES or package == dotted):
            return True
        if dotted == "Injected" or any(extra.rpartition(".")[2] == name for extra in extra_types):
            return True
    return False
