"""Cohere v2 without `strict_tools`. Keywords that its documentation does not list become words."""

from collections.abc import Iterator, Sequence

from schemagen.providers._base import LimitViolation, Provider, Rendered
from schemagen.providers._messages import chat_calls, chat_definition, chat_results
from schemagen.providers.dialects import limits, rewrites
from schemagen.providers.dialects.flatten import tuples_in_words

_LISTED = (*rewrites.STRUCTURE, *rewrites.REFERENCES, "pattern", "format", "additionalProperties", "uniqueItems")


def _says_something(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
    for tool in tools:
        if not tool.description and not tool.schema["properties"]:
            yield LimitViolation(tool.spec, "", "it has neither a description nor a parameter", "Give it a docstring.")


PROVIDER = Provider(
    name="cohere",
    define=chat_definition,
    read_calls=chat_calls,
    write_results=chat_results,
    node_rewrites=(tuples_in_words, rewrites.only_keywords(*_LISTED), rewrites.explicit_members),
    limits=(limits.tool_names(r"[A-Za-z_][A-Za-z0-9_]*"), _says_something),
    has_schema_examples=False,
)
