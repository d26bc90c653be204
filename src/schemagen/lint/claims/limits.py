"""The limits that a parameter's text or name sets, and that its schema does not enforce."""

import math

from schemagen._util.text import name_words, words
from schemagen.lint.claims.bounds import StatedRange, stated_range
from schemagen.lint.claims.defaults import is_stand_in
from schemagen.lint.claims.sentences import format_number
from schemagen.lint.claims.value_lists import is_open_ended, listed_values
from schemagen.lint.parameter import ToolParameter
from schemagen.model import Schema, ToolSpec

_CLOSED_NAMES = frozenset(
    {"priority", "severity", "sort_order", "sort_direction", "order_direction", "log_level", "http_method"}
)


def names_with_unenforced_limits(tool: ToolSpec) -> list[str]:
    """The parameters for which it matters whether the function checks their values itself."""
    parameters = [ToolParameter(tool, spec) for spec in tool.parameters]
    return [each.name for each in parameters if unenforced_range(each) or unenforced_values(each) is not None]


def unenforced_values(parameter: ToolParameter) -> tuple[str, ...] | None:
    """The only values of a parameter that takes any text. Empty if only its name says that they are few."""
    if len(parameter.branches) != 1 or parameter.types != {"string"}:
        return None
    if parameter.branches[0].keys() & {"enum", "const", "pattern", "format"}:
        return None
    if values := listed_values(parameter.text, parameter.spec.key, str(parameter.schema.get("default") or "")):
        return values
    if "_".join(name_words(parameter.spec.key)) not in _CLOSED_NAMES or is_open_ended(parameter.text):
        return None
    if not {"name", "id"}.isdisjoint(words(parameter.text)):
        return None  # "The priority's name" is looked up among those that a site has set up.
    return ()


def unenforced_range(parameter: ToolParameter) -> StatedRange | None:
    """The range that a number's text states, if its schema has another or none."""
    if len(parameter.branches) != 1 or not parameter.types <= {"integer", "number"}:
        return None
    schema = parameter.branches[0]
    stated = stated_range(parameter.text)
    if stated is None or "enum" in schema or "const" in schema:
        return None
    default = parameter.schema.get("default")
    if is_stand_in(default) and isinstance(default, int | float) and not stated.holds(default):
        return None  # A bound would refuse the value that stands for "not given".
    enforced = enforced_range(schema)
    return None if stated.low in (None, enforced.low) and stated.high in (None, enforced.high) else stated


def enforced_range(schema: Schema) -> StatedRange:
    """The range that a number's schema allows."""
    step = 1 if schema["type"] == "integer" else 0
    low = _bound(schema, "minimum", "exclusiveMinimum", step)
    high = _bound(schema, "maximum", "exclusiveMaximum", -step)
    if low is not None and high is not None:
        return StatedRange(f"{format_number(low)} to {format_number(high)}", low, high)
    if low is not None:
        return StatedRange(f"{format_number(low)} or more", low, high)
    if high is not None:
        return StatedRange(f"{format_number(high)} or less", low, high)
    return StatedRange(f"any {schema['type']}", low, high)


def _bound(schema: Schema, inclusive: str, exclusive: str, step: int) -> float | None:
    """The last value that is allowed. In the oldest drafts, the exclusive keyword is a flag."""
    open_end = schema.get(exclusive)
    if isinstance(open_end, int | float) and not isinstance(open_end, bool) and math.isfinite(open_end):
        return open_end + step
    closed_end: float | None = schema.get(inclusive)
    return closed_end
