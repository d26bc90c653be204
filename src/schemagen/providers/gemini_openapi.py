"""Gemini with the schema in `parameters`, a subset of OpenAPI. The Live API takes only this form."""

from dataclasses import replace
from typing import Any

from schemagen.providers import gemini
from schemagen.providers._base import Rendered
from schemagen.providers.dialects import limits, reencodings, rewrites

_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")


def _define(tool: Rendered) -> dict[str, Any]:
    return tool.head() | ({"parameters": tool.schema} if tool.schema["properties"] else {})


PROVIDER = replace(
    gemini.PROVIDER,
    name="gemini-openapi",
    define=_define,
    reencodings=(
        reencodings.map_as_pairs,
        reencodings.tuple_as_object,
        reencodings.any_as_text,
        reencodings.empty_object_as_text,  # https://github.com/home-assistant/core/issues/122403
    ),
    has_references=False,
    has_recursion=False,
    node_rewrites=(
        # Any other key fails the request: https://github.com/taylorwilsdon/google_workspace_mcp/issues/1099
        rewrites.only_keywords(*rewrites.STRUCTURE, *_BOUNDS, "title", "format", "pattern", "default"),
        rewrites.only_formats("date-time"),
        rewrites.string_enums,
        rewrites.explicit_members,
        rewrites.nullable_lone_unions,
        rewrites.no_null_default,
    ),
    limits=(*gemini.COMMON_LIMITS, limits.property_names(r"[a-zA-Z_][a-zA-Z0-9_]{0,63}")),
    has_schema_examples=False,
)
