"""Anthropic with `strict`: https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules"""

from dataclasses import replace
from functools import partial

from schemagen.model import Schema
from schemagen.providers import anthropic, openai_strict
from schemagen.providers.dialects import limits, reencodings, rewrites

_KEYWORDS = (
    *rewrites.STRUCTURE,
    *rewrites.REFERENCES,
    "additionalProperties",
    "default",
    "format",
    "pattern",
    "minItems",
)
_OR_SPLIT = "send fewer tools a request, or use the provider without strict."


def _optional_parameters(node: Schema) -> int:
    return len(node.get("properties", {}).keys() - set(node.get("required", ())))


BUDGETS = (
    limits.tool_count(20),
    limits.request_budget(24, "optional parameters", _optional_parameters, f"Make some required, {_OR_SPLIT}"),
    limits.request_budget(
        16, "union parameters", lambda node: "anyOf" in node, f"Drop `| None` where a default will do, {_OR_SPLIT}"
    ),
)

PROVIDER = replace(
    anthropic.PROVIDER,
    name="anthropic-strict",
    define=partial(anthropic.define, strict=True),
    reencodings=(reencodings.map_as_pairs, reencodings.tuple_as_object, reencodings.any_as_text),
    has_recursion=False,
    node_rewrites=(
        rewrites.only_keywords(*_KEYWORDS),  # https://github.com/earendil-works/pi/issues/9953
        rewrites.only_formats(*openai_strict.FORMATS, "uri"),
        rewrites.patterns_without(*rewrites.BEYOND_GRAMMARS),
        rewrites.min_items_up_to_one,
        rewrites.scalar_enums,
        rewrites.explicit_members,
        rewrites.annotated_unions,
        rewrites.described_references,
    ),
    limits=(*anthropic.PROVIDER.limits, *BUDGETS),
    has_schema_examples=False,
)
