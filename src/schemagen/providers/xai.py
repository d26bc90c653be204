"""xAI's Chat Completions: https://docs.x.ai/developers/model-capabilities/text/structured-outputs"""

from collections.abc import Iterator

from schemagen.model import Schema
from schemagen.providers import openai
from schemagen.providers._base import Provider
from schemagen.providers._messages import part
from schemagen.providers.dialects import checks, limits, rewrites
from schemagen.providers.dialects.dialect import Dialect, Refusal

_REFUSED_KEYWORDS = ("minContains", "maxContains")
# The documentation takes these, and reports disagree, so ours become words and other people's are let through:
# https://github.com/NousResearch/hermes-agent/pull/27575, https://github.com/openclaw/openclaw/pull/32080
_DISPUTED_KEYWORDS = ("pattern", "format", "minLength", "maxLength", "minItems", "maxItems")


def _slashed_enums(node: Schema) -> Iterator[Refusal]:
    # https://github.com/NousResearch/hermes-agent/pull/28021
    if any(isinstance(value, str) and "/" in value for value in node.get("enum", ())):
        yield Refusal('a value of its "enum" has a slash', checks.SAY_IT, keyword="enum")


def _empty_enums(node: Schema) -> Iterator[Refusal]:
    if node.get("enum") == []:
        yield Refusal('its "enum" is empty', "List a value, or remove it.", keyword="enum")


def _root_of_objects(root: Schema) -> Iterator[Refusal]:
    for keyword in ("anyOf", "oneOf"):
        if any(part(branch, "type") != "object" and not part(branch, "$ref") for branch in root.get(keyword, ())):
            yield Refusal(f'a branch of the root\'s "{keyword}" is not an object', 'Give each one "type": "object".')


def _open_objects(node: Schema) -> Schema:
    """Here an object is closed unless it says otherwise, so one without properties could only be empty."""
    if node.get("type") == "object" and not node.get("properties"):
        node.setdefault("additionalProperties", True)
    return node


PROVIDER = Provider(
    name="xai",
    envelope=openai.PROVIDER.envelope._replace(layout=None, limits=(limits.tool_count(200),)),
    dialect=Dialect(
        node_rewrites=(
            rewrites.without_keywords(*_REFUSED_KEYWORDS, *_DISPUTED_KEYWORDS),
            rewrites.in_words_if(_slashed_enums, _empty_enums),
            _open_objects,
            rewrites.explicit_members,
        ),
        has_recursion=False,
        root_checks=(checks.object_root, _root_of_objects),
        node_checks=(
            checks.no_keywords(*_REFUSED_KEYWORDS),
            checks.no_boolean_properties,
            checks.single_items,
            _slashed_enums,
            _empty_enums,
        ),
    ),
)
