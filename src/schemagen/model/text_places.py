"""Where a tool's texts are written in source, so that more can be written there."""

import enum
from typing import NamedTuple

from schemagen.model.places import Span

DESCRIPTION = ""
"""The key of the tool's own text, beside those of its parameters."""


class Holder(enum.Enum):
    """What stands at a place, and so what its span covers."""

    DOCSTRING = "docstring"
    BODY = "body"
    """The start of a body that has no docstring."""
    STRING = "string"
    """String literals, such as those of a `description=`."""
    CALL = "call"
    """A call that has no description yet, such as a `Field`."""
    DICT = "dict"
    """A written schema that has no description yet."""
    SHARED = "shared"
    COMPUTED = "computed"


class TextPlace(NamedTuple):
    holder: Holder
    file: str
    span: Span
