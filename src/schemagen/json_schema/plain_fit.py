"""Whether a value fits a schema."""

from typing import Any

from schemagen.json_schema.validation import misfits
from schemagen.model import Schema


def plainly_fits(value: Any, node: Schema) -> bool:
    return not misfits(value, node)
