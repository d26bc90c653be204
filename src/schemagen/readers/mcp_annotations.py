"""MCP's annotations of a tool, as our own options."""

from collections.abc import Mapping
from typing import TypeVar

from schemagen._util.text import name_words

_Value = TypeVar("_Value")
HINTS = ("read_only", "destructive", "idempotent", "open_world")


def options_in_annotations(annotations: Mapping[str, _Value]) -> dict[str, _Value]:
    """The title and the hints under our names, from keys such as `readOnlyHint` or `read_only_hint`."""
    options = {}
    for key, value in annotations.items():
        name = "_".join(name_words(key)).removesuffix("_hint")
        if name in (*HINTS, "title") and value is not None:
            options[name] = value
    return options
