"""Anthropic with `strict`: https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules"""

from schemagen.model import Schema
from schemagen.providers import anthropic
from schemagen.providers.dialects import checks, limits, reencodings, rewrites
from schemagen.providers.dialects.dialect import Dialect

_KEYWORDS = (
    *rewrites.STRUCTURE,
    *rewrites.REFERENCES,
    *("additionalProperties", "default", "format", "pattern", "minItems"),
)
_REFUSED_KEYWORDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("maxItems", "uniqueItems", "prefixItems", "oneOf", "not", "if", "discriminator"),
)
_ONLY_FORMATS = checks.only_formats(*checks.GRAMMAR_FORMATS, "uri")
_REFUSED_VALUES = (checks.patterns_without(*checks.BEYOND_GRAMMARS), checks.min_items_up_to_one, checks.scalar_enums)
# Repeats "with a wide range" are refused, and no threshold is published, so a bound of three digits counts as wide.
_WIDE_REPEAT = r"\{\d*,\d{3,}\}"
_OTHER_WAYS = "send fewer tools a request, or give some tools @tool(strict=False)."


def _optional_properties(node: Schema) -> int:
    return len(node.get("properties", {}).keys() - set(node.get("required", ())))


def _union_properties(node: Schema) -> int:
    return sum("anyOf" in child for child in node.get("properties", {}).values())


DIALECT = Dialect(
    reencodings=(reencodings.map_as_pairs, reencodings.tuple_as_object, reencodings.any_as_text),
    node_rewrites=(
        rewrites.only_keywords(*_KEYWORDS),  # https://github.com/earendil-works/pi/issues/9953
        rewrites.in_words_if(_ONLY_FORMATS, checks.patterns_without(_WIDE_REPEAT), *_REFUSED_VALUES),
        rewrites.explicit_members,
        rewrites.annotated_unions,
        rewrites.described_references,
    ),
    has_recursion=False,
    has_schema_examples=False,
    may_change_enum_case=True,
    limits=(
        limits.tool_count(20, hint=f"Split the set, {_OTHER_WAYS}"),
        limits.request_budget(
            24, "optional parameters", _optional_properties, hint=f"Make some required, {_OTHER_WAYS}"
        ),
        limits.request_budget(
            16, "union parameters", _union_properties, hint=f"Drop `| None` where a default will do, {_OTHER_WAYS}"
        ),
    ),
    root_checks=(checks.object_root, checks.plain_root),
    node_checks=(
        checks.no_keywords(*_REFUSED_KEYWORDS),
        _ONLY_FORMATS,
        *_REFUSED_VALUES,
        checks.closed_objects,
        checks.typed_nodes,
        checks.enums_have_one_type,
        checks.single_items,
    ),
)

PROVIDER = anthropic.PROVIDER.strict_twin(DIALECT)
