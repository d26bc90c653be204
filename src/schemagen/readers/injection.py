"""Which parameters the program, or a framework, supplies."""

import sys
from collections.abc import Collection, Iterator
from inspect import Parameter
from itertools import islice
from typing import Annotated, Any, Literal, get_args, get_origin

from schemagen.annotations.forms import PLAIN_TYPES, UNIONS, is_alias
from schemagen.annotations.names import Unknown, class_names
from schemagen.decorator import InjectedMarker

MAX_ANNOTATION_PARTS = 100
"""An alias may contain itself."""
_PLAIN_ORIGINS = (Literal, list, dict, set, tuple)
_LIBRARIES = sys.stdlib_module_names | {"annotated_types", "pydantic", "pydantic_core", "typing_extensions"}


def is_injected(annotation: Any, default: Any, extra_types: Collection[str]) -> bool:
    """Whether a parameter is kept from the model. `extra_types` are the user's own, by bare or dotted name."""
    if is_plain(annotation, default):
        return False
    return has_own_marker(annotation) or is_hidden_by_framework(annotation, default, extra_types)


def has_own_marker(annotation: Any) -> bool:
    """Whether an annotation is `Injected[...]`, which only schemagen understands."""
    markers = markers_of(annotation)
    return any(it is InjectedMarker or (isinstance(it, Unknown) and it.__name__ == "Injected") for it in markers)


def is_hidden_by_framework(annotation: Any, default: Any, extra_types: Collection[str]) -> bool:
    """Whether a parameter has a framework's context type or marker, or one of the user's own types."""
    if is_injected_default(default):
        return True
    bare_names = {name.rpartition(".")[2] for name in extra_types}
    for part, is_metadata in _parts_of(annotation):
        if is_metadata and _is_hiding_metadata(part):
            return True
        for dotted in class_names(part) if is_metadata or isinstance(part, type) else ():
            if dotted.rpartition(".")[2] in bare_names or _is_framework_name(dotted, as_default=False):
                return True
    return False


def is_injected_default(default: Any) -> bool:
    """Whether a default is a framework's marker, such as `Depends(...)`, and so no value for the function."""
    return any(_is_framework_name(dotted, as_default=True) for dotted in class_names(default))


def markers_of(annotation: Any) -> tuple[Any, ...]:
    """The classes and the `Annotated` metadata in an annotation, through its aliases and unions."""
    return tuple(part for part, _ in _parts_of(annotation))


def is_plain(annotation: Any, default: Any) -> bool:
    """A quick answer for the commonest types and defaults, which can hide nothing."""
    if default is not Parameter.empty and type(default) not in PLAIN_TYPES and not _is_own_field(default):
        return False
    if type(annotation) is type:
        return annotation.__module__ == "builtins"
    origin = get_origin(annotation)
    if origin is Annotated:
        return all(is_plain(annotation.__origin__, item) for item in annotation.__metadata__)
    return all(is_plain(each, None) for each in get_args(annotation)) if origin in UNIONS else origin in _PLAIN_ORIGINS


def _is_own_field(value: Any) -> bool:
    """Whether a value is pydantic's own `Field`, and no framework's marker that derives from it."""
    return type(value).__module__ == "pydantic.fields"


def _parts_of(annotation: Any) -> Iterator[tuple[Any, bool]]:
    """The types that an annotation may be, and its metadata, each with whether it is metadata."""
    pending = [annotation]
    for part in islice(pending, MAX_ANNOTATION_PARTS):
        origin = get_origin(part) or part
        if get_origin(part) is Annotated:
            inner, *metadata = get_args(part)
            pending.append(inner)
            yield from ((item, True) for item in metadata)
        elif origin in UNIONS:
            pending += get_args(part)
        elif is_alias(origin):
            pending.append(origin.__value__)
        else:
            yield origin, False


def _is_hiding_metadata(item: Any) -> bool:
    if not isinstance(item, dict):
        return is_injected_default(item)
    from schemagen.frameworks import all_frameworks

    return any(each.hiding_flag and item.get(each.hiding_flag) is False for each in all_frameworks())


def _is_framework_name(dotted: str, *, as_default: bool) -> bool:
    if dotted.partition(".")[0] in _LIBRARIES:
        return False
    from schemagen.frameworks import all_frameworks, has_ending, owner_of

    # A name that is missing at run time has no package to go by.
    for framework in filter(None, [owner_of(dotted)]) if "." in dotted else all_frameworks():
        names = framework.injected_defaults if as_default else framework.injected_types
        if any(has_ending(f".{dotted}", name) for name in names):
            return True
    return False
