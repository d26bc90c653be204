"""OpenAI Chat Completions with `strict`: https://developers.openai.com/api/docs/guides/structured-outputs"""

from collections.abc import Iterator, Sequence

from schemagen.json_schema.walk import reachable
from schemagen.model import Schema
from schemagen.providers import openai
from schemagen.providers.dialects import checks, limits, reencodings, rewrites
from schemagen.providers.dialects.dialect import Dialect, LimitViolation, Rendered

# Reports disagree on `default` and string lengths, so ours become words, and other people's are let through.
_KEYWORDS = (
    *rewrites.STRUCTURE,
    *rewrites.REFERENCES,
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"),
    *("additionalProperties", "format", "pattern"),
)
_REFUSED_KEYWORDS = (
    *("oneOf", "allOf", "not", "if", "dependentRequired", "dependentSchemas", "contentEncoding"),
    *("uniqueItems", "contains", "propertyNames", "patternProperties", "minProperties", "maxProperties"),
)
_REFUSED_VALUES = (
    checks.only_formats(*checks.GRAMMAR_FORMATS),  # https://github.com/BuilderIO/agent-native/issues/3085
    checks.patterns_without(*checks.BEYOND_GRAMMARS),
    checks.scalar_enums,
)
_MAX_SHORT_ENUM_VALUES = 250
_MAX_LONG_ENUM_CHARACTERS = 15_000
_FEWER_VALUES = "Use a plain string and check it in the tool, or give the tool @tool(strict=False)."


def _count_of(keyword: str) -> limits.Measure:
    return lambda node: len(node.get(keyword, ()))


def _characters(node: Schema) -> int:
    names = [*node.get("properties", ()), *node.get("$defs", ()), *node.get("enum", ())]
    return sum(len(str(name)) for name in names)


def _long_enums(tools: Sequence[Rendered]) -> Iterator[LimitViolation]:
    for spec, key, parameter, definitions in limits.parameters_of(tools):
        for node in reachable(parameter, definitions):
            if len(node.get("enum", ())) > _MAX_SHORT_ENUM_VALUES and _characters(node) > _MAX_LONG_ENUM_CHARACTERS:
                problem = (
                    f"an enum of more than {_MAX_SHORT_ENUM_VALUES} values has {_characters(node):,} characters "
                    f"and the limit is {_MAX_LONG_ENUM_CHARACTERS:,}"
                )
                yield LimitViolation(spec, key=key, problem=problem, hint=_FEWER_VALUES)


DIALECT = Dialect(
    reencodings=(
        reencodings.map_as_pairs,
        reencodings.tuple_as_object,
        reencodings.optional_as_nullable,
        reencodings.any_as_text,
    ),
    node_rewrites=(
        rewrites.only_keywords(*_KEYWORDS),
        rewrites.in_words_if(*_REFUSED_VALUES),
        rewrites.explicit_members,
        rewrites.explicit_required,
        rewrites.lone_references,  # https://github.com/virattt/dexter/issues/280
    ),
    has_schema_examples=False,
    limits=(
        # Levels and properties count for the root and each definition apart: pydantic-ai's `profiles/openai.py`.
        limits.nesting(10, is_level=lambda node: node.get("type") == "object", follows_references=False),
        limits.schema_budget(5_000, "properties", _count_of("properties"), hint="Use a smaller type.", apart=True),
        limits.schema_budget(1_000, "enum values", _count_of("enum"), hint=_FEWER_VALUES),
        limits.schema_budget(120_000, "characters of names and enum values", _characters, hint=_FEWER_VALUES),
        _long_enums,
    ),
    root_checks=(checks.object_root, checks.plain_root),
    node_checks=(
        checks.no_keywords(*_REFUSED_KEYWORDS),
        *_REFUSED_VALUES,
        checks.closed_objects,
        checks.all_required,
        checks.required_are_declared,
        checks.typed_nodes,
        checks.arrays_have_items,
        checks.lone_references,
        checks.single_items,
    ),
)

PROVIDER = openai.PROVIDER.strict_twin(DIALECT)
