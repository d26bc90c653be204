"""Whether a tool's text limits the values of a parameter."""

from schemagen.lint.claims.bounds import stated_range
from schemagen.lint.claims.sentences import before_any_list
from schemagen.lint.claims.value_lists import listed_values
from schemagen.lint.parameter import ToolParameter
from schemagen.model import ToolSpec
from schemagen.text import name_words

_CLOSED_NAMES = frozenset(
    {"priority", "severity", "sort_order", "sort_direction", "order_direction", "log_level", "http_method"}
)


def has_closed_name(parameter: ToolParameter) -> bool:
    """Whether a parameter of this name nearly always takes its values from a short list."""
    return "_".join(name_words(parameter.spec.key)) in _CLOSED_NAMES


def may_state_limits(tool: ToolSpec) -> bool:
    """Whether any parameter is given a range or a list of values. Only then does it matter what the body checks."""
    for spec in tool.parameters:
        parameter = ToolParameter(tool, spec)
        if parameter.types == {"string"}:
            if has_closed_name(parameter) or listed_values(parameter.text, spec.key, parameter.schema.get("default")):
                return True
        elif stated_range(before_any_list(parameter.text)):
            return True
    return False
