"""OpenAI Chat Completions with `strict`: https://developers.openai.com/api/docs/guides/structured-outputs"""

from dataclasses import replace
from functools import partial

from schemagen.model import Schema
from schemagen.providers import openai
from schemagen.providers._messages import chat_definition
from schemagen.providers.dialects import limits, reencodings, rewrites

FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems")
_FEWER_VALUES = "Use a plain string and check it in the tool, or use the provider without strict."


def _characters(node: Schema) -> int:
    return sum(len(str(name)) for keyword in ("properties", "$defs", "enum") for name in node.get(keyword, ()))


def _long_enum(node: Schema) -> str | None:
    if len(node.get("enum", ())) > 250 and _characters(node) > 15_000:
        return f"an enum of more than 250 values has {_characters(node):,} characters and the limit is 15,000"
    return None


SCHEMA_LIMITS = (
    limits.nesting(10, counts=lambda node: node.get("type") == "object"),
    limits.schema_budget(5_000, "properties", lambda node: len(node.get("properties", ())), "Use a smaller type."),
    limits.schema_budget(1_000, "enum values", lambda node: len(node.get("enum", ())), _FEWER_VALUES),
    limits.schema_budget(120_000, "characters of names and enum values", _characters, _FEWER_VALUES),
    limits.each_node(_long_enum, _FEWER_VALUES),
)

PROVIDER = replace(
    openai.PROVIDER,
    name="openai-strict",
    define=partial(chat_definition, strict=True),
    reencodings=(
        reencodings.map_as_pairs,
        reencodings.tuple_as_object,
        reencodings.optional_as_nullable,
        reencodings.any_as_text,
    ),
    node_rewrites=(
        # Reports disagree on `default` and string lengths, so they become words.
        rewrites.only_keywords(
            *rewrites.STRUCTURE, *rewrites.REFERENCES, *_BOUNDS, "additionalProperties", "format", "pattern"
        ),
        rewrites.only_formats(*FORMATS),  # https://github.com/BuilderIO/agent-native/issues/3085
        rewrites.patterns_without(*rewrites.BEYOND_GRAMMARS),
        rewrites.scalar_enums,
        rewrites.explicit_members,
        rewrites.explicit_required,
        rewrites.lone_references,  # https://github.com/virattt/dexter/issues/280
    ),
    limits=(*openai.PROVIDER.limits, *SCHEMA_LIMITS),
    has_schema_examples=False,
)
