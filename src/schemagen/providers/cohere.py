"""Cohere v2 without `strict_tools`. Keywords that its documentation does not list become words."""

from collections.abc import Iterator, Sequence

from schemagen.providers import _chat
from schemagen.providers._base import Provider
from schemagen.providers.dialects import limits, rewrites
from schemagen.providers.dialects.dialect import Dialect, LimitViolation, Rendered
from schemagen.providers.dialects.flatten import tuples_in_words

_KEYWORDS = (*rewrites.STRUCTURE, *rewrites.REFERENCES, "pattern", "format", "additionalProperties", "uniqueItems")


def _empty_tools(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
    for tool in tools:
        if not tool.description and not tool.schema["properties"]:
            problem = "it has neither a description nor a parameter"
            yield LimitViolation(tool.spec, problem=problem, hint="Give it a docstring.")


PROVIDER = Provider(
    name="cohere",
    envelope=_chat.envelope(
        how_to_get_reply="Call chat, or join the events of chat_stream into a response with its finish_reason.",
        limits=(limits.tool_names(r"[A-Za-z_][A-Za-z0-9_]*"), _empty_tools),
    ),
    dialect=Dialect(
        node_rewrites=(tuples_in_words, rewrites.only_keywords(*_KEYWORDS), rewrites.explicit_members),
        has_schema_examples=False,
    ),
)
