"""Gemini with the schema in `parameters`, a subset of OpenAPI. The Live API takes only this form."""

from schemagen.providers import gemini
from schemagen.providers._base import Definition, Provider
from schemagen.providers._messages import has_part, part
from schemagen.providers.dialects import checks, limits, reencodings, rewrites
from schemagen.providers.dialects.dialect import Dialect, Rendered

_KEYWORDS = (
    *rewrites.STRUCTURE,
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
    *("title", "format", "pattern", "default"),
)
_SDK_SPELLINGS = (
    *("any_of", "min_length", "max_length", "min_items", "max_items"),
    *("min_properties", "max_properties", "property_ordering"),
)


def _define(tool: Rendered) -> Definition:
    return tool.head() | {"parameters": tool.schema} if tool.schema["properties"] else tool.head()


def _claims(entry: Definition) -> bool:
    """A group of declarations, or one alone whose types are in capitals, which no other provider takes."""
    is_group = has_part(entry, "functionDeclarations", "function_declarations")
    return is_group or ("type" not in entry and part(part(entry, "parameters"), "type") == "OBJECT")


PROVIDER = Provider(
    name="gemini-openapi",
    envelope=gemini.PROVIDER.envelope._replace(
        define=_define,
        layout=gemini.LAYOUT._replace(claims=_claims, schema=("parameters",), output_schema="response"),
    ),
    dialect=Dialect(
        reencodings=(
            reencodings.map_as_pairs,
            reencodings.tuple_as_object,
            reencodings.any_as_text,
            reencodings.empty_object_as_text,  # https://github.com/home-assistant/core/issues/122403
        ),
        node_rewrites=(
            # Any other key fails the request: https://github.com/taylorwilsdon/google_workspace_mcp/issues/1099
            rewrites.only_keywords(*_KEYWORDS),
            rewrites.in_words_if(checks.only_formats("date-time"), checks.text_enums),
            rewrites.explicit_members,
            rewrites.nullable_lone_unions,
            rewrites.no_null_default,
        ),
        has_references=False,
        has_recursion=False,
        has_schema_examples=False,
        limits=(limits.property_names(r"[a-zA-Z_][a-zA-Z0-9_]{0,63}"),),
        root_checks=(checks.object_root,),
        node_checks=(
            checks.only_keywords(*_KEYWORDS, *_SDK_SPELLINGS, "nullable", "example", "propertyOrdering"),
            checks.single_types,
            checks.text_enums,
            checks.arrays_have_items,
            checks.required_are_declared,
            checks.single_items,
        ),
    ),
)
