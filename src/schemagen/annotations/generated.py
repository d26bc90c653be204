"""What pydantic's generator gives for some annotations."""

from collections.abc import Mapping
from typing import NamedTuple

from schemagen.credentials.data import Aliases
from schemagen.json_schema.walk import Definitions
from schemagen.model import Schema


class Generated(NamedTuple):
    schemas: Mapping[str, Schema]
    """By the name of the parameter."""
    definitions: Definitions
    classes: Mapping[type, Mapping[str, str]]
    """The classes met, each with its fields' exported keys."""
    aliases: Aliases
    unsupported: Mapping[str, str]
    """Why a parameter has no schema, by its name."""


NOTHING_GENERATED = Generated(schemas={}, definitions={}, classes={}, aliases={}, unsupported={})
