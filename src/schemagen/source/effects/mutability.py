"""Whether the writes that were found into a variable can change the value that it holds."""

from typing import Any, get_origin

from schemagen.annotations.pydantic_objects import is_field_info
from schemagen.source.constants import contents_of, is_data
from schemagen.source.effects.references import ANY, Steps


def is_changed_by(value: Any, writes: set[Steps]) -> bool:
    if is_field_info(value):
        # As a default it seems to flow into the parameter, which in fact gets the argument.
        return any(_changes_field(value, steps) for steps in writes)
    depths = {len(steps) - 1 for steps in writes}
    return bool(depths) and is_mutable_at(value, min(depths))


def _changes_field(field: Any, steps: Steps) -> bool:
    attribute, *rest = steps
    if attribute == ANY:
        return True
    if not hasattr(field, attribute):
        return False
    return not rest or is_mutable_at(getattr(field, attribute), depth=len(rest) - 1)


def is_mutable_at(value: Any, depth: int) -> bool:
    """Whether a value has something that can be changed in place, at this depth of containers or below."""
    level = [value]
    for _ in range(depth):
        if any(_is_object(item) for item in level):
            return True
        level = [inner for item in level for inner in contents_of(item)]
    while level:
        item = level.pop()
        if isinstance(item, list | dict | set) or _is_object(item):
            return True
        level += contents_of(item)
    return False


def _is_object(value: Any) -> bool:
    """Whether a value has attributes that can be set. Classes are judged apart, when they are made."""
    if is_data(value) or isinstance(value, type) or get_origin(value):
        return False
    return type(value).__module__ not in ("builtins", "typing", "typing_extensions")
